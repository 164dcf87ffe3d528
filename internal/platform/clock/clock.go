// Package clock tells the time and counts in calendar dates.
//
// A Clock gives wall time, which rules deadlines, signatures and back-off.
// Business time, which rules dates, terms and renewals, comes with each
// database transaction, because a sandbox can move it for every instance.
package clock

import (
	"sync"
	"time"
)

// Clock tells the wall time.
type Clock interface{ Now() time.Time }

// System is the machine's clock.
type System struct{}

// Now returns the time in UTC.
func (System) Now() time.Time { return time.Now().UTC() }

// Fake is a clock that moves only when it is told to.
type Fake struct {
	mu  sync.Mutex
	now time.Time
}

// NewFake returns a clock stopped at now.
func NewFake(now time.Time) *Fake { return &Fake{now: now.UTC()} }

// Now returns the time that the clock is stopped at.
func (f *Fake) Now() time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.now
}

// Advance moves the clock forward.
func (f *Fake) Advance(by time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.now = f.now.Add(by)
}
