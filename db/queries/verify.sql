-- Each query returns the rows that break one invariant. They are sorted by the
-- problem, or the planner would expect to stop early and go row by row.

-- Taken in the index's order, the groups need no table that outgrows memory.
-- name: UnbalancedTransactions :many
SELECT ('txn_' || transaction_id)::text AS subject, format('its %s entries sum to %s', currency, sum(amount))::text AS problem
FROM (SELECT transaction_id, currency, amount FROM ledger_entries ORDER BY transaction_id, currency) e
GROUP BY transaction_id, currency HAVING sum(amount) <> 0 ORDER BY 2, 1 LIMIT 100;

-- name: WrongBalances :many
SELECT coalesce(w.customer_id, l.customer_id)::text AS subject,
       CASE WHEN w.customer_id IS NULL THEN format('its ledger has %s, in which it has no wallet', l.currency)
            ELSE format('its balance is %s, but its ledger sums to %s', w.balance, coalesce(l.total, 0))
       END::text AS problem
FROM wallets w
FULL JOIN (SELECT customer_id, currency, sum(amount) AS total FROM ledger_transactions GROUP BY 1, 2) l
       ON l.customer_id = w.customer_id AND l.currency = w.currency
WHERE w.balance IS DISTINCT FROM coalesce(l.total, 0) ORDER BY 2, 1 LIMIT 100;

-- name: WrongHeld :many
SELECT w.customer_id::text AS subject, format('it holds %s, but its open holds sum to %s', w.held, coalesce(h.total, 0))::text AS problem
FROM wallets w
LEFT JOIN (SELECT customer_id, sum(amount) AS total FROM holds WHERE state = 'open' GROUP BY customer_id) h ON h.customer_id = w.customer_id
WHERE w.held <> coalesce(h.total, 0) ORDER BY 2, 1 LIMIT 100;

-- name: WrongOrders :many
WITH judged AS (
    SELECT coalesce(o.id, t.reference) AS subject, CASE
        WHEN o.id IS NULL
            THEN CASE WHEN t.order_id = t.reference THEN 'it has a debit, but does not exist' END
        WHEN coalesce(h.amount, 0) <> o.net + o.tax OR h.customer_id <> o.customer_id
          OR h.state <> CASE WHEN o.finished_at IS NULL THEN 'open' WHEN o.state = 'fulfilled' THEN 'captured' ELSE 'released' END
            THEN format('it is %s for %s, but its hold is %s', o.state, o.net + o.tax,
                        coalesce(h.state || ' for ' || h.amount || ' of ' || h.customer_id, 'missing'))
        WHEN coalesce(-t.amount, 0) <> CASE WHEN o.state = 'fulfilled' OR o.late = 'charged' THEN o.net + o.tax ELSE 0 END
          OR t.tax <> -o.tax OR t.customer_id <> o.customer_id
            THEN format('it is %s for %s with tax of %s, but its debit is %s', o.state, o.net + o.tax, o.tax,
                        coalesce(-t.amount || ' with tax of ' || -t.tax || ' from ' || t.customer_id, 'missing'))
        WHEN o.finished_at IS NOT NULL AND outcome.order_id IS NULL
            THEN format('it is %s, but its timeline does not say why', o.state)
        WHEN o.state = 'failed' AND o.late = 'undecided' AND NOT EXISTS (SELECT FROM discrepancies d WHERE d.order_id = o.id)
            THEN 'it was carried out after it had failed, and no discrepancy says so'
        WHEN o.sku NOT IN (SELECT sku FROM products)
            THEN format('its product %s does not exist', o.sku)
        END AS problem
    FROM orders o
    LEFT JOIN holds h ON h.reference = o.id
    LEFT JOIN order_steps outcome ON outcome.order_id = o.id AND outcome.state = o.state AND outcome.state IN ('fulfilled', 'failed', 'cancelled')
    FULL JOIN (SELECT * FROM ledger_transactions WHERE kind = 'charge') t ON t.reference = o.id)
SELECT DISTINCT subject::text, problem::text FROM judged WHERE problem IS NOT NULL ORDER BY 2, 1 LIMIT 100;

-- name: WrongEntries :many
SELECT ('txn_' || coalesce(t.id, e.transaction_id))::text AS subject,
       CASE WHEN t.id IS NULL THEN 'it has entries, but does not exist'
            WHEN e.transaction_id IS NULL THEN 'it has no entries'
            ELSE format('it is for %s %s with tax of %s, but its entries move %s with tax of %s, in %s', t.amount, t.currency, t.tax, e.wallet, -e.tax, e.currencies)
       END::text AS problem
FROM ledger_transactions t
FULL JOIN (
    SELECT transaction_id,
           coalesce(sum(amount) FILTER (WHERE account = 'wallet'), 0) AS wallet,
           coalesce(sum(amount) FILTER (WHERE account = 'tax'), 0) AS tax,
           string_agg(currency, '') FILTER (WHERE account IN ('wallet', 'tax')) AS currencies
    FROM ledger_entries GROUP BY transaction_id) e ON e.transaction_id = t.id
WHERE t.id IS NULL OR e.transaction_id IS NULL OR e.wallet <> t.amount OR e.tax <> -t.tax OR replace(e.currencies, t.currency, '') <> ''
ORDER BY 2, 1 LIMIT 100;

-- Statements and past balances read a ledger by time, which must also be the order of its ids.
-- name: BrokenChains :many
SELECT ('txn_' || id)::text AS subject,
       CASE WHEN id < earlier THEN format('it is dated after txn_%s, which follows it', earlier)
            ELSE format('it moves %s from a balance of %s, but leaves %s', amount, before, balance)
       END::text AS problem
FROM (SELECT id, amount, balance, coalesce(lag(balance) OVER wallet, 0) AS before, lag(id) OVER wallet AS earlier
      FROM ledger_transactions WINDOW wallet AS (PARTITION BY customer_id ORDER BY posted_at, id)) t
WHERE before + amount <> balance OR id < earlier ORDER BY 2, 1 LIMIT 100;

-- name: WrongOwners :many
SELECT x.subject::text AS subject,
       format('it is in %s for %s, whose wallet is %s', x.currency, x.customer_id, coalesce('in ' || w.currency, 'missing'))::text AS problem
FROM (SELECT id AS subject, id AS customer_id, currency FROM customers
      UNION ALL SELECT min(id), customer_id, currency FROM orders GROUP BY 2, 3
      UNION ALL SELECT min(id), customer_id, currency FROM services GROUP BY 2, 3
      UNION ALL SELECT min(id), customer_id, currency FROM top_ups GROUP BY 2, 3) x
LEFT JOIN wallets w ON w.customer_id = x.customer_id
WHERE w.currency IS DISTINCT FROM x.currency ORDER BY 2, 1 LIMIT 100;

-- name: StrayHolds :many
SELECT h.reference::text AS subject, 'it has a hold, but is neither an order nor a refund'::text AS problem
FROM holds h
WHERE NOT EXISTS (SELECT FROM orders o WHERE o.id = h.reference)
  AND NOT EXISTS (SELECT FROM top_up_refunds r WHERE r.id = h.reference)
ORDER BY 2, 1 LIMIT 100;

-- name: WrongTopUpMoney :many
(SELECT u.id::text AS subject, format('it is paid, for %s, but its credit is %s', u.amount, coalesce(t.amount || ' to ' || t.customer_id, 'missing'))::text AS problem
 FROM top_ups u
 LEFT JOIN ledger_transactions t ON t.kind = 'credit' AND t.reference = u.gateway || ':' || u.payment
 WHERE u.state = 'paid' AND (t.id IS NULL OR t.amount <> u.amount OR t.customer_id <> u.customer_id))
UNION ALL
(SELECT r.id, format('it is %s for %s, but its hold is %s', r.state, r.amount, coalesce(h.state || ' for ' || h.amount, 'missing'))
 FROM top_up_refunds r
 JOIN top_ups u ON u.id = r.top_up_id
 LEFT JOIN holds h ON h.reference = r.id AND h.customer_id = u.customer_id
 WHERE r.gateway_key <> '' AND (h.amount IS DISTINCT FROM r.amount OR (h.state = 'open') <> (r.state = 'pending')))
UNION ALL
-- One that was lost in a restore has no key, and a payout in place of a hold.
(SELECT r.id, format('it is %s for %s, but its payout is %s', r.state, r.amount, coalesce((-t.amount)::text, 'missing'))
 FROM top_up_refunds r
 JOIN top_ups u ON u.id = r.top_up_id
 LEFT JOIN ledger_transactions t ON t.kind = 'payout' AND t.reference = u.gateway || ':' || r.handle AND t.against = u.gateway || ':' || u.payment
 WHERE r.gateway_key = '' AND (-t.amount IS DISTINCT FROM r.amount OR r.state = 'pending'))
ORDER BY 2, 1 LIMIT 100;

-- name: OverdrawnOriginals :many
SELECT u.against::text AS subject,
       CASE WHEN t.id IS NULL THEN format('%s has no such %s to undo', u.customer_id, u.kind)
            ELSE format('the %s is %s with tax of %s, and %s with tax of %s stands against it', t.kind, t.amount, t.tax, u.amount, u.tax)
       END::text AS problem
FROM (SELECT against, customer_id, CASE kind WHEN 'refund' THEN 'charge' ELSE 'credit' END AS kind, sum(amount) AS amount, sum(tax) AS tax
      FROM ledger_transactions WHERE against <> '' OR kind = 'refund' GROUP BY 1, 2, 3) u
LEFT JOIN ledger_transactions t ON t.reference = u.against AND t.kind = u.kind AND t.customer_id = u.customer_id
WHERE u.kind = @kind::text
  AND (t.id IS NULL OR t.amount + u.amount NOT BETWEEN SYMMETRIC 0 AND t.amount OR t.tax + u.tax NOT BETWEEN SYMMETRIC 0 AND t.tax)
ORDER BY 2, 1 LIMIT 100;

-- A service's orders make one history, unless some are for another customer or name.
-- A renewal that was written off counts only if it could still be delivered. An
-- operator who lifts a billing hold may forgive some days.
-- name: WrongServices :many
WITH ordered AS (
    SELECT service_id, customer_id, kind, name, action, period_start, period_end, late <> 'written_off' AS paid,
           action IN ('purchase', 'transfer', 'renew') AND (state = 'fulfilled' OR late IN ('charged', 'written_off')) AS bought
    FROM orders WHERE service_id IS NOT NULL OR state = 'fulfilled' OR late = 'charged'
), histories AS (
    SELECT service_id, customer_id, kind, name,
           count(*) FILTER (WHERE bought AND action <> 'renew') AS acquisitions,
           max(period_end) FILTER (WHERE bought) AS given_through,
           max(period_end) FILTER (WHERE bought AND paid) AS paid_through,
           min(period_start) FILTER (WHERE bought AND paid AND period_start < paid_before) AS paid_twice
    FROM (SELECT *, max(period_end) FILTER (WHERE bought AND paid) OVER earlier AS paid_before FROM ordered
          WINDOW earlier AS (PARTITION BY service_id, customer_id, kind, name ORDER BY period_start ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)) o
    GROUP BY service_id, customer_id, kind, name
), judged AS (
    SELECT coalesce(s.id, h.service_id, h.name) AS subject, CASE
        WHEN s.id IS NULL
            THEN format('%s was ordered for %s, but the service is missing', h.name, h.customer_id)
        WHEN (s.customer_id, s.kind, s.name) <> (h.customer_id, h.kind, h.name)
            THEN format('it is the %s %s of %s, but has orders for the %s %s of %s', s.kind, s.name, s.customer_id, h.kind, h.name, h.customer_id)
        WHEN coalesce(h.acquisitions, 0) <> CASE WHEN s.imported THEN 0 ELSE 1 END
            THEN format('%s was acquired by %s orders and %s', s.name, coalesce(h.acquisitions, 0), CASE WHEN s.imported THEN 'an import' ELSE 'no import' END)
        WHEN h.paid_twice IS NOT NULL
            THEN format('an order pays for %s from %s, which was paid for already', s.name, h.paid_twice)
        WHEN s.paid_through < h.paid_through
          OR s.paid_through > h.given_through AND NOT EXISTS (SELECT FROM audit_log a WHERE a.subject = s.id AND a.action = 'service.lift_hold')
            THEN format('it is paid through %s, but its orders pay through %s', s.paid_through, h.paid_through)
        WHEN s.sku NOT IN (SELECT sku FROM products)
            THEN format('its product %s does not exist', s.sku)
        END AS problem
    FROM (SELECT services.*, i.made IS NOT NULL AS imported FROM services LEFT JOIN imported_rows i ON i.sort = 'services' AND i.made = services.id) s
    FULL JOIN histories h ON h.service_id = s.id)
SELECT subject::text, problem::text FROM judged WHERE problem IS NOT NULL ORDER BY 2, 1 LIMIT 100;

-- A row is its own queue, so one with no time is never looked at again.
-- name: ForgottenWork :many
SELECT id::text AS subject, format('it is %s, but is never due', state)::text AS problem
FROM top_ups WHERE due_at IS NULL AND (finished_at IS NULL OR prompts > prompts_read)
UNION ALL
SELECT r.id, 'it is pending, but its top-up is never due'
FROM top_up_refunds r JOIN top_ups u ON u.id = r.top_up_id WHERE r.state = 'pending' AND u.due_at IS NULL
UNION ALL
SELECT id, format('it is %s, but is never reviewed for renewal', state) FROM services WHERE state <> 'ended' AND review_at IS NULL
ORDER BY 2, 1 LIMIT 100;

-- name: LostEvents :many
SELECT 'the event feed'::text AS subject,
       format('it has %s positions, %s events in batches and %s arriving, but %s are stored', f.head - f.pruned, b.placed, a.arriving, e.stored)::text AS problem
FROM event_feed f,
     (SELECT coalesce(sum(size), 0) AS placed FROM event_batches) b,
     (SELECT coalesce(sum(size), 0) AS arriving FROM event_arrivals) a,
     (SELECT count(*) AS stored FROM events) e
WHERE f.head - f.pruned <> b.placed OR e.stored <> b.placed + a.arriving;

-- name: StrayKeys :many
SELECT k.key::text AS subject, format('it answers with %s, which does not exist', k.order_id)::text AS problem
FROM idempotency_keys k WHERE k.order_id IS NOT NULL AND NOT EXISTS (SELECT FROM orders o WHERE o.id = k.order_id) ORDER BY 2, 1 LIMIT 100;

-- name: DanglingReferences :many
SELECT x.subject::text AS subject, format('it refers to %s, which does not exist', x.target)::text AS problem
FROM (
    SELECT 'a timeline' AS subject, s.order_id AS target FROM order_steps s WHERE NOT EXISTS (SELECT FROM orders o WHERE o.id = s.order_id)
    UNION ALL
    SELECT r.subject, r.target
    FROM (SELECT 'txn_' || id AS subject, order_id AS target FROM ledger_transactions
          WHERE order_id <> reference OR order_id = reference AND kind <> 'charge' -- WrongOrders has the rest
          UNION ALL SELECT id, order_id FROM discrepancies WHERE order_id IS NOT NULL) r
    WHERE NOT EXISTS (SELECT FROM orders o WHERE o.id = r.target)
    UNION ALL
    SELECT d.id, d.customer_id FROM discrepancies d
    WHERE d.customer_id IS NOT NULL AND NOT EXISTS (SELECT FROM customers c WHERE c.id = d.customer_id)
    UNION ALL
    SELECT i.external_id, i.made FROM imported_rows i
    WHERE NOT EXISTS (SELECT FROM customers c WHERE c.id = i.made) AND NOT EXISTS (SELECT FROM services s WHERE s.id = i.made)
    UNION ALL
    SELECT 'statement line ' || l.id, 'txn_' || l.transaction_id FROM statement_lines l
    WHERE l.transaction_id IS NOT NULL AND NOT EXISTS (SELECT FROM ledger_transactions t WHERE t.id = l.transaction_id)
    UNION ALL
    SELECT r.subject, r.target
    FROM (SELECT id AS subject, service_id AS target FROM discrepancies WHERE service_id IS NOT NULL
          UNION ALL SELECT id, service_id FROM messages WHERE service_id IS NOT NULL
          UNION ALL SELECT 'domain settings', service_id FROM domain_settings) r
    WHERE NOT EXISTS (SELECT FROM services s WHERE s.id = r.target)
    UNION ALL
    SELECT k.key, k.client_id FROM (SELECT min(key) AS key, client_id FROM idempotency_keys GROUP BY client_id) k
    WHERE NOT EXISTS (SELECT FROM clients c WHERE c.id = k.client_id) AND NOT EXISTS (SELECT FROM operators p WHERE p.id = k.client_id)) x
ORDER BY 2, 1 LIMIT 100;

-- Each period is read once, however many closings follow it.
-- name: PostingsIntoClosedPeriods :many
SELECT ('txn_' || t.id)::text AS subject, format('it is dated %s, in a period that had been closed', t.posted_at)::text AS problem
FROM (SELECT *, lag(closed_through, 1, '-infinity') OVER (ORDER BY closed_through) AS opened FROM closings) c,
     LATERAL (SELECT id, posted_at FROM ledger_transactions
              WHERE posted_at >= c.opened AND posted_at < c.closed_through AND id > c.last_transaction OFFSET 0) t
ORDER BY 2, 1 LIMIT 100;

-- name: MissingGuards :many
SELECT g.guard::text AS subject, 'it is missing or disabled'::text AS problem
FROM (SELECT unnest(@guards::text[]) AS guard) g
WHERE g.guard NOT IN (
    SELECT t.tgrelid::regclass::text || '.' || t.tgname FROM pg_catalog.pg_trigger t WHERE t.tgenabled IN ('O', 'A') AND NOT t.tgisinternal
    UNION ALL
    SELECT i.indrelid::regclass::text || '.' || i.indexrelid::regclass::text FROM pg_catalog.pg_index i WHERE i.indisunique AND i.indisvalid);

-- Tables are joined by walking their indexes side by side. A hash table of all the
-- orders takes hundreds of megabytes, and gets slower for each row as it grows.
-- name: PlanForWholeTables :exec
SELECT set_config('enable_hashjoin', 'off', true), set_config('work_mem', '16MB', true),
       set_config('max_parallel_workers_per_gather', '0', true);
