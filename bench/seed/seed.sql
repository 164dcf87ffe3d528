SET LOCAL work_mem = '128MB';

-- These ids rise with time, as real ones do, and sort before any real one.
CREATE FUNCTION pg_temp.id(prefix text, n bigint) RETURNS text LANGUAGE sql IMMUTABLE
    AS $$ SELECT prefix || '_' || lpad(n::text, 26, '0') $$;

CREATE TEMPORARY TABLE goods ON COMMIT DROP AS
SELECT * FROM (VALUES
    ('seed-com', 'domain', 'acme', 'year', 'com', '', 12, 8.00, 'EUR'),
    ('seed-net', 'domain', 'acme', 'year', 'net', '', 14, 9.50, 'EUR'),
    ('seed-io', 'domain', 'globex', 'year', 'io', '', 45, 32.00, 'USD'),
    ('seed-gb', 'number', 'globex', 'month', '', 'GB', 3, 1.0075, 'USD'),
    ('seed-mail', 'licence', 'acme', 'month', '', '', 6, NULL, '')
) g (sku, kind, supplier, period, tld, country, price, cost, cost_currency);
CREATE TEMPORARY TABLE currencies ON COMMIT DROP AS
SELECT * FROM (VALUES ('EUR', 1, 2), ('USD', 1.1, 2), ('JPY', 160, 0)) c (currency, rate, digits);

INSERT INTO products (sku, kind, supplier, supplier_sku, period, tld, country, cost_currency, reduction_days, on_sale)
SELECT sku, kind, supplier, sku, period, tld, country, '', 0, true FROM goods;
INSERT INTO prices (sku, currency, purchase, renewal, transfer)
SELECT sku, currency, p, p, p FROM goods, currencies, round(price * rate, digits) p;
INSERT INTO clients (id, name, created_at) SELECT pg_temp.id('cli', 0), 'seed', now - interval '366 days' FROM size;

INSERT INTO customers (id, external_id, name, currency, tax_rate, created_at)
SELECT pg_temp.id('cus', n), 'seed-' || n, 'Customer ' || n,
       CASE WHEN n % 10 = 1 THEN 'USD' WHEN n % 20 = 2 THEN 'JPY' ELSE 'EUR' END, CASE n % 3 WHEN 0 THEN 21 ELSE 0 END, now - interval '366 days'
FROM size, generate_series(0, customers - 1) n;

-- Orders come in baskets of ten for one customer: three domains, a number and a
-- licence with their renewals, and a fourth domain that sometimes goes wrong.
CREATE TEMPORARY TABLE planned ON COMMIT DROP AS
WITH slots (slot, sku, renewal, renewals) AS (VALUES
    (0, 'seed-com', 0, 0), (1, 'seed-net', 0, 0), (2, 'seed-io', 0, 0),
    (3, 'seed-gb', 0, 3), (4, 'seed-gb', 1, 3), (5, 'seed-gb', 2, 3), (6, 'seed-gb', 3, 3),
    (7, 'seed-mail', 0, 1), (8, 'seed-mail', 1, 1), (9, 'seed-com', 0, 0)
), wanted AS (
    SELECT n - renewal AS thing, sku, renewal, CASE sku WHEN 'seed-mail' THEN 1 + basket % 5 ELSE 1 END AS quantity,
           pg_temp.id('cus', CASE basket % 10 WHEN 0 THEN 0 ELSE 1 + (basket - basket / 10 - 1) % (customers - 1) END) AS customer_id,
           CASE WHEN slot = 9 AND basket % 1000 = 7 THEN 'in_doubt' WHEN slot = 9 AND basket % 10 = 3 THEN 'failed' ELSE 'fulfilled' END AS state,
           now - interval '365 days 2 hours' + interval '24 hours' * (365 - 31 * renewals) * ((n - renewal)::float8 / orders) AS began
    FROM size, generate_series(0, orders - 1) n, LATERAL (SELECT n / 10 AS basket) b, slots WHERE slot = n % 10
)
SELECT row_number() OVER (ORDER BY at, thing) AS n, w.thing, w.customer_id, w.state, w.quantity, w.began, at,
       CASE WHEN w.state = 'fulfilled' THEN pg_temp.id('svc', thing) END AS service_id,
       CASE nth WHEN 0 THEN 'purchase' ELSE 'renew' END AS action,
       CASE g.kind WHEN 'number' THEN '+447' || lpad(thing::text, 9, '0') ELSE 'seed' || thing || '.' || coalesce(nullif(g.tld, ''), 'example') END AS name,
       g.sku, g.kind, g.supplier, g.period, c.currency, p.renewal * quantity AS net, round(p.renewal * quantity * c.tax_rate / 100, digits) AS tax,
       CASE WHEN w.state = 'fulfilled' THEN g.cost END AS cost, CASE WHEN w.state = 'fulfilled' THEN g.cost_currency ELSE '' END AS cost_currency,
       CASE WHEN w.state = 'fulfilled' THEN at::date END AS period_start,
       CASE WHEN w.state = 'fulfilled' THEN (began + make_interval(months => CASE g.period WHEN 'year' THEN 12 ELSE nth + 1 END))::date END AS period_end
FROM (SELECT thing, sku, renewal AS nth, quantity, customer_id, state, began, began + make_interval(months => renewal) AS at FROM wanted) w
JOIN goods g ON g.sku = w.sku
JOIN customers c ON c.id = w.customer_id
JOIN currencies u ON u.currency = c.currency
JOIN prices p ON p.sku = w.sku AND p.currency = c.currency;
ANALYZE planned;

INSERT INTO orders (id, customer_id, service_id, idempotency_key, automatic, action, kind, name, sku, supplier, period, periods, quantity,
                    period_start, period_end, currency, net, tax, request, created_at, state, failure_code, failure_message,
                    supplier_order_id, cost, cost_currency, doubted_at, finished_at, progress, attempt, due_at)
SELECT pg_temp.id('ord', n), customer_id, service_id, CASE action WHEN 'purchase' THEN 'seed-key-' || n ELSE '' END, action = 'renew',
       action, kind, name, sku, supplier, period, 1, quantity, period_start, period_end, currency, net, tax, json_build_object('sku', sku), at, state,
       CASE state WHEN 'failed' THEN 'not_available' ELSE '' END, CASE state WHEN 'failed' THEN 'the name is taken' ELSE '' END,
       CASE state WHEN 'fulfilled' THEN 'so-' || n ELSE '' END, cost, cost_currency,
       CASE state WHEN 'in_doubt' THEN at END, CASE WHEN state <> 'in_doubt' THEN at END,
       CASE state WHEN 'in_doubt' THEN '{"call":"read","rounds":1,"read_only":true}' ELSE '{}' END::json, 2,
       CASE state WHEN 'in_doubt' THEN now + interval '1 day' END
FROM planned, size ORDER BY n;

INSERT INTO order_steps (order_id, at, kind, outcome, code, message, actor, state)
SELECT pg_temp.id('ord', n), at, s.kind, s.outcome, '', '', '', s.state
FROM planned p, LATERAL (VALUES
    ('attempt', '', 'sending'),
    ('reply', CASE p.state WHEN 'in_doubt' THEN 'unknown' ELSE p.state END, p.state)) s (kind, outcome, state);

INSERT INTO holds (reference, customer_id, amount, state, created_at, resolved_at)
SELECT pg_temp.id('ord', n), customer_id, net + tax, CASE state WHEN 'fulfilled' THEN 'captured' WHEN 'failed' THEN 'released' ELSE 'open' END,
       at, CASE WHEN state <> 'in_doubt' THEN at END
FROM planned;

-- What was not renewed has ended.
INSERT INTO services (id, customer_id, kind, name, sku, supplier, resource_id, state, quantity, scheduled_quantity, currency, period,
                      billing_day, paid_through, auto_renew, expires_at, created_at, ended_at, review_at)
SELECT service_id, customer_id, kind, name, sku, supplier, 'res-' || thing, CASE WHEN live THEN 'active' ELSE 'ended' END, quantity, 0, currency, period,
       extract(day FROM began), period_end, live, period_end, began, CASE WHEN NOT live THEN period_end END, CASE WHEN live THEN now + interval '1 day' END
FROM (SELECT DISTINCT ON (thing) * FROM planned WHERE state = 'fulfilled' ORDER BY thing, period_end DESC) p, size,
     LATERAL (SELECT period_end > now::date AS live) l;

-- Each customer pays a quarter's orders in advance, rounded up to a hundred.
CREATE TEMPORARY TABLE postings ON COMMIT DROP AS
SELECT row_number() OVER (ORDER BY at, reference) AS id, *, sum(amount) OVER (PARTITION BY customer_id ORDER BY at, reference) AS balance
FROM (
    SELECT customer_id, 'charge' AS kind, pg_temp.id('ord', n) AS reference, '' AS against, pg_temp.id('ord', n) AS order_id,
           CASE action WHEN 'renew' THEN 'Renewal of ' ELSE 'Purchase of ' END || name AS description,
           currency, -(net + tax) AS amount, -tax AS tax, cost, cost_currency, at
    FROM planned WHERE state = 'fulfilled'
    UNION ALL
    SELECT customer_id, 'refund', 'refund-' || n, pg_temp.id('ord', n), pg_temp.id('ord', n), 'Refund: ' || name,
           currency, net + tax, tax, NULL, '', at + interval '1 hour'
    FROM planned WHERE state = 'fulfilled' AND n % 200 = 50
    UNION ALL
    SELECT customer_id, 'credit', 'payment-' || min(n), '', NULL, 'Payment received',
           currency, ceil(sum(net + tax) / 100) * 100, 0, NULL, '', min(at) - interval '1 minute'
    FROM planned GROUP BY customer_id, currency, date_trunc('quarter', at)) p
ORDER BY 1;

INSERT INTO ledger_transactions (id, customer_id, kind, reference, against, order_id, description, currency, amount, tax, balance, posted_at)
SELECT id, customer_id, kind, reference, against, order_id, description, currency, amount, tax, balance, at FROM postings;
SELECT setval('ledger_transactions_id_seq', max(id)) FROM postings;

INSERT INTO ledger_entries (transaction_id, account, currency, amount)
SELECT id, e.account, e.currency, e.amount
FROM postings p, LATERAL (VALUES
    ('wallet', p.currency, p.amount),
    (CASE kind WHEN 'credit' THEN 'cash' ELSE 'revenue' END, p.currency, tax - p.amount),
    ('tax', p.currency, -tax),
    ('supplier_cost', cost_currency, -cost),
    ('supplier_payable', cost_currency, cost)) e (account, currency, amount)
WHERE e.amount <> 0;

INSERT INTO wallets (customer_id, currency, balance, held, posted_at)
SELECT c.id, c.currency, coalesce(l.balance, 0), coalesce(h.held, 0), coalesce(l.at, c.created_at)
FROM customers c
LEFT JOIN (SELECT customer_id, sum(amount) AS balance, max(posted_at) AS at FROM ledger_transactions GROUP BY 1) l ON l.customer_id = c.id
LEFT JOIN (SELECT customer_id, sum(amount) AS held FROM holds WHERE state = 'open' GROUP BY 1) h ON h.customer_id = c.id;

CREATE FUNCTION pg_temp.order_json(p planned, state text) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object('id', pg_temp.id('ord', p.n), 'customer_id', p.customer_id, 'state', state, 'action', p.action, 'kind', p.kind,
        'name', p.name, 'sku', p.sku, 'currency', p.currency, 'net', p.net::text, 'tax', p.tax::text, 'total', (p.net + p.tax)::text) $$;

INSERT INTO idempotency_keys (key, client_id, fingerprint, status, body, sealed, order_id, created_at)
SELECT 'seed-key-' || n, pg_temp.id('cli', 0), sha256(int8send(n)), 202, convert_to(pg_temp.order_json(p, 'queued')::text, 'UTF8'), false, pg_temp.id('ord', n), at
FROM planned p WHERE action = 'purchase';

-- The events are in the feed already, in batches of sixteen.
INSERT INTO events (id, ordinal, type, created_at, truncated, data)
SELECT 'evt_' || lpad(((n - 1) / 16)::text, 24, '0') || '0' || to_hex((n - 1) % 16), (n - 1) % 16 + 1, 'order.' || state, at, false, pg_temp.order_json(p, state)
FROM planned p;
INSERT INTO event_batches (last_position, stem, size, types, latest, placed_at)
SELECT max(n), 'evt_' || lpad(((n - 1) / 16)::text, 24, '0'), count(*), array_agg(DISTINCT 'order.' || state), max(at), (SELECT now FROM size)
FROM planned GROUP BY 2;
UPDATE event_feed SET (head, latest) = (SELECT max(n), max(at) FROM planned);

INSERT INTO discrepancies (id, kind, subject, upstream, customer_id, order_id, at_risk, currency, summary, next_step, evidence, raised_at)
SELECT pg_temp.id('dis', n), 'order_unresolved', pg_temp.id('ord', n), supplier, customer_id, pg_temp.id('ord', n), net + tax, currency,
       'Purchase of ' || name || ': the supplier''s records do not show whether it was carried out.',
       'Ask the supplier, then resolve the order as fulfilled or failed.', '{"supplier_said": "absent"}', at + interval '1 hour'
FROM planned WHERE state = 'in_doubt';

DROP FUNCTION pg_temp.order_json, pg_temp.id;
