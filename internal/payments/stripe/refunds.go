package stripe

import (
	"context"
	"iter"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/holdfast/holdfast/internal/payments"
)

// UnmovedRefundsSince lists the refunds with no balance transaction, such as one that waits for funds.
func (g *gateway) UnmovedRefundsSince(ctx context.Context, since time.Time) iter.Seq2[payments.UnmovedRefund, error] {
	params := &sdk.RefundListParams{
		ListParams:   sdk.ListParams{Limit: new(pageSize)},
		CreatedRange: &sdk.RangeQueryParams{GreaterThanOrEqual: since.Unix()},
	}
	return listing(ctx, g.client.V1Refunds.List, params, func(refund *sdk.Refund) (payments.UnmovedRefund, bool) {
		return unmoved(refund), refund.BalanceTransaction == nil
	})
}

func unmoved(refund *sdk.Refund) payments.UnmovedRefund {
	toCome := payments.Movement{Kind: payments.Refunded, ID: refund.ID, Gross: digits.Money(-refund.Amount, string(refund.Currency))}
	if refund.PaymentIntent != nil {
		toCome.Payment = refund.PaymentIntent.ID
	}
	return payments.UnmovedRefund{Movement: toCome, Reference: payments.RefundID(refund.Metadata[refundField]), Failed: hasFailed(refund)}
}

func hasFailed(refund *sdk.Refund) bool {
	return refund.Status == sdk.RefundStatusFailed || refund.Status == sdk.RefundStatusCanceled
}
