-- Changes no row if the job was started too recently, by any instance.
-- name: RunStart :execrows
INSERT INTO job_runs (name, started_at) VALUES (@name, @now)
ON CONFLICT (name) DO UPDATE SET started_at = excluded.started_at
WHERE job_runs.started_at <= @not_since OR job_runs.failure <> '';

-- name: RunEnd :exec
UPDATE job_runs
SET failure = @failure, succeeded_at = CASE WHEN @failure::text = '' THEN @now::timestamptz ELSE succeeded_at END
WHERE name = @name;

-- name: RunList :many
SELECT * FROM job_runs ORDER BY name;
