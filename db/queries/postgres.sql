-- name: InstallationGet :one
SELECT stamped, sandbox, time_zone FROM installation;

-- name: InstallationStamp :exec
UPDATE installation SET stamped = true, sandbox = @sandbox, time_zone = @time_zone WHERE NOT stamped;

-- name: ClockGet :one
SELECT clock_ahead_us FROM installation;

-- name: ClockAdvance :exec
UPDATE installation SET clock_ahead_us = greatest(clock_ahead_us, @ahead_us::bigint);

-- name: ClockMoveRecord :exec
INSERT INTO clock_moves (moved_at, ahead_us) SELECT @moved_at, clock_ahead_us FROM installation
ON CONFLICT (moved_at) DO UPDATE SET ahead_us = excluded.ahead_us;

-- name: ClockGetAt :one
SELECT coalesce((SELECT ahead_us FROM clock_moves WHERE moved_at < @wall ORDER BY moved_at DESC LIMIT 1), 0)::bigint;

-- name: SnapshotExport :one
SELECT pg_export_snapshot()::text;
