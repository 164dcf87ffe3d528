// Package payments brings money into wallets through gateways, and takes it out
// again when it is refunded or charged back.
//
// A gateway reports facts under its own ids. Each is stored once and never
// withdrawn, and what a wallet shows follows from the set of them, so neither
// their order nor their repetition matters.
package payments

import (
	"context"
	"iter"
	"time"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
)

type (
	// TopUpID identifies a top-up. It is also our reference at the gateway.
	TopUpID = id.ID[topUpSort]
	// RefundID identifies a refund that was asked for here.
	RefundID = id.ID[refundSort]

	topUpSort  struct{}
	refundSort struct{}
)

func (topUpSort) Prefix() string  { return "top" }
func (refundSort) Prefix() string { return "rfd" }

// Gateways is the configured gateways, by name.
type Gateways map[string]upstream.Link[Gateway]

// Gateway takes payments through one upstream. It keeps no state that matters,
// never retries, and builds the same bytes from the same request each time.
type Gateway interface {
	// KeyLifetime is how long a repeat under the same key is harmless.
	KeyLifetime() time.Duration
	// Check refuses, with a fault, an amount that this gateway cannot take. It makes no call.
	Check(money.Money) error

	// Start makes a payment page or, if the request has a Method, charges that.
	Start(context.Context, Request) Report
	// Read returns how a started top-up stands, with every fact that can be read.
	Read(context.Context, Request) Report
	// Refund returns money to its source. The Report's Handle is the refund's id.
	Refund(context.Context, RefundRequest) Report

	// Notices and Acknowledgement are as in upstream.Notifier.
	Notices(context.Context, upstream.Inbound) ([]Notice, error)
	Acknowledgement() upstream.Acknowledgement
}

// Confirmer is a Gateway whose Start only prepares the charge of a saved method.
// The charge's id is thus on record before money can move, and a lost reply is
// settled by reading.
type Confirmer interface {
	Confirm(context.Context, Request) Report
	// Cancel makes sure that an unconfirmed charge never happens.
	Cancel(context.Context, Request) Report
}

// Historian is a Gateway that can list the notices it has sent or tried to send.
type Historian interface {
	// History is how far back the list reaches.
	History() time.Duration
	NoticesSince(context.Context, time.Time) iter.Seq2[Notice, error]
}

// Settler is a Gateway that lists what moved on the reseller's account from one
// moment up to another. A listing that breaks off ends with an error.
type Settler interface {
	Movements(ctx context.Context, from, to time.Time) iter.Seq2[Movement, error]
}

// Lister is a Gateway that lists what was begun since a moment, even if it has moved
// no money yet. Its Read takes a payment's id as a Handle. A listing that breaks off
// ends with an error.
type Lister interface {
	// PaymentsSince lists the payments of top-ups.
	PaymentsSince(context.Context, time.Time) iter.Seq2[Begun, error]
	// UnmovedRefundsSince lists the refunds that no Movement shows.
	UnmovedRefundsSince(context.Context, time.Time) iter.Seq2[UnmovedRefund, error]
}

// UnmovedRefund is a refund that has taken nothing from the reseller's account.
type UnmovedRefund struct {
	Movement           // as it will be, if the refund is made
	Reference RefundID // if it was asked for here
	Failed    bool
}

// Begun is a payment as a Lister shows it.
type Begun struct {
	ID        string
	TopUp     TopUpID // if the gateway says
	Stage     Stage   // StageProcessing, StageComplete, or empty if no money is on its way
	Amount    money.Money
	Automatic bool
	At        time.Time
}

// Request is one top-up. All but Handle is fixed before the first call.
type Request struct {
	Reference  TopUpID
	Customer   id.Customer
	Key        string
	Amount     money.Money
	ReturnURL  string
	ExpiresAt  time.Time // of the page
	SaveMethod bool      // keep the means of payment for automatic top-ups
	Method     string    // the saved one to charge; empty for a page

	Handle string // from an earlier Report
}

// RefundRequest is one refund.
type RefundRequest struct {
	Reference RefundID
	Key       string
	Payment   string
	Amount    money.Money
}

// Report is what one call showed. Its Outcome is Seen if the gateway answered
// with the object, and otherwise Refused, Unavailable or Unknown.
type Report struct {
	upstream.Result
	Stage   Stage
	Handle  string // the gateway's id for the page, charge or refund
	PageURL string
	Facts   []Fact
}

// Saw returns the Report of a call that was answered.
func Saw(stage Stage, handle string, facts ...Fact) Report {
	return Report{Result: upstream.Result{Outcome: upstream.Seen}, Stage: stage, Handle: handle, Facts: facts}
}

// Stage is how far a top-up has come at the gateway. It never moves money: only facts do.
type Stage string

// The stages.
const (
	StageUnconfirmed Stage = "unconfirmed" // see Confirmer
	StageWaiting     Stage = "waiting"     // for the customer
	StageProcessing  Stage = "processing"  // for the customer's bank
	StageComplete    Stage = "complete"
	StageDeclined    Stage = "declined" // the Report's Code says why
	StageExpired     Stage = "expired"
)

// CodeAuthenticationRequired is the decline that only the customer can get past.
const CodeAuthenticationRequired = "authentication_required"

// Kind is a sort of fact.
type Kind string

// The kinds of fact. Each says whose id the fact bears.
const (
	Payment          Kind = "payment"           // the payment's
	Decline          Kind = "decline"           // the failed attempt's, to pay or to refund
	Refunded         Kind = "refund"            // the refund's
	RefundFailure    Kind = "refund_failure"    // the refund's, which it undoes
	Chargeback       Kind = "chargeback"        // the withdrawal's
	SecondChargeback Kind = "second_chargeback" // the withdrawal's, which may be the first one's too
	Reinstatement    Kind = "reinstatement"     // the return's
	Void             Kind = "void"              // the cancellation's: the payment was never collected
	Fee              Kind = "fee"               // that of the fact it was charged on; negative if it was given back
	Warning          Kind = "warning"           // the gateway's choice; Note says what a person should know
	SavedMethod      Kind = "saved_method"      // what a later Request's Method should be
)

// Fact is something that happened at a gateway, and stays true whatever follows.
type Fact struct {
	Kind      Kind
	ID        string
	Payment   string // the payment's id, if the gateway says
	Reference string // a TopUpID or a RefundID, if the gateway says
	Amount    money.Money
	Note      string
	// Foreign says why this is not the configured account's real money, such as
	// test mode on a live database. Such a fact is only reported.
	Foreign string
}

// Notice is a verified webhook. It prompts a re-read of the top-up that it names
// in either way, or, from a gateway with nothing to re-read, brings the facts.
type Notice struct {
	ID      string // the same on every delivery
	TopUp   TopUpID
	Payment string
	// Claimed is what a prompt says was paid. It is never credited, only reported
	// if the payment is for no top-up.
	Claimed money.Money
	Facts   []Fact
}

// Movement is money that moved at a gateway. Kind and ID together identify it,
// and are those of the fact that we record for it.
type Movement struct {
	Kind    Kind // Payment, Refunded, RefundFailure, Chargeback, SecondChargeback, Reinstatement, Void, or Fee for one that stands alone
	ID      string
	Payment string
	Gross   money.Money // in the payment's currency; negative when it left the reseller
	Fee     money.Money // what the gateway kept, in the currency that it settles in
	At      time.Time
}
