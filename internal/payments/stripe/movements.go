package stripe

import (
	"cmp"
	"context"
	"iter"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// Movements lists balance transactions. It leaves out payouts and whatever else
// only moves the reseller's own money about.
func (g *gateway) Movements(ctx context.Context, from, to time.Time) iter.Seq2[payments.Movement, error] {
	params := &sdk.BalanceTransactionListParams{
		ListParams:   sdk.ListParams{Limit: new(pageSize)},
		CreatedRange: &sdk.RangeQueryParams{GreaterThanOrEqual: from.Unix(), LesserThan: to.Unix()},
		Expand:       []*string{new("data.source")},
	}
	return listing(ctx, g.client.V1BalanceTransactions.List, params, movement)
}

func movement(entry *sdk.BalanceTransaction) (payments.Movement, bool) {
	moved := payments.Movement{ID: entry.ID, Fee: digits.Money(entry.Fee, string(entry.Currency)), At: time.Unix(entry.Created, 0).UTC()}
	var intent *sdk.PaymentIntent
	var in, out payments.Kind
	switch source := cmp.Or(entry.Source, &sdk.BalanceTransactionSource{}); {
	case entry.ReportingCategory == sdk.BalanceTransactionReportingCategoryFee:
		moved.Kind, moved.Gross, moved.Fee = payments.Fee, money.Zero(moved.Fee.Currency), digits.Money(-entry.Net, string(entry.Currency))
		return moved, true
	case source.Charge != nil && source.Charge.Status == sdk.ChargeStatusSucceeded: // a debit that failed nets to nothing
		intent, in, out = source.Charge.PaymentIntent, payments.Payment, payments.Void
		moved.Gross = gross(entry, source.Charge.Amount, source.Charge.Currency)
		if intent != nil {
			moved.ID = intent.ID
		}
	case source.Refund != nil:
		intent, in, out = source.Refund.PaymentIntent, payments.RefundFailure, payments.Refunded
		moved.ID, moved.Gross = source.Refund.ID, gross(entry, source.Refund.Amount, source.Refund.Currency)
	case source.Dispute != nil:
		intent, in, out = source.Dispute.PaymentIntent, payments.Reinstatement, payments.Chargeback
		moved.Gross = gross(entry, source.Dispute.Amount, source.Dispute.Currency)
	default:
		return moved, false
	}
	if intent != nil {
		moved.Payment = intent.ID
	}
	switch {
	case moved.Gross.IsPositive():
		moved.Kind = in
	case moved.Gross.IsNegative():
		moved.Kind = out
	default:
		moved.Kind = payments.Fee
	}
	return moved, true
}

// gross returns an entry's amount in the currency that the customer paid in. After
// a conversion only its source knows that.
func gross(entry *sdk.BalanceTransaction, sourceAmount int64, paidIn sdk.Currency) money.Money {
	if entry.Currency == paidIn {
		return digits.Money(entry.Amount, string(paidIn))
	}
	return digits.Money(sourceAmount, string(paidIn)).Times(cmp.Compare(entry.Amount, 0))
}
