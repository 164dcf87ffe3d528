-- name: DiscrepancyRaise :exec
INSERT INTO discrepancies (id, kind, subject, upstream, customer_id, order_id, service_id, at_risk, currency,
                           summary, next_step, evidence, raised_at)
SELECT unnest(@ids::text[]), unnest(@kinds::text[]), unnest(@subjects::text[]), unnest(@upstreams::text[]),
       nullif(unnest(@customer_ids::text[]), ''), nullif(unnest(@order_ids::text[]), ''),
       nullif(unnest(@service_ids::text[]), ''), unnest(@at_risk::numeric[]), unnest(@currencies::text[]),
       unnest(@summaries::text[]), unnest(@next_steps::text[]), unnest(@evidence::jsonb[]), @raised_at
ON CONFLICT (kind, subject) WHERE state <> 'cleared' DO NOTHING;

-- name: DiscrepancyClose :exec
UPDATE discrepancies d
SET state = @state, closed_at = @closed_at::timestamptz, closed_by = @closed_by, reason = @reason
FROM (SELECT unnest(@kinds::text[]) AS kind, unnest(@subjects::text[]) AS subject) topic
WHERE d.kind = topic.kind AND d.subject = topic.subject AND d.state = 'open' AND d.state <> 'cleared';

-- name: DiscrepancyGet :one
SELECT * FROM discrepancies WHERE id = @id;

-- name: DiscrepancyLock :one
SELECT * FROM discrepancies WHERE id = @id FOR NO KEY UPDATE;

-- name: DiscrepancyList :many
SELECT * FROM discrepancies
WHERE id > @after::text
  AND (@state::text = '' OR state = @state)
  AND (@kind::text = '' OR kind = @kind)
  AND (@of_order::text = '' OR order_id = @of_order)
ORDER BY id LIMIT @row_limit::int;

-- name: NoteInsert :exec
INSERT INTO discrepancy_notes (discrepancy_id, at, actor, note) VALUES (@discrepancy_id, @at, @actor, @note);

-- name: NoteList :many
SELECT at, actor, note FROM discrepancy_notes WHERE discrepancy_id = @discrepancy_id ORDER BY id;
