package orders

import (
	"cmp"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/upstream"
)

// RenewalOutcome is a service as a renewal left it.
type RenewalOutcome struct {
	services.Service
	Order   id.Order `json:"order_id"`
	Failure *Failure `json:"failure,omitempty"`
}

var (
	renewedEvent       = events.Define[RenewalOutcome]("service.renewed", "A service was renewed, and has a new paid_through.")
	renewalFailedEvent = events.Define[RenewalOutcome]("service.renewal_failed",
		"A renewal failed at the supplier, and its hold was released. An automatic one is tried again at next_attempt_at.")
)

// renewed gives a service the period that an order paid for.
func (s *settlement) renewed(r *record, service *services.Service, resource upstream.Resource) {
	today := s.tx.Today()
	if expiry := clock.DateOf(resource.ExpiresAt, s.tx.Zone); s.restarted(r, *service, expiry) {
		service.BillingDay = expiry.Day()
		r.PeriodStart, r.PeriodEnd = r.Period.After(expiry, -r.Periods, expiry.Day()), expiry
	}
	service.Quantity, service.ExpiresAt = r.Quantity, resource.ExpiresAt.UTC()
	if service.ScheduledQuantity == r.Quantity {
		service.ScheduledQuantity = 0
	}
	s.cleared = append(s.cleared, service.PayThrough(r.PeriodEnd, today)...)

	// With most of a period in hand nothing is pressing, so its review need not
	// compete with the day's other renewals.
	if service.State == services.Active && service.AutoRenew && r.Period.After(r.PeriodEnd, -1, service.BillingDay).AddDays(7).After(today) {
		service.ReviewAt = s.tomorrow()
	}
	s.events = append(s.events, renewedEvent.With(RenewalOutcome{Service: *service, Order: r.ID}))
}

// restarted reports whether the supplier let the old term run out, and began the
// new one when this late renewal reached it. The days between are not billed.
func (s *settlement) restarted(r *record, service services.Service, expiry clock.Date) bool {
	terms := s.engine.Suppliers.TermsFor(r.Supplier, r.Kind)
	ranOut := terms.FixedTerm || service.Standing.Stopped || !terms.RenewsItself && service.State == services.Suspended
	if !ranOut {
		return false // it ran on, and every period is owed
	}
	began := r.Period.After(expiry, -r.Periods, expiry.Day())
	ordered := clock.DateOf(r.CreatedAt, s.tx.Zone)
	// A day either way is only a time zone.
	return ordered.After(r.PeriodStart) && expiry.After(r.PeriodEnd.AddDays(1)) &&
		!began.Before(ordered.AddDays(-1)) && !began.After(s.tx.Today().AddDays(1))
}

// undelivered tells a service that its order failed or was cancelled. Saving it
// also has it reviewed, now that the order is out of the way.
func (s *settlement) undelivered(r *record) {
	service, locked := s.services[r.Service]
	if !locked {
		return
	}
	if r.Automatic {
		service.Failed(r.Action, r.ID, cmp.Or(r.Failure, &Failure{Code: string(Cancelled)}).Code, s.tx.Now)
	}
	if r.Action == catalog.Renew && r.State == Failed {
		// The customer had the money, so any deadline that they were given is void.
		service.GraceUntil, service.EndsOn = clock.Date{}, clock.Date{}
		s.events = append(s.events, renewalFailedEvent.With(RenewalOutcome{Service: service, Order: r.ID, Failure: r.Failure}))
	}
	s.services[service.ID] = service
	s.changedServices = append(s.changedServices, service)
}

func (s *settlement) tomorrow() time.Time { return s.tx.Today().AddDays(1).Start(s.tx.Zone) }
