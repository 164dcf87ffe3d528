// Package reconcile keeps our books and the upstreams' in step: the poller that
// advances whatever is due, and the checks and reports that compare them.
package reconcile

import (
	"context"
	"log/slog"
	"math"
	"time"

	"golang.org/x/time/rate"

	"github.com/holdfast/holdfast/internal/upstream"
)

// Queue is one upstream's due work, whose rows are their own queue.
type Queue interface {
	// Claim takes up to limit due rows and returns a task for each.
	Claim(ctx context.Context, limit int) ([]upstream.Task, error)
	// Woken signals that there may be work before the next look.
	Woken() <-chan struct{}
}

// Poller works one upstream's Queue, within that upstream's own concurrency,
// rate and back-off. So a slow or dead upstream delays no other.
type Poller struct {
	Name     string
	Queue    Queue
	Settings upstream.Settings
	Interval time.Duration // how often it looks when nothing wakes it
	Log      *slog.Logger
}

const maxClaim = 256

// Run works the queue until ctx ends, and then waits for the calls under way.
func (p Poller) Run(ctx context.Context) {
	limiter := rate.NewLimiter(rate.Inf, 0)
	if p.Settings.Rate > 0 { // a tenth of a second's worth at once keeps every second near the rate
		limiter = rate.NewLimiter(rate.Limit(p.Settings.Rate), int(math.Ceil(p.Settings.Rate/10)))
	}
	results := make(chan upstream.Result, p.Settings.Concurrency)
	spare := make(chan upstream.Task) // to a worker that has finished its last
	defer close(spare)
	var (
		running int
		health  health
		idle    bool // the last claim found less than it had room for
	)
	done := func(result upstream.Result) {
		running--
		if changed := health.note(result, time.Now()); changed {
			p.Log.Warn("upstream availability changed", "upstream", p.Name, "available", !health.down(), "code", result.Code)
		}
	}
	look := time.NewTicker(p.Interval)
	defer look.Stop()

	for ctx.Err() == nil {
		for len(results) > 0 {
			done(<-results)
		}
		// Room is found before claiming: a claim's deadline must not be spent waiting.
		room, resume := p.room(limiter, &health, running)
		if room > 0 && !idle {
			select {
			case <-p.Queue.Woken(): // this claim answers it too
			default:
			}
			tasks, err := p.Queue.Claim(ctx, room)
			if err != nil && ctx.Err() == nil {
				p.Log.Error("could not claim work", "upstream", p.Name, "error", err)
			}
			limiter.AllowN(time.Now(), len(tasks))
			for _, task := range tasks {
				select {
				case spare <- task:
				default:
					go work(ctx, task, spare, results)
				}
			}
			running, idle = running+len(tasks), len(tasks) < room
			if health.down() && len(tasks) > 0 {
				health.probed(time.Now())
			}
			continue
		}
		select {
		case result := <-results:
			done(result)
		case <-p.Queue.Woken():
			idle = false
		case <-look.C:
			idle = false
		case <-resume:
		case <-ctx.Done():
		}
	}
	for ; running > 0; running-- {
		<-results
	}
}

// work runs tasks one after another. A goroutine for each would spend a
// twentieth of the order path's time growing its stack.
func work(ctx context.Context, first upstream.Task, more <-chan upstream.Task, results chan<- upstream.Result) {
	results <- first(ctx)
	for task := range more {
		results <- task(ctx)
	}
}

// room returns how many tasks may start now. If only time can make room, it also
// returns a channel that says when.
func (p Poller) room(limiter *rate.Limiter, health *health, running int) (int, <-chan time.Time) {
	if pause := time.Until(health.pausedUntil); pause > 0 {
		return 0, time.After(pause)
	}
	room := min(p.Settings.Concurrency-running, maxClaim)
	if health.down() {
		room = min(room, 1)
	}
	if p.Settings.Rate == 0 || room <= 0 {
		return room, nil
	}
	tokens := limiter.Tokens()
	if tokens < 1 {
		return 0, time.After(time.Duration((1 - tokens) / p.Settings.Rate * float64(time.Second)))
	}
	return min(room, int(tokens)), nil
}
