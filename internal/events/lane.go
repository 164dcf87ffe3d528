package events

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxSet is the most new events, and the most retries, in one claim.
	maxSet = 512
	// startWithin is how long a claimed delivery may wait for its turn before it
	// is given back. It bounds both the claim and how stale the endpoint may be.
	startWithin = 2 * time.Second
	// gatherFor is how long outcomes wait for others to be recorded with.
	gatherFor = 50 * time.Millisecond
	// After failingStreak failures in a row, a lane makes one small claim each
	// restPause. Otherwise an endpoint that fails fast would cost the most.
	failingStreak = 64
	failingSet    = 8
	restPause     = time.Second
)

// lane is one endpoint's share of a Sender. Lanes never wait for each other.
type lane struct {
	sender   *Sender
	endpoint EndpointID

	claiming  sync.Mutex // held throughout run, for the next three
	set       int        // follows the endpoint's pace
	slots     chan struct{}
	restUntil time.Time

	streak atomic.Int64
	gone   atomic.Bool // a 410 is not recorded yet

	mu       sync.Mutex
	outcomes []outcome
}

func newLane(sender *Sender, endpoint EndpointID) *lane {
	return &lane{sender: sender, endpoint: endpoint, set: defaultConcurrency}
}

// run claims and starts deliveries until it has caught up. It does not wait for
// the calls to end, so one slow call holds up no other.
func (l *lane) run(ctx context.Context) {
	for ctx.Err() == nil && !l.gone.Load() {
		failing := l.streak.Load() >= failingStreak
		if failing {
			l.set = min(l.set, failingSet)
		}
		c, err := l.sender.claim(ctx, l.endpoint, l.set)
		if err != nil && ctx.Err() == nil {
			l.sender.log.Error("cannot claim webhook deliveries", "endpoint", l.endpoint, "error", err)
		}
		if err == nil {
			l.dispatch(ctx, c)
		}
		if err != nil || failing {
			l.restUntil = l.sender.db.Clock.Now().Add(restPause)
			return
		}
		if !c.more {
			return
		}
	}
}

// dispatch starts each delivery as a slot comes free, and gives back the rest.
func (l *lane) dispatch(ctx context.Context, c claim) {
	if len(c.parcels) == 0 {
		return
	}
	if cap(l.slots) != c.concurrency {
		l.slots = make(chan struct{}, c.concurrency)
	}
	slots := l.slots
	inTime, cancel := context.WithTimeout(ctx, startWithin)
	defer cancel()
	for started, p := range c.parcels {
		if l.gone.Load() || !acquire(inTime, slots) {
			for _, unsent := range c.parcels[started:] {
				l.report(ctx, outcome{parcel: unsent})
			}
			l.set = max(1, started/2)
			if acquire(ctx, slots) { // claim no more until there is room
				<-slots
			}
			return
		}
		l.sender.running.Go(func() {
			defer func() { <-slots }()
			l.report(ctx, l.sender.send(context.WithoutCancel(ctx), c.target, p))
		})
	}
	if c.more {
		l.set = min(2*l.set, maxSet)
	}
}

func acquire(ctx context.Context, slots chan<- struct{}) bool {
	if ctx.Err() != nil {
		return false
	}
	select {
	case slots <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

// report has an outcome recorded shortly, with those that follow it. If that
// fails, their claims lapse and they are sent again.
func (l *lane) report(ctx context.Context, o outcome) {
	switch {
	case o.attempt == nil:
	case o.attempt.succeeded():
		l.streak.Store(0)
	default:
		l.streak.Add(1)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if o.gone() {
		l.gone.Store(true)
	}
	if l.outcomes = append(l.outcomes, o); len(l.outcomes) > 1 {
		return
	}
	l.sender.running.Go(func() {
		time.Sleep(gatherFor)
		l.mu.Lock()
		outcomes := l.outcomes
		l.outcomes = nil
		l.mu.Unlock()

		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordWithin)
		defer cancel()
		if err := l.sender.record(ctx, l.endpoint, outcomes); err != nil {
			l.sender.log.Error("cannot record webhook attempts", "endpoint", l.endpoint, "error", err)
		}
		if slices.ContainsFunc(outcomes, outcome.gone) {
			l.gone.Store(false)
		}
	})
}
