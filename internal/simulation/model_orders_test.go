package simulation

import (
	"fmt"
	"slices"
)

// story is all that is known of one order, from every side.
type story struct {
	orderRow
	bought        []supplierRecord
	debits        []postingRow
	discrepancies []discrepancyRow
	rulings       []intentKind
}

func (s story) String() string {
	return fmt.Sprintf("%s %s of %s at %s, which is %s: carried out %d time(s), debited %d time(s), rulings %q, discrepancies %v",
		s.ID, s.Action, s.Name, s.Supplier, s.State, len(s.bought), len(s.debits), s.rulings, s.discrepancies)
}

func (s story) ruled(ruling intentKind) bool { return slices.Contains(s.rulings, ruling) }

func (s story) reported(kind string) bool {
	return slices.ContainsFunc(s.discrepancies, func(d discrepancyRow) bool { return d.Kind == kind })
}

func (s story) overdue() bool { return len(s.bought) > 0 && s.bought[0].overdue }

func beforeOperator(about []discrepancyRow) bool {
	return slices.ContainsFunc(about, func(d discrepancyRow) bool { return d.Open })
}

// checkAll is the audit, once faults have stopped and the product has had time.
func (m *model) checkAll(b books, suppliers []supplierRecord, gateway []gatewayRecord) {
	discrepancies := groupBy(b.discrepancies, func(d discrepancyRow) string { return d.Subject })
	stories := m.stories(b, suppliers, discrepancies)

	// Years that a registrar has added to a domain, and that no customer has paid for.
	spareYears := map[string]int{}
	for _, s := range stories {
		if s.Kind == "domain" && s.Action == "renew" {
			spareYears[s.Name] += max(len(s.bought)-len(s.debits), 0) * s.Periods
		}
	}
	owed := map[string]cents{}
	for _, s := range stories {
		m.checkPurchases(s)
		owed[s.Customer] += m.checkDebit(s, spareYears)
		if s.open() && !beforeOperator(s.discrepancies) {
			m.breach(stuck, "%s", s)
		}
		m.count(s)
	}
	for _, t := range slices.Concat(b.topUps, b.topUpRefunds) {
		if t.State != "paid" && t.State != "failed" && t.State != "expired" && !beforeOperator(discrepancies[t.ID]) {
			m.breach(stuck, "%+v", t)
		}
	}
	m.checkIntents(b)
	m.checkRefunds(b)
	m.checkSpending(b, gateway)
	m.checkWallets(b, gateway, owed)
}

func (m *model) stories(b books, suppliers []supplierRecord, discrepancies map[string][]discrepancyRow) []story {
	bought := groupBy(suppliers, func(r supplierRecord) string { return r.reference })
	charges := slices.DeleteFunc(slices.Clone(b.postings), func(p postingRow) bool { return p.Kind != "charge" || p.Amount == 0 })
	debits := groupBy(charges, func(p postingRow) string { return p.Order })
	rulings := map[string][]intentKind{}
	for _, i := range m.intents {
		if i.about != "" && i.kind != refund {
			rulings[i.about] = append(rulings[i.about], i.kind)
		}
	}
	var all []story
	for _, o := range b.orders {
		all = append(all, story{o, bought[o.ID], debits[o.ID], discrepancies[o.ID], rulings[o.ID]})
		delete(bought, o.ID)
	}
	for _, strays := range bought {
		m.breach(purchaseWithoutDebit, "no order accounts for %+v", strays)
	}
	return all
}

// checkPurchases accounts for all that the supplier did. Only its own lateness or
// an operator's word excuses a loss, and then the loss must have been reported.
func (m *model) checkPurchases(s story) {
	for _, r := range s.bought {
		if r.supplier != s.Supplier || r.name != s.Name || r.action != s.Action ||
			(s.Action == "purchase" || s.Action == "renew") && (r.periods != s.Periods || r.quantity != s.Quantity) {
			m.breach(wrongAmount, "the supplier did %+v for %s", r, s)
		}
	}
	switch {
	case len(s.bought) < 2:
	case !s.overdue():
		m.breach(doublePurchase, "%s", s)
	case !s.reported("bought_twice"):
		m.breach(unreported, "%s", s)
	default:
		m.tally.add(overdueDoubles, 1)
	}
	switch {
	case len(s.bought) == 0, s.State == "fulfilled":
	case s.State != "failed", !s.overdue() && !s.ruled(ruledFailed):
		m.breach(purchaseWithoutDebit, "%s", s)
	case !s.reported("bought_after_release"), len(s.rulings) == 0 && !beforeOperator(s.discrepancies):
		m.breach(unreported, "%s", s)
	case s.ruled(ruledFailed):
		m.tally.add(wronglyFailed, 1)
	default:
		m.tally.add(overdueReleases, 1)
	}
}

// checkDebit returns what the customer owes for an order, and checks that this was debited.
func (m *model) checkDebit(s story, spareYears map[string]int) (owed cents) {
	payable := s.State == "fulfilled" || s.ruled(ruledCharge)
	switch {
	case !payable, len(s.bought) > 0, s.Action == "schedule_quantity":
	case s.ruled(ruledFulfilled):
		m.tally.add(wronglyCharged, 1)
	case s.Action == "renew" && spareYears[s.Name] >= s.Periods:
		spareYears[s.Name] -= s.Periods
	default:
		m.breach(debitWithoutPurchase, "%s", s)
	}
	if payable {
		owed = m.price(s.orderRow)
	}
	var paid cents
	for _, debit := range s.debits {
		paid -= debit.Amount
	}
	switch {
	case paid > 0 && !payable, len(s.debits) > 1:
		m.breach(debitWithoutPurchase, "%s", s)
	case paid == 0 && owed > 0:
		m.breach(purchaseWithoutDebit, "%s", s)
	case paid != owed, s.Total != m.price(s.orderRow):
		m.breach(wrongAmount, "%s was debited of a total of %s, and the price is %s: %s", paid, s.Total, m.price(s.orderRow), s)
	}
	return owed
}

// checkIntents pairs the orders and top-ups that were acknowledged with those on record.
func (m *model) checkIntents(b books) {
	stored := map[string]bool{}
	for _, o := range b.orders {
		if stored[o.ID] = true; !o.Automatic && m.intents[o.Key].result != o.ID {
			m.breach(intentNotOnce, "nobody was told of %+v", o)
		}
	}
	topUps := m.results(topUp)
	for _, t := range b.topUps {
		if stored[t.ID] = true; topUps[t.ID].customer != t.Customer {
			m.breach(intentNotOnce, "nobody was told of %+v", t)
		}
	}
	for _, i := range m.intents {
		if slices.Contains([]intentKind{purchase, renewal, seatChange, release, topUp}, i.kind) && !stored[i.result] {
			m.breach(intentNotOnce, "%+v was acknowledged, and is not on record", i)
		}
	}
}

// count adds an order to the report. Whether its doubt is measured follows from
// its supplier and customer alone, never from how it ended.
func (m *model) count(s story) {
	m.tally.add("orders: "+counter(s.Action), 1)
	if s.Automatic && s.Action == "renew" {
		m.tally.add(automaticRenewals, 1)
	}
	if s.ruled(ruledFulfilled) && len(s.bought) > 0 || s.ruled(ruledFailed) && len(s.bought) == 0 {
		m.tally.add(rightlyRuled, 1)
	}
	if s.open() {
		m.tally.add(leftWithOperators, 1)
	}
	switch {
	case !s.Doubted:
	case s.Supplier == "vague":
		m.tally.add(doubtsVague, 1)
	case m.accounts[s.Customer].unlucky:
		m.tally.add(doubtsUnlucky, 1)
	default:
		m.tally.add(doubts, 1)
		if s.open() || len(s.rulings) > 0 || beforeOperator(s.discrepancies) {
			return
		}
		m.tally.add(doubtsSettled, 1)
		if s.State == "failed" {
			m.tally.add(doubtsFailed, 1)
		}
	}
}
