-- +goose Up

CREATE TABLE customers (
    id          text COLLATE "C" PRIMARY KEY,
    external_id text COLLATE "C" NOT NULL CONSTRAINT customers_external_id UNIQUE,
    name        text NOT NULL,
    currency    text NOT NULL,
    tax_rate    numeric NOT NULL CHECK (tax_rate BETWEEN 0 AND 100),
    created_at  timestamptz NOT NULL
);

-- A wallet's row is the lock on its money. Its figures repeat the ledger's and
-- the holds', and `api verify` compares them.
CREATE TABLE wallets (
    customer_id text COLLATE "C" PRIMARY KEY REFERENCES customers,
    currency    text NOT NULL,
    balance     numeric NOT NULL DEFAULT 0, -- below zero is debt
    held        numeric NOT NULL DEFAULT 0 CHECK (held >= 0),
    frozen      boolean NOT NULL DEFAULT false,
    low_balance numeric,                    -- the threshold, if there is one
    low         boolean NOT NULL DEFAULT false, -- it was crossed and announced
    posted_at   timestamptz NOT NULL        -- of the latest ledger transaction
) WITH (fillfactor = 50);

-- +goose StatementBegin
CREATE FUNCTION refuse_overspend() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'wallet % cannot hold more than it has', NEW.customer_id USING ERRCODE = 'check_violation';
END $$;
-- +goose StatementEnd
CREATE TRIGGER no_overspend BEFORE UPDATE ON wallets FOR EACH ROW
    WHEN (NEW.held > OLD.held AND NEW.held > NEW.balance) EXECUTE FUNCTION refuse_overspend();

-- The tables that every order writes have no foreign keys: those are checked
-- row by row and would undo the batching. `api verify` checks the references.
CREATE TABLE holds (
    reference   text COLLATE "C" PRIMARY KEY, -- what it is for, such as an order's id
    customer_id text COLLATE "C" NOT NULL,
    amount      numeric NOT NULL CHECK (amount > 0),
    state       text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'captured', 'released')),
    created_at  timestamptz NOT NULL,
    resolved_at timestamptz
) WITH (fillfactor = 80);

-- One movement of one customer's money, and a line of their statement.
CREATE TABLE ledger_transactions (
    id          bigserial PRIMARY KEY,
    customer_id text COLLATE "C" NOT NULL,
    kind        text COLLATE "C" NOT NULL,
    reference   text COLLATE "C" NOT NULL,
    order_id    text COLLATE "C",
    description text NOT NULL,
    currency    text NOT NULL,
    amount      numeric NOT NULL, -- the change to the wallet, tax included
    tax         numeric NOT NULL, -- with the sign of amount
    balance     numeric NOT NULL, -- the wallet's, afterwards
    posted_at   timestamptz NOT NULL,
    -- One debit for each order, one credit for each payment.
    CONSTRAINT ledger_reference UNIQUE (reference, kind)
);
CREATE INDEX ledger_by_customer ON ledger_transactions (customer_id, posted_at, id);
CREATE INDEX ledger_by_time ON ledger_transactions (posted_at);
CREATE INDEX ledger_by_order ON ledger_transactions (order_id) WHERE order_id <> reference;

-- Credits are positive and debits negative. The reseller's own accounts keep no
-- running balance, or every order would queue on those rows.
CREATE TABLE ledger_entries (
    transaction_id bigint NOT NULL,
    account        text NOT NULL,
    currency       text NOT NULL,
    amount         numeric NOT NULL CHECK (amount <> 0)
);
CREATE INDEX ledger_entries_by_transaction ON ledger_entries (transaction_id);

-- +goose StatementBegin
CREATE FUNCTION refuse_unbalanced() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM added GROUP BY transaction_id, currency HAVING sum(amount) <> 0) THEN
        RAISE EXCEPTION 'a ledger transaction must sum to zero in each currency' USING ERRCODE = 'check_violation';
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER balanced AFTER INSERT ON ledger_entries REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_unbalanced();

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_transactions
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_entries
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- Nothing is posted before the end of the latest closed period.
CREATE TABLE closings (
    closed_through timestamptz PRIMARY KEY,
    closed_at      timestamptz NOT NULL,
    actor          text NOT NULL
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON closings
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
