-- name: UpstreamTryLock :one
SELECT pg_try_advisory_xact_lock(hashtextextended(@upstream::text, 14));

-- Keeps a period from closing while lines are being booked into it.
-- name: ClosingsLock :exec
LOCK TABLE closings IN SHARE MODE;

-- Matching goes in batches. A scan may look cheaper for one of them, but would
-- be repeated for each, and grows with history.
-- name: PlanByIndex :exec
SELECT set_config(setting, 'off', true) FROM unnest('{enable_seqscan,enable_hashjoin,enable_mergejoin}'::text[]) AS setting
UNION ALL SELECT set_config('plan_cache_mode', 'force_generic_plan', true)
UNION ALL SELECT set_config('max_parallel_workers_per_gather', '0', true);

-- The zero time stands for none.
-- name: BooksGetBounds :one
SELECT coalesce((SELECT max(closed_through) FROM closings), '0001-01-01Z')::timestamptz AS closed_through,
       coalesce((SELECT min(posted_at) FROM ledger_transactions), '0001-01-01Z')::timestamptz AS first_posted_at;

-- name: StatementInsert :one
INSERT INTO statements (upstream, gateway, fetched, covers_from, covers_to, recorded_at)
VALUES (@upstream, @gateway, @fetched, @covers_from, @covers_to, @recorded_at) RETURNING id;

-- name: StatementSetDue :exec
UPDATE statements SET due = tstzrange(@since::timestamptz, @until::timestamptz) WHERE id = @id;

-- name: StatementGetSpan :one
SELECT coalesce(min(covers_from), '0001-01-01Z')::timestamptz AS covers_from,
       coalesce(max(covers_to), '0001-01-01Z')::timestamptz AS covers_to
FROM statements WHERE upstream = @upstream AND fetched = @fetched;

-- name: FileInsert :exec
INSERT INTO statement_files (statement_id, contents, sheet, reading) VALUES (@statement_id, @contents, @sheet, @reading);

-- A workbook's sheets are files of their own. One that was not named may be any of them.
-- name: FileGetReadOtherwise :many
SELECT s.id::text FROM statement_files f JOIN statements s ON s.id = f.statement_id
WHERE f.contents = @contents AND s.upstream = @upstream AND f.reading <> @reading
  AND (f.sheet = @sheet OR '' IN (f.sheet, @sheet))
ORDER BY s.id;

-- The lines that a statement may be repeating.
-- name: LineGetKnown :many
SELECT l.id, l.adapter_id, l.file_id, l.reference, l.name, l.currency, l.original, l.latest, l.charged_at, l.alarm
FROM statement_lines l
WHERE l.upstream = @upstream AND l.corrects IS NULL
  AND (l.booked_at >= @since AND l.charged_at >= @since AND l.charged_at < @until
       OR l.adapter_id <> '' AND l.adapter_id = ANY(@adapter_ids::text[]))
ORDER BY l.id;

-- name: LineInsert :exec
INSERT INTO statement_lines (statement_id, upstream, day_total, review_until, adapter_id, file_id, reference, name, action,
                             currency, original, amount, latest, charged_at, booked_at)
SELECT @statement_id, @upstream, @day_total::boolean, CASE WHEN NOT @day_total::boolean THEN @review_until::timestamptz END,
       n.adapter_id, n.file_id, n.reference, n.name, n.action, n.currency, n.amount, n.amount, n.amount,
       n.charged_at, greatest(n.charged_at, @closed_through::timestamptz)
FROM (SELECT unnest(@adapter_ids::text[]) AS adapter_id, unnest(@file_ids::text[]) AS file_id, unnest(@refs::text[]) AS reference,
             unnest(@names::text[]) AS name, unnest(@actions::text[]) AS action, unnest(@currencies::text[]) AS currency,
             unnest(@amounts::numeric[]) AS amount, unnest(@charged_at::timestamptz[]) AS charged_at) n;

-- A line in a closed period keeps its figures, and the change is booked as a line of its own.
-- One that was paired before a closing keeps its date, which that period's report may show.
-- name: LineRevise :exec
WITH u AS (
    SELECT unnest(@ids::bigint[]) AS id, unnest(@adapter_ids::text[]) AS adapter_id,
           unnest(@amounts::numeric[]) AS amount, unnest(@charged_at::timestamptz[]) AS charged_at
), corrections AS (
    INSERT INTO statement_lines (statement_id, upstream, adapter_id, file_id, reference, name, action, day_total, currency,
                                 original, amount, latest, charged_at, booked_at, corrects, class, repeats)
    SELECT @statement_id::bigint, c.upstream, '', '', c.reference, c.name, c.action, c.day_total, c.currency,
           0, u.amount - c.latest, u.amount - c.latest, c.charged_at, @closed_through::timestamptz, c.id,
           CASE WHEN c.transaction_id IS NULL THEN c.class ELSE 'amount_differs' END, coalesce(c.transaction_id, c.repeats)
    FROM statement_lines c JOIN u ON u.id = c.id
    WHERE c.booked_at < @closed_through::timestamptz AND u.amount <> c.latest
)
UPDATE statement_lines l
SET adapter_id = u.adapter_id, latest = u.amount,
    amount = CASE WHEN l.booked_at < @closed_through::timestamptz THEN l.amount ELSE u.amount END,
    charged_at = CASE WHEN least(l.booked_at, l.paired_after) < @closed_through::timestamptz THEN l.charged_at ELSE u.charged_at END,
    booked_at = CASE WHEN least(l.booked_at, l.paired_after) < @closed_through::timestamptz THEN l.booked_at
                     ELSE greatest(u.charged_at, @closed_through::timestamptz) END,
    alarm = CASE WHEN u.amount = l.latest THEN l.alarm ELSE '' END,
    review_until = CASE WHEN u.amount = l.latest OR l.day_total THEN l.review_until ELSE @review_until::timestamptz END
FROM u WHERE u.id = l.id;

-- name: RevisionInsert :exec
INSERT INTO statement_revisions (line_id, statement_id, amount)
SELECT unnest(@line_ids::bigint[]), @statement_id, unnest(@amounts::numeric[]);

-- The lines that a statement revised, each with the amount that it has without it.
-- name: RevisionWithdraw :many
WITH withdrawn AS (DELETE FROM statement_revisions w WHERE w.statement_id = @statement_id::bigint RETURNING w.line_id)
SELECT l.id, l.adapter_id, l.name, l.currency, l.latest, l.charged_at, l.alarm,
       coalesce((SELECT r.amount FROM statement_revisions r WHERE r.line_id = l.id AND r.statement_id <> @statement_id::bigint
                 ORDER BY r.statement_id DESC LIMIT 1), l.original)::numeric AS restored
FROM withdrawn JOIN statement_lines l ON l.id = withdrawn.line_id;

-- name: LineEndReview :exec
UPDATE statement_lines SET review_until = NULL WHERE upstream = @upstream AND review_until < @now::timestamptz;

-- name: LineAnalyze :exec
ANALYZE (SKIP_LOCKED) statement_lines (upstream, booked_at, transaction_id, review_until);

-- name: SubjectGetInReview :many
SELECT coalesce(nullif(name, ''), reference)::text AS subject FROM statement_lines
WHERE upstream = @upstream AND review_until IS NOT NULL AND coalesce(nullif(name, ''), reference) >= @first::text
ORDER BY coalesce(nullif(name, ''), reference) LIMIT @row_limit::int;

-- name: LineGetInReview :many
SELECT id, reference, name, action, currency, latest, charged_at, coalesce(transaction_id, 0)::bigint AS transaction_id,
       cost, class, coalesce(repeats, 0)::bigint AS repeats, alarm
FROM statement_lines
WHERE upstream = @upstream AND review_until IS NOT NULL
  AND coalesce(nullif(name, ''), reference) BETWEEN @first::text AND @last::text
ORDER BY charged_at, id;

-- name: LineJudge :exec
UPDATE statement_lines l
SET transaction_id = nullif(u.transaction_id, 0), cost = CASE WHEN u.costed THEN u.cost END, alarm = u.alarm,
    paired_after = CASE WHEN u.transaction_id <> 0 THEN coalesce(l.paired_after, @closed_through::timestamptz) END,
    class = CASE WHEN l.booked_at < @closed_through::timestamptz THEN l.class ELSE u.class END,
    repeats = CASE WHEN l.booked_at < @closed_through::timestamptz THEN l.repeats ELSE nullif(u.repeats, 0) END,
    review_until = CASE WHEN NOT u.explained THEN l.review_until END
FROM (SELECT unnest(@ids::bigint[]) AS id, unnest(@transaction_ids::bigint[]) AS transaction_id,
             unnest(@costed::boolean[]) AS costed, unnest(@costs::numeric[]) AS cost, unnest(@classes::text[]) AS class,
             unnest(@repeats::bigint[]) AS repeats, unnest(@alarms::text[]) AS alarm, unnest(@explained::boolean[]) AS explained) u
WHERE l.id = u.id;

-- The charges that lines with these names or references could be for, each with the line that it has already.
-- While a charge's own line may be on a statement to come, awaited_since is when it was ordered; otherwise the zero time.
-- name: ChargeGetCandidates :many
WITH due AS MATERIALIZED (SELECT range_agg(s.due) AS spans FROM statements s WHERE s.upstream = @upstream)
SELECT c.transaction_id, c.posted_at, c.reference, c.their_reference, c.name, c.action, coalesce(c.currency, free.cost_currency) AS currency,
       (c.amount IS NOT NULL OR free.cost_currency IS NOT NULL)::boolean AS costed, coalesce(c.amount, 0)::numeric AS amount,
       c.customer_id, c.order_id, c.service_id, l.latest AS billed, l.charged_at AS billed_at,
       coalesce(CASE WHEN l.id IS NULL AND (c.posted_at <@ (SELECT spans FROM due)
                                            AND c.posted_at + @near::interval < (SELECT upper(spans) FROM due)) IS NOT TRUE
                     THEN (SELECT o.created_at FROM orders o WHERE o.id = c.order_id) END, '0001-01-01Z')::timestamptz AS awaited_since
FROM (SELECT * FROM (SELECT * FROM our_charges n -- by name first, or each charge of the period is compared with every name
                     WHERE n.gateway = @gateway::boolean AND n.upstream = @upstream AND n.name = ANY(@names::text[]) OFFSET 0) named
      WHERE named.posted_at BETWEEN @since::timestamptz AND @until::timestamptz
      UNION
      SELECT * FROM our_charges r WHERE r.gateway = @gateway::boolean AND r.upstream = @upstream AND r.reference = ANY(@refs::text[])) c
LEFT JOIN statement_lines l ON l.transaction_id = c.transaction_id
-- The ledger has no entry for a cost of zero, which only the order tells from none.
LEFT JOIN LATERAL (SELECT o.cost_currency FROM orders o WHERE c.amount IS NULL AND o.id = c.order_id AND o.cost = 0 OFFSET 0) free ON true
ORDER BY c.transaction_id;

-- name: ChargeGetNotBilled :many
SELECT c.transaction_id, c.posted_at, c.reference, c.name, c.currency, c.amount::numeric AS amount, c.customer_id, c.order_id, c.service_id
FROM our_charges c
WHERE c.gateway = @gateway::boolean AND c.upstream = @upstream
  AND c.posted_at >= @since AND c.posted_at < @until AND c.amount IS NOT NULL
  AND NOT EXISTS (SELECT FROM statement_lines l WHERE l.transaction_id = c.transaction_id);

-- Orders that a supplier may have billed, and that have yet to reach the ledger.
-- name: OrderGetUnposted :many
SELECT o.id, o.name FROM orders o
WHERE o.supplier = @supplier AND (o.finished_at IS NULL AND o.state <> 'queued' OR o.needs_consent AND o.late = 'undecided')
  AND (o.name = ANY(@names::text[]) OR o.id = ANY(@refs::text[]));

-- The currencies in which a month differs. A purchase is charged as it is made, so it counts in the
-- supplier's month. Rent is taken on a date, whatever the hour at which we renew, so it counts in ours.
-- name: TotalCompare :many
SELECT sides.currency::text AS currency, sum(sides.ours)::numeric AS ours, sum(sides.theirs)::numeric AS theirs
FROM (SELECT c.currency, c.amount AS ours, 0 AS theirs FROM our_charges c
      WHERE NOT c.gateway AND c.upstream = @upstream AND c.amount IS NOT NULL
        AND c.posted_at >= least(@since::timestamptz, @their_since::timestamptz)
        AND c.posted_at < greatest(@until::timestamptz, @their_until::timestamptz)
        AND c.posted_at <@ CASE c.action WHEN 'purchase' THEN tstzrange(@their_since, @their_until) ELSE tstzrange(@since, @until) END
      UNION ALL
      SELECT l.currency, 0, l.latest FROM statement_lines l
      WHERE l.upstream = @upstream AND l.booked_at >= @their_since AND l.charged_at >= @their_since AND l.charged_at < @their_until
        AND l.corrects IS NULL) sides
GROUP BY 1 HAVING sum(sides.ours) <> sum(sides.theirs) ORDER BY 1;

-- It is final if a closed period's report shows one of its lines or pairings.
-- name: StatementGetUploaded :one
SELECT s.recorded_at, s.gateway, s.due,
       EXISTS (SELECT FROM statement_lines l WHERE l.upstream = s.upstream AND l.statement_id = s.id
               AND (l.booked_at < @closed_through::timestamptz
                    OR l.paired_after < @closed_through::timestamptz
                       AND (SELECT t.posted_at FROM ledger_transactions t WHERE t.id = l.transaction_id) < @closed_through::timestamptz)) AS final
FROM statements s WHERE s.id = @id AND s.upstream = @upstream AND NOT s.fetched;

-- Lines that the adapter has since listed stay. So do corrections of a closed period's lines, which others offset.
-- name: StatementWithdraw :many
WITH statement AS (DELETE FROM statements s WHERE s.id = @id::bigint)
DELETE FROM statement_lines l
WHERE l.upstream = @upstream AND l.statement_id = @id::bigint AND l.adapter_id = '' AND l.corrects IS NULL
RETURNING l.id, l.name, l.currency, l.latest, l.alarm, coalesce(l.transaction_id, 0)::bigint AS transaction_id;

-- name: LineReopen :exec
UPDATE statement_lines SET review_until = @review_until::timestamptz
WHERE upstream = @upstream AND (name IN (SELECT unnest(@names::text[]))) IS TRUE -- hashed, as names have no index
  AND corrects IS NULL AND NOT day_total;

-- Those of the given charges that have no line, though a statement should have one by now.
-- name: ChargeGetStillDue :many
SELECT c.transaction_id, c.posted_at, c.reference, c.name, c.currency, c.amount::numeric AS amount, c.customer_id, c.order_id, c.service_id
FROM our_charges c
WHERE c.gateway = @gateway::boolean AND c.transaction_id = ANY(@transaction_ids::bigint[]) AND c.amount IS NOT NULL
  AND c.posted_at <@ (SELECT range_agg(s.due) FROM statements s WHERE s.upstream = @upstream)
  AND NOT EXISTS (SELECT FROM statement_lines l WHERE l.transaction_id = c.transaction_id);

-- The open discrepancies over charges that were due on a withdrawn statement, and are due on no other.
-- name: DiscrepancyGetNoLongerDue :many
SELECT d.subject FROM discrepancies d
JOIN ledger_transactions t ON t.id = substring(d.subject FROM '^txn_([0-9]+)$')::bigint
WHERE d.upstream = @upstream AND d.kind = @kind AND d.state = 'open'
  AND (t.posted_at <@ @due::tstzrange OR d.raised_at = @recorded_at)
  AND (t.posted_at <@ (SELECT range_agg(s.due) FROM statements s WHERE s.upstream = @upstream)) IS NOT TRUE;

-- name: FeeGetTaken :many
SELECT t.reference, EXISTS (SELECT FROM ledger_transactions u WHERE u.reference = t.reference || @undone::text AND u.kind = 'gateway_fee') AS undone
FROM ledger_transactions t WHERE t.reference = ANY(@refs::text[]) AND t.kind = 'gateway_fee';

-- name: FeeGetBooked :many
SELECT t.reference, t.customer_id, e.currency, (-e.amount)::numeric AS amount
FROM ledger_transactions t JOIN ledger_entries e ON e.transaction_id = t.id AND e.account = 'gateway_fees'
WHERE t.reference = ANY(@refs::text[]) AND t.kind = 'gateway_fee';

-- name: PostedFeesInsert :exec
INSERT INTO statement_posted_fees (statement_id, refs) VALUES (@statement_id, @refs);

-- name: PostedFeesWithdraw :many
DELETE FROM statement_posted_fees WHERE statement_id = @statement_id RETURNING refs;

-- name: WaitingFeeInsert :exec
INSERT INTO statement_waiting_fees (upstream, reference, statement_id, payment, currency, amount)
SELECT @upstream, unnest(@refs::text[]), @statement_id, unnest(@payments::text[]), unnest(@currencies::text[]), unnest(@amounts::numeric[])
ON CONFLICT DO NOTHING;

-- name: WaitingFeeTakeCredited :many
DELETE FROM statement_waiting_fees w
WHERE w.upstream = @upstream AND EXISTS (SELECT FROM ledger_transactions t WHERE t.reference = w.payment AND t.kind = 'credit')
RETURNING w.statement_id, w.reference, w.payment, w.currency, w.amount;

-- name: WaitingFeeWithdraw :exec
DELETE FROM statement_waiting_fees WHERE upstream = @upstream AND statement_id = @statement_id;

-- name: LineGetReferences :many
SELECT reference FROM statement_lines WHERE upstream = @upstream AND adapter_id <> '' AND adapter_id = ANY(@adapter_ids::text[]);

-- name: DiscrepancyGetOpen :many
SELECT subject FROM discrepancies WHERE upstream = @upstream AND kind = @kind AND state = 'open';
