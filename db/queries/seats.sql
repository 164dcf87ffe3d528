-- A licence's orders that took effect and reach past a day, oldest first.
-- name: OrderListForSeats :many
SELECT * FROM orders
WHERE service_id = @service_id AND period_end > @day::date AND kind = 'licence' AND finished_at IS NOT NULL
  AND action IN ('purchase', 'renew', 'set_quantity') AND (state = 'fulfilled' OR late IN ('charged', 'written_off'))
ORDER BY id;
