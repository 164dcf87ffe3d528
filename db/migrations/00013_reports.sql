-- +goose Up

-- The ledger's end when the period was closed. `api verify` finds any later
-- transaction that is dated inside it.
ALTER TABLE closings ADD COLUMN last_transaction bigint NOT NULL DEFAULT 0;

-- A closing waits for the writers under way, and keeps the next ones waiting
-- until they can see it. They wait behind it, so it gives up soon.
-- +goose StatementBegin
CREATE FUNCTION close_books() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
BEGIN
    LOCK TABLE customers, holds, ledger_transactions IN SHARE ROW EXCLUSIVE MODE;
    NEW.last_transaction := (SELECT coalesce(max(id), 0) FROM ledger_transactions);
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER close_books BEFORE INSERT ON closings FOR EACH ROW EXECUTE FUNCTION close_books();

-- +goose StatementBegin
CREATE FUNCTION refuse_closed_period() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    earliest timestamptz;
BEGIN
    IF TG_TABLE_NAME = 'holds' THEN
        earliest := (SELECT min(CASE TG_OP WHEN 'INSERT' THEN created_at ELSE resolved_at END) FROM written);
    ELSE
        earliest := (SELECT min(posted_at) FROM written);
    END IF;
    IF earliest < (SELECT max(closed_through) FROM closings) THEN
        RAISE EXCEPTION '% cannot take a row dated %: that period is closed', TG_TABLE_NAME, earliest USING ERRCODE = 'check_violation';
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER open_period AFTER INSERT ON ledger_transactions REFERENCING NEW TABLE AS written
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_closed_period();
CREATE TRIGGER open_period AFTER INSERT ON holds REFERENCING NEW TABLE AS written
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_closed_period();
CREATE TRIGGER resolved_in_open_period AFTER UPDATE ON holds REFERENCING NEW TABLE AS written
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_closed_period();

-- What a customer was called at a closing, kept once the name changes, so that
-- a closed period's reports go on showing it.
CREATE TABLE former_names (
    customer_id    text COLLATE "C" NOT NULL REFERENCES customers,
    closed_through timestamptz NOT NULL,
    name           text NOT NULL,
    PRIMARY KEY (customer_id, closed_through)
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON former_names
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- +goose StatementBegin
CREATE FUNCTION keep_former_name() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO former_names
    SELECT OLD.id, closed_through, OLD.name FROM closings ORDER BY closed_through DESC LIMIT 1
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER keep_former_name AFTER UPDATE OF name ON customers FOR EACH ROW
    WHEN (NEW.name <> OLD.name) EXECUTE FUNCTION keep_former_name();

-- The latest probe of each configured supplier. These times are wall time.
CREATE TABLE supplier_probes (
    supplier   text COLLATE "C" PRIMARY KEY,
    probed_at  timestamptz NOT NULL,
    failure    text NOT NULL,
    balance    numeric, -- the last one read, which a failed probe leaves as it was
    currency   text NOT NULL,
    balance_at timestamptz CHECK ((balance_at IS NULL) = (balance IS NULL))
);
