-- Locks names that have no row yet, in one order, and shares the lock on all names.
-- name: NameLock :exec
SELECT pg_advisory_xact_lock_shared(2, 0), pg_advisory_xact_lock(lock_id)
FROM (SELECT DISTINCT hashtextextended(name, 2) AS lock_id FROM unnest(@names::text[]) AS name ORDER BY 1) sorted;

-- name: NameLockAll :exec
SELECT pg_advisory_xact_lock(2, 0);

-- name: OrderGetOpenAcquisitions :many
SELECT id, kind, name FROM orders WHERE finished_at IS NULL AND service_id IS NULL;

-- name: OrderSetDetails :exec
UPDATE orders o SET details = u.details
FROM (SELECT unnest(@ids::text[]) AS id, unnest(@details::bytea[]) AS details) u
WHERE o.id = u.id;

-- name: OrderGetOpen :many
SELECT * FROM orders WHERE name = ANY(@names::text[]) AND finished_at IS NULL;

-- name: OrderGetNeedingConsent :many
SELECT id, service_id FROM orders WHERE name = ANY(@names::text[]) AND needs_consent;

-- The states of a service's later orders for one action that may have acted.
-- name: OrderListRepeats :many
SELECT state FROM orders o
WHERE o.name = @name AND o.finished_at IS NULL AND o.service_id = @service_id AND o.action = @action AND o.state <> 'queued'
UNION ALL
SELECT state FROM orders o
WHERE o.name = @name AND o.finished_at IS NOT NULL AND o.service_id = @service_id AND o.action = @action
  AND o.id > @after AND o.state = 'fulfilled';

-- name: OrderWaiveConsent :exec
UPDATE orders o SET needs_consent = false
FROM orders paid
WHERE paid.id = ANY(@renewal_ids::text[]) AND o.name = paid.name AND o.needs_consent AND o.service_id = paid.service_id
  AND o.action = 'renew' AND o.late = '' AND o.period_start < paid.period_end;

-- name: OrderInsert :exec
INSERT INTO orders (id, customer_id, service_id, idempotency_key, automatic, action, kind, name, sku, supplier, period,
                    periods, quantity, period_start, period_end, currency, net, tax, request, details, progress,
                    created_at, due_at)
SELECT unnest(@ids::text[]), unnest(@customer_ids::text[]), nullif(unnest(@service_ids::text[]), ''),
       unnest(@idempotency_keys::text[]), unnest(@automatic::boolean[]), unnest(@actions::text[]), unnest(@kinds::text[]),
       unnest(@names::text[]), unnest(@skus::text[]), unnest(@suppliers::text[]), unnest(@period::text[]),
       unnest(@periods::int[]), unnest(@quantities::int[]), unnest(@period_starts::date[]), unnest(@period_ends::date[]),
       unnest(@currencies::text[]), unnest(@nets::numeric[]), unnest(@taxes::numeric[]), unnest(@requests::json[]),
       unnest(@details::bytea[]), unnest(@progress::json[]), @created_at, @due_at::timestamptz;

-- name: OrderLockDue :many
SELECT * FROM orders WHERE supplier = @supplier AND due_at <= @now::timestamptz
ORDER BY due_at LIMIT @row_limit::int FOR NO KEY UPDATE SKIP LOCKED;

-- name: OrderClaim :exec
UPDATE orders o
SET state = u.state, progress = u.progress, attempt = o.attempt + 1, claimed = true, prompted = false,
    claimed_at = @now::timestamptz, due_at = @lapses_at::timestamptz
FROM (SELECT unnest(@ids::text[]) AS id, unnest(@states::text[]) AS state, unnest(@progress::json[]) AS progress) u
WHERE o.id = u.id;

-- name: OrderLock :many
SELECT * FROM orders WHERE id = ANY(@ids::text[]) ORDER BY id FOR NO KEY UPDATE;

-- Ends any claim: raising attempt makes its worker stale.
-- name: OrderUpdate :exec
UPDATE orders o
SET state = u.state, service_id = nullif(u.service_id, ''), period_start = u.period_start, period_end = u.period_end,
    failure_code = u.failure_code, failure_message = u.failure_message, supplier_order_id = u.supplier_order_id,
    cost = CASE WHEN u.cost_currency <> '' THEN u.cost END, cost_currency = u.cost_currency,
    late = u.late, needs_consent = u.needs_consent, progress = u.progress,
    doubted_at = nullif(u.doubted_at, '0001-01-01Z'), finished_at = nullif(u.finished_at, '0001-01-01Z'),
    due_at = nullif(u.due_at, '0001-01-01Z'), attempt = o.attempt + 1, claimed = false, prompted = false
FROM (SELECT unnest(@ids::text[]) AS id, unnest(@states::text[]) AS state, unnest(@service_ids::text[]) AS service_id,
             unnest(@period_starts::date[]) AS period_start, unnest(@period_ends::date[]) AS period_end,
             unnest(@failure_codes::text[]) AS failure_code, unnest(@failure_messages::text[]) AS failure_message,
             unnest(@supplier_order_ids::text[]) AS supplier_order_id, unnest(@costs::numeric[]) AS cost,
             unnest(@cost_currencies::text[]) AS cost_currency, unnest(@late::text[]) AS late,
             unnest(@needs_consent::boolean[]) AS needs_consent, unnest(@progress::json[]) AS progress,
             unnest(@doubted_at::timestamptz[]) AS doubted_at, unnest(@finished_at::timestamptz[]) AS finished_at,
             unnest(@due_at::timestamptz[]) AS due_at) u
WHERE o.id = u.id;

-- However many prompts come, an order is read at most once a second. One that is
-- claimed is read again afterwards, as that call may have come too early.
-- name: OrderPrompt :many
UPDATE orders o
SET prompted = o.claimed,
    due_at = CASE WHEN o.claimed THEN o.due_at
                  ELSE least(o.due_at, greatest(@now::timestamptz, o.claimed_at + interval '1 second')) END
WHERE o.id = ANY(@ids::text[]) AND o.due_at IS NOT NULL AND o.state <> 'queued'
RETURNING o.id, o.supplier, o.state;

-- name: OrderGetDueByName :many
SELECT id FROM orders o WHERE o.supplier = @supplier AND o.name = @name AND o.finished_at IS NULL
UNION ALL
SELECT id FROM orders o WHERE o.supplier = @supplier AND o.name = @name AND o.finished_at IS NOT NULL AND o.due_at IS NOT NULL;

-- name: OrderGetDueByResource :many
SELECT id FROM orders WHERE supplier = @supplier AND due_at IS NOT NULL AND request->>'resource_id' = @resource_id::text;

-- name: OrderGet :many
SELECT * FROM orders WHERE id = ANY(@ids::text[]);

-- The conditions on finished_at let the partial indexes serve.
-- name: OrderList :many
SELECT * FROM orders
WHERE id < @before::text
  AND (@only_order::text = '' OR id = @only_order)
  AND (@of_customer::text = '' OR customer_id = @of_customer)
  AND (@of_service::text = '' OR service_id = @of_service)
  AND (@state::text = '' OR state = @state)
  AND (@state::text NOT IN ('queued', 'sending') OR finished_at IS NULL)
  AND (cardinality(@names::text[]) = 0
       OR name = ANY(@names::text[]) AND finished_at IS NULL
       OR name = ANY(@names::text[]) AND finished_at IS NOT NULL)
ORDER BY id DESC LIMIT @row_limit::int;

-- name: OrderGetUnservedSuppliers :many
SELECT DISTINCT supplier FROM orders WHERE finished_at IS NULL AND supplier <> ALL(@configured::text[]);

-- name: StepInsert :exec
INSERT INTO order_steps (order_id, at, kind, outcome, code, message, actor, state)
SELECT unnest(@order_ids::text[]), @at, unnest(@kinds::text[]), unnest(@outcomes::text[]), unnest(@codes::text[]),
       unnest(@messages::text[]), unnest(@actors::text[]), unnest(@states::text[]);

-- name: StepList :many
SELECT * FROM order_steps WHERE order_id = @order_id AND id > @after::bigint ORDER BY id LIMIT @row_limit::int;

-- Reports whether the supplier is paused. If it is, its queued orders are parked
-- at the far end of the due index, out of the way of re-reads. If not, any parked
-- ones come back, and the time after which they count as stalled starts again.
-- name: OrderFollowPause :one
WITH pause AS (
    SELECT EXISTS (SELECT FROM pauses WHERE scope = ANY(@scopes::text[])) AS paused
), parked AS (
    UPDATE orders SET due_at = '9999-01-01Z'
    WHERE (SELECT paused FROM pause) AND id = ANY(ARRAY(
        SELECT o.id FROM orders o WHERE o.supplier = @supplier::text AND o.due_at <= @now::timestamptz AND o.state = 'queued'
        FOR NO KEY UPDATE SKIP LOCKED))
), returned AS (
    UPDATE orders SET due_at = @now::timestamptz, progress = jsonb_set(progress::jsonb, '{since}', to_jsonb(@now::timestamptz))::json
    WHERE NOT (SELECT paused FROM pause) AND id = ANY(ARRAY(
        SELECT o.id FROM orders o WHERE o.supplier = @supplier::text AND o.due_at = '9999-01-01Z'
        FOR NO KEY UPDATE SKIP LOCKED))
)
SELECT paused FROM pause;

-- name: OrderPutOff :exec
UPDATE orders o SET progress = u.progress, due_at = @due_at::timestamptz
FROM (SELECT unnest(@ids::text[]) AS id, unnest(@progress::json[]) AS progress) u
WHERE o.id = u.id;

-- name: OrderLockOpen :many
SELECT * FROM orders WHERE finished_at IS NULL ORDER BY id FOR NO KEY UPDATE;

-- All that a recovery asks of the order path, in one statement.
-- name: RecoveryState :one
SELECT EXISTS (SELECT FROM pauses WHERE scope = @scope::text) AS recovering,
       ARRAY(SELECT a.order_id FROM adoptions a WHERE a.name = ANY(@names::text[]) AND a.adopted_at > @since::timestamptz
             -- Once a client has ordered something new on the name, it is past its repeats.
             AND NOT EXISTS (SELECT FROM orders o WHERE o.name = a.name AND o.id > a.order_id AND o.finished_at IS NOT NULL
                             AND o.idempotency_key <> '' AND o.created_at > a.adopted_at))::text[] AS adopted;

-- name: AdoptionInsert :exec
INSERT INTO adoptions (order_id, name, adopted_at) VALUES (@order_id, @name, @adopted_at);

-- name: AdoptionClaim :execrows
WITH claimed AS (DELETE FROM adoptions a WHERE a.order_id = @order_id RETURNING a.order_id)
UPDATE orders SET idempotency_key = @idempotency_key WHERE id = (SELECT c.order_id FROM claimed c);

-- name: OrderExtendClaim :exec
UPDATE orders SET due_at = @lapses_at::timestamptz WHERE id = @id AND attempt = @attempt AND claimed;
