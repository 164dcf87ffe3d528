-- name: EventInsert :exec
INSERT INTO events (id, type, created_at, data)
SELECT unnest(@ids::text[]), unnest(@types::text[]), @created_at, unnest(@data::json[]);
