-- name: ImportLock :exec
SELECT pg_advisory_xact_lock(3, 0);

-- name: WaitWithoutLimit :exec
SET LOCAL lock_timeout = 0;

-- name: WaitAsUsual :exec
SET LOCAL lock_timeout TO DEFAULT;

-- name: RowGet :many
SELECT * FROM imported_rows WHERE sort = @sort AND bare_id = ANY(@bare_ids::text[]);

-- name: RowInsert :exec
INSERT INTO imported_rows (sort, external_id, bare_id, made, facts, imported_at)
SELECT @sort, unnest(@external_ids::text[]), unnest(@bare_ids::text[]), unnest(@made::text[]), unnest(@facts::json[]), @imported_at;

-- name: LicenceGetByResource :many
SELECT id, supplier, resource_id FROM services WHERE kind = 'licence' AND resource_id = ANY(@resource_ids::text[]) AND state <> 'ended';
