-- +goose Up

-- A period is paid for once. An order that was written off is left out: that is
-- how a second renewal, found after the fact, is put on the books.
CREATE UNIQUE INDEX orders_one_renewal ON orders (service_id, period_start)
    WHERE action = 'renew' AND (state NOT IN ('failed', 'cancelled') OR late = 'charged');

CREATE INDEX services_to_review ON services (supplier, review_at) WHERE review_at IS NOT NULL;
CREATE INDEX services_waiting ON services (lost_on) WHERE waiting_for <> '' AND state <> 'ended';
CREATE INDEX services_to_renew ON services (kind, paid_through)
    WHERE state = 'active' AND auto_renew AND billing_hold = '' AND waiting_for <> 'insufficient_funds';
