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
