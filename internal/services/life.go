package services

import (
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// The pause before an automatic order follows one that failed.
const (
	firstRetry   = time.Hour
	longestRetry = 24 * time.Hour
)

// Standing is what has been said and done about the next unpaid period. It is
// stored as JSON, so its tags are a stored format.
type Standing struct {
	Warned      bool       `json:"warned,omitzero"`    // of too little money
	Reminders   int        `json:"reminders,omitzero"` // of expiry, sent or overtaken
	Stopped     bool       `json:"stopped,omitzero"`   // the supplier was told not to renew
	SuspendedOn clock.Date `json:"suspended_on,omitzero"`

	Setbacks map[catalog.Action]Setback `json:"setbacks,omitempty"`
	Raised   []discrepancies.Topic      `json:"raised,omitzero"` // to clear when the trouble ends
}

// Setback is a run of automatic orders for one action that came to nothing.
type Setback struct {
	Count   int       `json:"count"`
	Order   id.Order  `json:"order"` // the latest
	Code    string    `json:"code"`
	RetryAt time.Time `json:"retry_at"`
}

type storedStanding struct {
	Standing
	GraceUntil    clock.Date `json:"grace_until,omitzero"`
	EndsOn        clock.Date `json:"ends_on,omitzero"`
	NextAttemptAt time.Time  `json:"next_attempt_at,omitzero"`
}

// PayThrough moves the service on to a new unpaid period, of which nothing has
// been said yet. It returns the discrepancies that were about the old one.
func (s *Service) PayThrough(date, today clock.Date) (over []discrepancies.Topic) {
	over = s.Standing.Raised
	s.PaidThrough, s.Standing = date, Standing{SuspendedOn: s.Standing.SuspendedOn}
	s.forgetArrears()
	if s.State == PastDue && date.After(today) {
		s.State = Active
	}
	return over
}

func (s *Service) forgetArrears() {
	s.WaitingFor, s.AmountDue, s.NextAttemptAt = "", money.Zero(s.Currency), time.Time{}
	s.GraceUntil, s.EndsOn = clock.Date{}, clock.Date{}
}

// Failed notes an automatic order that came to nothing, and sets the one next attempt.
func (s *Service) Failed(action catalog.Action, order id.Order, code string, now time.Time) {
	if s.Standing.Setbacks == nil {
		s.Standing.Setbacks = map[catalog.Action]Setback{}
	}
	count := s.Standing.Setbacks[action].Count + 1
	s.NextAttemptAt = now.Add(clock.Backoff(firstRetry, longestRetry, count))
	s.Standing.Setbacks[action] = Setback{Count: count, Order: order, Code: code, RetryAt: s.NextAttemptAt}
}

// Succeeded notes a fulfilled order, and returns the discrepancies that it puts an end to.
func (s *Service) Succeeded(action catalog.Action) (over []discrepancies.Topic) {
	if _, troubled := s.Standing.Setbacks[action]; troubled || action == catalog.Release {
		over = s.Standing.Raised
		s.Standing.Raised, s.NextAttemptAt = nil, time.Time{}
		delete(s.Standing.Setbacks, action)
	}
	return over
}

// Suspend marks the service suspended, and returns the event that says so.
func (s *Service) Suspend(today clock.Date) events.Draft {
	s.State, s.Standing.SuspendedOn = Suspended, today
	return suspended.With(*s)
}

// Resume marks the service active again, and returns the event that says so.
func (s *Service) Resume() events.Draft {
	s.State, s.Standing.SuspendedOn = Active, clock.Date{}
	return resumed.With(*s)
}

// End ends the service for good, and returns the event that says so.
func (s *Service) End(now time.Time) events.Draft {
	s.State, s.EndedAt, s.AutoRenew = Ended, now, false
	s.forgetArrears()
	return ended.With(*s)
}
