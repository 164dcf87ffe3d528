-- +goose Up

-- A domain has a row once an order has set something.
CREATE TABLE domain_settings (
    service_id text COLLATE "C" PRIMARY KEY,
    sealed     bytea NOT NULL -- encrypted: it names a person
);

CREATE TABLE messages (
    id          text COLLATE "C" PRIMARY KEY,
    supplier    text COLLATE "C" NOT NULL,
    supplier_id text COLLATE "C" NOT NULL,
    number      text COLLATE "C" NOT NULL,
    sealed      bytea NOT NULL,       -- the sender and the text, encrypted
    received_at timestamptz NOT NULL, -- business time
    dated       boolean NOT NULL,     -- the supplier gave that time; otherwise it is when we first saw it
    waiting     boolean NOT NULL DEFAULT true, -- whose it is has not been settled
    service_id  text COLLATE "C" CHECK (service_id IS NULL OR NOT waiting),
    UNIQUE (supplier, supplier_id)
);
CREATE INDEX messages_by_service ON messages (service_id, id) WHERE service_id IS NOT NULL;
CREATE INDEX messages_waiting ON messages (id) WHERE waiting;

CREATE TABLE inbox_cursors (
    supplier       text COLLATE "C" PRIMARY KEY,
    listed_through timestamptz NOT NULL -- wall time: when the last whole listing began
);

-- Each move of a sandbox's clock, so that a past wall time can be told in business time.
CREATE TABLE clock_moves (
    moved_at timestamptz PRIMARY KEY, -- wall time
    ahead_us bigint NOT NULL
);
