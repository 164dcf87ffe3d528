-- +goose Up

-- Each supplier's latest inventory comparison. A new run takes the row over,
-- which stops an older one that is still going.
CREATE TABLE inventory_runs (
    supplier text COLLATE "C" PRIMARY KEY,
    run      bigserial NOT NULL
);

-- A run's scratch space. A crash empties both tables, so a run counts its rows
-- before it concludes anything from them.
CREATE UNLOGGED TABLE inventory_items (
    run         bigint NOT NULL,
    resource_id text COLLATE "C" NOT NULL,
    name        text COLLATE "C" NOT NULL,
    quantity    integer NOT NULL, -- 0 if the supplier does not say
    expires_on  date,
    reference   text COLLATE "C" NOT NULL,
    auto_renews boolean NOT NULL,
    PRIMARY KEY (run, resource_id)
);

CREATE UNLOGGED TABLE inventory_differences (
    run         bigint NOT NULL,
    kind        text COLLATE "C" NOT NULL,
    subject     text COLLATE "C" NOT NULL,
    name        text COLLATE "C" NOT NULL,
    service_id  text COLLATE "C",
    resource_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (run, kind, subject)
);

CREATE INDEX discrepancies_open_by_upstream ON discrepancies (upstream, kind) WHERE state = 'open';

-- A file that was uploaded, or one reading of an adapter's charges.
CREATE TABLE statements (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    upstream    text COLLATE "C" NOT NULL,
    gateway     boolean NOT NULL,
    fetched     boolean NOT NULL,
    covers_from timestamptz NOT NULL,
    covers_to   timestamptz NOT NULL,
    recorded_at timestamptz NOT NULL
);
CREATE INDEX statements_by_upstream ON statements (upstream, id);

-- The upstream's side of the match. Once booked_at is in a closed period, the
-- columns that reports read stay as they are.
CREATE TABLE statement_lines (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    statement_id bigint NOT NULL,
    upstream     text COLLATE "C" NOT NULL,
    adapter_id   text COLLATE "C" NOT NULL, -- unique; empty unless the adapter has listed it
    file_id      text COLLATE "C" NOT NULL, -- whatever a file called it
    reference    text COLLATE "C" NOT NULL,
    name         text COLLATE "C" NOT NULL,
    action       text NOT NULL,
    day_total    boolean NOT NULL, -- it sums a day's charges, and names none
    currency     text NOT NULL,
    original     numeric NOT NULL, -- as first stated
    amount       numeric NOT NULL, -- as booked
    latest       numeric NOT NULL, -- with the corrections that later periods hold
    charged_at   timestamptz NOT NULL,
    booked_at    timestamptz NOT NULL, -- charged_at, or the start of the open period if that is later
    corrects     bigint,               -- the line in a closed period whose change this is

    transaction_id bigint,      -- our side of it
    cost           numeric,     -- that transaction's, if it has one
    paired_after   timestamptz, -- how far the books were closed when it was paired
    class          text NOT NULL DEFAULT 'unknown_to_us' -- in the periods that do not see the pairing
                       CHECK (class IN ('unknown_to_us', 'duplicated', 'amount_differs')),
    repeats        bigint,      -- the transaction that a duplicate bills again

    alarm        text NOT NULL DEFAULT '', -- the kind of discrepancy raised for it
    review_until timestamptz               -- set while later evidence could explain it
);
CREATE INDEX statement_lines_by_period ON statement_lines (upstream, booked_at);
CREATE UNIQUE INDEX statement_lines_by_adapter_id ON statement_lines (upstream, adapter_id) WHERE adapter_id <> '';
CREATE UNIQUE INDEX statement_lines_pair_once ON statement_lines (transaction_id) WHERE transaction_id IS NOT NULL;
CREATE INDEX statement_lines_in_review ON statement_lines (upstream, (coalesce(nullif(name, ''), reference))) WHERE review_until IS NOT NULL;

-- Our side of the match: each ledger transaction that an upstream should have
-- a line for. Amount is null where the supplier gave the order no cost. The
-- first two branches follow the ledger's indexes. The third is gateways' money,
-- whose references are GATEWAY:ID, and which is named for the payment it is of.
CREATE VIEW our_charges AS
SELECT false AS gateway, o.supplier AS upstream, t.id AS transaction_id, t.posted_at, o.id AS reference, o.supplier_order_id AS their_reference,
       o.name, o.action, e.currency, -e.amount AS amount,
       t.customer_id, t.order_id, o.service_id, -t.amount AS charged, t.currency AS charged_in
FROM ledger_transactions t
JOIN orders o ON o.id = t.reference AND o.finished_at IS NOT NULL
LEFT JOIN ledger_entries e ON e.transaction_id = t.id AND e.account = 'supplier_cost'
WHERE t.kind IN ('charge', 'write_off') OR e.amount IS NOT NULL
UNION ALL
SELECT false, o.supplier, t.id, t.posted_at, o.id, o.supplier_order_id, o.name, o.action, e.currency, -e.amount,
       t.customer_id, t.order_id, o.service_id, -t.amount, t.currency
FROM ledger_transactions t
JOIN orders o ON o.id = t.order_id AND o.finished_at IS NOT NULL
JOIN ledger_entries e ON e.transaction_id = t.id AND e.account = 'supplier_cost'
WHERE t.order_id <> t.reference
UNION ALL
SELECT true, split_part(coalesce(nullif(t.against, ''), t.reference), ':', 1), t.id, t.posted_at, split_part(t.reference, ':', 2), '',
       split_part(coalesce(nullif(t.against, ''), t.reference), ':', 2),
       CASE WHEN t.kind = 'credit' THEN 'payment' WHEN t.kind <> 'payout' THEN t.kind::text COLLATE "default"
            WHEN t.amount < 0 THEN 'refund' ELSE 'refund_failure' END,
       t.currency, t.amount, t.customer_id, NULL, NULL, t.amount, t.currency
FROM ledger_transactions t
WHERE t.kind IN ('credit', 'payout', 'chargeback', 'reinstatement');

CREATE INDEX ledger_by_payment ON ledger_transactions (split_part(coalesce(nullif(against, ''), reference), ':', 2))
    WHERE kind IN ('credit', 'payout', 'chargeback', 'reinstatement');
CREATE INDEX ledger_by_gateway_id ON ledger_transactions (split_part(reference, ':', 2))
    WHERE kind IN ('credit', 'payout', 'chargeback', 'reinstatement');
