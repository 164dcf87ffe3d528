-- name: ClientEnsure :one
INSERT INTO clients (id, name, created_at) VALUES (@id, @name, @created_at)
ON CONFLICT (name) DO UPDATE SET name = excluded.name
RETURNING id;

-- name: KeyInsert :exec
INSERT INTO api_keys (id, client_id, role, hash, hint, created_at)
VALUES (@id, @client_id, @role, @hash, @hint, @created_at);

-- name: KeyGetLive :many
SELECT k.hash, k.id, k.role, k.client_id, c.name
FROM api_keys k JOIN clients c ON c.id = k.client_id
WHERE k.hash = ANY(@hashes::bytea[]) AND k.revoked_at IS NULL;

-- name: KeyList :many
SELECT k.id, c.name, k.role, k.hint, k.created_at, k.revoked_at
FROM api_keys k JOIN clients c ON c.id = k.client_id
WHERE k.id > @after::text ORDER BY k.id LIMIT @row_limit::int;

-- name: KeyRevoke :one
UPDATE api_keys k SET revoked_at = coalesce(k.revoked_at, @now::timestamptz)
FROM clients c WHERE k.id = @id AND c.id = k.client_id
RETURNING k.id, c.name, k.role, k.hint, k.created_at, k.revoked_at;

-- name: AuditInsert :exec
INSERT INTO audit_log (at, actor, action, subject, reason) VALUES (@at, @actor, @action, @subject, @reason);

-- name: AuditList :many
SELECT * FROM audit_log
WHERE (@before::bigint = 0 OR id < @before)
  AND (@subject::text = '' OR subject = @subject)
  AND (@actor::text = '' OR actor = @actor)
ORDER BY id DESC LIMIT @row_limit::int;

-- name: OperatorInsert :exec
INSERT INTO operators (id, name, role, password_hash, created_at) VALUES (@id, @name, @role, @password_hash, @created_at);

-- name: OperatorGet :one
SELECT * FROM operators WHERE name = @name;

-- name: OperatorLock :one
SELECT * FROM operators WHERE name = @name FOR NO KEY UPDATE;

-- name: OperatorList :many
SELECT * FROM operators ORDER BY name;

-- name: OperatorUpdate :exec
UPDATE operators SET password_hash = @password_hash, revoked_at = @revoked_at WHERE id = @id;

-- name: SessionInsert :exec
INSERT INTO operator_sessions (hash, operator_id, created_at, seen_at) VALUES (@hash, @operator_id, @now, @now);

-- name: SessionGet :one
SELECT sqlc.embed(o), s.created_at, s.seen_at, s.ended
FROM operator_sessions s JOIN operators o ON o.id = s.operator_id WHERE s.hash = @hash;

-- name: SessionTouch :exec
UPDATE operator_sessions SET seen_at = @now WHERE hash = @hash;

-- name: SessionEnd :exec
UPDATE operator_sessions SET ended = true WHERE hash = @hash;

-- name: SessionEndAll :exec
UPDATE operator_sessions SET ended = true WHERE operator_id = @operator_id AND NOT ended;

-- name: SessionPrune :exec
DELETE FROM operator_sessions WHERE created_at < @before;

-- Counts a try, in a new window if the last has passed.
-- name: TryCount :one
INSERT INTO sign_in_tries AS t (name, source, tries, since) VALUES (@name, @source, 1, @now)
ON CONFLICT (name, source) DO UPDATE
SET tries = CASE WHEN t.since <= @passed THEN 1 ELSE t.tries + 1 END,
    since = CASE WHEN t.since <= @passed THEN excluded.since ELSE t.since END
RETURNING tries, since;

-- name: TryForgive :exec
UPDATE sign_in_tries SET tries = greatest(tries - 1, 0) WHERE name = @name AND source = ANY(@sources::text[]);

-- name: TryClear :exec
DELETE FROM sign_in_tries WHERE name = @name;

-- name: TryPrune :exec
DELETE FROM sign_in_tries WHERE since < @before;
