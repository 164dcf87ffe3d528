package wallet

import (
	"context"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet/internal/store"
)

// undoneBy lists the kinds that may be posted against a credit or a charge.
var undoneBy = map[Kind][]string{
	Credit: {string(Chargeback), string(Reinstatement), string(Payout)},
	Charge: {string(Refund)},
}

// Remainder is what is left of a credit or a charge. It can be relied on only
// if it was read after the customer's wallet was locked.
type Remainder struct {
	Of       Transaction
	Undoings []Transaction // all that is against it, oldest first
	Total    money.Money   // what is left, tax included; positive for a charge too
	Tax      money.Money
}

// Remainders returns what is left of the credits, or charges, that have the given references.
func Remainders(ctx context.Context, q postgres.Querier, kind Kind, references ...string) (map[string]Remainder, error) {
	originals, err := ByReference(ctx, q, kind, references...)
	if err != nil {
		return nil, err
	}
	rows, err := store.New(q).TransactionListAgainst(ctx, store.TransactionListAgainstParams{Refs: references, Kinds: undoneBy[kind]})
	if err != nil {
		return nil, err
	}
	undoings := map[string][]Transaction{}
	for _, row := range rows {
		undoings[row.Against] = append(undoings[row.Against], transactionFromRow(row))
	}

	found := make(map[string]Remainder, len(originals))
	for reference, original := range originals {
		left := Remainder{Of: original, Undoings: undoings[reference], Total: original.Amount, Tax: original.Tax}
		for _, undoing := range left.Undoings {
			left.Total, left.Tax = left.Total.Add(undoing.Amount), left.Tax.Add(undoing.Tax)
		}
		if kind == Charge {
			left.Total, left.Tax = left.Total.Neg(), left.Tax.Neg()
		}
		found[reference] = left
	}
	return found, nil
}

// TakenBack returns how much of a credit is gone, whether by hand or through a
// gateway: the reversals and payouts whose Against is its reference, less those
// that were undone. Lock the wallet first to act on the answer.
func TakenBack(ctx context.Context, q postgres.Querier, creditReference string) (money.Money, error) {
	found, err := Remainders(ctx, q, Credit, creditReference)
	left, exists := found[creditReference]
	if err == nil && !exists {
		err = fault.NotFound("credit", creditReference)
	}
	return left.Of.Amount.Sub(left.Total), err
}

// draw finds a customer's credit or charge, and says how much of it an amount
// takes: all that is left if the amount is zero, and never more.
func draw(ctx context.Context, q postgres.Querier, customer id.Customer, kind Kind, reference string, amount money.Money) (Remainder, money.Money, error) {
	found, err := Remainders(ctx, q, kind, reference)
	left := found[reference]
	switch {
	case err != nil:
		return left, amount, err
	case left.Of.Customer != customer:
		return left, amount, fault.Invalid("against", "the customer has no %s with the reference %.200q", kind, reference)
	case !left.Total.IsPositive() || amount.Cmp(left.Total) > 0:
		return left, amount, fault.Refused("exceeds_"+string(kind), "%s is left of the %s %q", left.Total, kind, reference)
	case amount.IsZero():
		amount = left.Total
	}
	return left, amount, nil
}

// RefundOfNet returns the posting that gives back a net amount of a charge, or
// as much of it as is left, with its tax.
func (r Remainder) RefundOfNet(net money.Money, reference, description string) Posting {
	leftNet := r.Total.Sub(r.Tax)
	if net.Cmp(leftNet) >= 0 {
		return r.refund(r.Total, r.Tax, reference, description)
	}
	tax := r.Tax.Share(net.Amount, leftNet.Amount)
	return r.refund(net.Add(tax), tax, reference, description)
}

// Tax is shared out from what is left, not from the whole, so that rounding
// never builds up and the last refund makes the sum exact.
func (r Remainder) refundOfTotal(total money.Money, reference, description string) Posting {
	return r.refund(total, r.Tax.Share(total.Amount, r.Total.Amount), reference, description)
}

func (r Remainder) refund(total, tax money.Money, reference, description string) Posting {
	return Posting{
		Customer: r.Of.Customer, Kind: Refund, Reference: reference, Against: r.Of.Reference, Order: r.Of.Order,
		Description: description, Amount: total, Tax: tax,
	}
}
