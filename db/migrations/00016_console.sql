-- +goose Up

CREATE TABLE operators (
    id            text COLLATE "C" PRIMARY KEY,
    name          text COLLATE "C" NOT NULL CONSTRAINT operators_name UNIQUE, -- never reused: the audit log names it
    role          text NOT NULL CHECK (role IN ('viewer', 'storefront', 'finance', 'admin')),
    password_hash text NOT NULL,
    created_at    timestamptz NOT NULL,
    revoked_at    timestamptz
);

-- A session that has ended is kept for a while, to know its browser again. Wall time.
CREATE TABLE operator_sessions (
    hash        bytea PRIMARY KEY,
    operator_id text COLLATE "C" NOT NULL REFERENCES operators,
    created_at  timestamptz NOT NULL,
    seen_at     timestamptz NOT NULL,
    ended       boolean NOT NULL DEFAULT false
);
CREATE INDEX operator_sessions_by_operator ON operator_sessions (operator_id, created_at);

CREATE TABLE sign_in_tries (
    name   text COLLATE "C" NOT NULL,
    source text COLLATE "C" NOT NULL,
    tries  integer NOT NULL,
    since  timestamptz NOT NULL,
    PRIMARY KEY (name, source)
);

CREATE INDEX audit_log_by_actor ON audit_log (actor, id);

CREATE TABLE pauses (
    scope     text COLLATE "C" PRIMARY KEY,
    paused_at timestamptz NOT NULL,
    actor     text NOT NULL,
    reason    text NOT NULL
);

-- The latest result of each job whose work is too slow for a page. Wall time.
CREATE TABLE stored_results (
    name        text COLLATE "C" PRIMARY KEY,
    computed_at timestamptz NOT NULL,
    result      json NOT NULL
);

-- What the console's charts show. A job derives it from orders and the ledger.
CREATE TABLE daily_figures (
    day    date NOT NULL,
    chart  text COLLATE "C" NOT NULL, -- 'kind', 'outcome' or a currency
    series text COLLATE "C" NOT NULL,
    value  numeric NOT NULL,
    PRIMARY KEY (day, chart, series)
);
-- How far that job has counted, and how far its next run may.
CREATE TABLE daily_figures_progress (
    only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    orders_counted text COLLATE "C" NOT NULL DEFAULT '',
    orders_horizon text COLLATE "C" NOT NULL DEFAULT '',
    ledger_counted bigint NOT NULL DEFAULT 0,
    ledger_horizon bigint NOT NULL DEFAULT 0
);
INSERT INTO daily_figures_progress DEFAULT VALUES;
-- The orders that it counted as open.
CREATE TABLE daily_figures_open (order_id text COLLATE "C" PRIMARY KEY);

-- Punctuation is blanked, or the parser would take "example.com" for one word.
CREATE FUNCTION name_words(name text) RETURNS text LANGUAGE sql IMMUTABLE
    AS $$ SELECT translate(name, './@-_:<>&', '         ') $$;
CREATE INDEX customers_by_word ON customers USING gin (to_tsvector('simple', name_words(name)));

CREATE INDEX discrepancies_by_risk ON discrepancies (currency, at_risk, id) WHERE state = 'open';
