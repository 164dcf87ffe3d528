-- +goose Up

-- Tells a file that is uploaded again, whatever the options make of its lines.
CREATE TABLE statement_files (
    statement_id bigint PRIMARY KEY REFERENCES statements ON DELETE CASCADE,
    contents     bytea NOT NULL, -- a hash of its bytes
    sheet        text NOT NULL,  -- in lower case; empty if none was named
    reading      bytea NOT NULL  -- a hash of the lines that were read from it
);
CREATE INDEX statement_files_by_contents ON statement_files (contents);
