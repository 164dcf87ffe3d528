-- name: TopUpInsert :one
INSERT INTO top_ups (id, customer_id, gateway, amount, currency, automatic, save_method, method, return_url, gateway_key,
                     created_at, asked_at, waiting_since, due_at)
VALUES (@id, @customer_id, @gateway, @amount, @currency, @automatic, @save_method, @method, @return_url, @gateway_key,
        @created_at, @asked_at, @asked_at, @asked_at)
RETURNING *;

-- A top-up that was made after the backup has no key, and is only read. One that is paid
-- goes in as paid, so that it does not count as a second open automatic one.
-- name: TopUpInsertLost :execrows
INSERT INTO top_ups (id, customer_id, gateway, amount, currency, automatic, save_method, method, return_url, gateway_key,
                     created_at, asked_at, waiting_since, next_call, state, payment, finished_at)
VALUES (@id, @customer_id, @gateway, @amount, @currency, @automatic, false, '', '', '',
        @created_at, @asked_at, @asked_at, 'read', @state, @payment, @finished_at)
ON CONFLICT (customer_id) WHERE automatic AND finished_at IS NULL DO NOTHING;

-- name: TopUpGet :one
SELECT * FROM top_ups WHERE id = @id;

-- name: TopUpLock :one
SELECT * FROM top_ups WHERE id = @id FOR NO KEY UPDATE;

-- name: TopUpLockDue :many
SELECT * FROM top_ups WHERE gateway = @gateway AND due_at <= @now::timestamptz
ORDER BY due_at LIMIT @row_limit::int FOR NO KEY UPDATE SKIP LOCKED;

-- name: TopUpUpdate :exec
UPDATE top_ups
SET method = @method, state = @state, failure_code = @failure_code, failure_message = @failure_message, handle = @handle,
    page_url = @page_url, payment = @payment, finished_at = @finished_at, next_call = @next_call, sends = @sends, attempt = @attempt,
    prompts = @prompts, prompts_read = @prompts_read, waiting_since = @waiting_since, claimed_until = @claimed_until, due_at = @due_at
WHERE id = @id;

-- name: TopUpList :many
SELECT * FROM top_ups
WHERE id < @before::text AND (@of_customer::text = '' OR customer_id = @of_customer::text)
  AND (@gateway_id::text = '' OR id IN (SELECT f.top_up_id FROM payment_facts f WHERE f.gateway_id = @gateway_id::text))
ORDER BY id DESC LIMIT @row_limit::int;

-- A gateway may name a top-up by its id, by one of its refunds', or by a payment that we have seen.
-- name: TopUpIdentify :one
SELECT found.id::text FROM (
    SELECT 1 AS rank, f.top_up_id AS id FROM payment_facts f
    WHERE f.gateway = @gateway AND f.gateway_id = @payment::text AND f.kind = 'payment' AND f.top_up_id IS NOT NULL
    UNION ALL
    SELECT 2, t.id FROM top_ups t WHERE t.gateway = @gateway AND t.id = @reference::text
    UNION ALL
    SELECT 2, t.id FROM top_up_refunds r JOIN top_ups t ON t.id = r.top_up_id WHERE t.gateway = @gateway AND r.id = @reference::text
) found ORDER BY found.rank LIMIT 1;

-- name: TopUpGetSavedMethod :one
SELECT method FROM top_ups
WHERE customer_id = @customer_id AND gateway = @gateway AND save_method AND state = 'paid' AND method <> ''
ORDER BY id DESC LIMIT 1;

-- name: TopUpSumAutomatic :one
SELECT EXISTS (SELECT FROM top_ups o WHERE o.customer_id = @customer_id AND o.automatic AND o.finished_at IS NULL) AS open,
       coalesce(sum(t.amount), 0)::numeric AS total
FROM top_ups t WHERE t.customer_id = @customer_id AND t.automatic AND t.created_at > @since AND t.state <> 'failed';

-- name: GatewayListUnserved :many
SELECT t.gateway FROM top_ups t WHERE t.due_at IS NOT NULL AND t.gateway <> ALL(@configured::text[])
UNION SELECT a.gateway FROM auto_top_ups a WHERE a.gateway <> ALL(@configured::text[]);

-- name: RefundInsert :one
INSERT INTO top_up_refunds (id, top_up_id, amount, gateway_key, created_at, asked_at)
VALUES (@id, @top_up_id, @amount, @gateway_key, @created_at, @asked_at) RETURNING *;

-- A refund that was made after the backup has no key, and no hold.
-- name: RefundInsertLost :one
INSERT INTO top_up_refunds (id, top_up_id, amount, gateway_key, created_at, asked_at, state, handle)
VALUES (@id, @top_up_id, @amount, '', @created_at, @asked_at, 'succeeded', @handle) RETURNING *;

-- name: RecoveryFirstOpened :one
SELECT opened_at FROM recoveries WHERE finished_at > @finished_after::timestamptz ORDER BY opened_at LIMIT 1;

-- By business time, like the daily limit. conclusive_at moves on when a recovery is begun again.
-- name: RecoveryInDoubtSince :one
SELECT EXISTS (SELECT FROM recoveries WHERE opened_at + (conclusive_at - began_at) > @since::timestamptz);

-- name: RefundList :many
SELECT * FROM top_up_refunds WHERE top_up_id = ANY(@top_up_ids::text[]) ORDER BY id;

-- name: RefundUpdate :exec
UPDATE top_up_refunds SET state = @state, failure = @failure, handle = @handle, sends = @sends WHERE id = @id;

-- Facts about one payment take turns, or one that names only the payment could
-- miss the top-up that another is just tying to it.
-- name: PaymentLock :exec
SELECT pg_advisory_xact_lock(hashtextextended(@reference::text, 12));

-- name: FactInsert :execrows
INSERT INTO payment_facts (gateway, kind, gateway_id, amount, currency, payment, reference, note, recorded_at, top_up_id)
VALUES (@gateway, @kind, @gateway_id, @amount, @currency, @payment, @reference, @note, @recorded_at, nullif(@of_top_up::text, ''))
ON CONFLICT DO NOTHING;

-- name: FactAdopt :many
UPDATE payment_facts SET top_up_id = @of_top_up::text
WHERE gateway = @gateway AND payment = @payment AND top_up_id IS NULL RETURNING kind, gateway_id;

-- name: FactListUnclaimedPayments :many
SELECT * FROM payment_facts
WHERE gateway = @gateway AND top_up_id IS NULL AND kind = 'payment' AND (gateway_id = @payment::text OR reference = @reference::text);

-- name: FactList :many
SELECT * FROM payment_facts WHERE top_up_id = @of_top_up::text ORDER BY number;

-- name: FactApply :exec
UPDATE payment_facts SET payment = @payment, posted = @posted WHERE number = @number;

-- name: RulePut :one
INSERT INTO auto_top_ups (customer_id, gateway, amount, daily_limit, threshold, days_ahead, currency)
VALUES (@customer_id, @gateway, @amount, @daily_limit, @threshold, @days_ahead, @currency)
ON CONFLICT (customer_id) DO UPDATE
SET gateway = excluded.gateway, amount = excluded.amount, daily_limit = excluded.daily_limit, threshold = excluded.threshold,
    days_ahead = excluded.days_ahead, declines = 0, paused_until = NULL, stopped_because = ''
RETURNING *;

-- name: RuleGet :one
SELECT * FROM auto_top_ups WHERE customer_id = @customer_id;

-- name: RuleLock :one
SELECT * FROM auto_top_ups WHERE customer_id = @customer_id FOR UPDATE;

-- name: RuleDelete :one
DELETE FROM auto_top_ups WHERE customer_id = @customer_id RETURNING *;

-- name: RuleUpdate :exec
UPDATE auto_top_ups SET declines = @declines, paused_until = @paused_until, stopped_because = @stopped_because WHERE customer_id = @customer_id;

-- name: RuleListCandidates :many
SELECT a.customer_id FROM auto_top_ups a JOIN wallets w ON w.customer_id = a.customer_id
WHERE a.customer_id > @after::text AND a.stopped_because = '' AND (a.paused_until IS NULL OR a.paused_until <= @now::timestamptz)
  AND NOT w.frozen AND (w.balance - w.held < a.threshold OR (@for_renewals::boolean AND a.days_ahead > 0))
ORDER BY a.customer_id LIMIT 500;

-- name: CursorStart :exec
INSERT INTO gateway_cursors (gateway, read_through) VALUES (@gateway, @read_through) ON CONFLICT DO NOTHING;

-- name: CursorGet :one
SELECT read_through FROM gateway_cursors WHERE gateway = @gateway;

-- name: CursorAdvance :exec
UPDATE gateway_cursors SET read_through = @read_through WHERE gateway = @gateway AND read_through < @read_through;

-- name: TopUpDoubtAll :exec
WITH refunds AS (UPDATE top_up_refunds SET sends = sends + 1 WHERE state = 'pending')
UPDATE top_ups SET sends = sends + 1, attempt = attempt + 1, claimed_until = NULL, due_at = @now::timestamptz WHERE due_at IS NOT NULL;
