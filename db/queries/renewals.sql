-- Counts, up to a limit, the automatic orders that are waiting for their turn.
-- name: BacklogCount :one
SELECT count(*)::int FROM (
    SELECT 1 FROM orders WHERE supplier = @supplier AND due_at <= @now::timestamptz AND automatic LIMIT @row_limit::int
) waiting;

-- Counts, up to a limit, the automatic orders whose calls are under way.
-- name: UnderWayCount :one
SELECT count(*)::int FROM (
    SELECT 1 FROM orders WHERE supplier = @supplier AND due_at > @now::timestamptz AND due_at <= @lapses_by::timestamptz AND claimed AND automatic
    LIMIT @row_limit::int
) calls;

-- Reports whether an order has been waiting for its turn since before a time.
-- name: BacklogStuck :one
SELECT EXISTS (SELECT FROM orders WHERE supplier = @supplier AND due_at <= @since::timestamptz);

-- Finds the services whose obstacle has gone. Nothing has to tell us of a credit,
-- a released hold, a new price or a consent: this sees them all.
-- name: UnblockedLock :many
SELECT s.id FROM services s
WHERE s.waiting_for <> '' AND s.state <> 'ended' AND s.supplier = ANY(@suppliers::text[]) AND CASE
    WHEN s.waiting_for IN ('insufficient_funds', 'wallet_frozen') THEN
        EXISTS (SELECT FROM wallets w WHERE w.customer_id = s.customer_id AND NOT w.frozen AND w.balance - w.held >= s.amount_due)
    WHEN s.waiting_for = 'no_price' THEN EXISTS (SELECT FROM prices p WHERE p.sku = s.sku AND p.currency = s.currency)
    WHEN s.waiting_for = 'needs_consent' THEN NOT EXISTS (SELECT FROM orders o WHERE o.name = s.name AND o.needs_consent AND o.service_id = s.id)
    END
ORDER BY s.lost_on LIMIT @row_limit::int FOR NO KEY UPDATE OF s SKIP LOCKED;

-- What each wallet has, and the net of the renewals that will soon draw on it.
-- name: FundsGet :many
SELECT w.customer_id, (w.balance - w.held)::numeric AS available, (
    SELECT coalesce(sum(coalesce(s.price, p.renewal) * coalesce(nullif(s.scheduled_quantity, 0), s.quantity)), 0)
    FROM services s LEFT JOIN prices p ON p.sku = s.sku AND p.currency = s.currency
    WHERE s.customer_id = w.customer_id AND s.auto_renew AND s.billing_hold = ''
      AND s.paid_through <= CASE s.kind WHEN 'domain' THEN @domains_through::date ELSE @others_through::date END
      AND NOT EXISTS (SELECT FROM orders o WHERE o.name = s.name AND o.kind = s.kind AND o.finished_at IS NULL AND o.action = 'renew')
)::numeric AS coming
FROM wallets w WHERE w.customer_id = ANY(@customer_ids::text[]);

-- name: OldestUnrenewedGet :one
SELECT min(paid_through)::date FROM services
WHERE kind = @kind AND state = 'active' AND auto_renew AND billing_hold = '' AND waiting_for <> 'insufficient_funds';

-- A renewal whose money is held already counts as paid. The batch is cut first, so
-- that a few open orders can be read once for all of it.
-- name: RenewingList :many
SELECT s.id, s.customer_id, s.name, s.sku, coalesce(nullif(s.scheduled_quantity, 0), s.quantity)::int AS quantity, s.currency,
       coalesce(s.price, 0)::text AS price, s.tax_rate::text AS tax_rate,
       s.billing_day, coalesce(o.period_end, s.paid_through)::date AS paid_through, s.expires_at
FROM (SELECT v.*, c.tax_rate FROM services v
      JOIN customers c ON c.id = v.customer_id AND c.id >= @after_customer::text
      WHERE (v.customer_id, v.id) > (@after_customer::text, @after_service::text) AND v.customer_id <= @last_customer::text
        AND v.auto_renew AND v.state <> 'ended' AND v.billing_hold = '' AND v.paid_through <= @paid_through
      ORDER BY v.customer_id, v.id LIMIT @row_limit::int) s
LEFT JOIN orders o ON o.name = s.name AND o.kind = s.kind AND o.finished_at IS NULL AND o.action = 'renew'
ORDER BY s.customer_id, s.id;
