-- name: CustomerInsert :exec
INSERT INTO customers (id, external_id, name, currency, tax_rate, created_at)
SELECT unnest(@ids::text[]), unnest(@external_ids::text[]), unnest(@names::text[]), unnest(@currencies::text[]),
       unnest(@tax_rates::numeric[]), greatest(@created_at::timestamptz, (SELECT max(closed_through) FROM closings));

-- name: CustomerGet :many
SELECT * FROM customers WHERE id = ANY(@ids::text[]);

-- name: CustomerGetByExternalID :many
SELECT * FROM customers WHERE external_id = ANY(@external_ids::text[]);

-- name: CustomerList :many
SELECT * FROM customers WHERE id < @before::text ORDER BY id DESC LIMIT @row_limit::int;

-- name: CustomerUpdate :exec
UPDATE customers SET name = @name, tax_rate = @tax_rate WHERE id = @id;

-- name: CustomerLock :one
SELECT * FROM customers WHERE id = @id FOR NO KEY UPDATE;
