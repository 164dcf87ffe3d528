-- Each query returns the rows that break one invariant.

-- name: UnbalancedTransactions :many
SELECT ('txn_' || transaction_id)::text AS subject, format('its %s entries sum to %s', currency, sum(amount))::text AS problem
FROM ledger_entries GROUP BY transaction_id, currency HAVING sum(amount) <> 0 LIMIT 100;

-- name: WrongBalances :many
SELECT w.customer_id::text AS subject, format('its balance is %s, but its ledger sums to %s', w.balance, coalesce(l.total, 0))::text AS problem
FROM wallets w
LEFT JOIN (SELECT customer_id, sum(amount) AS total FROM ledger_transactions GROUP BY customer_id) l ON l.customer_id = w.customer_id
WHERE w.balance <> coalesce(l.total, 0) LIMIT 100;

-- name: WrongHeld :many
SELECT w.customer_id::text AS subject, format('it holds %s, but its open holds sum to %s', w.held, coalesce(h.total, 0))::text AS problem
FROM wallets w
LEFT JOIN (SELECT customer_id, sum(amount) AS total FROM holds WHERE state = 'open' GROUP BY customer_id) h ON h.customer_id = w.customer_id
WHERE w.held <> coalesce(h.total, 0) LIMIT 100;

-- name: WrongOrderMoney :many
SELECT o.id::text AS subject,
       format('it is %s for %s, with a hold that is %s and a debit of %s', o.state, o.net + o.tax, coalesce(h.state, 'missing'), coalesce(-t.amount, 0))::text AS problem
FROM orders o
LEFT JOIN holds h ON h.reference = o.id
LEFT JOIN ledger_transactions t ON t.reference = o.id AND t.kind = 'charge'
WHERE coalesce(h.amount, 0) <> o.net + o.tax
   OR h.state <> CASE WHEN o.finished_at IS NULL THEN 'open' WHEN o.state = 'fulfilled' THEN 'captured' ELSE 'released' END
   OR coalesce(-t.amount, 0) <> CASE WHEN o.state = 'fulfilled' OR o.late = 'charged' THEN o.net + o.tax ELSE 0 END
LIMIT 100;
