-- +goose Up

-- One row for each restore from a backup. Its times are wall time, but for opened_at.
CREATE TABLE recoveries (
    began_at      timestamptz PRIMARY KEY,
    opened_at     timestamptz NOT NULL, -- business time: findings raised since then are its own
    backup_at     timestamptz NOT NULL,
    conclusive_at timestamptz NOT NULL, -- whatever was sent before the restore shows by then
    checked_at    timestamptz,          -- when the latest whole check began
    finished_at   timestamptz
);
CREATE UNIQUE INDEX recoveries_one_open ON recoveries ((true)) WHERE finished_at IS NULL;

-- Feed positions above head were given out again after this restore. A cursor
-- carries the era that it was made in.
CREATE TABLE event_feed_restores (
    era  bigint PRIMARY KEY,
    head bigint NOT NULL
);

-- Orders entered from a supplier's records, whose request the storefront has not sent again yet.
CREATE TABLE adoptions (
    order_id   text COLLATE "C" PRIMARY KEY,
    name       text COLLATE "C" NOT NULL,
    adopted_at timestamptz NOT NULL
);
CREATE INDEX adoptions_by_name ON adoptions (name);
