package stripe

import (
	"context"
	"errors"
	"strings"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/holdfast/holdfast/internal/payments"
)

const description = "Wallet top-up"

// Start makes a Checkout Session, or a PaymentIntent that is not yet confirmed.
// Neither can move money before its id is on record.
func (g *gateway) Start(ctx context.Context, request payments.Request) payments.Report {
	if request.Method != "" {
		return g.prepare(ctx, request)
	}
	ours := map[string]string{topUpField: string(request.Reference)}
	params := &sdk.CheckoutSessionCreateParams{
		Params:            sdk.Params{IdempotencyKey: &request.Key},
		Mode:              new("payment"),
		ClientReferenceID: new(string(request.Reference)),
		Metadata:          ours,
		SuccessURL:        &request.ReturnURL,
		ExpiresAt:         new(request.ExpiresAt.Unix()),
		PaymentIntentData: &sdk.CheckoutSessionCreatePaymentIntentDataParams{Metadata: ours, Description: new(description)},
		LineItems: []*sdk.CheckoutSessionCreateLineItemParams{{
			Quantity: new(int64(1)),
			PriceData: &sdk.CheckoutSessionCreateLineItemPriceDataParams{
				Currency:    new(strings.ToLower(string(request.Amount.Currency))),
				UnitAmount:  new(digits.Units(request.Amount)),
				ProductData: &sdk.CheckoutSessionCreateLineItemPriceDataProductDataParams{Name: new(description)},
			},
		}},
	}
	if request.SaveMethod {
		params.CustomerCreation, params.PaymentIntentData.SetupFutureUsage = new("always"), new("off_session")
	}
	session, err := g.client.V1CheckoutSessions.Create(ctx, params)
	if err != nil {
		return failed(err)
	}
	report := payments.Saw(payments.StageWaiting, session.ID)
	report.PageURL = session.URL
	return report
}

// savedMethod is what prepare needs to charge an intent's method again.
func savedMethod(intent *sdk.PaymentIntent) string {
	return intent.Customer.ID + "/" + intent.PaymentMethod.ID
}

func (g *gateway) prepare(ctx context.Context, request payments.Request) payments.Report {
	customer, method, _ := strings.Cut(request.Method, "/")
	intent, err := g.client.V1PaymentIntents.Create(ctx, &sdk.PaymentIntentCreateParams{
		Params: sdk.Params{IdempotencyKey: &request.Key},
		Amount: new(digits.Units(request.Amount)), Currency: new(strings.ToLower(string(request.Amount.Currency))),
		Customer: &customer, PaymentMethod: &method, Description: new(description),
		Metadata: map[string]string{topUpField: string(request.Reference)},
	})
	if err != nil {
		return failed(err)
	}
	return payments.Saw(payments.StageUnconfirmed, intent.ID)
}

func (g *gateway) Confirm(ctx context.Context, request payments.Request) payments.Report {
	_, err := g.client.V1PaymentIntents.Confirm(ctx, request.Handle, &sdk.PaymentIntentConfirmParams{
		Params: sdk.Params{IdempotencyKey: new(request.Key + "-confirm")}, OffSession: new(true),
	})
	if _, declined := errors.AsType[*sdk.CardError](err); err != nil && !declined {
		return failed(err)
	}
	return g.Read(ctx, request)
}

// Cancel needs no stored key: it moves no money, and a 500 must not be replayed to it.
func (g *gateway) Cancel(ctx context.Context, request payments.Request) payments.Report {
	if _, err := g.client.V1PaymentIntents.Cancel(ctx, request.Handle, &sdk.PaymentIntentCancelParams{}); err != nil {
		return failed(err)
	}
	return g.Read(ctx, request)
}

func (g *gateway) Refund(ctx context.Context, request payments.RefundRequest) payments.Report {
	refund, err := g.client.V1Refunds.Create(ctx, &sdk.RefundCreateParams{
		Params:        sdk.Params{IdempotencyKey: &request.Key},
		PaymentIntent: &request.Payment, Amount: new(digits.Units(request.Amount)),
		Metadata: map[string]string{refundField: string(request.Reference)},
	})
	if err != nil {
		return failed(err)
	}
	return payments.Saw(payments.StageComplete, refund.ID, refundFacts(request.Payment, refund)...)
}
