# One file of queries per owner, generated into a package that only the owner can import.
version: "2"
overrides:
  go:
    overrides:
      - { db_type: pg_catalog.int4, go_type: int }
      - { db_type: int, go_type: int }
      - { db_type: integer, go_type: int }
      - { db_type: pg_catalog.numeric, go_type: github.com/shopspring/decimal.Decimal }
      - { db_type: numeric, go_type: github.com/shopspring/decimal.Decimal }
      - { db_type: pg_catalog.numeric, nullable: true, go_type: github.com/shopspring/decimal.NullDecimal }
      - { db_type: timestamptz, go_type: time.Time }
      - { db_type: timestamptz, nullable: true, go_type: { import: time, type: Time, pointer: true } }
      - { db_type: pg_catalog.timestamptz, go_type: time.Time }
      - { db_type: pg_catalog.timestamptz, nullable: true, go_type: { import: time, type: Time, pointer: true } }
      - { db_type: date, go_type: github.com/holdfast/holdfast/internal/platform/clock.Date }
      - { db_type: date, nullable: true, go_type: github.com/holdfast/holdfast/internal/platform/clock.Date }
      - { column: "*.currency", go_type: github.com/holdfast/holdfast/internal/platform/money.Currency }
      - { column: "*.cost_currency", go_type: github.com/holdfast/holdfast/internal/platform/money.Currency }
      - { column: "*.customer_id", go_type: github.com/holdfast/holdfast/internal/platform/id.Customer }
      - { column: customers.id, go_type: github.com/holdfast/holdfast/internal/platform/id.Customer }
      - { column: "*.order_id", go_type: github.com/holdfast/holdfast/internal/platform/id.Order }
      - { column: orders.id, go_type: github.com/holdfast/holdfast/internal/platform/id.Order }
      - { column: "*.service_id", go_type: github.com/holdfast/holdfast/internal/platform/id.Service }
      - { column: services.id, go_type: github.com/holdfast/holdfast/internal/platform/id.Service }
      - { column: quotes.id, go_type: github.com/holdfast/holdfast/internal/platform/id.Quote }
      - { column: "*.discrepancy_id", go_type: github.com/holdfast/holdfast/internal/platform/id.Discrepancy }
      - { column: discrepancies.id, go_type: github.com/holdfast/holdfast/internal/platform/id.Discrepancy }
      - { column: "*.client_id", go_type: github.com/holdfast/holdfast/internal/platform/id.Client }
      - { column: clients.id, go_type: github.com/holdfast/holdfast/internal/platform/id.Client }
      - { column: api_keys.id, go_type: github.com/holdfast/holdfast/internal/platform/id.Key }
sql:
  - &owner
    engine: postgresql
    schema: db/migrations
    queries: db/queries/postgres.sql
    gen:
      go: &go
        package: store
        out: internal/platform/postgres/internal/store
        sql_package: pgx/v5
        omit_unused_structs: true
        emit_pointers_for_null_types: true
  - { <<: *owner, queries: db/queries/secrets.sql, gen: { go: { <<: *go, out: internal/platform/secrets/internal/store } } }
  - { <<: *owner, queries: db/queries/access.sql, gen: { go: { <<: *go, out: internal/access/internal/store } } }
  - { <<: *owner, queries: db/queries/idempotency.sql, gen: { go: { <<: *go, out: internal/idempotency/internal/store } } }
  - { <<: *owner, queries: db/queries/pauses.sql, gen: { go: { <<: *go, out: internal/pauses/internal/store } } }
  - { <<: *owner, queries: db/queries/console.sql, gen: { go: { <<: *go, out: internal/console/internal/store } } }
  - { <<: *owner, queries: db/queries/customers.sql, gen: { go: { <<: *go, out: internal/customers/internal/store } } }
  - { <<: *owner, queries: db/queries/discrepancies.sql, gen: { go: { <<: *go, out: internal/discrepancies/internal/store } } }
  - { <<: *owner, queries: db/queries/events.sql, gen: { go: { <<: *go, out: internal/events/internal/store } } }
  - { <<: *owner, queries: db/queries/wallet.sql, gen: { go: { <<: *go, out: internal/wallet/internal/store } } }
  - { <<: *owner, queries: db/queries/catalog.sql, gen: { go: { <<: *go, out: internal/catalog/internal/store } } }
  - { <<: *owner, queries: db/queries/services.sql, gen: { go: { <<: *go, out: internal/services/internal/store } } }
  - { <<: *owner, queries: [db/queries/orders.sql, db/queries/seats.sql], gen: { go: { <<: *go, out: internal/orders/internal/store } } }
  - { <<: *owner, queries: db/queries/domains.sql, gen: { go: { <<: *go, out: internal/services/domains/internal/store } } }
  - { <<: *owner, queries: db/queries/messages.sql, gen: { go: { <<: *go, out: internal/services/messages/internal/store } } }
  - { <<: *owner, queries: db/queries/renewals.sql, gen: { go: { <<: *go, out: internal/renewals/internal/store } } }
  - { <<: *owner, queries: db/queries/closing.sql, gen: { go: { <<: *go, out: internal/reconcile/closing/internal/store } } }
  - { <<: *owner, queries: db/queries/probes.sql, gen: { go: { <<: *go, out: internal/reconcile/probes/internal/store } } }
  - { <<: *owner, queries: db/queries/importer.sql, gen: { go: { <<: *go, out: internal/importer/internal/store } } }
  - { <<: *owner, queries: db/queries/payments.sql, gen: { go: { <<: *go, out: internal/payments/internal/store } } }
  - { <<: *owner, queries: db/queries/jobs.sql, gen: { go: { <<: *go, out: internal/platform/jobs/internal/store } } }
  - { <<: *owner, queries: db/queries/webhooks.sql, gen: { go: { <<: *go, out: internal/webhooks/internal/store } } }
  - { <<: *owner, queries: db/queries/verify.sql, gen: { go: { <<: *go, package: verify, out: internal/reconcile/internal/verify } } }
  - { <<: *owner, queries: db/queries/inventory.sql, gen: { go: { <<: *go, out: internal/reconcile/inventory/internal/store } } }
  - { <<: *owner, queries: db/queries/matching.sql, gen: { go: { <<: *go, out: internal/reconcile/matching/internal/store } } }
  - { <<: *owner, queries: db/queries/metrics.sql, gen: { go: { <<: *go, out: internal/metrics/internal/store } } }
  - { <<: *owner, queries: db/queries/recovery.sql, gen: { go: { <<: *go, out: internal/reconcile/recovery/internal/store } } }
