# Prometheus alert rules. docs/runbook.md says what to do about each.
# Every instance reports the same gauges, so the rules take the max over instances.
groups:
  - name: holdfast
    rules:
      - alert: HoldfastDown
        expr: absent(holdfast_database_up == 1)
        for: 2m
        labels: { severity: page }
        annotations: { summary: No instance is up and reading its database. }

      - alert: BooksOutOfBalance
        expr: max(holdfast_broken_invariants) > 0
        labels: { severity: page }
        annotations: { summary: "{{ $value }} invariants do not hold." }

      - alert: OrderLongInDoubt
        expr: max by (supplier) (holdfast_oldest_in_doubt_seconds) > 3600
        labels: { severity: ticket }
        annotations: { summary: "An order at {{ $labels.supplier }} has been in doubt for over an hour." }

      # The two money thresholds are in major units. Set them for your currencies.
      - alert: MuchMoneyInDoubt
        expr: sum by (currency) (max by (supplier, currency) (holdfast_money_in_doubt)) > 1000
        for: 15m
        labels: { severity: page }
        annotations: { summary: "{{ $value }} {{ $labels.currency }} is held for orders in doubt." }

      - alert: SupplierBalanceLow
        expr: max by (supplier, currency) (holdfast_supplier_balance) < 100
        labels: { severity: ticket }
        annotations: { summary: "Only {{ $value }} {{ $labels.currency }} is left at {{ $labels.supplier }}." }

      - alert: UpstreamErrors
        expr: >
          sum by (upstream) (rate(holdfast_upstream_calls_total{outcome=~"unknown|unavailable|deferred"}[10m]))
          / sum by (upstream) (rate(holdfast_upstream_calls_total[10m])) > 0.5
        for: 10m
        labels: { severity: page }
        annotations: { summary: "Most calls to {{ $labels.upstream }} get no usable answer." }

      - alert: SupplierDown
        expr: max by (supplier) (holdfast_supplier_up) == 0
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: "{{ $labels.supplier }} fails its probe." }

      - alert: OrdersWaiting
        expr: max by (supplier) (holdfast_queue_delay_seconds) > 300
        for: 5m
        labels: { severity: page }
        annotations: { summary: "Orders for {{ $labels.supplier }} are due and not being claimed." }

      - alert: RenewalsLate
        expr: max(holdfast_renewal_delay_seconds) > 6 * 3600
        labels: { severity: page }
        annotations: { summary: A funded renewal is more than six hours overdue. }

      - alert: JobLate
        expr: max by (job_name) (holdfast_job_age_seconds - 2 * holdfast_job_interval_seconds) > 600
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: "{{ $labels.job_name }} has missed two runs." }

      - alert: EventsUndelivered
        expr: max(holdfast_oldest_undelivered_seconds) > 3600
        labels: { severity: ticket }
        annotations: { summary: An event has waited over an hour for an endpoint. }

      - alert: DiscrepanciesOpen
        expr: max by (kind) (holdfast_open_discrepancies) > 0
        for: 24h
        labels: { severity: ticket }
        annotations: { summary: "{{ $labels.kind }} discrepancies have been open for a day." }

      - alert: LeftPaused
        expr: max by (scope) (holdfast_paused) > 0
        for: 4h
        labels: { severity: ticket }
        annotations: { summary: "{{ $labels.scope }} has been paused for four hours." }

      - alert: ServerErrors
        expr: >
          sum(rate(holdfast_http_request_seconds_count{status=~"5.."}[5m]))
          / sum(rate(holdfast_http_request_seconds_count[5m])) > 0.01
        for: 5m
        labels: { severity: page }
        annotations: { summary: More than one request in a hundred fails on our side. }
