package renewals

import (
	"cmp"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/services"
)

// The refusals whose end UnblockedLock watches for, with no_price.
const (
	codeUnfunded     = "insufficient_funds"
	codeNeedsConsent = "needs_consent"
)

// review decides what one service needs now, and when to look again. It reads
// and writes nothing itself.
type review struct {
	term
	now   time.Time
	today clock.Date

	draft     *orders.Draft            // the one order that it wants
	refusals  map[catalog.Action]error // of those that it wanted before
	nearlyDue bool                     // so the wallet should be looked at

	notices  []events.Draft
	findings []discrepancies.Finding
	over     []discrepancies.Topic
}

func newReview(t term, now time.Time) *review {
	v := &review{term: t, now: now, today: clock.DateOf(now, t.zone), refusals: map[catalog.Action]error{}}
	v.ReviewAt, v.WaitingFor, v.AmountDue = now.AddDate(1, 0, 0), "", money.Zero(v.Currency)
	v.LostOn = v.lostOn()
	return v
}

// lostOn returns the day on which the customer next loses something by not paying.
func (v *review) lostOn() clock.Date {
	switch {
	case v.Kind == catalog.Domain, v.commits():
		return v.PaidThrough // it stops working then, whatever grace we give
	case v.State == services.Suspended:
		return cmp.Or(v.EndsOn, v.today.AddMonths(12, 1))
	default:
		return cmp.Or(v.GraceUntil, v.today.AddDays(v.settings.GraceDays))
	}
}

// reached reports whether a moment has come. If not, it has the service reviewed then.
func (v *review) reached(moment time.Time) bool {
	if moment.After(v.now) && moment.Before(v.ReviewAt) {
		v.ReviewAt = moment
	}
	return !moment.After(v.now)
}

func (v *review) reachedDay(date clock.Date) bool { return v.reached(date.Start(v.zone)) }

func (v *review) lookTomorrow() { v.reachedDay(v.today.AddDays(1)) }

func (v *review) decide() {
	switch {
	case v.State == services.Ended, v.BillingHold != "":
	case v.open.ID != "":
		// Its end brings the next review. Until then nothing lapses, however long
		// the supplier takes.
	case v.State == services.Suspended && v.PaidThrough.After(v.today) && v.resume():
	case !v.AutoRenew && v.stop():
	case v.CancelAtPeriodEnd:
		v.cancel()
	case !v.AutoRenew:
		v.lapse()
	case v.reached(v.renewsAt()):
		v.renew()
	case v.timeToWarn():
		v.nearlyDue = true
		v.lookTomorrow()
	}
}

func (v *review) timeToWarn() bool {
	return !v.Standing.Warned && v.reached(v.renewsAt().AddDate(0, 0, -v.settings.WarningDays))
}

// order asks for an automatic order, unless the last one for that action failed
// too recently. If this review has asked already, it returns the refusal.
func (v *review) order(draft orders.Draft) (refusal error) {
	if refusal = v.refusals[draft.Action]; refusal != nil {
		v.lookTomorrow()
	} else if v.reached(v.Standing.Setbacks[draft.Action].RetryAt) {
		draft.Automatic = true
		v.draft = &draft
	}
	return refusal
}

// refused takes note that the draft was not placed.
func (v *review) refused(err error) {
	v.refusals[v.draft.Action], v.draft = err, nil
}

// ask is order for an action that costs nothing. It reports whether the supplier
// turns out not to offer that action.
func (v *review) ask(action catalog.Action) (unsupported bool) {
	refusal := v.order(orders.On(v.Service, v.product, action))
	if fault.Code(refusal) == codeNeedsConsent {
		v.block(action, refusal)
		return false
	}
	return refusal != nil
}

func (v *review) renew() {
	draft, refusal := v.renewal(1)
	if refusal == nil {
		refusal = v.order(draft)
	}
	if refusal == nil {
		return
	}
	v.AmountDue = draft.Net.Add(draft.Tax)
	if fault.Code(refusal) != codeUnfunded {
		// Not the customer's doing, so any deadline that they were given is void.
		v.GraceUntil, v.EndsOn = clock.Date{}, clock.Date{}
		v.block(catalog.Renew, refusal)
		return
	}
	v.WaitingFor = codeUnfunded
	if v.PaidThrough.After(v.today) {
		v.warn(v.AmountDue)
	}
	if !v.commits() || !v.stop() {
		v.lapse()
	}
}

// stop tells a supplier that renews by itself not to, and reports whether that
// is this review's order.
func (v *review) stop() bool {
	if v.runsOn() && v.ask(catalog.StopRenewal) && v.terms.CutOff > 0 {
		v.block(catalog.StopRenewal, v.refusals[catalog.StopRenewal])
	}
	return v.draft != nil
}

// resume reports whether a resumption is this review's order.
func (v *review) resume() bool {
	if v.ask(catalog.Resume) {
		v.notices = append(v.notices, v.Resume())
	}
	return v.draft != nil
}

// lapse takes an unpaid service one step further. Each deadline is counted from
// the notice that announces it, so a late review shortens none of them.
func (v *review) lapse() {
	switch {
	case !v.reached(v.end()):
	case v.State == services.Suspended:
		v.keepOrGiveUp()
	case v.GraceUntil.IsZero():
		v.State, v.GraceUntil = services.PastDue, v.today.AddDays(v.settings.GraceDays)
		v.notices = append(v.notices, pastDueEvent.With(v.Service))
		v.reachedDay(v.GraceUntil)
	case v.reachedDay(v.GraceUntil) && v.ask(catalog.Suspend):
		v.notices = append(v.notices, v.Suspend(v.today))
		v.keepOrGiveUp()
	}
}

// keepOrGiveUp is for a service that is suspended and still unpaid.
func (v *review) keepOrGiveUp() {
	days := v.settings.ReleaseAfterDays
	if v.Kind == catalog.Domain && !v.runsOn() {
		days = v.settings.ExpiredDomainDays
	}
	switch {
	case days == 0:
		v.EndsOn = clock.Date{}
		v.Standing.SuspendedOn = cmp.Or(v.Standing.SuspendedOn, v.today)
		if v.runsOn() && v.reachedDay(v.Standing.SuspendedOn.AddDays(rentPatienceDays)) {
			v.reportRent()
		}
	case v.EndsOn.IsZero():
		v.EndsOn = v.today.AddDays(days)
		v.notices = append(v.notices, endingEvent.With(v.Service))
		v.reachedDay(v.EndsOn)
	case v.reachedDay(v.EndsOn):
		v.giveUp()
	}
}

func (v *review) cancel() {
	if v.reached(v.end()) && (!v.terms.FixedTerm || v.reached(v.supplierEnd())) {
		v.giveUp()
	}
}

// giveUp ends the service. A domain is left to expire, which keeps open whatever
// way back its registry offers.
func (v *review) giveUp() {
	expires := v.Kind == catalog.Domain && !v.runsOn()
	switch {
	case !expires && !v.ask(catalog.Release):
	case v.runsOn():
		v.block(catalog.Release, v.refusals[catalog.Release])
	default:
		v.remindUpTo(len(reminderDays)) // there is no later chance to send the last
		v.over = v.Standing.Raised
		v.notices = append(v.notices, v.End(v.now))
	}
}

// finish does what does not depend on the decision.
func (v *review) finish() {
	if v.State == services.Ended || v.BillingHold != "" {
		return
	}
	if v.draft != nil {
		v.lookTomorrow()
		if v.draft.Action == catalog.Renew {
			return // which makes a reminder pointless, unless it is still open tomorrow
		}
	}
	v.LostOn = v.lostOn()
	v.reportSetbacks()
	v.remind()
}
