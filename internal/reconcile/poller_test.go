package reconcile_test

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/reconcile"
	"github.com/holdfast/holdfast/internal/upstream"
)

// backlog is an upstream with work that is always due, on synctest's clock.
type backlog struct {
	takes time.Duration

	mu                     sync.Mutex
	result                 upstream.Result
	calls, running, atOnce int
}

func (*backlog) Woken() <-chan struct{} { return nil }

func (b *backlog) Claim(_ context.Context, limit int) ([]upstream.Task, error) {
	tasks := make([]upstream.Task, limit)
	for i := range tasks {
		tasks[i] = func(context.Context) upstream.Result {
			b.with(func() { b.calls, b.running, b.atOnce = b.calls+1, b.running+1, max(b.atOnce, b.running+1) })
			time.Sleep(b.takes)
			b.mu.Lock()
			defer b.mu.Unlock()
			b.running--
			return b.result
		}
	}
	return tasks, nil
}

func (b *backlog) with(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

// callsIn returns how many calls begin in the next span.
func (b *backlog) callsIn(span time.Duration) (calls int) {
	b.with(func() { b.calls = 0 })
	time.Sleep(span)
	b.with(func() { calls = b.calls })
	return calls
}

func poll(t *testing.T, b *backlog, settings upstream.Settings) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		reconcile.Poller{Queue: b, Settings: settings, Interval: time.Second, Log: slog.New(slog.DiscardHandler)}.Run(ctx)
	})
	return func() {
		cancel()
		running.Wait()
	}
}

func TestThePollerKeepsToItsConcurrencyAndFinishesCallsBeforeStopping(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := &backlog{takes: 2 * time.Second}
		stop := poll(t, b, upstream.Settings{Concurrency: 700})
		time.Sleep(5 * time.Second)
		stop()
		require.Equal(t, 700, b.atOnce)
		require.Equal(t, 2100, b.calls)
		require.Zero(t, b.running)
	})
}

func TestThePollerKeepsToItsRate(t *testing.T) {
	for _, rate := range []float64{0.5, 20, 500} {
		synctest.Test(t, func(t *testing.T) {
			b := &backlog{takes: time.Millisecond}
			defer poll(t, b, upstream.Settings{Concurrency: 100, Rate: rate})()
			time.Sleep(time.Second / 2)
			require.InDelta(t, rate*10, b.callsIn(10*time.Second), 1+rate/10)
		})
	}
}

func TestThePollerBacksOffADeadUpstreamAndNoticesItsReturn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := &backlog{takes: 100 * time.Millisecond, result: upstream.Result{Outcome: upstream.Unavailable}}
		defer poll(t, b, upstream.Settings{Concurrency: 50})()
		time.Sleep(time.Minute)
		require.InDelta(t, 11, b.callsIn(time.Minute), 2)

		b.with(func() { b.result = upstream.Result{Outcome: upstream.Absent} })
		time.Sleep(7 * time.Second)
		require.InDelta(t, 500, b.callsIn(time.Second), 50)
	})
}

func TestThePollerHonoursRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := &backlog{takes: time.Millisecond, result: upstream.Result{Outcome: upstream.Unavailable, RetryAfter: time.Minute}}
		defer poll(t, b, upstream.Settings{Concurrency: 1})()
		time.Sleep(time.Second)
		require.Zero(t, b.callsIn(58*time.Second))
		require.Equal(t, 1, b.callsIn(2*time.Second))
	})
}
