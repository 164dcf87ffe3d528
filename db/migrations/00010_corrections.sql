-- +goose Up

-- The reference of the credit or charge that a transaction undoes, wholly or in
-- part. What is left of that one is the sum of it and all that are against it.
ALTER TABLE ledger_transactions ADD COLUMN against text COLLATE "C" NOT NULL DEFAULT '';
CREATE INDEX ledger_by_against ON ledger_transactions (against) WHERE against <> '';

-- What has been paid for a licence's present and coming periods.
CREATE INDEX orders_for_seats ON orders (service_id, period_end) WHERE kind = 'licence' AND finished_at IS NOT NULL;
