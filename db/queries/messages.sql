-- name: MessageInsert :many
INSERT INTO messages (id, supplier, supplier_id, number, sealed, received_at, dated)
SELECT unnest(@ids::text[]), @supplier, unnest(@supplier_ids::text[]), unnest(@numbers::text[]), unnest(@sealed::bytea[]),
       unnest(@received_at::timestamptz[]), unnest(@dated::boolean[])
ON CONFLICT (supplier, supplier_id) DO NOTHING
RETURNING *;

-- name: MessageLockWaiting :many
SELECT * FROM messages WHERE waiting AND id > @after::text ORDER BY id LIMIT @row_limit::int FOR NO KEY UPDATE SKIP LOCKED;

-- name: MessageSettle :exec
UPDATE messages m SET waiting = false, service_id = nullif(u.service_id, '')
FROM (SELECT unnest(@ids::text[]) AS id, unnest(@service_ids::text[]) AS service_id) u
WHERE m.id = u.id;

-- name: MessageList :many
SELECT * FROM messages WHERE service_id = @of_service::text AND id < @before::text ORDER BY id DESC LIMIT @row_limit::int;

-- Who has held some numbers, in turn, and then the purchases that may yet make a
-- holder. It is one statement, so a purchase that is fulfilled meanwhile shows as
-- one or the other. A service was bought by its first order, unless it was imported.
-- name: TenureList :many
SELECT s.name AS number, s.supplier, s.id AS service_id, s.customer_id, s.ended_at,
       least(s.created_at, (SELECT o.created_at FROM orders o
                            WHERE o.name = s.name AND o.finished_at IS NOT NULL AND o.service_id = s.id
                            ORDER BY o.id LIMIT 1))::timestamptz AS began_at,
       false AS unsettled
FROM services s WHERE s.name = ANY(@numbers::text[]) AND s.kind = 'number'
UNION ALL
SELECT o.name, o.supplier, NULL, o.customer_id, NULL, o.created_at, true
FROM orders o WHERE o.name = ANY(@numbers::text[]) AND o.finished_at IS NULL AND o.service_id IS NULL
UNION ALL
SELECT o.name, o.supplier, NULL, o.customer_id, NULL, o.created_at, true
FROM orders o WHERE o.name = ANY(@numbers::text[]) AND o.finished_at IS NOT NULL AND o.service_id IS NULL
                AND (o.due_at IS NOT NULL OR o.late = 'undecided')
ORDER BY unsettled, ended_at;

-- name: SupplierSellsNumbers :one
SELECT EXISTS (SELECT FROM products WHERE supplier = @supplier AND kind = 'number');

-- name: CursorEnsure :one
INSERT INTO inbox_cursors (supplier, listed_through) VALUES (@supplier, @first)
ON CONFLICT (supplier) DO UPDATE SET supplier = excluded.supplier
RETURNING listed_through;

-- name: CursorAdvance :exec
UPDATE inbox_cursors SET listed_through = greatest(listed_through, @listed_through) WHERE supplier = @supplier;
