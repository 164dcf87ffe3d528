package payments

import (
	"iter"
	"slices"

	"github.com/holdfast/holdfast/internal/payments/internal/store"
)

// sequence orders the facts of one turn: each after what it follows.
var sequence = []Kind{Payment, Decline, Fee, Warning, Refunded, Void, RefundFailure, Chargeback, SecondChargeback, Reinstatement}

// The turns of facts that wait together, as they do after a restore. Any order ends
// at the same balance, but each posting is capped at what is left of the credit. So
// what comes back does so first, and what stands is posted whole: the replay of a
// lost refund finds its payout by the amount.
const (
	turnFirst    = iota // it takes nothing back
	turnUndoing         // what it undoes is posted
	turnUndone          // its undoing will come next
	turnStanding        // all the rest
)

// inTurn yields each waiting fact once, tied to its payment. The choice of the next
// depends on what has been posted by then.
func (c *change) inTurn(all facts) iter.Seq[*store.PaymentFact] {
	return func(yield func(*store.PaymentFact) bool) {
		var queue []*store.PaymentFact
		for i := range all {
			if !all[i].Posted.Valid {
				queue = append(queue, &all[i])
			}
		}
		for len(queue) > 0 {
			for _, fact := range queue {
				fact.Payment = c.paymentOf(*fact, all)
			}
			next := slices.MinFunc(queue, func(a, b *store.PaymentFact) int { return all.turn(*a) - all.turn(*b) })
			if !yield(next) {
				return
			}
			queue = slices.DeleteFunc(queue, func(f *store.PaymentFact) bool { return f == next })
		}
	}
}

func (all facts) turn(fact store.PaymentFact) int {
	kind := Kind(fact.Kind)
	if _, takesBack := takeBacks[kind]; !takesBack {
		return turnFirst
	}
	unposted := all.where(func(f store.PaymentFact) bool { return !f.Posted.Valid && f.Payment == fact.Payment })
	switch {
	case unposted.lackWhatIsUndoneBy(fact), kind == Reinstatement && all.havePostedChargebackFor(fact):
		return turnUndoing
	case slices.ContainsFunc(unposted, func(f store.PaymentFact) bool { return undoes(f, fact) }):
		return turnUndone
	default:
		return turnStanding
	}
}

// undoes pairs a reinstatement with a chargeback by amount, since it need not share an id.
func undoes(undoing, fact store.PaymentFact) bool {
	return !facts{fact}.lackWhatIsUndoneBy(undoing) &&
		(Kind(undoing.Kind) == RefundFailure || Kind(undoing.Kind) == Reinstatement && sameSum(undoing, fact))
}

// havePostedChargebackFor reports whether one of a reinstatement's amount is posted and still stands.
func (all facts) havePostedChargebackFor(reinstatement store.PaymentFact) bool {
	alike := all.where(func(f store.PaymentFact) bool { return f.Posted.Valid && sameSum(f, reinstatement) })
	return len(alike.where(isChargeback)) > len(alike.where(func(f store.PaymentFact) bool { return Kind(f.Kind) == Reinstatement }))
}

// sameSum reports whether two facts move as much of the same payment.
func sameSum(a, b store.PaymentFact) bool {
	return a.Payment == b.Payment && a.Currency == b.Currency && a.Amount.Equal(b.Amount)
}
