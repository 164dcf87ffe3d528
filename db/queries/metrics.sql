-- name: DoubtTotals :many
SELECT supplier, currency, count(*) AS orders, sum(net + tax)::numeric AS held, min(doubted_at)::timestamptz AS oldest
FROM orders WHERE state = 'in_doubt' GROUP BY supplier, currency;

-- name: OldestDueGet :many
SELECT s.supplier::text AS supplier, o.due_at::timestamptz AS due_at
FROM unnest(@suppliers::text[]) AS s(supplier),
     LATERAL (SELECT due_at FROM orders WHERE orders.supplier = s.supplier AND due_at IS NOT NULL ORDER BY due_at LIMIT 1) o;

-- name: DiscrepancyTotals :many
SELECT kind, count(*) AS open FROM discrepancies WHERE state = 'open' GROUP BY kind;
