-- +goose Up

-- What we posted in this span should be on a statement by now. It is less than
-- what the statement covers while an upstream may still be catching up.
ALTER TABLE statements ADD COLUMN due tstzrange NOT NULL DEFAULT 'empty';

-- The settings are not known here, so these are their defaults. A gateway's files are taken to be Adyen's.
UPDATE statements s SET due = tstzrange(d.since, d.until)
FROM (SELECT id,
             CASE WHEN gateway AND NOT fetched
                  THEN greatest(min(covers_from) OVER (PARTITION BY upstream, fetched ORDER BY id), covers_from - interval '840 hours')
                  ELSE covers_from END AS since,
             CASE WHEN fetched THEN least(covers_to, recorded_at - interval '72 hours')
                  WHEN gateway THEN least(covers_to - interval '72 hours', recorded_at)
                  ELSE least(covers_to, recorded_at) END AS until
      FROM statements) d
WHERE d.id = s.id AND d.since < d.until;

-- The amounts that later statements gave a line, so that any of them can be withdrawn.
CREATE TABLE statement_revisions (
    line_id      bigint NOT NULL,
    statement_id bigint NOT NULL, -- 0 if it is not known
    amount       numeric NOT NULL,
    PRIMARY KEY (line_id, statement_id)
);
CREATE INDEX statement_revisions_by_statement ON statement_revisions (statement_id);

INSERT INTO statement_revisions (line_id, statement_id, amount)
SELECT id, 0, latest FROM statement_lines WHERE corrects IS NULL AND latest <> original;
