// Package jobs runs scheduled work on River, whose elected leader enqueues each
// run once for all instances.
package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/holdfast/holdfast/internal/platform/jobs/internal/store"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// Job is work that is done again and again. Run finds what is due from the rows
// themselves, so a missed run loses nothing. A slow run may overlap the next on
// another instance, and must be safe if it does.
type Job struct {
	Name  string
	Every time.Duration
	Run   func(context.Context) error
}

// LastRun is when a job last ran, in wall time.
type LastRun struct {
	Name        string
	StartedAt   time.Time
	SucceededAt time.Time // zero if it never has
	Failure     string    // of the latest run to end
}

// LastRuns returns the latest run of each job that has run.
func LastRuns(ctx context.Context, q postgres.Querier) ([]LastRun, error) {
	rows, err := store.New(q).RunList(ctx)
	runs := make([]LastRun, len(rows))
	for i, row := range rows {
		runs[i] = LastRun{Name: row.Name, StartedAt: row.StartedAt, SucceededAt: postgres.Time(row.SucceededAt), Failure: row.Failure}
	}
	return runs, err
}

// Work runs the jobs on their schedules until ctx ends.
func Work(ctx context.Context, db *postgres.DB, log *slog.Logger, jobs []Job) error {
	worker := &worker{db: db, log: log, jobs: map[string]*scheduled{}}
	var periodic []*river.PeriodicJob
	for _, job := range jobs {
		worker.jobs[job.Name] = &scheduled{Job: job}
		// River restarts a schedule with each new leader, so a long interval is
		// offered every minute and measured from the last run on record.
		periodic = append(periodic, river.NewPeriodicJob(river.PeriodicInterval(min(job.Every, time.Minute)),
			func() (river.JobArgs, *river.InsertOpts) { return run{job.Name}, nil },
			&river.PeriodicJobOpts{RunOnStart: true}))
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, worker)
	client, err := river.NewClient(riverpgxv5.New(db.Pool), &river.Config{
		Workers:                     workers,
		PeriodicJobs:                periodic,
		Queues:                      map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: len(jobs) + 1}},
		MaxAttempts:                 1, // the next run is the retry
		JobTimeout:                  -1,
		CompletedJobRetentionPeriod: time.Minute,
		DiscardedJobRetentionPeriod: time.Hour,
		Logger:                      slog.New(warningsOnly{log.Handler()}),
	})
	if err != nil {
		return fmt.Errorf("set up River: %w", err)
	}
	// River outlives a loss of the database once it has started, but not while it starts.
	for err := client.Start(ctx); err != nil && ctx.Err() == nil; err = client.Start(ctx) {
		if !postgres.IsUnavailable(err) {
			return fmt.Errorf("start River: %w", err)
		}
		log.Error("could not start the scheduled work; trying again", "error", err)
		time.Sleep(time.Second)
	}
	<-ctx.Done()
	return client.StopAndCancel(context.WithoutCancel(ctx))
}

// run is the River job that stands for one run of a Job.
type run struct {
	Name string `json:"name"`
}

func (run) Kind() string { return "scheduled" }

type scheduled struct {
	Job
	running sync.Mutex
}

type worker struct {
	river.WorkerDefaults[run]
	db   *postgres.DB
	log  *slog.Logger
	jobs map[string]*scheduled
}

func (w *worker) Work(ctx context.Context, offered *river.Job[run]) error {
	job, known := w.jobs[offered.Args.Name] // not if another release scheduled it
	if !known || !job.running.TryLock() {
		return nil
	}
	defer job.running.Unlock()

	queries, now := store.New(w.db), w.db.Clock.Now()
	leeway := min(job.Every, time.Minute) / 2
	started, err := queries.RunStart(ctx, store.RunStartParams{Name: job.Name, Now: now, NotSince: now.Add(leeway - job.Every)})
	if err != nil || started == 0 {
		return err
	}
	end := store.RunEndParams{Name: job.Name}
	if err := job.Run(ctx); err != nil {
		end.Failure = postgres.Text(err.Error(), 500)
		if ctx.Err() == nil {
			w.log.Error("job failed", "job", job.Name, "error", err)
		}
	}
	end.Now = w.db.Clock.Now()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	return queries.RunEnd(ctx, end)
}

// warningsOnly keeps River's routine reports out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
