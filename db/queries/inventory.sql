-- name: RunBegin :one
INSERT INTO inventory_runs (supplier) VALUES (@supplier)
ON CONFLICT (supplier) DO UPDATE SET run = excluded.run
RETURNING run;

-- name: RunLock :one
SELECT run FROM inventory_runs WHERE supplier = @supplier FOR SHARE;

-- Also sweeps up after the runs that were taken over.
-- name: RunDiscard :exec
WITH items AS (
    DELETE FROM inventory_items i WHERE i.run = @run::bigint OR i.run NOT IN (SELECT r.run FROM inventory_runs r)
)
DELETE FROM inventory_differences d WHERE d.run = @run::bigint OR d.run NOT IN (SELECT r.run FROM inventory_runs r);

-- A listing may repeat a resource when its pages shift.
-- name: ItemInsert :execrows
INSERT INTO inventory_items (run, resource_id, name, quantity, expires_on, reference, auto_renews)
SELECT @run, unnest(@resource_ids::text[]), unnest(@names::text[]), unnest(@quantities::int[]),
       unnest(@expires_on::date[]), unnest(@refs::text[]), unnest(@auto_renews::boolean[])
ON CONFLICT DO NOTHING;

-- name: ItemAnalyze :exec
ANALYZE (SKIP_LOCKED) inventory_items;

-- name: ItemCount :one
SELECT count(*) FROM inventory_items WHERE run = @run;

-- Services pair with resources by the supplier's id, and what is left by name.
-- A licence with an id is never paired by name, which its domain shares.
-- name: DifferenceFind :exec
WITH by_id AS MATERIALIZED (
    SELECT s.id AS service_id, s.kind, s.name, s.resource_id, s.quantity, s.paid_through,
           (s.expires_at AT TIME ZONE @zone::text)::date AS reported,
           i.resource_id AS item_id, i.name AS item_name, i.quantity AS item_quantity, i.expires_on, i.auto_renews
    FROM (SELECT * FROM services WHERE supplier = @supplier::text AND state <> 'ended') s
    FULL JOIN (SELECT * FROM inventory_items WHERE run = @run::bigint) i ON i.resource_id = s.resource_id
    WHERE s.id IS NULL OR i.resource_id IS NULL OR i.quantity NOT IN (0, s.quantity) OR i.expires_on <> s.paid_through OR i.auto_renews
), paired AS (
    SELECT b.* FROM by_id b WHERE b.service_id IS NOT NULL AND b.item_id IS NOT NULL
    UNION ALL
    SELECT s.service_id, s.kind, s.name, s.resource_id, s.quantity, s.paid_through, s.reported,
           i.item_id, i.item_name, i.item_quantity, i.expires_on, i.auto_renews
    FROM (SELECT * FROM by_id WHERE item_id IS NULL) s
    FULL JOIN (SELECT * FROM by_id WHERE service_id IS NULL) i
           ON i.item_name = s.name AND (s.kind <> 'licence' OR s.resource_id = '')
)
INSERT INTO inventory_differences (run, kind, subject, name, service_id, resource_id)
SELECT @run::bigint, 'missing_at_supplier', p.service_id || ' ' || p.paid_through, p.name, p.service_id, ''
FROM paired p WHERE p.item_id IS NULL
UNION ALL
SELECT @run::bigint, 'unknown_resource', concat_ws(' ', @supplier::text, p.item_id, p.expires_on), p.item_name, NULL, p.item_id
FROM paired p
WHERE p.service_id IS NULL
  -- What has ended here stays listed until its paid term runs out.
  AND NOT EXISTS (SELECT FROM services e WHERE e.name = p.item_name AND e.supplier = @supplier::text AND e.state = 'ended'
                  AND p.expires_on <= greatest(e.paid_through, e.expires_at::date) + @slack_days::int)
UNION ALL
SELECT @run::bigint, 'expiry_differs', p.service_id || ' ' || p.expires_on, p.name, p.service_id, p.item_id
FROM paired p
WHERE abs(p.expires_on - p.paid_through) > @slack_days::int
  -- A date that the supplier gave with the last order is no news, unless it falls well short of what was paid for.
  AND (p.expires_on = p.reported AND p.expires_on >= p.paid_through - @drift_days::int) IS NOT TRUE
UNION ALL
SELECT @run::bigint, 'seats_differ', concat_ws(' ', p.service_id, p.quantity, p.item_quantity), p.name, p.service_id, p.item_id
FROM paired p WHERE p.item_quantity NOT IN (0, p.quantity)
UNION ALL
SELECT @run::bigint, 'renews_unasked', p.service_id || ' ' || p.paid_through, p.name, p.service_id, p.item_id
FROM paired p
WHERE p.auto_renews AND p.service_id IS NOT NULL
  AND NOT EXISTS (SELECT FROM orders o WHERE o.name = p.name AND o.finished_at IS NULL AND o.service_id = p.service_id AND o.action = 'renew')
ON CONFLICT DO NOTHING;

-- A difference is in flux if the listing may have been read before or during a
-- change of ours. Its suspect is a failed order that would account for it.
-- name: DifferenceList :many
SELECT d.kind, d.subject, d.name, d.service_id, d.resource_id,
       coalesce(s.customer_id, '')::text AS customer, coalesce(s.quantity, 0)::int AS our_quantity, s.paid_through,
       coalesce(i.quantity, 0)::int AS their_quantity, i.expires_on, coalesce(i.reference, '')::text AS reference,
       coalesce(coalesce(s.price, p.renewal) * s.quantity, 0)::numeric AS renewal, s.currency,
       (EXISTS (SELECT FROM orders o WHERE o.name = d.name AND o.finished_at IS NULL AND o.supplier = @supplier::text)
        OR EXISTS (SELECT FROM orders o WHERE o.name = d.name AND o.finished_at >= @since::timestamptz
                   AND o.supplier = @supplier::text AND o.state <> 'cancelled')
        OR EXISTS (SELECT FROM services n WHERE n.name = d.name AND n.supplier = @supplier::text
                   AND greatest(n.created_at, n.ended_at) >= @since::timestamptz))::boolean AS in_flux,
       EXISTS (SELECT FROM discrepancies r WHERE r.kind = d.kind AND r.subject = d.subject
               AND r.state <> 'cleared' AND r.state = 'resolved') AS resolved,
       coalesce((
           SELECT o.id FROM orders o
           WHERE o.name = d.name AND o.finished_at IS NOT NULL AND o.supplier = @supplier::text
             AND o.state = 'failed' AND o.late IN ('', 'undecided')
             AND (o.id = i.reference OR o.late = 'undecided' OR o.progress->>'watch_until' IS NOT NULL)
             AND CASE d.kind
                 WHEN 'unknown_resource' THEN o.action IN ('purchase', 'transfer') AND i.reference IN ('', o.id)
                 WHEN 'expiry_differs' THEN o.action = 'renew' AND o.service_id = s.id AND o.period_start = s.paid_through
                                            AND abs(i.expires_on - o.period_end) <= @drift_days::int
                 WHEN 'seats_differ' THEN o.action = 'set_quantity' AND o.service_id = s.id AND o.quantity = i.quantity
                 END
           ORDER BY o.late DESC, o.id DESC LIMIT 1), '')::text AS suspect
FROM inventory_differences d
LEFT JOIN services s ON s.id = d.service_id
LEFT JOIN prices p ON p.sku = s.sku AND p.currency = s.currency
LEFT JOIN inventory_items i ON i.run = d.run AND i.resource_id = d.resource_id
WHERE d.run = @run::bigint AND (d.kind, d.subject) > (@after_kind::text, @after_subject::text)
ORDER BY d.kind, d.subject LIMIT @row_limit::int;

-- name: DifferenceDelete :exec
DELETE FROM inventory_differences WHERE run = @run AND kind = @kind AND subject = @subject;

-- name: DiscrepancyGetExplained :many
SELECT d.kind, d.subject FROM discrepancies d
WHERE d.upstream = @supplier AND d.state = 'open' AND d.kind = ANY(@kinds::text[])
  AND NOT EXISTS (SELECT FROM inventory_differences f WHERE f.run = @run AND f.kind = d.kind AND f.subject = d.subject)
LIMIT @row_limit::int;

-- name: ServiceGetReappeared :many
SELECT s.id FROM services s
WHERE s.supplier = @supplier AND s.billing_hold = 'missing_at_supplier' AND s.state <> 'ended'
  AND NOT EXISTS (SELECT FROM inventory_differences d WHERE d.run = @run AND d.kind = 'missing_at_supplier' AND d.service_id = s.id)
LIMIT @row_limit::int;
