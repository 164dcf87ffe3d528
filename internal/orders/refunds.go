package orders

import (
	"context"
	"slices"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

// Refunds is what has gone back of an order's charge.
type Refunds struct {
	Order      id.Order             `json:"order_id"`
	Currency   money.Currency       `json:"currency"`
	Charged    money.Money          `json:"charged" doc:"Zero unless the order was debited."`
	Refunded   money.Money          `json:"refunded" doc:"Refunds and credits for fewer seats, tax included."`
	Refundable money.Money          `json:"refundable"`
	Data       []wallet.Transaction `json:"data" nullable:"false" doc:"Oldest first."`
}

// GetRefunds returns how much of an order has been given back, and how much still can be.
func GetRefunds(ctx context.Context, q postgres.Querier, orderID id.Order) (Refunds, error) {
	order, err := Get(ctx, q, orderID)
	if err != nil {
		return Refunds{}, err
	}
	found, err := wallet.Remainders(ctx, q, wallet.Charge, string(orderID))
	left, none := found[string(orderID)], money.Zero(order.Currency)
	charged := none.Sub(left.Of.Amount)
	return Refunds{
		Order: orderID, Currency: order.Currency, Charged: charged, Refunded: charged.Sub(left.Total), Refundable: none.Add(left.Total),
		Data: append([]wallet.Transaction{}, left.Undoings...),
	}, err
}

// Refund gives some or all of an order's charge back to the wallet. It moves
// money only: the service stays as it is, and the supplier is not told.
func Refund(ctx context.Context, tx *postgres.Tx, by access.Decision, orderID id.Order, portion wallet.Portion) (wallet.Transaction, error) {
	if err := by.RequireReason(); err != nil {
		return wallet.Transaction{}, err
	}
	locked, err := lockRecords(ctx, tx, orderID)
	if err != nil {
		return wallet.Transaction{}, err
	}
	before, err := GetRefunds(ctx, tx, orderID)
	if err != nil {
		return wallet.Transaction{}, err
	}
	order := locked[0].Order
	if before.Charged.IsZero() {
		return wallet.Transaction{}, fault.Refused("not_charged", "the order is %s and nothing was debited for it, so there is nothing to refund", order.State)
	}

	refund, err := wallet.RefundCharge(ctx, tx, by, order.Customer, wallet.Undoing{Against: string(orderID), Portion: portion})
	if err != nil || slices.ContainsFunc(before.Data, func(earlier wallet.Transaction) bool { return earlier.ID == refund.ID }) {
		return refund, err
	}
	var steps timeline
	steps.add(order, Step{Kind: StepDecision, Code: "refund", Message: refund.Amount.String() + ": " + by.Reason, Actor: by.Actor})
	return refund, steps.save(ctx, tx)
}
