-- +goose Up

CREATE TABLE services (
    id           text COLLATE "C" PRIMARY KEY,
    customer_id  text COLLATE "C" NOT NULL,
    kind         text COLLATE "C" NOT NULL,
    name         text COLLATE "C" NOT NULL,
    sku          text COLLATE "C" NOT NULL,
    supplier     text COLLATE "C" NOT NULL,
    resource_id  text COLLATE "C" NOT NULL,
    state        text NOT NULL CHECK (state IN ('active', 'past_due', 'suspended', 'ended')),
    quantity     integer NOT NULL CHECK (quantity > 0),
    scheduled_quantity integer NOT NULL CHECK (scheduled_quantity >= 0), -- from the next renewal; 0 for no change
    currency     text NOT NULL,
    price        numeric CHECK (price > 0), -- its own renewal price, in place of the product's
    period       text NOT NULL,
    billing_day  integer NOT NULL CHECK (billing_day BETWEEN 1 AND 31),
    paid_through date NOT NULL,
    auto_renew   boolean NOT NULL,
    expires_at   timestamptz, -- as the supplier last reported it
    created_at   timestamptz NOT NULL,
    ended_at     timestamptz CHECK ((ended_at IS NOT NULL) = (state = 'ended')),

    cancel_at_period_end boolean NOT NULL DEFAULT false CHECK (NOT (cancel_at_period_end AND auto_renew)),
    billing_hold text NOT NULL DEFAULT '',    -- why it waits for an operator, if it does
    waiting_for  text NOT NULL DEFAULT '',    -- the code that refused its last automatic order
    amount_due   numeric NOT NULL DEFAULT 0,  -- of the renewal that the wallet could not pay
    lost_on      date,                        -- ranks it among those that wait for money
    standing     json NOT NULL DEFAULT '{}',
    review_at    timestamptz DEFAULT 'epoch'  -- the row is its own queue; business time
);
-- One name has at most one live service of its kind. The same index finds the ended ones.
CREATE UNIQUE INDEX services_by_name ON services (name, kind, (CASE WHEN state = 'ended' THEN id ELSE '' END));
CREATE INDEX services_by_customer ON services (customer_id, id);
CREATE INDEX services_by_state ON services (state, id) WHERE state <> 'active';

-- The row is its own queue: it is due while due_at is set.
CREATE TABLE orders (
    id                text COLLATE "C" PRIMARY KEY,
    customer_id       text COLLATE "C" NOT NULL,
    service_id        text COLLATE "C",
    idempotency_key   text NOT NULL,
    automatic         boolean NOT NULL,
    action            text NOT NULL,
    kind              text COLLATE "C" NOT NULL,
    name              text COLLATE "C" NOT NULL,
    sku               text COLLATE "C" NOT NULL,
    supplier          text COLLATE "C" NOT NULL,
    period            text NOT NULL,
    periods           integer NOT NULL,
    quantity          integer NOT NULL,
    period_start      date, -- the service dates paid for
    period_end        date,
    currency          text NOT NULL,
    net               numeric NOT NULL CHECK (net >= 0),
    tax               numeric NOT NULL CHECK (tax >= 0),
    request           json NOT NULL, -- the rest of what is sent
    details           bytea,         -- likewise, but encrypted
    created_at        timestamptz NOT NULL,

    state             text NOT NULL DEFAULT 'queued' CHECK (state IN
                          ('queued', 'sending', 'pending', 'in_doubt', 'fulfilled', 'failed', 'cancelled')),
    failure_code      text NOT NULL DEFAULT '',
    failure_message   text NOT NULL DEFAULT '',
    supplier_order_id text NOT NULL DEFAULT '',
    cost              numeric,
    cost_currency     text NOT NULL DEFAULT '',
    late              text NOT NULL DEFAULT '' CHECK (late IN ('', 'undecided', 'charged', 'written_off')),
    needs_consent     boolean NOT NULL DEFAULT false, -- failed, yet may have been sent
    doubted_at        timestamptz,
    finished_at       timestamptz CHECK ((finished_at IS NOT NULL) = (state IN ('fulfilled', 'failed', 'cancelled'))),

    -- These times are wall time; those above are business time.
    progress          json NOT NULL,
    attempt           integer NOT NULL DEFAULT 0, -- raised by each claim, so a stale worker changes nothing
    claimed           boolean NOT NULL DEFAULT false, -- then due_at is when the claim lapses
    claimed_at        timestamptz,
    prompted          boolean NOT NULL DEFAULT false, -- a webhook came during the claim
    due_at            timestamptz CHECK (due_at IS NOT NULL OR finished_at IS NOT NULL)
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 20000);
CREATE UNIQUE INDEX orders_one_open ON orders (name, kind) WHERE finished_at IS NULL;
CREATE INDEX orders_due ON orders (supplier, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX orders_by_customer ON orders (customer_id, id);
CREATE INDEX orders_by_name ON orders (name, id) WHERE finished_at IS NOT NULL;
CREATE INDEX orders_by_state ON orders (state, id) WHERE state IN ('pending', 'in_doubt', 'failed', 'cancelled');
CREATE INDEX orders_needing_consent ON orders (name) WHERE needs_consent;

CREATE TABLE order_steps (
    order_id text COLLATE "C" NOT NULL,
    id       bigint GENERATED ALWAYS AS IDENTITY,
    at       timestamptz NOT NULL,
    kind     text NOT NULL,
    outcome  text NOT NULL,
    code     text NOT NULL,
    message  text NOT NULL,
    actor    text NOT NULL,
    state    text NOT NULL, -- the order's, afterwards
    PRIMARY KEY (order_id, id)
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON order_steps
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

CREATE TABLE webhook_receipts (
    upstream    text COLLATE "C" NOT NULL,
    notice_id   text COLLATE "C" NOT NULL,
    received_at timestamptz NOT NULL,
    PRIMARY KEY (upstream, notice_id)
);
CREATE INDEX webhook_receipts_by_age ON webhook_receipts (received_at);
