-- name: KeyTryLock :many
SELECT pg_try_advisory_xact_lock(hashtextextended(scoped, 1))::boolean
FROM unnest(@scoped_keys::text[]) AS scoped;

-- name: KeyGet :many
SELECT * FROM idempotency_keys WHERE key = ANY(@keys::text[]);

-- name: KeyInsert :exec
INSERT INTO idempotency_keys (key, client_id, fingerprint, status, body, sealed, order_id, created_at)
SELECT unnest(@keys::text[]), unnest(@client_ids::text[]), unnest(@fingerprints::bytea[]), unnest(@statuses::int[]),
       unnest(@bodies::bytea[]), unnest(@sealed::boolean[]), nullif(unnest(@order_ids::text[]), ''), @created_at;
