package matching

import (
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/reconcile/matching/internal/store"
)

// Class is how a line or one of our charges stands in the match.
type Class string

// The classes.
const (
	Matched       Class = "matched"
	AmountDiffers Class = "amount_differs"
	Duplicated    Class = "duplicated"
	UnknownToUs   Class = "unknown_to_us"
	NotBilled     Class = "not_billed"
	NextPeriod    Class = "next_period" // its other side is in another period
)

// How far apart a line and a charge may be, when only a name ties them together.
const (
	near = 3 * oneDay
	far  = 45 * oneDay
)

// charge is one of ours, with the line that it is paired with, if any.
type charge = store.ChargeGetCandidatesRow

// verdict is a line under review, and what has been found out about it.
type verdict struct {
	store.LineGetInReviewRow
	candidates []*charge // those with its name or reference
	offset     bool      // it and a later credit cancel out
}

func (v *verdict) paired() bool { return v.TransactionID != 0 }

// excess is what the line says beyond what we recorded. Where the order has no cost, the line is all there is to go by.
func (v *verdict) excess() decimal.Decimal {
	switch {
	case !v.paired():
		return v.Latest
	case v.Cost.Valid:
		return v.Latest.Sub(v.Cost.Decimal)
	default:
		return decimal.Zero
	}
}

func (v *verdict) explained() bool { return v.offset || v.excess().IsZero() }

// standing is the class of the line's excess.
func (v *verdict) standing() Class {
	if v.paired() {
		return AmountDiffers
	}
	return Class(v.Class)
}

// judge settles a group of lines about one name. The surest evidence is used
// first, so that a duplicate does not take the charge of another month.
func judge(lines []*verdict) {
	each := func(try func(*verdict)) {
		for _, v := range lines {
			if !v.paired() && !v.offset && !v.Latest.IsZero() {
				try(v)
			}
		}
	}
	pair := func(fits func(*verdict, *charge) bool) {
		each(func(v *verdict) { v.pair(func(c *charge) bool { return sameAmount(v, c) && fits(v, c) }) })
		each((*verdict).findRepeated)
		each(func(v *verdict) {
			if Class(v.Class) != Duplicated {
				v.pair(func(c *charge) bool { return fits(v, c) })
			}
		})
	}
	pair(byReference)
	pair(func(v *verdict, c *charge) bool { return byNameWithin(near, v, c) })
	pair(func(v *verdict, c *charge) bool {
		return Class(v.Class) != Duplicated && byNameWithin(far, v, c) && !reserved(v, c) && (sameAmount(v, c) || !v.awaitsItsAmount())
	})
	each((*verdict).findRepeated)

	each(func(credit *verdict) {
		for _, v := range lines {
			if !v.explained() && v.Currency == credit.Currency && v.excess().Equal(credit.Latest.Neg()) && (v.paired() || credit.Latest.IsNegative()) {
				v.offset, credit.offset = true, true
				credit.Class, credit.Repeats = string(v.standing()), max(v.TransactionID, v.Repeats)
				return
			}
		}
	})
}

// pair takes the nearest of the charges that fit and have no line yet.
func (v *verdict) pair(fits func(*charge) bool) {
	var best *charge
	for _, c := range v.candidates {
		if !c.Billed.Valid && alike(v, c) && fits(c) && (best == nil || apart(v.ChargedAt, c.PostedAt) < apart(v.ChargedAt, best.PostedAt)) {
			best = c
		}
	}
	if best != nil {
		best.Billed, best.BilledAt = decimal.NewNullDecimal(v.Latest), &v.ChargedAt
		v.TransactionID, v.Cost = best.TransactionID, decimal.NullDecimal{Decimal: best.Amount, Valid: best.Costed}
		v.Class, v.Repeats = string(UnknownToUs), 0
	}
}

// findRepeated marks a line that bills again what another line has billed.
func (v *verdict) findRepeated() {
	for _, c := range v.candidates {
		if !c.Billed.Valid || !alike(v, c) || !v.Latest.Equal(c.Billed.Decimal) && !sameAmount(v, c) {
			continue
		}
		// With no cost on the order, equal lines far apart are instalments.
		if soon := apart(v.ChargedAt, *c.BilledAt) <= near; byReference(v, c) && (soon || c.Costed) || byName(v, c) && soon {
			v.Class, v.Repeats = string(Duplicated), c.TransactionID
			return
		}
	}
}

// alike reports whether the two are in one currency and direction. Currencies are never converted.
func alike(v *verdict, c *charge) bool {
	if !c.Costed {
		return v.Latest.IsPositive()
	}
	return v.Currency == c.Currency && v.Latest.IsNegative() == c.Amount.IsNegative() // a free order can be billed
}

func sameAmount(v *verdict, c *charge) bool { return c.Costed && v.Latest.Equal(c.Amount) }

func byReference(v *verdict, c *charge) bool {
	return v.Reference != "" && (v.Reference == c.Reference || v.Reference == c.TheirReference)
}

// byName is for a line that does not say which order it is for.
func byName(v *verdict, c *charge) bool {
	return v.Name != "" && v.Name == c.Name && !isOrder(v.Reference) && agree(v.Action, c.Action)
}

func byNameWithin(reach time.Duration, v *verdict, c *charge) bool {
	return byName(v, c) && apart(v.ChargedAt, c.PostedAt) <= reach
}

// reserved reports whether a charge was ordered well after the line, and may yet get a line of
// its own. An extra line that took it would push each later line on to the next month's charge.
func reserved(v *verdict, c *charge) bool { return c.AwaitedSince.After(v.ChargedAt.Add(near)) }

// awaitsItsAmount reports whether a reserved charge has the line's amount. A pairing is for good, so it beats another amount now.
func (v *verdict) awaitsItsAmount() bool {
	return slices.ContainsFunc(v.candidates, func(c *charge) bool {
		return !c.Billed.Valid && reserved(v, c) && byNameWithin(far, v, c) && alike(v, c) && sameAmount(v, c)
	})
}

func isOrder(reference string) bool { return strings.HasPrefix(reference, id.Order("").Prefix()+"_") }

func apart(a, b time.Time) time.Duration { return a.Sub(b).Abs() }
