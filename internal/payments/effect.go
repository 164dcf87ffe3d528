package payments

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/payments/internal/store"
)

// facts is what is on record, usually about one payment.
type facts []store.PaymentFact

func (all facts) where(match func(store.PaymentFact) bool) facts {
	return slices.DeleteFunc(slices.Clone(all), func(f store.PaymentFact) bool { return !match(f) })
}

func (all facts) named(kind Kind, gatewayID string) facts {
	return all.where(func(f store.PaymentFact) bool { return Kind(f.Kind) == kind && f.GatewayID == gatewayID })
}

// reported leaves out the facts that the gateway did not give.
func (all facts) reported() facts {
	return all.where(func(f store.PaymentFact) bool { return f.Note != enteredByHand })
}

func isChargeback(f store.PaymentFact) bool {
	return Kind(f.Kind) == Chargeback || Kind(f.Kind) == SecondChargeback
}

// lackWhatIsUndoneBy reports whether a fact undoes one that is not among these. It
// then waits, so that the ledger shows both movements, as the gateway's statement does.
func (all facts) lackWhatIsUndoneBy(fact store.PaymentFact) bool {
	switch Kind(fact.Kind) {
	case RefundFailure:
		return len(all.named(Refunded, fact.GatewayID))+len(all.named(Void, fact.GatewayID)) == 0
	case Reinstatement:
		return !slices.ContainsFunc(all, isChargeback)
	default:
		return false
	}
}

// gone returns how much of a payment the facts say has left the reseller again.
// It depends on the set alone. Of two amounts under one id, the larger counts.
func (all facts) gone() decimal.Decimal {
	type key struct{ kind, id string }
	largest := map[key]decimal.Decimal{}
	for _, f := range all {
		k := key{f.Kind, f.GatewayID}
		largest[k] = decimal.Max(largest[k], f.Amount)
	}
	var returned, disputed decimal.Decimal
	for k, amount := range largest {
		_, failed := largest[key{string(RefundFailure), k.id}]
		switch kind := Kind(k.kind); {
		case (kind == Refunded || kind == Void) && !failed: // a cancellation that comes too late is a refund
			returned = returned.Add(amount)
		case kind == Chargeback, kind == SecondChargeback:
			disputed = disputed.Add(amount)
		case kind == Reinstatement:
			disputed = disputed.Sub(amount)
		}
	}
	return returned.Add(decimal.Max(disputed, decimal.Zero))
}

// taken returns what the facts have taken back from the wallet.
func (all facts) taken() decimal.Decimal {
	var sum decimal.Decimal
	for _, f := range all {
		if Kind(f.Kind) != Payment {
			sum = sum.Sub(f.Posted.Decimal)
		}
	}
	return sum
}

// excess returns what is gone and could not be taken back from the wallet.
func (all facts) excess() decimal.Decimal { return all.gone().Sub(all.taken()) }

// effect returns the change to a wallet when one more fact joins those applied.
// It keeps what they have taken back equal to what is gone, or to the whole credit
// if that is less, so the outcome is the same in any order. left is what remains of
// the credit, after whatever was also done by hand.
func effect(applied facts, next store.PaymentFact, credit, left decimal.Decimal) decimal.Decimal {
	before, after := applied.gone(), append(slices.Clone(applied), next).gone()
	if after.GreaterThan(before) {
		return decimal.Min(after.Sub(before), decimal.Max(left, decimal.Zero)).Neg()
	}
	return decimal.Max(decimal.Zero, decimal.Min(before.Sub(after), applied.taken().Sub(after), credit.Sub(left)))
}
