-- +goose Up

-- A top-up's row is the lock on its facts and refunds, and its own queue.
CREATE TABLE top_ups (
    id              text COLLATE "C" PRIMARY KEY,
    customer_id     text COLLATE "C" NOT NULL REFERENCES customers,
    gateway         text COLLATE "C" NOT NULL,
    amount          numeric NOT NULL CHECK (amount > 0),
    currency        text NOT NULL,
    automatic       boolean NOT NULL,
    save_method     boolean NOT NULL,
    method          text NOT NULL, -- the gateway's token for the method that was charged, or saved
    return_url      text NOT NULL,
    gateway_key     text NOT NULL,
    created_at      timestamptz NOT NULL,

    state           text NOT NULL DEFAULT 'creating'
                    CHECK (state IN ('creating', 'open', 'processing', 'paid', 'failed', 'expired')),
    failure_code    text NOT NULL DEFAULT '',
    failure_message text NOT NULL DEFAULT '',
    handle          text NOT NULL DEFAULT '', -- the gateway's id for the page or charge
    page_url        text NOT NULL DEFAULT '',
    payment         text NOT NULL DEFAULT '' CHECK ((payment <> '') = (state = 'paid')),
    finished_at     timestamptz CHECK ((finished_at IS NULL) = (state IN ('creating', 'open', 'processing'))),

    -- The queue, in wall time.
    asked_at        timestamptz NOT NULL,
    next_call       text NOT NULL DEFAULT 'start',
    sends           integer NOT NULL DEFAULT 0, -- starts that may have reached the gateway
    attempt         integer NOT NULL DEFAULT 0,
    prompts         integer NOT NULL DEFAULT 0,
    prompts_read    integer NOT NULL DEFAULT 0,
    waiting_since   timestamptz NOT NULL,
    claimed_until   timestamptz,
    due_at          timestamptz
);
CREATE INDEX top_ups_by_customer ON top_ups (customer_id, id);
CREATE INDEX top_ups_due ON top_ups (gateway, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX top_ups_automatic ON top_ups (customer_id, created_at) WHERE automatic;
CREATE UNIQUE INDEX top_ups_one_automatic ON top_ups (customer_id) WHERE automatic AND finished_at IS NULL;

CREATE TABLE top_up_refunds (
    id          text COLLATE "C" PRIMARY KEY, -- also the reference of its hold
    top_up_id   text COLLATE "C" NOT NULL REFERENCES top_ups,
    amount      numeric NOT NULL CHECK (amount > 0),
    gateway_key text NOT NULL,
    created_at  timestamptz NOT NULL,
    asked_at    timestamptz NOT NULL, -- wall time
    state       text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'succeeded', 'failed')),
    failure     text NOT NULL DEFAULT '',
    handle      text NOT NULL DEFAULT '',
    sends       integer NOT NULL DEFAULT 0
);
CREATE INDEX top_up_refunds_by_top_up ON top_up_refunds (top_up_id, id);
CREATE UNIQUE INDEX top_up_refunds_one_pending ON top_up_refunds (top_up_id) WHERE state = 'pending';

-- What gateways have reported. The amount is part of the key, so that a report
-- which contradicts another is kept beside it.
CREATE TABLE payment_facts (
    number      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    gateway     text COLLATE "C" NOT NULL,
    kind        text COLLATE "C" NOT NULL,
    gateway_id  text COLLATE "C" NOT NULL,
    amount      numeric NOT NULL,
    currency    text NOT NULL,
    payment     text COLLATE "C" NOT NULL,
    reference   text NOT NULL,
    note        text NOT NULL,
    recorded_at timestamptz NOT NULL,
    top_up_id   text COLLATE "C" REFERENCES top_ups, -- null while its payment is unknown
    posted      numeric,                             -- its change to the wallet; null until it is applied
    UNIQUE (gateway_id, gateway, kind, amount, currency)
);
CREATE INDEX payment_facts_by_top_up ON payment_facts (top_up_id);
CREATE INDEX payment_facts_unclaimed ON payment_facts (gateway, payment) WHERE top_up_id IS NULL;

CREATE TABLE auto_top_ups (
    customer_id     text COLLATE "C" PRIMARY KEY REFERENCES customers,
    gateway         text COLLATE "C" NOT NULL,
    amount          numeric NOT NULL CHECK (amount > 0),
    daily_limit     numeric NOT NULL CHECK (daily_limit >= amount),
    threshold       numeric,
    days_ahead      integer NOT NULL,
    currency        text NOT NULL,
    declines        integer NOT NULL DEFAULT 0, -- in a row
    paused_until    timestamptz,
    stopped_because text NOT NULL DEFAULT ''
);

-- How far each gateway's list of notices has been read, in wall time.
CREATE TABLE gateway_cursors (
    gateway      text COLLATE "C" PRIMARY KEY,
    read_through timestamptz NOT NULL
);
