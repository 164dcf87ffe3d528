package payments

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/wallet"
)

// takeBacks says how the ledger records each fact that changes what is left of a
// credit. The suffix parts those that can share an id.
var takeBacks = map[Kind]struct {
	as                  wallet.Kind
	suffix, description string
}{
	Refunded:         {wallet.Payout, "", "Refund of a top-up"},
	RefundFailure:    {wallet.Payout, ":failed", "Refund came back"},
	Void:             {wallet.Chargeback, ":void", "Payment cancelled"},
	Chargeback:       {wallet.Chargeback, "", "Chargeback"},
	SecondChargeback: {wallet.Chargeback, ":second", "Second chargeback"},
	Reinstatement:    {wallet.Reinstatement, "", "Chargeback reversed"},
}

// moves reports whether facts of this kind are a customer's money coming or going.
func (k Kind) moves() bool {
	_, takesBack := takeBacks[k]
	return k == Payment || takesBack
}

// apply brings the wallet into line with the top-up's facts. Each is applied once.
func (c *change) apply(ctx context.Context) error {
	all, err := c.queries.FactList(ctx, c.ID)
	if err != nil {
		return err
	}
	if all, err = c.keepHandRefunds(ctx, all); err != nil {
		return err
	}
	slices.SortStableFunc(all, func(a, b store.PaymentFact) int {
		return slices.Index(sequence, Kind(a.Kind)) - slices.Index(sequence, Kind(b.Kind))
	})
	c.disputed = slices.ContainsFunc(all, isChargeback)
	// First too, so that the hold of a refund already known to have failed is released, not captured.
	if err := c.followRefunds(ctx, all); err != nil {
		return err
	}
	for fact := range c.inTurn(all) {
		if fact.Posted, err = c.applyOne(ctx, *fact, all); err != nil {
			return err
		}
		if fact.Posted.Valid {
			c.chargedBack = c.chargedBack || isChargeback(*fact)
			if err := c.queries.FactApply(ctx, store.FactApplyParams{Number: fact.Number, Payment: fact.Payment, Posted: fact.Posted}); err != nil {
				return err
			}
		}
	}
	return c.followRefunds(ctx, all)
}

// enteredByHand is the note of a Refunded fact that comes from the ledger, not the gateway.
const enteredByHand = "entered by hand"

// keepHandRefunds adds a Refunded fact for each failed refund that has only a payout
// entered by hand. The gateway may never report it, and the failure would wait for ever.
func (c *change) keepHandRefunds(ctx context.Context, all facts) (facts, error) {
	for _, failure := range all.where(func(f store.PaymentFact) bool { return Kind(f.Kind) == RefundFailure && all.lackWhatIsUndoneBy(f) }) {
		reference, payment := LedgerReference(c.Gateway, failure.GatewayID), c.paymentOf(failure, all)
		payouts, err := wallet.ByReference(ctx, c.tx, wallet.Payout, reference)
		if err != nil {
			return nil, err
		}
		payout, entered := payouts[reference]
		if !entered || payout.Customer != c.CustomerID || payout.Against != LedgerReference(c.Gateway, payment) {
			continue
		}
		err = c.keep(ctx, Fact{
			Kind: Refunded, ID: failure.GatewayID, Payment: payment, Reference: failure.Reference, Amount: payout.Amount.Neg(), Note: enteredByHand,
		})
		if err != nil {
			return nil, err
		}
		if all, err = c.queries.FactList(ctx, c.ID); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// paymentOf finds the payment that a fact is about. Some of Adyen's notices name
// only the top-up, and bear the id of the payment or of an earlier notice.
func (c *change) paymentOf(fact store.PaymentFact, all facts) string {
	for _, other := range all {
		if other.GatewayID == fact.GatewayID {
			fact.Payment = cmp.Or(fact.Payment, other.Payment)
		}
	}
	return cmp.Or(fact.Payment, c.Payment)
}

var (
	waiting = decimal.NullDecimal{}
	nothing = decimal.NewNullDecimal(decimal.Zero)
)

// applyOne returns the fact's change to the wallet, which is null if it must wait.
func (c *change) applyOne(ctx context.Context, fact store.PaymentFact, all facts) (decimal.NullDecimal, error) {
	c.flagDoubt(fact, all)
	switch Kind(fact.Kind) {
	case Payment:
		return c.credit(ctx, fact, all)
	case Decline:
		if c.Automatic && fact.GatewayID == fact.Payment { // on a page, the customer can try again
			c.decline(fact.Note)
		}
		return nothing, nil
	case Warning:
		c.flag(fact.GatewayID, fact.Payment, fact.Note)
		return nothing, nil
	case Fee:
		_, err := c.post(ctx, wallet.Posting{
			Kind: wallet.GatewayFee, Reference: LedgerReference(c.Gateway, fact.GatewayID), Description: "Gateway fee",
			Cost: &money.Cost{Money: money.New(fact.Amount, fact.Currency)},
		}, nil)
		return nothing, err
	default:
		return c.takeBack(ctx, fact, all)
	}
}

// credit credits a payment, once for its id, if it is what the top-up asked for.
func (c *change) credit(ctx context.Context, fact store.PaymentFact, all facts) (decimal.NullDecimal, error) {
	if fact.Currency != c.Currency || !fact.Amount.Equal(c.Amount) {
		if len(all.named(Payment, fact.GatewayID)) > 1 {
			c.conflict(fact)
		} else {
			c.mismatch(fact)
		}
		c.fail(codeMismatch, "the gateway reported another amount or currency, so a person must look at it")
		return nothing, nil
	}
	credited, err := c.post(ctx, wallet.Posting{
		Kind: wallet.Credit, Reference: LedgerReference(c.Gateway, fact.GatewayID), Description: "Top-up", Amount: c.amount(),
	}, nil)
	if err != nil {
		return waiting, err
	}
	if credited.Customer != c.CustomerID || !credited.Amount.Amount.Equal(c.Amount) {
		c.conflict(fact)
		return nothing, nil
	}
	c.explained = append(c.explained, factTopic(PaymentUnknown, c.Gateway, Payment, fact.GatewayID))
	c.State, c.Payment = string(Paid), cmp.Or(c.Payment, fact.GatewayID)
	return decimal.NewNullDecimal(c.Amount), nil
}

// takeBack applies a refund, a chargeback, or the undoing of either.
func (c *change) takeBack(ctx context.Context, fact store.PaymentFact, all facts) (decimal.NullDecimal, error) {
	kind := Kind(fact.Kind)
	if amount := money.New(fact.Amount, fact.Currency); kind != RefundFailure && (fact.Currency != c.Currency || !amount.Fits() || amount.IsZero()) {
		c.mismatch(fact)
		return nothing, nil
	}
	if _, err := wallet.Lock(ctx, c.tx, c.CustomerID); err != nil { // before reading what is left
		return waiting, err
	}
	against := LedgerReference(c.Gateway, fact.Payment)
	remainders, err := wallet.Remainders(ctx, c.tx, wallet.Credit, against)
	left := remainders[against]
	applied := all.where(func(f store.PaymentFact) bool {
		return f.Posted.Valid && f.Payment == fact.Payment && (f.Currency == c.Currency || Kind(f.Kind) == RefundFailure)
	})
	if err != nil || left.Of.Customer != c.CustomerID || applied.lackWhatIsUndoneBy(fact) {
		return waiting, err
	}

	how := takeBacks[kind]
	posting := wallet.Posting{
		Kind: how.as, Reference: LedgerReference(c.Gateway, fact.GatewayID) + how.suffix, Against: against, Description: how.description,
		Amount: money.New(effect(applied, fact, left.Of.Amount.Amount, left.Total.Amount), c.Currency),
	}
	if kind == Reinstatement {
		posting.Reference = cmp.Or(standingChargeback(left, c.Gateway, posting.Amount), posting.Reference+":returned")
	}
	if len(applied.named(kind, fact.GatewayID)) > 0 {
		c.conflict(fact)
		posting.Reference += ":" + fact.Amount.String()
	}
	var held *store.TopUpRefund
	if pending := c.pendingRefund(); kind == Refunded && pending != nil && isOf(*pending, fact) {
		held = pending
	}
	posted, err := c.post(ctx, posting, held)
	if err != nil {
		return waiting, err
	}
	if posted.Against != against { // the reference was taken by hand, for something else
		c.conflict(fact)
		return nothing, nil
	}

	fact.Posted = decimal.NewNullDecimal(posted.Amount.Amount)
	c.excess(fact, applied.excess(), append(applied, fact).excess())
	return fact.Posted, nil
}

// standingChargeback returns the reference of a gateway's chargeback that has not
// been undone, preferring one of this amount. A reinstatement shares it, so that
// nobody can undo that chargeback a second time by hand.
func standingChargeback(left wallet.Remainder, gateway string, amount money.Money) (reference string) {
	for _, t := range left.Undoings {
		undone := slices.ContainsFunc(left.Undoings, func(u wallet.Transaction) bool { return u.Kind == wallet.Reinstatement && u.Reference == t.Reference })
		if t.Kind == wallet.Chargeback && !undone && strings.HasPrefix(t.Reference, LedgerReference(gateway, "")) &&
			(reference == "" || t.Amount.Neg().Cmp(amount) == 0) {
			reference = t.Reference
		}
	}
	return reference
}

// post records a posting, from a refund's hold if one is given. If a person has
// already entered one of its kind and reference, it returns that instead.
func (c *change) post(ctx context.Context, posting wallet.Posting, held *store.TopUpRefund) (wallet.Posting, error) {
	book, err := wallet.Lock(ctx, c.tx, c.CustomerID)
	if err != nil {
		return posting, err
	}
	earlier, err := wallet.ByReference(ctx, c.tx, posting.Kind, posting.Reference)
	if first, repeat := earlier[posting.Reference]; repeat || err != nil {
		return first.Posting, err
	}
	posting.Customer = c.CustomerID
	if held != nil && posting.Amount.IsNegative() {
		book.CaptureAs(held.ID, money.New(held.Amount, c.Currency), posting)
		held.Handle = strings.TrimPrefix(posting.Reference, LedgerReference(c.Gateway, ""))
		c.moveRefund(held, RefundSucceeded, "")
	} else {
		book.Post(posting)
	}
	return posting, book.Save(ctx)
}
