-- name: ServiceInsert :exec
INSERT INTO services (id, customer_id, kind, name, sku, supplier, resource_id, state, quantity, period, billing_day,
                      paid_through, auto_renew, currency, price, scheduled_quantity, expires_at, created_at,
                      billing_hold, review_at)
SELECT unnest(@ids::text[]), unnest(@customer_ids::text[]), unnest(@kinds::text[]), unnest(@names::text[]),
       unnest(@skus::text[]), unnest(@suppliers::text[]), unnest(@resource_ids::text[]), unnest(@states::text[]),
       unnest(@quantities::int[]), unnest(@periods::text[]), unnest(@billing_days::int[]), unnest(@paid_through::date[]),
       unnest(@auto_renew::boolean[]), unnest(@currencies::text[]), nullif(unnest(@prices::numeric[]), 0), 0,
       nullif(unnest(@expires_at::timestamptz[]), '0001-01-01Z'), @created_at,
       unnest(@billing_holds::text[]), unnest(@review_at::timestamptz[]);

-- name: ServiceUpdate :exec
UPDATE services s
SET resource_id = u.resource_id, state = u.state, quantity = u.quantity, billing_day = u.billing_day,
    paid_through = u.paid_through, auto_renew = u.auto_renew, expires_at = nullif(u.expires_at, '0001-01-01Z'),
    ended_at = nullif(u.ended_at, '0001-01-01Z'), price = nullif(u.price, 0), scheduled_quantity = u.scheduled_quantity,
    cancel_at_period_end = u.cancel_at_period_end, billing_hold = u.billing_hold, waiting_for = u.waiting_for,
    amount_due = u.amount_due, lost_on = u.lost_on, standing = u.standing,
    review_at = CASE WHEN u.state <> 'ended' THEN u.review_at END
FROM (SELECT unnest(@ids::text[]) AS id, unnest(@resource_ids::text[]) AS resource_id, unnest(@states::text[]) AS state,
             unnest(@quantities::int[]) AS quantity, unnest(@billing_days::int[]) AS billing_day,
             unnest(@paid_through::date[]) AS paid_through, unnest(@auto_renew::boolean[]) AS auto_renew,
             unnest(@expires_at::timestamptz[]) AS expires_at, unnest(@ended_at::timestamptz[]) AS ended_at,
             unnest(@prices::numeric[]) AS price, unnest(@scheduled_quantities::int[]) AS scheduled_quantity,
             unnest(@cancel_at_period_end::boolean[]) AS cancel_at_period_end, unnest(@billing_holds::text[]) AS billing_hold,
             unnest(@waiting_for::text[]) AS waiting_for, unnest(@amounts_due::numeric[]) AS amount_due,
             unnest(@lost_on::date[]) AS lost_on, unnest(@standings::json[]) AS standing,
             unnest(@review_at::timestamptz[]) AS review_at) u
WHERE s.id = u.id;

-- name: ServiceGet :one
SELECT * FROM services WHERE id = @id;

-- name: ServiceLock :many
SELECT * FROM services WHERE id = ANY(@ids::text[]) ORDER BY id FOR NO KEY UPDATE;

-- name: ServiceGetLive :many
SELECT * FROM services WHERE name = ANY(@names::text[]) AND state <> 'ended';

-- name: ServiceList :many
SELECT * FROM services
WHERE id < @before::text
  AND (@of_customer::text = '' OR customer_id = @of_customer)
  AND (@kind::text = '' OR kind = @kind)
  AND (@state::text = '' OR state = @state)
  AND (cardinality(@names::text[]) = 0 OR name = ANY(@names::text[]))
ORDER BY id DESC LIMIT @row_limit::int;

-- name: ServiceLockDue :many
SELECT * FROM services WHERE supplier = @supplier AND review_at <= @now::timestamptz
ORDER BY review_at LIMIT @row_limit::int FOR NO KEY UPDATE SKIP LOCKED;
