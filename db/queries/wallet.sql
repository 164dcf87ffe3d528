-- name: WalletInsert :exec
INSERT INTO wallets (customer_id, currency, posted_at)
SELECT unnest(@customer_ids::text[]), unnest(@currencies::text[]), @now;

-- name: WalletGet :one
SELECT * FROM wallets WHERE customer_id = @customer_id;

-- name: WalletLock :many
SELECT * FROM wallets WHERE customer_id = ANY(@customer_ids::text[]) ORDER BY customer_id FOR NO KEY UPDATE;

-- name: WalletUpdate :exec
UPDATE wallets w
SET balance = u.balance, held = u.held, low = u.low, posted_at = u.posted_at
FROM (SELECT unnest(@customer_ids::text[]) AS customer_id, unnest(@balances::numeric[]) AS balance,
             unnest(@held::numeric[]) AS held, unnest(@low::boolean[]) AS low,
             unnest(@posted_at::timestamptz[]) AS posted_at) u
WHERE w.customer_id = u.customer_id;

-- name: WalletSetFrozen :exec
UPDATE wallets SET frozen = @frozen WHERE customer_id = @customer_id;

-- name: WalletSetThreshold :exec
UPDATE wallets SET low_balance = @low_balance WHERE customer_id = @customer_id;

-- name: HoldInsert :exec
INSERT INTO holds (reference, customer_id, amount, created_at)
SELECT unnest(@refs::text[]), unnest(@customer_ids::text[]), unnest(@amounts::numeric[]),
       greatest(@now::timestamptz, (SELECT max(closed_through) FROM closings));

-- name: HoldResolve :execrows
UPDATE holds h
SET state = u.state, resolved_at = greatest(@now::timestamptz, h.created_at, (SELECT max(closed_through) FROM closings))
FROM (SELECT unnest(@refs::text[]) AS reference, unnest(@customer_ids::text[]) AS customer_id,
             unnest(@amounts::numeric[]) AS amount, unnest(@states::text[]) AS state) u
WHERE h.reference = u.reference AND h.customer_id = u.customer_id AND h.amount = u.amount AND h.state = 'open';

-- The ids rise in the order given, so a statement's lines follow its running balance.
-- name: TransactionInsert :many
INSERT INTO ledger_transactions (customer_id, kind, reference, against, order_id, description, currency, amount, tax, balance, posted_at)
SELECT unnest(@customer_ids::text[]), unnest(@kinds::text[]), unnest(@refs::text[]), unnest(@against::text[]),
       nullif(unnest(@order_ids::text[]), ''), unnest(@descriptions::text[]), unnest(@currencies::text[]),
       unnest(@amounts::numeric[]), unnest(@taxes::numeric[]), unnest(@balances::numeric[]),
       greatest(unnest(@posted_at::timestamptz[]), (SELECT max(closed_through) FROM closings))
RETURNING id, posted_at;

-- name: EntryInsert :exec
INSERT INTO ledger_entries (transaction_id, account, currency, amount)
SELECT unnest(@transaction_ids::bigint[]), unnest(@accounts::text[]), unnest(@currencies::text[]), unnest(@amounts::numeric[]);

-- name: TransactionGetByReference :many
SELECT * FROM ledger_transactions WHERE kind = @kind AND reference = ANY(@refs::text[]);

-- name: TransactionListAgainst :many
SELECT * FROM ledger_transactions
WHERE against = ANY(@refs::text[]) AND against <> '' AND kind = ANY(@kinds::text[]) ORDER BY id;

-- name: TransactionListByOrder :many
SELECT * FROM ledger_transactions
WHERE (reference = @of_order::text AND order_id = reference) OR (order_id = @of_order::text AND order_id <> reference)
ORDER BY id;

-- name: StatementList :many
SELECT t.* FROM ledger_transactions t
WHERE t.customer_id = @customer_id AND t.amount <> 0
  AND (t.posted_at, t.id) > (coalesce((SELECT a.posted_at FROM ledger_transactions a WHERE a.id = @after::bigint), '-infinity'), @after::bigint)
ORDER BY t.posted_at, t.id LIMIT @row_limit::int;

-- name: StatementListNewestFirst :many
SELECT t.* FROM ledger_transactions t
WHERE t.customer_id = @customer_id AND t.amount <> 0
  AND (t.posted_at, t.id) < (coalesce((SELECT b.posted_at FROM ledger_transactions b WHERE b.id = @before::bigint), 'infinity'), @before::bigint)
ORDER BY t.posted_at DESC, t.id DESC LIMIT @row_limit::int;
