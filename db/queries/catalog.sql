-- A product's kind, period and supplier are fixed: services depend on them.
-- name: ProductUpsert :one
INSERT INTO products (sku, kind, supplier, supplier_sku, period, tld, country, max_cost, cost_currency, reduction_days, on_sale)
VALUES (@sku, @kind, @supplier, @supplier_sku, @period, @tld, @country, @max_cost, @cost_currency, @reduction_days, @on_sale)
ON CONFLICT (sku) DO UPDATE
SET supplier_sku = excluded.supplier_sku, max_cost = excluded.max_cost, cost_currency = excluded.cost_currency,
    reduction_days = excluded.reduction_days, on_sale = excluded.on_sale
RETURNING kind, supplier, period, tld, country;

-- name: PriceDelete :exec
DELETE FROM prices WHERE sku = @sku;

-- name: PriceInsert :exec
INSERT INTO prices (sku, currency, purchase, renewal, transfer) VALUES (@sku, @currency, @purchase, @renewal, @transfer);

-- name: ProductGet :many
SELECT sqlc.embed(p), r.currency, r.purchase, r.renewal, r.transfer
FROM products p LEFT JOIN prices r ON r.sku = p.sku
WHERE p.sku = ANY(@skus::text[]) ORDER BY p.sku, r.currency;

-- name: ProductListSKUs :many
SELECT sku FROM products WHERE sku > @after::text ORDER BY sku LIMIT @row_limit::int;

-- name: QuoteInsert :exec
INSERT INTO quotes (id, customer_id, sku, action, name, periods, quantity, currency, net, tax, expires_at)
VALUES (@id, @customer_id, @sku, @action, @name, @periods, @quantity, @currency, @net, @tax, @expires_at);

-- name: QuoteGet :many
SELECT * FROM quotes WHERE id = ANY(@ids::text[]);

-- name: QuotePrune :execrows
DELETE FROM quotes WHERE id IN (SELECT old.id FROM quotes old WHERE old.expires_at < @before LIMIT 5000);
