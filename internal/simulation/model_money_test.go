package simulation

import "strings"

// income returns what each customer has had to spend, but for top-ups.
func (m *model) income(b books) map[string]cents {
	income := map[string]cents{}
	for _, i := range m.intents {
		if i.kind == credit || i.kind == refund {
			income[i.customer] += i.amount
		}
	}
	for _, p := range b.postings {
		if _, isCredit := seatOrderOf(p); isCredit {
			income[p.Customer] += p.Amount
		}
	}
	return income
}

// seatOrderOf returns the order for fewer seats that a posting is the credit for, if it is one.
func seatOrderOf(p postingRow) (string, bool) {
	order, _, found := strings.Cut(p.Reference, ":")
	return order, found && p.Kind == "refund"
}

// checkSpending holds at any moment: nobody has committed more than they paid in.
// Disputes and late charges are left out, since they alone may leave debt.
func (m *model) checkSpending(b books, gateway []gatewayRecord) {
	left, topUps := m.income(b), m.results(topUp)
	for _, r := range gateway {
		switch customer := topUps[r.topUp].customer; r.kind {
		case paidIn:
			left[customer] += r.amount
		case paidBack:
			left[customer] -= r.amount
		}
	}
	for _, o := range b.orders {
		if o.open() || o.State == "fulfilled" {
			left[o.Customer] -= m.price(o)
		}
	}
	for customer, amount := range left {
		if amount < 0 {
			m.breach(overspend, "%s has committed %s more than was paid in", customer, -amount)
		}
	}
}

// checkWallets works out every wallet afresh. owed is what each customer should have been debited.
func (m *model) checkWallets(b books, gateway []gatewayRecord, owed map[string]cents) {
	balance, held := m.income(b), map[string]cents{}
	topUps, refunds := m.results(topUp), m.results(topUpRefund)
	kept := map[string]cents{} // of each top-up
	for _, r := range gateway {
		if r.kind == paidIn {
			kept[r.topUp] += r.amount
			continue
		}
		kept[r.topUp] -= r.amount
		if r.kind == paidBack && refunds[r.refund].amount != r.amount {
			m.breach(intentNotOnce, "the gateway paid back %s under %s, again or unasked", r.amount, r.refund)
		}
		delete(refunds, r.refund)
	}
	for reference, amount := range kept {
		balance[topUps[reference].customer] += max(amount, 0) // no more is taken back than was credited
	}
	for _, o := range b.orders {
		if o.open() {
			held[o.Customer] += m.price(o)
		}
	}
	for _, pending := range b.topUpRefunds {
		held[pending.Customer] += refunds[pending.ID].amount
	}
	for _, actual := range b.wallets {
		c := actual.Customer
		if want := (walletRow{c, balance[c] - owed[c], held[c]}); actual != want {
			m.breach(wrongWallet, "the books have %+v, and the model %+v", actual, want)
		}
	}
}

// checkRefunds bounds what the model does not work out: the credits for fewer seats.
func (m *model) checkRefunds(b books) {
	delivered, net := map[string]bool{}, map[string]cents{}
	for _, o := range b.orders {
		delivered[o.ID] = o.Action == "set_quantity" && (o.State == "fulfilled" || o.Late == "charged" || o.Late == "written_off")
	}
	for _, p := range b.postings {
		net[p.Order] += p.Amount
		if order, isCredit := seatOrderOf(p); isCredit && !delivered[order] {
			m.breach(wrongAmount, "%s was credited for %s, which removed no seats", p.Amount, order)
		}
	}
	for order, gain := range net {
		if gain > 0 {
			m.breach(wrongAmount, "%s has given back %s more than it cost", order, gain)
		}
	}
}
