-- +goose Up

-- One row: what every instance on this database must agree on.
CREATE TABLE installation (
    only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    stamped        boolean NOT NULL DEFAULT false,
    sandbox        boolean NOT NULL DEFAULT false,
    time_zone      text    NOT NULL DEFAULT 'UTC',
    clock_ahead_us bigint  NOT NULL DEFAULT 0 CHECK (clock_ahead_us = 0 OR sandbox),
    data_key       bytea -- encrypted under HOLDFAST_SECRET_KEY
);
INSERT INTO installation DEFAULT VALUES;

CREATE TABLE job_runs (
    name         text PRIMARY KEY,
    started_at   timestamptz NOT NULL,
    succeeded_at timestamptz,
    failure      text NOT NULL DEFAULT '' -- of the latest run to end
);

-- +goose StatementBegin
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME USING ERRCODE = 'restrict_violation';
END $$;
-- +goose StatementEnd
