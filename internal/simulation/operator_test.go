package simulation

import (
	"fmt"
	"slices"

	"github.com/holdfast/holdfast/internal/app/apptest"
)

const reason = "simulated"

// operator returns a round's decisions. They answer what the product puts before
// them, and also meddle with unlucky customers' orders unasked.
func (w *world) operator(v view) (requests []request) {
	for _, o := range v.troubled {
		t := turn{dice: w.fate.of("operator", o.Name, w.round), world: w, customer: w.byID[o.Customer], key: fmt.Sprint("decision-", o.Name, "-", w.round, "-", o.Serial)}
		meddles := t.customer.unlucky && o.open() && o.State != "queued"
		switch {
		case o.Late == "undecided" && t.percent(30):
			requests = append(requests, t.resolve(o, pick(t.dice, "charge", "write_off"))...)
		case o.NeedsConsent && o.Late == "" && t.percent(20):
			requests = append(requests, t.ask(operatorRequests, intent{kind: consent}, "/v1/orders/"+o.ID+"/consent", apptest.JSON{"reason": reason})...)
		case o.Unresolved && t.percent(25), meddles && t.percent(6):
			requests = append(requests, t.rule(o)...)
		case meddles && t.percent(4):
			requests = append(requests, t.ask(operatorRequests, intent{kind: reread}, "/v1/orders/"+o.ID+"/reread", apptest.JSON{})...)
		}
	}
	return requests
}

// rule asks the supplier, whose answer a late request may yet overturn. For an
// unlucky customer the operator often gets it wrong as well.
func (t turn) rule(o orderRow) []request {
	suppliers := t.world.suppliers
	bought := suppliers[slices.IndexFunc(suppliers, func(s *supplier) bool { return s.name == o.Supplier })].bought(o.ID)
	if mistaken := t.customer.unlucky && t.percent(35); bought != mistaken {
		return t.resolve(o, "fulfilled")
	}
	return t.resolve(o, "failed")
}

func (t turn) resolve(o orderRow, outcome string) []request {
	return t.ask(operatorRequests, intent{kind: intentKind("ruling " + outcome), about: o.ID}, "/v1/orders/"+o.ID+"/resolve", apptest.JSON{"outcome": outcome, "reason": reason})
}

// refundOrder may ask for more than is left of the charge.
func (t turn) refundOrder() []request {
	return among(t, t.view.refundable[t.customer.id], func(o orderRow) []request {
		amount := cents(1 + t.IntN(600))
		return t.ask(operatorRequests, intent{kind: refund, about: o.ID, amount: amount}, "/v1/orders/"+o.ID+"/refunds",
			apptest.JSON{"amount": amount.String(), "reference": t.key, "reason": reason})
	})
}

func (t turn) refundTopUp() []request {
	return among(t, t.view.topUps[t.customer.id], func(paid topUpRow) []request {
		amount := cents(100 + t.IntN(800))
		return t.ask(operatorRequests, intent{kind: topUpRefund, amount: amount}, "/v1/top-ups/"+paid.ID+"/refunds", apptest.JSON{"amount": amount.String(), "reason": reason})
	})
}
