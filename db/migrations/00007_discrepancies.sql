-- +goose Up

CREATE TABLE discrepancies (
    id          text COLLATE "C" PRIMARY KEY,
    kind        text COLLATE "C" NOT NULL,
    subject     text COLLATE "C" NOT NULL,
    upstream    text NOT NULL,
    customer_id text COLLATE "C",
    order_id    text COLLATE "C",
    service_id  text COLLATE "C",
    at_risk     numeric NOT NULL,
    currency    text NOT NULL,
    summary     text NOT NULL,
    next_step   text NOT NULL,
    evidence    jsonb NOT NULL,
    state       text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'cleared', 'resolved')),
    raised_at   timestamptz NOT NULL,
    closed_at   timestamptz CHECK ((closed_at IS NULL) = (state = 'open')),
    closed_by   text NOT NULL DEFAULT '',
    reason      text NOT NULL DEFAULT ''
);
-- Raised once. What a person has resolved is not raised again; what cleared by itself may return.
CREATE UNIQUE INDEX discrepancies_once ON discrepancies (kind, subject) WHERE state <> 'cleared';
CREATE INDEX discrepancies_by_state ON discrepancies (state, id);
CREATE INDEX discrepancies_by_order ON discrepancies (order_id) WHERE order_id IS NOT NULL;

CREATE TABLE discrepancy_notes (
    discrepancy_id text COLLATE "C" NOT NULL REFERENCES discrepancies,
    id             bigint GENERATED ALWAYS AS IDENTITY,
    at             timestamptz NOT NULL,
    actor          text NOT NULL,
    note           text NOT NULL,
    PRIMARY KEY (discrepancy_id, id)
);
