-- name: DataKeyEnsure :one
UPDATE installation SET data_key = coalesce(data_key, @fresh::bytea) RETURNING data_key;

-- name: DataKeyReplace :execrows
UPDATE installation SET data_key = @next::bytea WHERE data_key = @current::bytea;
