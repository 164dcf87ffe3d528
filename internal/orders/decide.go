package orders

import (
	"cmp"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	maxResends    = 2 // under one key
	maxFreshSends = 3 // after the first, each under a new key
	watchFor      = 30 * 24 * time.Hour

	// How long an order may stay open before a person hears of it.
	stalledAfter        = time.Hour
	pendingStalledAfter = 14 * 24 * time.Hour

	// Ceilings on back-off. The first is low so that orders settle soon after
	// their supplier returns; while it is down, its loop holds them back.
	silenceCeiling = 15 * time.Second
	openCeiling    = 5 * time.Minute
	watchCeiling   = time.Hour
	longestWait    = 24 * time.Hour // whatever Retry-After asks
)

// rules is all that a decision may depend on, besides the order and what was seen.
type rules struct {
	upstream.Traits
	timeout  time.Duration // of one call
	interval time.Duration // the first pause
	now      time.Time     // wall time
}

// verdict is what follows from one call. The order's progress changes with it.
type verdict struct {
	state   State
	failure *Failure      // with Failed
	wait    time.Duration // until the next call, if there is one
	alarm   alarm
}

// firstCall returns how an order that was never acted on begins.
func firstCall(order Order, traits upstream.Traits) call {
	if traits.Baseline || order.Kind == catalog.Domain && order.Action == catalog.Renew {
		return inspect
	}
	return send
}

// begin readies a due order for its next call. It reports whether the previous
// claim lapsed in the middle of a send: then no call is made, and that attempt
// is settled as one whose reply was lost.
func (r *record) begin(rules rules) (interrupted bool) {
	p := &r.progress
	switch {
	case p.Call != send:
	case r.claimed:
		return true
	case !p.KeySentAt.IsZero() && !p.keyAlive(rules): // it expired while the resend waited
		p.Call = read
	default:
		p.Deadline = rules.now.Add(rules.timeout)
		p.FirstSentAt = cmp.Or(p.FirstSentAt, rules.now)
		if r.State == Queued {
			r.State = Sending
		}
	}
	return false
}

// decide says what follows from the result of the call that r was claimed for.
func (r *record) decide(result upstream.Result, rules rules) verdict {
	p := &r.progress
	var v verdict
	switch {
	case r.State.Final():
		v = r.afterWatch(result, rules)
	case p.Call == inspect:
		v = r.afterInspect(result, rules)
	case p.Call == send:
		v = r.afterSend(result, rules)
	default:
		v = r.afterRead(p.weigh(result, rules), rules)
	}

	switch waited := rules.now.Sub(p.Since); {
	case v.state.Final() && !r.State.Final():
		// Only the last round is accounted for, and not even that if we gave up.
		unaccounted := p.Rounds-p.Finishes > 1 || p.Rounds > 0 && v.state == Failed && result.Outcome != upstream.Failed
		p.finish(unaccounted, rules.now)
		v.wait = rules.interval
	case v.state.Final(), v.alarm != noAlarm:
	case waited > pendingStalledAfter, v.state != Pending && waited > stalledAfter+rules.SettleWindow:
		v.alarm = stalled
	}
	return v
}

func (r *record) afterInspect(result upstream.Result, rules rules) verdict {
	p := &r.progress
	switch result.Outcome {
	case upstream.Refused:
		return failWith(result)
	case upstream.Absent:
		p.Call, p.Baseline = send, nil
		return verdict{state: Queued}
	case upstream.Seen:
		p.Call, p.Baseline = send, result.Resource
	default:
		return p.hold(Queued, result, rules)
	}

	switch {
	case r.Action.Acquires():
		return fail(upstream.CodeNotAvailable, r.Name+" is already in the reseller's account at the supplier")
	case r.Action != catalog.Renew || result.Resource == nil:
	case r.reaches(result.Resource.ExpiresAt, r.PeriodEnd):
		return verdict{state: Fulfilled} // the supplier has renewed it already
	case r.reaches(result.Resource.ExpiresAt, r.Period.After(r.PeriodStart, 1, r.PeriodStart.Day())):
		return fail("partly_renewed", "the supplier has already renewed part of this term; renew one period at a time")
	}
	return verdict{state: Queued}
}

// reaches reports whether a supplier's expiry covers the period that ends on
// the given date. Suppliers' dates drift from ours by days, never by half a period.
func (r *record) reaches(expiry time.Time, end clock.Date) bool {
	const daysInHalfAMonth = 15
	return clock.DateOf(expiry, time.UTC).After(end.AddDays(-daysInHalfAMonth * r.Period.Months()))
}

func (r *record) afterSend(result upstream.Result, rules rules) verdict {
	p := &r.progress
	if !p.KeySentAt.IsZero() {
		p.Resends++
	}
	// Counted here, not when it is planned: a pause or an outage must use none up.
	if p.ReadOnly && result.Outcome != upstream.Deferred && result.Outcome != upstream.Unavailable {
		p.Finishes++
	}
	p.Call = read

	switch result.Outcome {
	case upstream.Refused:
		if p.Rounds == 0 {
			return failWith(result)
		}
		p.Refusal = failWith(result).failure // it says nothing of the earlier attempt
		return p.pause(InDoubt, result, rules)

	case upstream.Deferred, upstream.Unavailable:
		if result.KeySpent && p.KeySentAt.IsZero() {
			p.newKey()
		}
		if p.Rounds > 0 {
			return p.hold(InDoubt, result, rules)
		}
		p.Call, p.FirstSentAt = firstCall(r.Order, rules.Traits), time.Time{}
		return p.hold(Queued, result, rules)

	default:
		p.mayHaveActed(rules)
		p.Tries, p.Misses = 0, 0
		if v, told := p.follow(result, rules); told {
			return v
		}
		return p.pause(InDoubt, result, rules)
	}
}

// mayHaveActed notes that the latest send may have reached the supplier.
func (p *progress) mayHaveActed(rules rules) {
	if p.KeySentAt.IsZero() {
		p.KeySentAt = p.Deadline.Add(-rules.timeout)
		p.Rounds++
	}
	p.DoubtUntil = p.Deadline
}

// afterRead is the in-doubt table of docs/architecture.md.
func (r *record) afterRead(result upstream.Result, rules rules) verdict {
	p := &r.progress
	// The read must have begun after the window, not merely ended after it.
	windowEnd := p.DoubtUntil.Add(rules.SettleWindow)
	windowPassed := r.claimedAt.After(windowEnd)

	if result.Outcome == upstream.Failed && p.Rounds > 1 && !windowPassed {
		p.ReadOnly = true // this may be an earlier round's record, with the latest still to show
		return p.pause(r.State, result, rules)
	}
	if result.Outcome == upstream.Unfinished && p.Finishes < maxFreshSends {
		if p.ReadOnly = true; !windowPassed { // the last send may still be doing the rest
			return p.pause(r.State, result, rules)
		}
		p.newKey()
		p.Call = send
		return verdict{state: r.State}
	}
	if v, told := p.follow(result, rules); told {
		return v
	}
	if result.Outcome != upstream.Absent {
		return p.hold(r.State, result, rules)
	}

	switch {
	case !p.ReadOnly && p.Refusal == nil && p.Resends < maxResends && p.keyAlive(rules):
		p.Call = send
		return verdict{state: InDoubt}
	case !windowPassed:
		v := p.pause(r.State, result, rules)
		v.wait = min(v.wait, max(windowEnd.Sub(rules.now), 0)+rules.interval)
		return v
	case p.ReadOnly || !rules.AbsenceConclusive:
		v := p.pause(InDoubt, result, rules)
		v.alarm = unresolved
		return v
	case p.Unsent:
		return r.requeue(rules)
	case p.Refusal != nil:
		return verdict{state: Failed, failure: p.Refusal}
	case p.Rounds > maxFreshSends:
		return fail("supplier_error", "the supplier gave no answer to repeated attempts, and has no record of them")
	default:
		p.newKey()
		p.Call = send
		return verdict{state: InDoubt}
	}
}

// keyAlive reports whether a resend now would be well inside the key's lifetime,
// however late in its settle window it took effect.
func (p *progress) keyAlive(rules rules) bool {
	age := rules.now.Sub(p.KeySentAt)
	return !p.KeySentAt.IsZero() && age < rules.KeyLifetime/2 && age+rules.timeout+rules.SettleWindow < rules.KeyLifetime
}

// follow does what the supplier's own record of the order says, if the result has one.
func (p *progress) follow(result upstream.Result, rules rules) (v verdict, told bool) {
	switch result.Outcome {
	case upstream.Fulfilled:
		return verdict{state: Fulfilled}, true
	case upstream.Failed:
		return failWith(result), true
	case upstream.Pending:
		p.ReadOnly = true
		return p.pause(Pending, result, rules), true
	case upstream.Conflict, upstream.Unfinished:
		p.ReadOnly = true
		v = p.pause(InDoubt, result, rules)
		v.alarm = unresolved
		return v, true
	default:
		return verdict{}, false
	}
}

// afterWatch is for a final order with an attempt that is not accounted for.
func (r *record) afterWatch(result upstream.Result, rules rules) verdict {
	p := &r.progress
	p.Tries++
	v := verdict{state: r.State, wait: clock.Backoff(rules.interval, watchCeiling, p.Tries)}
	answered := result.Outcome != upstream.Unknown && result.Outcome != upstream.Unavailable
	if r.State == Failed && r.Late == "" && result.Outcome == upstream.Fulfilled {
		p.foundLate(result.Resource)
		v.alarm = boughtLate
	}
	if result.Duplicates > 0 || rules.now.After(p.WatchUntil) && answered && result.Outcome != upstream.Pending {
		p.Call = ""
	}
	return v
}

// foundLate notes what a failed order bought. That accounts for one round, so
// the watch goes on if there were more.
func (p *progress) foundLate(bought *upstream.Resource) {
	if p.Found = bought; p.Rounds-p.Finishes <= 1 {
		p.Call = ""
	}
}

// finish drops what a final order no longer needs.
func (p *progress) finish(watch bool, now time.Time) {
	if !watch {
		*p = progress{Key: p.Key, Raised: p.Raised}
		return
	}
	p.Call, p.Tries, p.WatchUntil = read, 0, now.Add(watchFor)
}

// pause waits longer after each answer that settled nothing.
func (p *progress) pause(state State, result upstream.Result, rules rules) verdict {
	p.Tries, p.Misses = p.Tries+1, 0
	return verdict{state: state, wait: max(clock.Backoff(rules.interval, openCeiling, p.Tries), min(result.RetryAfter, longestWait))}
}

// hold changes nothing but the time of the next call: the supplier did not
// answer, or is not taking orders.
func (p *progress) hold(state State, result upstream.Result, rules rules) verdict {
	var v verdict
	if result.Outcome == upstream.Deferred {
		v = p.pause(state, result, rules)
	} else {
		p.Misses++
		v = verdict{state: state, wait: max(clock.Backoff(rules.interval, silenceCeiling, p.Misses), min(result.RetryAfter, longestWait))}
	}
	if result.Code == upstream.CodeInsufficientBalance || result.Code == upstream.CodeUnauthorized {
		v.alarm = supplierAccount
	}
	return v
}

func fail(code, message string) verdict {
	return verdict{state: Failed, failure: &Failure{Code: code, Message: message}}
}

func failWith(result upstream.Result) verdict {
	return fail(cmp.Or(result.Code, "supplier_refused"), cmp.Or(result.Message, "the supplier gave no reason"))
}
