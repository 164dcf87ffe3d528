package stripe

import (
	"cmp"
	"context"
	"strings"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/holdfast/holdfast/internal/payments"
)

const pageSize = int64(100)

func (g *gateway) Read(ctx context.Context, request payments.Request) payments.Report {
	intentID := request.Handle
	if request.Method == "" && !strings.HasPrefix(request.Handle, "pi_") { // an adopted top-up has its intent, and no page
		session, err := g.client.V1CheckoutSessions.Retrieve(ctx, request.Handle, nil)
		switch {
		case err != nil:
			return failed(err)
		case session.Status == sdk.CheckoutSessionStatusExpired:
			return payments.Saw(payments.StageExpired, session.ID)
		case session.Status != sdk.CheckoutSessionStatusComplete, session.PaymentIntent == nil:
			return payments.Saw(payments.StageWaiting, session.ID) // a declined card leaves the page open for another
		}
		intentID = session.PaymentIntent.ID // complete is not yet paid
	}
	intent, err := g.client.V1PaymentIntents.Retrieve(ctx, intentID, &sdk.PaymentIntentRetrieveParams{
		Expand: []*string{new("latest_charge.balance_transaction")},
	})
	if err != nil {
		return failed(err)
	}

	report := payments.Saw(payments.StageProcessing, request.Handle)
	switch intent.Status {
	case sdk.PaymentIntentStatusSucceeded:
		report.Stage = payments.StageComplete
		if report.Facts, err = g.facts(ctx, intent); err != nil {
			return failed(err)
		}
	case sdk.PaymentIntentStatusRequiresConfirmation:
		report.Stage = payments.StageUnconfirmed
	case sdk.PaymentIntentStatusRequiresPaymentMethod, sdk.PaymentIntentStatusCanceled:
		report.Stage = payments.StageDeclined
		if cause := intent.LastPaymentError; cause != nil {
			report.Code = cmp.Or(string(cause.DeclineCode), string(cause.Code))
		}
	case sdk.PaymentIntentStatusRequiresAction:
		if request.Method != "" { // on a page it is a voucher or a transfer, still to be paid
			report.Stage, report.Code = payments.StageDeclined, payments.CodeAuthenticationRequired
		}
	}
	return report
}

// facts returns all that has happened to a successful payment. An intent's own
// status shows neither refunds nor disputes.
func (g *gateway) facts(ctx context.Context, intent *sdk.PaymentIntent) ([]payments.Fact, error) {
	facts := []payments.Fact{{Kind: payments.Payment, ID: intent.ID, Payment: intent.ID, Amount: digits.Money(intent.AmountReceived, string(intent.Currency))}}
	if intent.Livemode != g.live {
		facts[0].Foreign = "Stripe's test and live modes are mixed up: this payment is in the other one"
		return facts, nil
	}
	if intent.SetupFutureUsage != "" && intent.Customer != nil && intent.PaymentMethod != nil {
		facts = append(facts, payments.Fact{Kind: payments.SavedMethod, ID: savedMethod(intent), Payment: intent.ID})
	}
	if intent.LatestCharge != nil {
		facts = append(facts, feeFacts(intent.ID, intent.ID, intent.LatestCharge.BalanceTransaction)...)
	}

	all := sdk.ListParams{Limit: new(pageSize)}
	refunds := &sdk.RefundListParams{ListParams: all, PaymentIntent: &intent.ID, Expand: []*string{new("data.balance_transaction")}}
	for refund, err := range g.client.V1Refunds.List(ctx, refunds).All(ctx) {
		if err != nil {
			return nil, err
		}
		facts = append(facts, refundFacts(intent.ID, refund)...)
	}
	for dispute, err := range g.client.V1Disputes.List(ctx, &sdk.DisputeListParams{ListParams: all, PaymentIntent: &intent.ID}).All(ctx) {
		if err != nil {
			return nil, err
		}
		facts = append(facts, disputeFacts(intent.ID, dispute)...)
	}
	return facts, nil
}

func feeFacts(payment, movement string, entry *sdk.BalanceTransaction) []payments.Fact {
	if entry == nil || entry.Fee == 0 { // it may be missing until charge.updated
		return nil
	}
	return []payments.Fact{{Kind: payments.Fee, ID: movement, Payment: payment, Amount: digits.Money(entry.Fee, string(entry.Currency))}}
}

func refundFacts(payment string, refund *sdk.Refund) []payments.Fact {
	fact := payments.Fact{
		Kind: payments.Refunded, ID: refund.ID, Payment: payment, Reference: refund.Metadata[refundField],
		Amount: digits.Money(refund.Amount, string(refund.Currency)),
	}
	switch {
	case hasFailed(refund):
		failure := fact
		failure.Kind, failure.Note = payments.RefundFailure, string(refund.FailureReason)
		if refund.BalanceTransaction == nil { // nothing left, so nothing came back
			return []payments.Fact{failure}
		}
		return []payments.Fact{fact, failure}
	case refund.Status != sdk.RefundStatusSucceeded && fact.Reference != "":
		return nil // ours is held meanwhile; one from the dashboard is not, so it counts at once
	}
	return append(feeFacts(payment, refund.ID, refund.BalanceTransaction), fact)
}

// disputeFacts follows the money and not the status: an inquiry withdraws
// nothing, and a lost dispute can still be won.
func disputeFacts(payment string, dispute *sdk.Dispute) []payments.Fact {
	var facts []payments.Fact
	if dispute.Status == sdk.DisputeStatusWarningNeedsResponse {
		facts = append(facts, payments.Fact{Kind: payments.Warning, ID: dispute.ID, Payment: payment, Note: "the payer's bank has opened an inquiry"})
	}
	for _, entry := range dispute.BalanceTransactions {
		facts = append(facts, feeFacts(payment, entry.ID, entry)...)
		kind, gross := payments.Reinstatement, gross(entry, dispute.Amount, dispute.Currency)
		if gross.IsNegative() {
			kind, gross = payments.Chargeback, gross.Neg()
		}
		if !gross.IsZero() {
			facts = append(facts, payments.Fact{Kind: kind, ID: entry.ID, Payment: payment, Amount: gross})
		}
	}
	return facts
}
