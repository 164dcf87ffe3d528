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

-- The ledger references of the fees that a file posted. A row holds a batch, as a file may have a fee on every line.
CREATE TABLE statement_posted_fees (
    statement_id bigint NOT NULL,
    refs         text[] NOT NULL
);
CREATE INDEX statement_posted_fees_by_statement ON statement_posted_fees (statement_id);

INSERT INTO statement_posted_fees (statement_id, refs)
SELECT statement_id, array_agg(reference)
FROM (SELECT t.reference, min(l.statement_id) AS statement_id
      FROM statement_lines l JOIN ledger_transactions t ON t.kind = 'gateway_fee' AND t.reference = l.upstream || ':' || l.file_id
      WHERE l.file_id LIKE '% %' -- KIND ID, which no fee of a top-up's own has
      GROUP BY t.reference) fees
GROUP BY statement_id;

-- A file's fees on payments that have yet to be credited.
CREATE TABLE statement_waiting_fees (
    upstream     text COLLATE "C" NOT NULL,
    reference    text COLLATE "C" NOT NULL,
    statement_id bigint NOT NULL,
    payment      text COLLATE "C" NOT NULL, -- the reference that the credit will have
    currency     text NOT NULL,
    amount       numeric NOT NULL,
    PRIMARY KEY (upstream, reference)
);
