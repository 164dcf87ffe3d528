package stripe

import (
	"context"
	"iter"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/holdfast/holdfast/internal/payments"
)

var listedStages = map[sdk.PaymentIntentStatus]payments.Stage{
	sdk.PaymentIntentStatusProcessing: payments.StageProcessing, sdk.PaymentIntentStatusSucceeded: payments.StageComplete,
}

// PaymentsSince lists the PaymentIntents that name a top-up.
func (g *gateway) PaymentsSince(ctx context.Context, since time.Time) iter.Seq2[payments.Begun, error] {
	params := &sdk.PaymentIntentListParams{
		ListParams:   sdk.ListParams{Limit: new(pageSize)},
		CreatedRange: &sdk.RangeQueryParams{GreaterThanOrEqual: since.Unix()},
	}
	return listing(ctx, g.client.V1PaymentIntents.List, params, func(intent *sdk.PaymentIntent) (payments.Begun, bool) {
		return begun(intent), intent.Metadata[topUpField] != ""
	})
}

func begun(intent *sdk.PaymentIntent) payments.Begun {
	units := intent.Amount
	if intent.Status == sdk.PaymentIntentStatusSucceeded {
		units = intent.AmountReceived
	}
	return payments.Begun{
		ID: intent.ID, TopUp: payments.TopUpID(intent.Metadata[topUpField]), Stage: listedStages[intent.Status],
		Amount: digits.Money(units, string(intent.Currency)), At: time.Unix(intent.Created, 0).UTC(),
		Automatic: intent.Customer != nil && intent.SetupFutureUsage == "", // a page makes a customer only to save a method
	}
}
