package google

import (
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/upstream"
)

// Google has no call that renews. A funded renewal sets a renewal type that
// makes Google start the next term by itself, and waits for it.

const (
	// halfTerm tells the next term from the same one: our dates and Google's
	// differ by time zones and late renewals, never by half a year.
	halfTerm = 183 * day
	// overdue is how long after a term's end the next may take to show.
	overdue = 2 * day
	// recheck is the longest between reads of a renewal that is waiting.
	recheck = 6 * time.Hour
)

// pastPaidTerm reports whether Google is in a later term than the one paid for.
func (s *subscription) pastPaidTerm(r upstream.Request) bool {
	return !r.CurrentExpiry.IsZero() && s.end().After(r.CurrentExpiry.Add(halfTerm))
}

// renewalFor returns the renewal type that leads to a term of so many seats.
// None takes a number: the only way down is to the count of licensed users.
func (s *subscription) renewalFor(seats int) string {
	basis, payment := "AUTO_RENEW", "_MONTHLY_PAY"
	if seats < s.seats() {
		basis = "RENEW_CURRENT_USERS"
	}
	if s.Plan.PlanName == planYearlyPay {
		payment = "_YEARLY_PAY"
	}
	return basis + payment
}

// overfull reports whether a reduction would leave more users than seats.
func (s *subscription) overfull(seats int) bool {
	return seats < s.seats() && int(s.Seats.LicensedNumberOfSeats) > seats
}

func tooManyUsers(outcome upstream.Outcome, r upstream.Request, sub *subscription) upstream.Result {
	return outcome.Because(codeTooManyUsers, "%d users hold a licence, so Google will not renew with %d seats: remove users before %s",
		sub.Seats.LicensedNumberOfSeats, r.Quantity, sub.end().Format(time.DateOnly))
}

func (s *supplier) judgeRenewal(ctx context.Context, r upstream.Request, sub *subscription) upstream.Result {
	now := s.clock.Now()
	switch {
	case sub == nil:
		return upstream.Result{Outcome: upstream.Absent}
	case sub.end().IsZero() || r.CurrentExpiry.IsZero():
		return upstream.Conflict.Because("term_unknown", "a renewal cannot be told from the term before: the plan is not annual, or is billed offline")
	case sub.end().Before(r.CurrentExpiry.Add(-halfTerm)):
		return upstream.Conflict.Because("term_behind", "the term at Google ends on %s, long before the one paid for", sub.end().Format(time.DateOnly))
	case sub.pastPaidTerm(r):
		return s.finish(ctx, r, sub)
	case sub.lapsed(), sub.suspendedFor(byReseller), sub.seats() < r.Quantity, sub.renewalType() != sub.renewalFor(r.Quantity):
		return upstream.Result{Outcome: upstream.Absent}
	case sub.overfull(r.Quantity):
		return tooManyUsers(upstream.Conflict, r, sub)
	case now.After(sub.end().Add(overdue)):
		return upstream.Conflict.Because("renewal_overdue", "the term ended on %s and Google has not begun the next", sub.end().Format(time.DateOnly))
	}
	waiting := upstream.Pending.Because("awaiting_term", "Google will begin the next term on %s", sub.end().Format(time.DateOnly))
	waiting.RetryAfter = min(max(sub.end().Sub(now), 0), recheck)
	return waiting
}

func (s *supplier) renew(ctx context.Context, r upstream.Request, sub *subscription) upstream.Result {
	now := s.clock.Now()
	switch {
	case sub != nil && sub.pastPaidTerm(r):
		return s.topUp(ctx, r)
	case sub == nil || sub.over(now):
		return s.restart(ctx, r, sub)
	case sub.suspendedFor(byReseller):
		if left := sub.end().Sub(now); left <= overdue {
			later := upstream.Deferred.Because("suspended", "a suspended subscription is renewed once its term has ended")
			later.RetryAfter = left
			return later
		}
		return upstream.Refused.Because("suspended", "Google does not renew a suspended subscription: resume it first")
	case sub.overfull(r.Quantity) && sub.renewalType() == renewCancel:
		return tooManyUsers(upstream.Refused, r, sub)
	case sub.overfull(r.Quantity): // it is set to renew regardless
		return tooManyUsers(upstream.Conflict, r, sub)
	case sub.seats() < r.Quantity:
		return s.renewWithMore(ctx, r, sub)
	}
	return s.wrote(ctx, r)(s.setRenewal(ctx, sub, sub.renewalFor(r.Quantity)))
}

// renewWithMore adds the seats to the term that is ending, which is how Google
// carries them into the next. The reseller pays for the days between.
func (s *supplier) renewWithMore(ctx context.Context, r upstream.Request, sub *subscription) upstream.Result {
	if sub.end().Sub(s.clock.Now()) > 2*cutOff {
		return upstream.Refused.Because("too_early", "Google adds seats at once, not from the next term: change the seats first, then renew")
	}
	reply, err := s.changeSeats(ctx, sub, r.Quantity)
	if err != nil {
		return s.failure(err, r)
	}
	if reply != nil && reply.SubscriptionId != "" {
		sub.SubscriptionId = reply.SubscriptionId
	}
	if reply, err = s.setRenewal(ctx, sub, sub.renewalFor(r.Quantity)); err != nil {
		return upstream.Unknown.Because("half_done", "the seats were added, but the renewal may not be set: %s", s.failure(err, r).Message)
	}
	return s.wrote(ctx, r)(reply, nil)
}

// topUp brings a term that has begun up to the seats ordered. The term is owed
// whatever Google answers, so no answer may fail the order.
func (s *supplier) topUp(ctx context.Context, r upstream.Request) upstream.Result {
	sub, err := s.subscription(ctx, r) // switching the renewal off may have changed its id
	if err != nil || sub == nil {
		return upstream.Unknown.Because("unconfirmed", "the term has begun, but its seats could not be read")
	}
	result := s.wrote(ctx, r)(s.changeSeats(ctx, sub, r.Quantity))
	if result.Outcome == upstream.Refused || result.Outcome == upstream.Deferred || result.Outcome == upstream.Unavailable {
		result.Outcome = upstream.Conflict
	}
	return result
}

// restart begins a term today, after the last one ran out. Activating does that
// only for a suspension of ours, and only with the seats as they were.
func (s *supplier) restart(ctx context.Context, r upstream.Request, sub *subscription) upstream.Result {
	if sub != nil && !sub.lapsed() && sub.seats() == r.Quantity {
		return s.wrote(ctx, r)(s.activate(ctx, sub))
	}
	wanted, _ := parseResourceID(r.ResourceID)
	return s.wrote(ctx, r)(s.insert(ctx, r, wanted))
}
