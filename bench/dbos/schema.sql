-- Amounts are in cents.
CREATE TABLE wallets (
    customer_id text COLLATE "C" PRIMARY KEY,
    balance     bigint NOT NULL,
    held        bigint NOT NULL DEFAULT 0 CHECK (held BETWEEN 0 AND balance)
) WITH (fillfactor = 50);

CREATE TABLE orders (
    id                text COLLATE "C" PRIMARY KEY, -- the idempotency key
    customer_id       text NOT NULL,
    name              text NOT NULL,
    total             bigint NOT NULL,
    state             text NOT NULL DEFAULT 'held',
    supplier_order_id text
) WITH (fillfactor = 80);

CREATE TABLE ledger_entries (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    order_id text NOT NULL,
    account  text NOT NULL,
    amount   bigint NOT NULL
);
