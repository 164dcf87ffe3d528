-- +goose Up

-- Each row that was imported, as it was read. A later file is compared with
-- this, and not with the customer or service, which moves on.
CREATE TABLE imported_rows (
    sort        text COLLATE "C" NOT NULL CHECK (sort IN ('balances', 'services')),
    external_id text COLLATE "C" NOT NULL, -- the previous system's
    bare_id     text COLLATE "C" NOT NULL, -- the same, less what a spreadsheet may respell
    made        text COLLATE "C" NOT NULL, -- the customer's or the service's id
    facts       json NOT NULL,
    imported_at timestamptz NOT NULL,
    PRIMARY KEY (bare_id, sort, external_id)
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON imported_rows
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

CREATE INDEX licences_by_resource ON services (resource_id) WHERE kind = 'licence';
