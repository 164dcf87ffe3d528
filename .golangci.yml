version: "2"

run:
  timeout: 20m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/holdfast/holdfast]

linters:
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, gosec, intrange, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling, common-false-positives]
    rules:
      - path: _test\.go|/fake/|apptest/|^bench/
        linters: [gosec]
      # Its paths are the operator's own --embedded folder and cache.
      - path: internal/platform/postgres/embedded/
        text: G703|G122
  settings:
    misspell:
      ignore-rules: [cancelled]
    depguard:
      # Imports point down the list in docs/architecture.md: each rule names what
      # stands above its packages. Tests may use anything.
      rules:
        httpapi:
          files: ["**/internal/httpapi/**", "!$test"]
          deny: [&app { pkg: github.com/holdfast/holdfast/internal/app, desc: imports point down },
            &demo { pkg: github.com/holdfast/holdfast/internal/demo, desc: imports point down },
            &metrics { pkg: github.com/holdfast/holdfast/internal/metrics, desc: imports point down }]
        console:
          files: ["**/internal/console/**", "!$test"]
          deny: [*app, *demo, *metrics,
            &httpapi { pkg: github.com/holdfast/holdfast/internal/httpapi, desc: imports point down }]
        sandbox:
          files: ["**/internal/sandbox/**", "!$test"]
          deny: [*app, *demo, *metrics, *httpapi,
            &console { pkg: github.com/holdfast/holdfast/internal/console, desc: imports point down }]
        importer:
          files: ["**/internal/importer/**", "!$test"]
          deny: [*app, *demo, *metrics, *httpapi, *console,
            &sandbox { pkg: github.com/holdfast/holdfast/internal/sandbox, desc: imports point down }]
        reconcile:
          files: ["**/internal/reconcile/**", "!$test"]
          deny: [*app, *demo, *metrics, *httpapi, *console, *sandbox,
            &importer { pkg: github.com/holdfast/holdfast/internal/importer, desc: imports point down }]
        webhooks:
          files: ["**/internal/webhooks/**", "!$test"]
          deny: [*app, *demo, *metrics, *httpapi, *console, *sandbox, *importer,
            &reconcile { pkg: github.com/holdfast/holdfast/internal/reconcile, desc: imports point down }]
        renewals:
          files: ["**/internal/renewals/**", "!$test"]
          deny: [*app, *demo, *metrics, *httpapi, *console, *sandbox, *importer, *reconcile,
            &webhooks { pkg: github.com/holdfast/holdfast/internal/webhooks, desc: imports point down }]
        payments:
          files: ["**/internal/payments/**", "!$test"]
          deny: [*app, *demo, *metrics, *httpapi, *console, *sandbox, *importer, *reconcile, *webhooks,
            &renewals { pkg: github.com/holdfast/holdfast/internal/renewals, desc: imports point down }]
        orders:
          files: ["**/internal/orders/**", "!$test"]
          deny: [*app, *demo, *metrics, *httpapi, *console, *sandbox, *importer, *reconcile, *webhooks, *renewals,
            &payments { pkg: github.com/holdfast/holdfast/internal/payments, desc: imports point down }]
        services:
          files: ["**/internal/services/**", "!$test"]
          deny: [*app, *demo, *metrics, *httpapi, *console, *sandbox, *importer, *reconcile, *webhooks, *renewals, *payments,
            &orders { pkg: github.com/holdfast/holdfast/internal/orders, desc: imports point down }]
        upstream:
          files: ["**/internal/upstream/**", "!$test"]
          deny: [*app, *demo, *metrics, *httpapi, *console, *sandbox, *importer, *reconcile, *webhooks, *renewals, *payments, *orders,
            &services { pkg: github.com/holdfast/holdfast/internal/services, desc: imports point down }]
        catalog:
          files: ["**/internal/catalog/**", "!$test"]
          deny: [*app, *demo, *metrics, *httpapi, *console, *sandbox, *importer, *reconcile, *webhooks, *renewals, *payments, *orders, *services,
            &upstream { pkg: github.com/holdfast/holdfast/internal/upstream, desc: imports point down }]
        wallet:
          files: ["**/internal/wallet/**", "!$test"]
          deny: [*app, *demo, *metrics, *httpapi, *console, *sandbox, *importer, *reconcile, *webhooks, *renewals, *payments, *orders, *services, *upstream,
            &catalog { pkg: github.com/holdfast/holdfast/internal/catalog, desc: imports point down }]
        events:
          files: ["**/internal/events/**", "!$test"]
          deny: [*app, *demo, *metrics, *httpapi, *console, *sandbox, *importer, *reconcile, *webhooks, *renewals, *payments, *orders, *services, *upstream, *catalog,
            &wallet { pkg: github.com/holdfast/holdfast/internal/wallet, desc: imports point down }]
        base:
          files: ["**/internal/customers/**", "**/internal/discrepancies/**", "**/internal/access/**", "**/internal/idempotency/**", "**/internal/pauses/**", "**/internal/pauses/**", "!$test"]
          deny: [*app, *demo, *metrics, *httpapi, *console, *sandbox, *importer, *reconcile, *webhooks, *renewals, *payments, *orders, *services, *upstream, *catalog, *wallet,
            &events { pkg: github.com/holdfast/holdfast/internal/events, desc: imports point down }]
        platform:
          files: ["**/internal/platform/**", "!$test"]
          deny: [*app, *demo, *metrics, *httpapi, *console, *sandbox, *importer, *reconcile, *webhooks, *renewals, *payments, *orders, *services, *upstream, *catalog, *wallet, *events,
            &customers { pkg: github.com/holdfast/holdfast/internal/customers, desc: imports point down },
            &discrepancies { pkg: github.com/holdfast/holdfast/internal/discrepancies, desc: imports point down },
            &access { pkg: github.com/holdfast/holdfast/internal/access, desc: imports point down },
            &idempotency { pkg: github.com/holdfast/holdfast/internal/idempotency, desc: imports point down },
            &pauses { pkg: github.com/holdfast/holdfast/internal/pauses, desc: imports point down }]
        fakes:
          files: ["**/cmd/**", "**/internal/**", "!$test", "!**/apptest/**"]
          deny:
            - { pkg: github.com/holdfast/holdfast/internal/upstream/dnsimple/fake, desc: for tests only }
            - { pkg: github.com/holdfast/holdfast/internal/upstream/twilio/fake, desc: for tests only }
            - { pkg: github.com/holdfast/holdfast/internal/upstream/google/fake, desc: for tests only }
            - { pkg: github.com/holdfast/holdfast/internal/payments/stripe/fake, desc: for tests only }
            - { pkg: github.com/holdfast/holdfast/internal/payments/adyen/fake, desc: for tests only }
            - { pkg: github.com/holdfast/holdfast/internal/upstream/suppliertest, desc: for tests only }
            - { pkg: github.com/holdfast/holdfast/internal/app/apptest, desc: for tests only }
            - { pkg: github.com/holdfast/holdfast/internal/platform/postgres/pgtest, desc: for tests only }
