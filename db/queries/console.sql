-- For the rest of the transaction. Under a LIMIT, the planner bets on meeting
-- enough rows early in a scan, and a search for something rare loses that bet.
-- name: PreferIndexes :exec
SELECT set_config('enable_seqscan', 'off', true);

-- name: FormLock :exec
SELECT pg_advisory_xact_lock(hashtextextended(@subject::text, 16));

-- An order's steps, with each run of like ones as one row.
-- name: StepRuns :many
SELECT kind, outcome, code, message, actor, state,
       min(at)::timestamptz AS first_at, max(at)::timestamptz AS last_at, count(*)::int AS times
FROM (SELECT s.*, row_number() OVER (ORDER BY s.id)
                  - row_number() OVER (PARTITION BY s.kind, s.outcome, s.code, s.message, s.actor, s.state ORDER BY s.id) AS run
      FROM order_steps s WHERE s.order_id = @order_id) steps
GROUP BY kind, outcome, code, message, actor, state, run ORDER BY min(id);

-- name: CustomerSummaries :many
SELECT c.id, c.external_id, c.name, c.currency, c.created_at, w.balance, w.held, w.frozen
FROM customers c JOIN wallets w ON w.customer_id = c.id
WHERE c.id = ANY(@ids::text[]) AND w.customer_id = ANY(@ids::text[]) ORDER BY c.id DESC;

-- name: KeyDescribe :one
SELECT c.name, k.role, k.hint FROM api_keys k JOIN clients c ON c.id = k.client_id WHERE k.id = @id;

-- name: SearchCustomers :many
SELECT id::text FROM customers WHERE id = @text::text OR external_id = @text::text
UNION
(SELECT id FROM customers
 WHERE to_tsvector('simple', name_words(name)) @@ (nullif(plainto_tsquery('simple', name_words(@text::text))::text, '') || ':*')::tsquery
 LIMIT @row_limit::int);

-- name: SearchServices :many
(SELECT a.id::text FROM services a WHERE a.id = @text::text OR a.name = ANY(@names::text[]) LIMIT @row_limit::int)
UNION
(SELECT b.id FROM services b WHERE b.name >= @prefix::text AND b.name < @prefix::text || chr(127) ORDER BY b.name LIMIT @row_limit::int);

-- name: SearchOrders :many
SELECT a.id FROM orders a WHERE a.id = @text::text
UNION SELECT k.order_id FROM idempotency_keys k WHERE k.key = @text::text AND k.order_id IS NOT NULL
UNION SELECT b.id FROM orders b WHERE b.name = ANY(@names::text[]) AND b.finished_at IS NULL
UNION SELECT done.id FROM unnest(@names::text[]) AS sought (name), LATERAL (
    SELECT c.id FROM orders c WHERE c.name = sought.name AND c.finished_at IS NOT NULL ORDER BY c.id DESC LIMIT @row_limit::int) done;

-- name: SearchTopUps :many
SELECT t.id FROM top_ups t WHERE t.id = @text::text
UNION SELECT f.top_up_id FROM payment_facts f WHERE f.gateway_id = @text::text AND f.top_up_id IS NOT NULL;

-- name: SearchLedger :many
SELECT t.kind, t.reference, t.description, t.amount, t.currency, t.posted_at, t.customer_id, c.name AS owner
FROM ledger_transactions t JOIN customers c ON c.id = t.customer_id
WHERE t.reference = @reference AND t.reference IS DISTINCT FROM t.order_id ORDER BY t.id;

-- name: SearchDiscrepancies :many
SELECT * FROM discrepancies WHERE id = @id;

-- name: DiscrepancyTotals :many
SELECT currency, count(*) AS open, sum(at_risk)::numeric AS at_risk
FROM discrepancies WHERE state = 'open' GROUP BY currency ORDER BY currency;

-- name: DiscrepancyListOldest :many
SELECT * FROM discrepancies WHERE state = 'open' AND id > @after::text ORDER BY id LIMIT @row_limit::int;

-- name: DiscrepancyListLargest :many
SELECT * FROM discrepancies
WHERE state = 'open' AND currency = @currency AND (@from_top::boolean OR (at_risk, id) < (@below::numeric, @before::text))
ORDER BY at_risk DESC, id DESC LIMIT @row_limit::int;

-- name: DiscrepancyListClosed :many
SELECT * FROM discrepancies WHERE state = @state AND id < @before::text ORDER BY id DESC LIMIT @row_limit::int;

-- name: DiscrepancyListUrgent :many
SELECT * FROM discrepancies
WHERE id = ANY(ARRAY(
    (SELECT a.id FROM discrepancies a WHERE a.state = 'open' ORDER BY a.id LIMIT 5)
    UNION
    SELECT largest.id FROM unnest(@currencies::text[]) AS sought (currency), LATERAL (
        SELECT b.id FROM discrepancies b WHERE b.state = 'open' AND b.currency = sought.currency
        ORDER BY b.at_risk DESC, b.id DESC LIMIT 3) largest))
ORDER BY id;

-- Only a live service's automatic orders are held back by one.
-- name: OrderListNeedingConsent :many
SELECT o.id, o.name, o.currency, (o.net + o.tax)::numeric AS total, o.finished_at::timestamptz AS failed_at
FROM orders o JOIN services s ON s.id = o.service_id
WHERE o.needs_consent AND o.late = '' AND s.state <> 'ended' ORDER BY o.name LIMIT 5;

-- name: OrderCount :one
SELECT count(*)::int FROM (SELECT o.id FROM orders o WHERE o.state = @state::text LIMIT @row_limit::int) bounded;

-- name: SupplierLoad :one
SELECT count(*)::int AS waiting,
       (count(*) FILTER (WHERE (due.progress->>'misses')::int > 1))::int AS unanswered,
       EXISTS (SELECT FROM pauses WHERE scope = ANY(@scopes::text[])) AS paused,
       EXISTS (SELECT FROM discrepancies d
               WHERE d.kind = 'supplier_account' AND d.state = 'open' AND d.state <> 'cleared' AND d.upstream = @supplier::text) AS refusing
FROM (SELECT o.progress FROM orders o
      WHERE o.supplier = @supplier::text AND o.due_at IS NOT NULL AND o.finished_at IS NULL
      ORDER BY o.due_at LIMIT @row_limit::int) due;

-- name: StatementList :many
SELECT * FROM statements WHERE @before::bigint = 0 OR id < @before ORDER BY id DESC LIMIT @row_limit::int;

-- name: StatementGet :one
SELECT * FROM statements WHERE id = @id;

-- name: ResultSave :exec
INSERT INTO stored_results (name, computed_at, result) VALUES (@name, @computed_at, @result)
ON CONFLICT (name) DO UPDATE SET computed_at = excluded.computed_at, result = excluded.result
WHERE stored_results.computed_at <= excluded.computed_at;

-- name: ResultGet :one
SELECT computed_at, result FROM stored_results WHERE name = @name;

-- name: FigureList :many
SELECT * FROM daily_figures WHERE day >= @first;

-- name: FigureProgressLock :one
SELECT * FROM daily_figures_progress FOR NO KEY UPDATE;

-- name: FigureMoveHorizon :exec
UPDATE daily_figures_progress
SET orders_horizon = coalesce((SELECT max(id) FROM orders), ''), ledger_horizon = coalesce((SELECT max(id) FROM ledger_transactions), 0);

-- Changes no row if there was nothing to count.
-- name: FigureCountOrders :execrows
WITH fresh AS (
    SELECT o.id, (o.created_at AT TIME ZONE @zone::text)::date AS day, o.kind,
           CASE WHEN o.finished_at IS NULL THEN 'open' ELSE o.state END AS outcome
    FROM orders o WHERE o.id > @after::text AND o.id <= @horizon::text ORDER BY o.id LIMIT @row_limit::int
), remembered AS (
    INSERT INTO daily_figures_open (order_id) SELECT id FROM fresh WHERE outcome = 'open'
), added AS (
    INSERT INTO daily_figures (day, chart, series, value)
    SELECT day, 'kind', kind, count(*) FROM fresh GROUP BY day, kind
    UNION ALL
    SELECT day, 'outcome', outcome, count(*) FROM fresh GROUP BY day, outcome
    ON CONFLICT (day, chart, series) DO UPDATE SET value = daily_figures.value + excluded.value
)
UPDATE daily_figures_progress SET orders_counted = (SELECT max(id) FROM fresh) WHERE EXISTS (SELECT FROM fresh);

-- Moves the orders that were counted as open, and have ended since, to their outcome.
-- name: FigureCountFinished :exec
WITH finished AS (
    SELECT o.id, (o.created_at AT TIME ZONE @zone::text)::date AS day, o.state
    FROM orders o WHERE o.id = ANY(ARRAY(SELECT order_id FROM daily_figures_open)) AND o.finished_at IS NOT NULL
), forgotten AS (
    DELETE FROM daily_figures_open WHERE order_id = ANY(ARRAY(SELECT id FROM finished))
)
INSERT INTO daily_figures (day, chart, series, value)
SELECT day, 'outcome', state, count(*) FROM finished GROUP BY day, state
UNION ALL
SELECT day, 'outcome', 'open', -count(*) FROM finished GROUP BY day
ON CONFLICT (day, chart, series) DO UPDATE SET value = daily_figures.value + excluded.value;

-- name: FigureCountLedger :execrows
WITH fresh AS (
    SELECT t.id, (t.posted_at AT TIME ZONE @zone::text)::date AS day, t.currency, abs(t.amount) AS amount,
           CASE t.kind WHEN 'credit' THEN 'received' WHEN 'charge' THEN 'charged' WHEN 'refund' THEN 'refunded' END AS series
    FROM ledger_transactions t WHERE t.id > @after::bigint AND t.id <= @horizon::bigint ORDER BY t.id LIMIT @row_limit::int
), added AS (
    INSERT INTO daily_figures (day, chart, series, value)
    SELECT day, currency, series, sum(amount) FROM fresh WHERE series IS NOT NULL GROUP BY day, currency, series
    ON CONFLICT (day, chart, series) DO UPDATE SET value = daily_figures.value + excluded.value
)
UPDATE daily_figures_progress SET ledger_counted = (SELECT max(id) FROM fresh) WHERE EXISTS (SELECT FROM fresh);
