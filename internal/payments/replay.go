package payments

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

// claimLostRefund returns the refund that a request repeats, if a restore lost it with
// its key and left only its payout. It gets a row, so it is claimed once. With
// none, the result is the zero TopUpRefund.
func (c *change) claimLostRefund(ctx context.Context, amount *string) (none TopUpRefund, err error) {
	opened, err := c.queries.RecoveryFirstOpened(ctx, c.engine.DB.Clock.Now().Add(-pauses.ReplayWindow))
	if postgres.IsNoRows(err) {
		return none, nil
	}
	if err != nil {
		return none, err
	}
	credit := LedgerReference(c.Gateway, c.Payment)
	remainders, err := wallet.Remainders(ctx, c.tx, wallet.Credit, credit)
	if err != nil {
		return none, err
	}
	left := remainders[credit]
	var asked money.Money
	if amount != nil {
		if asked, err = money.ParsePositive("amount", *amount, c.Currency); err != nil {
			return none, err
		}
	} else if !wasEmptied(left, opened) { // a refund of all that was left would have left nothing
		return none, nil
	}
	all, err := c.queries.FactList(ctx, c.ID)
	if err != nil {
		return none, err
	}
	var failed []store.RefundInsertLostParams
	for _, payout := range left.Undoings {
		if payout.PostedAt.Before(opened) || amount != nil && payout.Amount.Neg().Cmp(asked) != 0 {
			continue
		}
		switch lost, is := c.lostRefund(payout, all); {
		case !is:
		case len(facts(all).named(RefundFailure, lost.Handle)) == 0:
			return c.keepLostRefund(ctx, lost, all)
		default: // last, since storefronts repeat only what still stands
			failed = append(failed, lost)
		}
	}
	if len(failed) == 0 || amount == nil && left.Total.IsPositive() { // what came back may be asked for anew
		return none, nil
	}
	return c.keepLostRefund(ctx, failed[0], all)
}

// wasEmptied reports whether nothing would be left of a credit but for what has come
// back since a moment. A running total cannot tell: what a restore lost is posted in any order.
func wasEmptied(left wallet.Remainder, since time.Time) bool {
	rest := left.Total
	for _, undoing := range left.Undoings {
		if undoing.Amount.IsPositive() && !undoing.PostedAt.Before(since) {
			rest = rest.Sub(undoing.Amount)
		}
	}
	return !rest.IsPositive()
}

// lostRefund reports whether a transaction pays out a refund that was asked for here
// and has no row. One that was entered by hand may have no fact yet, and then counts.
func (c *change) lostRefund(payout wallet.Transaction, all facts) (lost store.RefundInsertLostParams, is bool) {
	handle, atGateway := strings.CutPrefix(payout.Reference, LedgerReference(c.Gateway, ""))
	if !atGateway || payout.Kind != wallet.Payout || !payout.Amount.IsNegative() {
		return lost, false
	}
	fact := store.PaymentFact{GatewayID: handle}
	if reported := all.named(Refunded, handle).reported(); len(reported) > 0 {
		if fact = reported[0]; !RefundID(fact.Reference).WellFormed() { // made in the gateway's dashboard
			return lost, false
		}
	}
	return store.RefundInsertLostParams{
		ID: cmp.Or(fact.Reference, string(id.New[RefundID]())), TopUpID: c.ID, Amount: payout.Amount.Neg().Amount, Handle: handle,
		CreatedAt: c.tx.Now, AskedAt: c.engine.DB.Clock.Now(),
	}, !slices.ContainsFunc(c.refunds, func(r store.TopUpRefund) bool { return isOf(r, fact) })
}

func (c *change) keepLostRefund(ctx context.Context, lost store.RefundInsertLostParams, all facts) (TopUpRefund, error) {
	row, err := c.queries.RefundInsertLost(ctx, lost)
	if err != nil {
		return TopUpRefund{}, err
	}
	if failures := all.named(RefundFailure, row.Handle); len(failures) > 0 {
		c.moveRefund(&row, RefundFailed, cmp.Or(failures[0].Note, noReason))
	} else {
		c.moveRefund(&row, RefundSucceeded, "")
	}
	c.refunds = append(c.refunds, row)
	return refundView(c.TopUp, row), c.apply(ctx) // a failure may have come before the payout was entered
}
