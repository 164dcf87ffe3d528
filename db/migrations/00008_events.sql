-- +goose Up

-- The events of one batch have ids that differ only in their last two
-- characters, so the primary key also finds a batch, in order.
CREATE TABLE events (
    id         text COLLATE "C" PRIMARY KEY,
    ordinal    integer NOT NULL, -- in its batch, from 1
    type       text NOT NULL,
    created_at timestamptz NOT NULL,
    truncated  boolean NOT NULL,
    data       json NOT NULL
);

-- Batches that have no place in the feed yet. It is emptied several times a second.
CREATE TABLE event_arrivals (
    number     bigint GENERATED ALWAYS AS IDENTITY,
    stem       text COLLATE "C" NOT NULL, -- what the batch's ids begin with
    size       integer NOT NULL,
    types      text[] NOT NULL,
    created_at timestamptz NOT NULL
);

-- Positions are given out after commit, without gaps, under event_feed's lock.
CREATE TABLE event_batches (
    last_position bigint PRIMARY KEY,
    stem          text COLLATE "C" NOT NULL,
    size          integer NOT NULL CHECK (size BETWEEN 1 AND 256),
    types         text[] NOT NULL,
    latest        timestamptz NOT NULL, -- the greatest created_at up to here, so it never falls
    placed_at     timestamptz NOT NULL  -- wall time
);
CREATE INDEX event_batches_by_time ON event_batches (latest, last_position);

-- One row. The feed holds the positions above pruned, up to head.
CREATE TABLE event_feed (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    head     bigint NOT NULL DEFAULT 0,
    pruned   bigint NOT NULL DEFAULT 0 CHECK (pruned <= head),
    latest   timestamptz NOT NULL DEFAULT 'epoch'
);
INSERT INTO event_feed DEFAULT VALUES;

CREATE TABLE webhook_endpoints (
    id               text COLLATE "C" PRIMARY KEY,
    url              text NOT NULL,
    description      text NOT NULL,
    event_types      text[] NOT NULL, -- empty for all
    concurrency      integer NOT NULL CHECK (concurrency > 0),
    scheme           text NOT NULL CHECK (scheme IN ('v1', 'v1a')),
    sealed_keys      bytea NOT NULL,
    public_key       text NOT NULL,
    state            text NOT NULL CHECK (state IN ('enabled', 'disabled', 'deleted')),
    disabled_reason  text NOT NULL DEFAULT '',
    disablings       integer NOT NULL DEFAULT 0,
    failing_since    timestamptz, -- wall time, as is last_failed_at
    last_failed_at   timestamptz,
    start_position   bigint NOT NULL, -- the feed's head when it was made
    position         bigint NOT NULL, -- how far the feed has been fanned out to it
    -- A recovery goes over the positions above recover_position, up to recover_end.
    recover_position bigint NOT NULL DEFAULT 0,
    recover_end      bigint NOT NULL DEFAULT 0,
    recover_since    timestamptz NOT NULL DEFAULT 'epoch',
    created_at       timestamptz NOT NULL
);

-- Its times are wall time. It has no foreign keys, because each would cost a
-- look-up and a row lock for every event; the endpoint's lock guards its rows.
CREATE TABLE webhook_deliveries (
    endpoint_id text COLLATE "C" NOT NULL,
    event_id    text COLLATE "C" NOT NULL,
    type        text NOT NULL,
    state       text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'delivered', 'failed')),
    failures    integer NOT NULL DEFAULT 0, -- since the retry schedule last began
    queued_at   timestamptz NOT NULL,
    due_at      timestamptz NOT NULL, -- while claimed, when the claim lapses
    attempts    jsonb NOT NULL DEFAULT '[]',
    test_body   bytea, -- a test event is kept here alone
    PRIMARY KEY (endpoint_id, event_id)
-- Each delivery leaves a dead entry in the due index, which the sender steps
-- over. By default those would pile up in proportion to the table.
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 500000, vacuum_index_cleanup = on);
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (endpoint_id, due_at) WHERE state = 'pending';
CREATE INDEX webhook_deliveries_failed ON webhook_deliveries (endpoint_id, event_id) WHERE state = 'failed';
CREATE INDEX webhook_deliveries_tests ON webhook_deliveries (queued_at) WHERE test_body IS NOT NULL;
