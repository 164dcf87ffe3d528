-- name: PauseInsert :execrows
INSERT INTO pauses (scope, paused_at, actor, reason) VALUES (@scope, @paused_at, @actor, @reason)
ON CONFLICT (scope) DO NOTHING;

-- name: PauseGet :one
SELECT * FROM pauses WHERE scope = @scope;

-- name: PauseDelete :one
DELETE FROM pauses WHERE scope = @scope RETURNING *;

-- name: PauseList :many
SELECT * FROM pauses ORDER BY scope;

-- name: PauseExists :one
SELECT EXISTS (SELECT FROM pauses WHERE scope = ANY(@scopes::text[]));
