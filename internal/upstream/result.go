package upstream

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/platform/money"
)

// Outcome is what one call showed.
type Outcome string

// The outcomes. When in doubt, an adapter says Unknown.
const (
	// Fulfilled is evidence that this order was carried out: it bears our
	// reference, or differs from the baseline as this order would make it.
	Fulfilled Outcome = "fulfilled"
	// Pending means that the supplier has this order and is working on it.
	Pending Outcome = "pending"
	// Failed means that the supplier has this order and has given it up.
	Failed Outcome = "failed"
	// Refused means that this attempt bought nothing, and neither would a
	// repeat. It says nothing about an earlier attempt.
	Refused Outcome = "refused"
	// Deferred means that this attempt was not acted on, for a reason that is
	// the reseller's to mend or will pass, such as an empty supplier balance.
	Deferred Outcome = "deferred"
	// Unavailable means that this call was not acted on and that other calls
	// would fare no better: no connection, bad credentials, a rate limit.
	Unavailable Outcome = "unavailable"
	// Absent means that a whole and well-formed answer shows no trace of it.
	Absent Outcome = "absent"
	// Seen means that Inspect found the subject in the reseller's account.
	Seen Outcome = "seen"
	// Unfinished means that the order was carried out in part, and that another
	// Send would do the rest without repeating that part.
	Unfinished Outcome = "unfinished"
	// Conflict means that the evidence contradicts us, and a person must look.
	Conflict Outcome = "conflict"
	// Unknown is everything else: a timeout, a reset, a 5xx, an HTML page, an
	// empty body, a state that we do not know, a listing that broke off.
	Unknown Outcome = "unknown"
)

// The codes that storefronts and operators may rely on. Adapters add others.
const (
	CodeNotAvailable        = "not_available"
	CodePriceChanged        = "price_changed"
	CodeInvalidRequest      = "invalid_request"
	CodeInsufficientBalance = "insufficient_balance" // the reseller's, at the supplier
	CodeUnauthorized        = "unauthorized"
	CodeRateLimited         = "rate_limited"
	CodeUnreachable         = "unreachable"
	CodeSettingsRefused     = "settings_refused" // with Fulfilled: a domain's name servers or lock were not set
	CodeUnreadableCost      = "unreadable_cost"  // with Fulfilled: a cost was given, but is not known
	CodeInterrupted         = "interrupted"      // our worker was lost, so this says nothing of the supplier
)

// Result is the outcome of one call, with its evidence.
type Result struct {
	Outcome Outcome
	// Code and Message go on the order's timeline, so they never hold
	// credentials, auth codes or contact details.
	Code    string
	Message string

	SupplierOrderID string
	Resource        *Resource   // a Fulfilled purchase or transfer should have one
	Cost            *money.Cost // of the whole order, where the supplier tells
	Duplicates      int         // purchases under this reference beyond the first

	RetryAfter time.Duration // the soonest that another call is worth making
	KeySpent   bool          // the refusal may be stored, so a new attempt needs a new key
}

// Task is one claimed call to an upstream, with the recording of its result.
type Task func(context.Context) Result

// Because returns a Result that has only a reason.
func (o Outcome) Because(code, format string, args ...any) Result {
	return Result{Outcome: o, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unspent converts the failure of a free call that came before the paid one.
// Whatever became of the free call, no money has moved.
func (r Result) Unspent() Result {
	if r.Outcome == Unknown {
		r.Outcome = Deferred
	}
	return r
}

// Err returns the result as the error of a call that places no order.
func (r Result) Err() error { return &CallError{r} }

// CallError is a failed call, with its outcome.
type CallError struct{ Result }

func (e *CallError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s (%s): %s", e.Outcome, e.Code, e.Message), ": ")
}
