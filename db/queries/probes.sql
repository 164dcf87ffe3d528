-- name: ProbeRecord :exec
INSERT INTO supplier_probes AS p (supplier, probed_at, failure, balance, currency, balance_at)
VALUES (@supplier, @probed_at, @failure, @balance, @currency, @balance_at)
ON CONFLICT (supplier) DO UPDATE
SET probed_at = excluded.probed_at, failure = excluded.failure, balance = coalesce(excluded.balance, p.balance),
    currency = coalesce(nullif(excluded.currency, ''), p.currency), balance_at = coalesce(excluded.balance_at, p.balance_at)
WHERE p.probed_at <= excluded.probed_at;

-- name: ProbeDeleteOthers :exec
DELETE FROM supplier_probes WHERE supplier <> ALL(coalesce(@suppliers::text[], '{}'));

-- name: ProbeList :many
SELECT * FROM supplier_probes ORDER BY supplier;
