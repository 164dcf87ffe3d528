-- name: EventInsert :exec
WITH arrival AS (
    INSERT INTO event_arrivals (stem, size, types, created_at)
    VALUES (@stem, cardinality(@ids::text[]), @distinct_types::text[], @created_at)
)
INSERT INTO events (id, ordinal, type, created_at, truncated, data)
SELECT unnest(@ids::text[]), generate_series(1, cardinality(@ids::text[])), unnest(@types::text[]), @created_at,
    unnest(@truncated::boolean[]), unnest(@data::json[]);

-- name: EventGet :one
SELECT * FROM events WHERE id = @id;

-- name: FeedPlace :exec
-- One statement, so that the lock is never held across a round trip. It is not
-- taken at all when nothing has arrived.
WITH feed AS (
    SELECT f.head, f.latest FROM event_feed f WHERE EXISTS (SELECT 1 FROM event_arrivals) FOR UPDATE
), arrived AS (
    DELETE FROM event_arrivals WHERE EXISTS (SELECT 1 FROM feed) RETURNING number, stem, size, types, created_at
), placed AS (
    INSERT INTO event_batches (last_position, stem, size, types, latest, placed_at)
    SELECT feed.head + sum(a.size) OVER (ORDER BY a.number), a.stem, a.size, a.types,
        greatest(feed.latest, max(a.created_at) OVER (ORDER BY a.number)), @now::timestamptz
    FROM arrived a, feed
    RETURNING last_position, latest
)
UPDATE event_feed SET head = (SELECT max(p.last_position) FROM placed p), latest = (SELECT max(p.latest) FROM placed p)
WHERE EXISTS (SELECT 1 FROM placed);

-- name: FeedBounds :one
SELECT head, pruned FROM event_feed;

-- name: FeedRead :many
SELECT (b.last_position - b.size + e.ordinal)::bigint AS position, b.placed_at, e.id, e.type, e.created_at, e.truncated, e.data
FROM event_batches b
JOIN events e ON e.id BETWEEN b.stem || '00' AND b.stem || 'ff'
WHERE b.last_position > @after::bigint AND b.last_position < sqlc.arg(through)::bigint + 256
    AND b.last_position - b.size + e.ordinal > @after::bigint AND b.last_position - b.size + e.ordinal <= @through::bigint
    AND (coalesce(cardinality(@types::text[]), 0) = 0 OR (b.types && sqlc.arg(types)::text[] AND e.type = ANY (@types::text[])))
ORDER BY b.last_position, e.ordinal
LIMIT @row_limit::int;

-- name: FeedPositionBefore :one
SELECT coalesce(
    (SELECT b.last_position - b.size FROM event_batches b WHERE b.latest >= @since ORDER BY b.latest, b.last_position LIMIT 1),
    head)::bigint
FROM event_feed;

-- name: FeedOldest :many
SELECT last_position, placed_at FROM event_batches WHERE last_position <= @through ORDER BY last_position;

-- name: FeedPrune :exec
WITH batches AS (
    DELETE FROM event_batches b WHERE b.last_position <= @through::bigint RETURNING b.stem
), old_events AS (
    DELETE FROM events e USING batches b WHERE e.id BETWEEN b.stem || '00' AND b.stem || 'ff' RETURNING e.id
), old_deliveries AS (
    DELETE FROM webhook_deliveries d
    WHERE d.endpoint_id = ANY (ARRAY(SELECT w.id FROM webhook_endpoints w)) AND d.event_id = ANY (ARRAY(SELECT o.id FROM old_events o))
)
UPDATE event_feed SET pruned = greatest(pruned, @through::bigint);

-- name: EndpointInsert :exec
INSERT INTO webhook_endpoints (id, url, description, event_types, concurrency, scheme, sealed_keys, public_key, state, start_position, position, created_at)
VALUES (@id, @url, @description, @event_types, @concurrency, @scheme, @sealed_keys, @public_key, 'enabled', @position, @position, @created_at);

-- name: EndpointGet :one
SELECT * FROM webhook_endpoints WHERE id = @id AND state <> 'deleted';

-- name: EndpointLock :one
SELECT * FROM webhook_endpoints WHERE id = @id FOR UPDATE;

-- name: EndpointLockEnabled :many
SELECT position, recover_position, recover_end FROM webhook_endpoints WHERE state = 'enabled' ORDER BY id FOR UPDATE;

-- name: EndpointList :many
SELECT * FROM webhook_endpoints WHERE id > @after AND state <> 'deleted' ORDER BY id LIMIT @row_limit::int;

-- name: EndpointSave :exec
UPDATE webhook_endpoints SET url = @url, description = @description, event_types = @event_types, concurrency = @concurrency,
    sealed_keys = @sealed_keys, public_key = @public_key, state = @state, disabled_reason = @disabled_reason, disablings = @disablings,
    failing_since = @failing_since, last_failed_at = @last_failed_at, position = @position,
    recover_position = @recover_position, recover_end = @recover_end, recover_since = @recover_since
WHERE id = @id;

-- name: EndpointsWithWork :many
SELECT w.id FROM webhook_endpoints w
WHERE w.state = 'enabled' AND (w.position < (SELECT head FROM event_feed) OR w.recover_position < w.recover_end
    OR (SELECT min(d.due_at) FROM webhook_deliveries d WHERE d.endpoint_id = w.id AND d.state = 'pending') <= @now::timestamptz);

-- name: DeliveryClaimDue :many
WITH claimed AS (
    UPDATE webhook_deliveries d SET due_at = @lapses_at
    WHERE d.endpoint_id = @endpoint_id AND d.event_id = ANY (ARRAY(
        SELECT due.event_id FROM webhook_deliveries due
        WHERE due.endpoint_id = @endpoint_id AND due.state = 'pending' AND due.due_at <= @now::timestamptz
        ORDER BY due.due_at LIMIT @row_limit::int))
    RETURNING d.event_id, d.type, d.failures, d.test_body
)
SELECT c.event_id, c.type, c.failures, c.test_body, e.created_at, coalesce(e.truncated, false)::boolean AS truncated, e.data
FROM claimed c LEFT JOIN events e ON e.id = c.event_id
ORDER BY c.event_id;

-- name: DeliveryQueue :exec
-- It starts the retry schedule afresh for a delivery that exists.
INSERT INTO webhook_deliveries AS d (endpoint_id, event_id, type, queued_at, due_at, test_body)
SELECT @endpoint_id, unnest(@event_ids::text[]), unnest(@types::text[]), unnest(@queued_at::timestamptz[]), @due_at, @test_body
ON CONFLICT (endpoint_id, event_id) DO UPDATE SET state = 'pending', failures = 0, due_at = excluded.due_at,
    queued_at = CASE WHEN d.state = 'pending' THEN d.queued_at ELSE excluded.queued_at END
WHERE d.state <> 'delivered' OR @even_if_delivered::boolean;

-- name: DeliveryRecord :exec
-- A worker whose claim was taken over adds its attempt, and decides nothing.
UPDATE webhook_deliveries d SET
    attempts = d.attempts || r.attempts,
    state    = CASE WHEN d.due_at = r.claim THEN r.state ELSE d.state END,
    failures = CASE WHEN d.due_at = r.claim THEN r.failures ELSE d.failures END,
    due_at   = CASE WHEN d.due_at = r.claim THEN r.due_at ELSE d.due_at END
FROM (
    SELECT unnest(@endpoint_ids::text[]) AS endpoint_id, unnest(@event_ids::text[]) AS event_id,
        unnest(@claims::timestamptz[]) AS claim, unnest(@states::text[]) AS state,
        unnest(@failures::int[]) AS failures, unnest(@due_at::timestamptz[]) AS due_at, unnest(@attempts::jsonb[]) AS attempts
) r
WHERE d.endpoint_id = r.endpoint_id AND d.event_id = r.event_id;

-- name: DeliveryGet :one
SELECT * FROM webhook_deliveries WHERE endpoint_id = @endpoint_id AND event_id = @event_id;

-- name: DeliveryList :many
SELECT * FROM webhook_deliveries
WHERE endpoint_id = @endpoint_id AND event_id < @before AND (@state::text = '' OR state = @state::text)
ORDER BY event_id DESC LIMIT @row_limit::int;

-- name: DeliveryPruneTests :exec
DELETE FROM webhook_deliveries WHERE test_body IS NOT NULL AND queued_at < @before;

-- name: BacklogList :many
SELECT (f.head - w.position + pending.total)::bigint AS events, least(pending.oldest,
    (SELECT b.placed_at FROM event_batches b WHERE b.last_position > w.position ORDER BY b.last_position LIMIT 1),
    @now::timestamptz)::timestamptz AS oldest
FROM event_feed f, webhook_endpoints w, LATERAL (
    SELECT count(*) AS total, min(counted.queued_at) AS oldest FROM (
        SELECT d.queued_at FROM webhook_deliveries d WHERE d.endpoint_id = w.id AND d.state = 'pending' ORDER BY d.due_at LIMIT @row_limit::int
    ) counted
) pending
WHERE w.state = 'enabled';

-- name: FeedRestore :exec
INSERT INTO event_feed_restores (era, head)
SELECT greatest(@era::bigint, (SELECT max(r.era) + 1 FROM event_feed_restores r)), f.head FROM event_feed f;

-- The present era, and the last position that means the same in it as in an earlier one.
-- name: FeedEra :one
SELECT coalesce(max(era), 0)::bigint AS era, least(@position::bigint, min(head) FILTER (WHERE era > @since_era::bigint))::bigint AS position
FROM event_feed_restores;
