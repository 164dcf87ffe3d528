package google

import (
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/upstream"
)

func judgeSeats(r upstream.Request, sub *subscription) upstream.Result {
	// Seats that were there before the order are no evidence of it.
	changedBefore := r.Baseline != nil && r.Baseline.Quantity != r.CurrentQuantity
	switch {
	case !sub.annual():
		return notAnnual(sub)
	case changedBefore || sub.seats() != r.Quantity && sub.seats() != r.CurrentQuantity:
		return upstream.Conflict.Because("changed_elsewhere",
			"the seats were changed outside this order: Google has %d, and the order goes from %d to %d", sub.seats(), r.CurrentQuantity, r.Quantity)
	}
	return sub.doneIf(sub.seats() == r.Quantity)
}

// judgeEnding serves both stop_renewal and the release of a service whose term
// is over. Workspace cannot be deleted: left at CANCEL, it runs out.
func judgeEnding(r upstream.Request, sub *subscription) upstream.Result {
	switch {
	case sub == nil:
		return upstream.Result{Outcome: upstream.Fulfilled}
	case !sub.annual():
		return notAnnual(sub)
	case sub.renewalType() != renewCancel && !sub.lapsed():
		return upstream.Result{Outcome: upstream.Absent}
	case sub.pastPaidTerm(r):
		return upstream.Conflict.Because("already_renewed", "Google has already begun a term that ends on %s", sub.end().Format(time.DateOnly))
	case r.Action == catalog.Release && !sub.lapsed() && !sub.suspendedFor(byReseller):
		return upstream.Pending.Because("awaiting_end", "Google suspends the subscription when its term ends")
	}
	return sub.result(upstream.Fulfilled)
}

func notAnnual(sub *subscription) upstream.Result {
	return upstream.Conflict.Because("wrong_plan", "the subscription is on the plan %.40s, not an annual one", sub.Plan.PlanName)
}

// resume costs nothing, so it must never reach Google after the renewal date:
// activating then begins a new paid term.
func (s *supplier) resume(ctx context.Context, r upstream.Request, sub *subscription) upstream.Result {
	end := sub.end()
	if end.IsZero() { // billed offline, so go by our own date, with room for time zones
		end = r.CurrentExpiry.Add(-day)
	}
	if sub.lapsed() || end.Sub(s.clock.Now()) < 2*settleWindow {
		return upstream.Refused.Because("term_ended", "the term has ended, or is about to: renew the service to resume it")
	}
	return s.wrote(ctx, r)(s.activate(ctx, sub))
}
