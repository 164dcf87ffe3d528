-- name: InstallationGet :one
SELECT sandbox, time_zone FROM installation;

-- name: InstallationStamp :exec
UPDATE installation SET stamped = true, sandbox = @sandbox, time_zone = @time_zone WHERE NOT stamped;

-- name: ClockGet :one
SELECT clock_ahead_us FROM installation;

-- name: ClockAdvance :exec
UPDATE installation SET clock_ahead_us = greatest(clock_ahead_us, @ahead_us::bigint);
