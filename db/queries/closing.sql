-- name: ClosingInsert :execrows
INSERT INTO closings (closed_through, closed_at, actor) VALUES (@closed_through, @closed_at, @actor) ON CONFLICT DO NOTHING;

-- name: ClosingLatest :one
SELECT * FROM closings ORDER BY closed_through DESC LIMIT 1;

-- name: ClosingList :many
SELECT * FROM closings WHERE @before::bigint = 0 OR extract(epoch FROM closed_through) < @before::bigint
ORDER BY closed_through DESC LIMIT @row_limit::int;
