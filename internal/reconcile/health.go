package reconcile

import (
	"time"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	// An upstream is down once this many calls in a row got no usable answer,
	// in quick succession: one order that always fails must not be enough.
	failuresToDown = 20
	failureMemory  = 2 * longestPause

	firstPause = 200 * time.Millisecond
	// Low, so that an upstream's return is noticed soon: while it is down it
	// gets only one call after each pause.
	longestPause = 5 * time.Second
	// The longest Retry-After that stops a whole upstream. The order itself waits it all.
	longestRetryAfter = 5 * time.Minute
)

// health is what this instance has lately seen of an upstream.
type health struct {
	failures    int
	lastFailure time.Time
	probes      int
	pausedUntil time.Time
}

func (h *health) down() bool { return h.failures >= failuresToDown }

// note takes in a result, and reports whether the upstream went down or came back.
func (h *health) note(result upstream.Result, now time.Time) (changed bool) {
	wasDown := h.down()
	switch {
	case result.Code == upstream.CodeInterrupted:
	case result.Outcome == upstream.Unavailable || result.Outcome == upstream.Unknown:
		if !wasDown && now.Sub(h.lastFailure) > failureMemory {
			h.failures = 0
		}
		h.failures, h.lastFailure = h.failures+1, now
		if result.Outcome == upstream.Unavailable {
			h.pauseUntil(now.Add(min(result.RetryAfter, longestRetryAfter)))
		}
	case wasDown:
		*h = health{}
	default:
		h.failures = 0
	}
	return wasDown != h.down()
}

// probed starts the pause that follows a call to an upstream that is down.
func (h *health) probed(now time.Time) {
	h.probes++
	h.pauseUntil(now.Add(clock.Jitter(clock.Backoff(firstPause, longestPause, h.probes))))
}

func (h *health) pauseUntil(until time.Time) {
	if until.After(h.pausedUntil) {
		h.pausedUntil = until
	}
}
