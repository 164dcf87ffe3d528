-- +goose Up

CREATE TABLE products (
    sku            text COLLATE "C" PRIMARY KEY,
    kind           text NOT NULL CHECK (kind IN ('domain', 'number', 'licence')),
    supplier       text NOT NULL,
    supplier_sku   text NOT NULL,
    period         text NOT NULL CHECK (period IN ('year', 'month')),
    tld            text NOT NULL,
    country        text NOT NULL,
    max_cost       numeric CHECK (max_cost >= 0), -- per period and seat
    cost_currency  text NOT NULL,
    reduction_days integer NOT NULL CHECK (reduction_days >= 0),
    on_sale        boolean NOT NULL
);

CREATE TABLE prices (
    sku      text COLLATE "C" NOT NULL REFERENCES products,
    currency text NOT NULL,
    purchase numeric NOT NULL CHECK (purchase >= 0),
    renewal  numeric NOT NULL CHECK (renewal >= 0),
    transfer numeric NOT NULL CHECK (transfer >= 0),
    PRIMARY KEY (sku, currency)
);

CREATE TABLE quotes (
    id          text COLLATE "C" PRIMARY KEY,
    customer_id text COLLATE "C" NOT NULL REFERENCES customers,
    sku         text COLLATE "C" NOT NULL REFERENCES products,
    action      text NOT NULL,
    name        text NOT NULL,
    periods     integer NOT NULL,
    quantity    integer NOT NULL,
    currency    text NOT NULL,
    net         numeric NOT NULL,
    tax         numeric NOT NULL,
    expires_at  timestamptz NOT NULL
);
CREATE INDEX quotes_by_expiry ON quotes (expires_at);
