-- +goose Up

CREATE TABLE clients (
    id         text COLLATE "C" PRIMARY KEY,
    name       text NOT NULL UNIQUE,
    created_at timestamptz NOT NULL
);

CREATE TABLE api_keys (
    id         text COLLATE "C" PRIMARY KEY,
    client_id  text COLLATE "C" NOT NULL REFERENCES clients,
    role       text NOT NULL CHECK (role IN ('viewer', 'storefront', 'finance', 'admin')),
    hash       bytea NOT NULL UNIQUE,
    hint       text NOT NULL, -- the secret's last characters
    created_at timestamptz NOT NULL,
    revoked_at timestamptz
);

CREATE TABLE audit_log (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL,
    actor   text NOT NULL,
    action  text NOT NULL,
    subject text COLLATE "C" NOT NULL,
    reason  text NOT NULL
);
CREATE INDEX audit_log_by_subject ON audit_log (subject, id);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_log
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- Keys never expire. There is no foreign key to clients: every order would
-- share-lock the storefront's one row.
CREATE TABLE idempotency_keys (
    key         text COLLATE "C" NOT NULL,
    client_id   text COLLATE "C" NOT NULL,
    fingerprint bytea NOT NULL,
    status      integer NOT NULL,
    body        bytea NOT NULL,
    sealed      boolean NOT NULL, -- the body holds a secret and is encrypted
    order_id    text COLLATE "C",
    created_at  timestamptz NOT NULL,
    PRIMARY KEY (key, client_id)
);
