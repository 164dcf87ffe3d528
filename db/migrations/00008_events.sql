-- +goose Up

CREATE TABLE events (
    id         text COLLATE "C" PRIMARY KEY,
    type       text NOT NULL,
    created_at timestamptz NOT NULL,
    data       json NOT NULL
);
