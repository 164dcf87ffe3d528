-- The last moment at which the restored database is known to have been in use.
-- name: BackupMoment :one
SELECT coalesce(greatest(
    (SELECT max(started_at) FROM job_runs),
    (SELECT max(posted_at) FROM ledger_transactions) - clock_ahead_us * interval '1 microsecond'), @now::timestamptz)::timestamptz
FROM installation;

-- A recovery that is begun again keeps its findings, and the earlier backup.
-- name: RecoveryBegin :exec
INSERT INTO recoveries (began_at, opened_at, backup_at, conclusive_at) VALUES (@began_at, @opened_at, @backup_at, @conclusive_at)
ON CONFLICT ((true)) WHERE finished_at IS NULL DO UPDATE
SET backup_at = least(recoveries.backup_at, excluded.backup_at), conclusive_at = excluded.conclusive_at, checked_at = NULL;

-- name: RecoveryGet :one
SELECT * FROM recoveries WHERE finished_at IS NULL;

-- name: RecoveryLock :exec
SELECT 1 FROM recoveries WHERE finished_at IS NULL FOR UPDATE;

-- name: RecoveryChecked :exec
UPDATE recoveries SET checked_at = greatest(checked_at, @checked_at::timestamptz) WHERE finished_at IS NULL;

-- name: RecoveryFinish :exec
UPDATE recoveries SET finished_at = @finished_at::timestamptz WHERE finished_at IS NULL;

-- Moves every counter past whatever was given out after the backup. The floor is
-- the time, so that restoring one backup twice repeats no number either.
-- name: SequencesSkip :exec
SELECT setval(s.seqrelid, greatest(nextval(s.seqrelid), @floor::bigint))
FROM pg_catalog.pg_sequence s JOIN pg_catalog.pg_class c ON c.oid = s.seqrelid
WHERE c.relnamespace = current_schema()::regnamespace AND s.seqmax > @floor::bigint AND c.relname NOT LIKE 'river%';

-- What an inventory shows of a name is left out while an order that explains it is listed.
-- name: FindingList :many
SELECT d.id FROM discrepancies d
WHERE d.state = 'open' AND d.id > @after::text
  AND (d.kind = ANY(@own_kinds::text[]) OR d.kind = ANY(@inventory_kinds::text[]) AND d.raised_at >= @opened_at
       AND (d.upstream, d.evidence->>'name') NOT IN (
           SELECT o.upstream, o.evidence->>'name' FROM discrepancies o WHERE o.state = 'open' AND o.kind = 'recovery_order'))
ORDER BY d.id LIMIT @row_limit::int;

-- name: FindingLock :exec
SELECT 1 FROM discrepancies WHERE id = @id FOR UPDATE;

-- name: FindingsOnName :many
SELECT subject FROM discrepancies
WHERE state = 'open' AND kind = @kind AND upstream = @upstream AND evidence->>'name' = @name::text;

-- name: ChargeExplained :one
SELECT (EXISTS (SELECT FROM orders o WHERE o.id = @reference::text)
    OR EXISTS (SELECT FROM discrepancies d WHERE d.state = 'open' AND d.kind <> 'recovery_charge' AND d.upstream = @supplier::text AND d.evidence->>'name' = @name::text)
    OR EXISTS (SELECT FROM orders o WHERE o.name = @name::text AND o.finished_at IS NULL)
    OR EXISTS (SELECT FROM orders o WHERE o.name = @name::text AND o.finished_at >= @since::timestamptz AND o.state = 'fulfilled'))::boolean;

-- name: TopUpReadable :one
SELECT EXISTS (SELECT FROM top_ups WHERE id = @id::text AND handle <> '');

-- name: RefundKnown :one
SELECT EXISTS (SELECT FROM top_up_refunds WHERE id = @id::text);

-- name: MovementKnown :one
SELECT (EXISTS (SELECT FROM payment_facts f WHERE f.gateway_id = @gateway_id::text AND f.gateway = @gateway::text AND f.kind = @kind::text AND f.top_up_id IS NOT NULL)
    OR EXISTS (SELECT FROM ledger_transactions t WHERE t.reference = @reference::text AND (t.amount > 0) = @incoming::boolean))::boolean;

-- Those that have ended since count too, so that every check lists the same payments.
-- name: OldestOpenTopUp :one
SELECT least(min(asked_at), @at::timestamptz)::timestamptz FROM top_ups
WHERE gateway = @gateway::text AND (finished_at IS NULL OR finished_at >= @at::timestamptz);
