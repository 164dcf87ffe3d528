package payments

import (
	"cmp"
	"time"

	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/upstream"
)

// call is what is asked of a gateway.
type call string

const (
	start   call = "start"
	read    call = "read"
	confirm call = "confirm"
	cancel  call = "cancel"
	refund  call = "refund"
	giveUp  call = "give_up" // on starting; the gateway is not called
)

const (
	// How long to try for a page that a customer is waiting for, and for a
	// prepared charge. Neither is ever tried under a second key.
	startPatience   = 15 * time.Minute
	confirmPatience = time.Hour

	// How long something may stay open before a person hears of it.
	stalledAfter     = time.Hour
	bankStalledAfter = 21 * 24 * time.Hour // a SEPA debit can take 14 working days

	pauseCeiling = 15 * time.Minute
	longestWait  = time.Hour // whatever Retry-After asks
)

// rules is all that a decision may depend on, besides the top-up and what was seen.
type rules struct {
	keyLifetime time.Duration
	confirms    bool // the gateway is a Confirmer
	interval    time.Duration
	now         time.Time // wall time
}

// keyAlive reports whether a key made at the given time is well inside its lifetime.
func (rules rules) keyAlive(made time.Time) bool { return rules.now.Sub(made) < rules.keyLifetime/2 }

// startCharges reports whether Start itself can take the customer's money.
func (r *record) startCharges(rules rules) bool { return r.Automatic && !rules.confirms }

// begin chooses a due top-up's call, and counts a send before it is made: after a
// crash it may have been.
func (r *record) begin(rules rules) call {
	age, pending := rules.now.Sub(r.AskedAt), r.pendingRefund()
	next := call(r.NextCall)
	switch {
	case next == start && r.unfinished():
		// Only a repeat under the key can tell what became of a charge.
		inDoubt := r.startCharges(rules) && r.Sends > 0
		if !rules.keyAlive(r.AskedAt) || age > startPatience && !inDoubt {
			return giveUp
		}
		r.Sends++
		return start
	case next == confirm && r.unfinished() && age < confirmPatience && rules.keyAlive(r.AskedAt):
		return confirm
	case next == confirm, next == cancel:
		return cancel
	case next == refund && pending != nil && rules.keyAlive(pending.AskedAt):
		pending.Sends++
		return refund
	default:
		return read
	}
}

// decide takes in the report of a call, whose facts have been applied. It returns
// why the pending refund has surely failed, if it has.
func (r *record) decide(made call, report Report, rules rules) (refundFailure string) {
	was := r.State
	r.NextCall = string(read)
	switch {
	case made == refund:
		refundFailure = afterRefund(r.pendingRefund(), report)
	case made == giveUp && r.startCharges(rules) && r.Sends > 0: // a notice or a person must end it
	case made == giveUp:
		r.fail(codeGatewayUnavailable, "the gateway gave no answer in time, and nothing was charged")
	case report.Outcome == upstream.Seen:
		r.follow(report)
	case made == start:
		r.afterFailedStart(report, rules)
	case made == confirm && report.Outcome == upstream.Refused:
		r.NextCall = string(cancel)
	}
	if r.State != was {
		r.WaitingSince = rules.now
	}

	// Sends take turns with reads, since a read can find what a stored 500 hides.
	if pending := r.pendingRefund(); pending != nil && pending.Handle == "" && made != refund {
		r.NextCall = string(refund)
		if pending.Sends == 0 && !rules.keyAlive(pending.AskedAt) {
			return "the gateway could not be reached, and nothing was sent"
		}
	}
	return refundFailure
}

func (r *record) afterFailedStart(report Report, rules rules) {
	r.NextCall = string(start)
	switch {
	case report.Outcome == upstream.Unavailable:
		r.Sends--
	case report.Outcome == upstream.Refused && (r.Sends == 1 || !r.startCharges(rules)): // a resend's refusal says nothing of the first
		r.fail(report.Code, report.Message)
	case r.startCharges(rules) && r.unfinished():
		r.State = string(Processing)
	}
}

// follow does what the gateway's own record says, short of crediting.
func (r *record) follow(report Report) {
	r.Handle, r.PageUrl = cmp.Or(r.Handle, report.Handle), cmp.Or(r.PageUrl, report.PageURL)
	if report.Stage == StageUnconfirmed {
		r.NextCall = string(confirm)
	}
	switch {
	case !r.unfinished():
	case report.Stage == StageDeclined:
		r.decline(report.Code)
	case report.Stage == StageExpired:
		r.State = string(Expired)
	case report.Stage == StageWaiting:
		r.State = string(Open)
	default:
		r.State = string(Processing)
	}
}

func (r *record) decline(code string) {
	r.fail(cmp.Or(code, "declined"), "the payment did not go through")
}

func afterRefund(pending *store.TopUpRefund, report Report) (failure string) {
	switch {
	case pending == nil: // the report's facts have ended it
	case report.Outcome == upstream.Seen:
		pending.Handle = report.Handle
	case report.Outcome == upstream.Unavailable:
		pending.Sends--
	case report.Outcome == upstream.Refused && pending.Sends == 1:
		return cmp.Or(report.Message, report.Code)
	}
	return ""
}

// pause returns how long to wait for the next call: longer, the longer nothing has changed.
func (r *record) pause(made call, report Report, rules rules) time.Duration {
	if made == start && call(r.NextCall) == confirm {
		return 0
	}
	return max(rules.interval, min(rules.now.Sub(r.WaitingSince)/4, pauseCeiling), min(report.RetryAfter, longestWait))
}

// stalled reports whether the top-up has been busy for longer than is usual.
func (r *record) stalled(report Report, rules rules) bool {
	waited := rules.now.Sub(r.WaitingSince)
	switch {
	case r.in(Open):
		return rules.now.Sub(r.AskedAt) > pageLifetime+stalledAfter
	case r.in(Processing) && report.Stage != StageComplete && !r.startCharges(rules):
		return waited > bankStalledAfter
	default:
		return waited > stalledAfter && (r.unfinished() || r.Prompts > r.PromptsRead)
	}
}

func refundStalled(pending *store.TopUpRefund, rules rules) bool {
	const acceptedStalledAfter = 7 * 24 * time.Hour
	waited := rules.now.Sub(pending.AskedAt)
	return waited > acceptedStalledAfter || pending.Handle == "" && waited > stalledAfter
}
