package simulation

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/holdfast/holdfast/internal/app/apptest"
)

const (
	customerCount    = 48
	requestsPerRound = 70
)

// customer is one of the reseller's.
type customer struct {
	number int
	id     string
	// Only an unlucky customer meets a supplier that breaks its settle window, or
	// an operator who guesses. The share of doubts settled is measured on the rest.
	unlucky bool
	poor    bool // is often short of money
}

var products = map[string]apptest.JSON{
	"domain":  {"period": "year", "tld": "com"},
	"number":  {"period": "month", "country": "GB"},
	"licence": {"period": "month", "reduction_days": 7},
}

func (w *world) openShop() {
	for _, s := range w.suppliers {
		for kind, fields := range products {
			product := apptest.JSON{"kind": kind, "supplier": s.name}
			maps.Copy(product, fields)
			w.PutProduct(kind+"-"+s.name, prices[kind].String(), product)
		}
	}
	var deposits []request
	for n := range customerCount {
		c, taxPercent := &customer{number: n, unlucky: n%4 == 0, poor: n%5 == 0}, []int{0, 9, 21}[n%3]
		c.id = w.Post("/v1/customers", apptest.JSON{
			"external_id": strconv.Itoa(n), "name": "Example Ltd", "currency": "EUR", "tax_rate": strconv.Itoa(taxPercent),
		}).Want(http.StatusCreated).Text("id")
		w.customers, w.byID[c.id] = append(w.customers, c), c
		w.model.enrol(c.id, taxPercent, c.unlucky)
		deposit := turn{dice: w.fate.of("deposit", n), key: fmt.Sprint("deposit-", n), customer: c}
		deposits = append(deposits, deposit.credit()...)
	}
	w.send(deposits)
}

// turn is one customer's chance to do something.
type turn struct {
	dice
	world    *world
	view     view
	customer *customer
	serial   int
	key      string
}

var storefrontMoves = []odds[func(turn) []request]{
	{49, turn.purchase}, {19, turn.renew}, {10, turn.changeSeats}, {2, turn.release}, {2, turn.steerRenewal},
	{3, turn.cancelOrder}, {8, turn.credit}, {3, turn.topUp}, {3, turn.refundOrder}, {1, turn.refundTopUp},
}

// storefront returns a round's new requests.
func (w *world) storefront(v view) (requests []request) {
	for slot := range requestsPerRound {
		serial := w.round*requestsPerRound + slot
		t := turn{dice: w.fate.of("turn", serial), world: w, view: v, serial: serial, key: fmt.Sprint("request-", serial)}
		t.customer = pick(t.dice, w.customers...)
		requests = append(requests, draw(t.dice, storefrontMoves)(t)...)
	}
	return requests
}

func (t turn) ask(by counter, what intent, path string, body apptest.JSON) []request {
	what.key, what.customer = t.key, t.customer.id
	return []request{{intent: what, by: by, path: path, body: body}}
}

// among makes a request about one of some things, if there are any.
func among[T any](t turn, things []T, ask func(T) []request) []request {
	if len(things) == 0 {
		return nil
	}
	return ask(pick(t.dice, things...))
}

func (t turn) purchase() []request {
	serial := t.serial
	if t.percent(10) { // a name that someone else may have, or be ordering
		serial -= t.IntN(requestsPerRound)
	}
	naming := t.world.fate.of("name", serial)
	kind := pick(naming, "domain", "number", "licence")
	body := apptest.JSON{"customer_id": t.customer.id, "sku": kind + "-" + pick(naming, supplierKinds...).name, "name": fmt.Sprintf("name-%d.com", serial)}
	switch kind {
	case "number":
		body["name"] = fmt.Sprintf("+447400%06d", serial)
	case "licence":
		body["quantity"] = 1 + t.IntN(4)
	default:
		body["periods"] = 1 + t.IntN(2)
	}
	return t.ask(storefrontRequests, intent{kind: purchase}, "/v1/orders", body)
}

func (t turn) renew() []request {
	return among(t, t.view.services[t.customer.id], func(s serviceRow) []request {
		return t.ask(storefrontRequests, intent{kind: renewal}, "/v1/services/"+s.ID+"/renewals", apptest.JSON{"paid_through": s.PaidThrough, "periods": pick(t.dice, 1, 1, 2)})
	})
}

func (t turn) changeSeats() []request {
	licences := slices.DeleteFunc(slices.Clone(t.view.services[t.customer.id]), func(s serviceRow) bool { return s.Kind != "licence" })
	return among(t, licences, func(s serviceRow) []request {
		return t.ask(storefrontRequests, intent{kind: seatChange}, "/v1/services/"+s.ID+"/seats", apptest.JSON{"current_quantity": s.Quantity, "quantity": 1 + t.IntN(6)})
	})
}

func (t turn) release() []request {
	return among(t, t.view.services[t.customer.id], func(s serviceRow) []request {
		return t.ask(storefrontRequests, intent{kind: release}, "/v1/services/"+s.ID+"/release", apptest.JSON{})
	})
}

func (t turn) steerRenewal() []request {
	return among(t, t.view.services[t.customer.id], func(s serviceRow) []request {
		if t.percent(50) {
			return t.ask(storefrontRequests, intent{kind: steering}, "/v1/services/"+s.ID+"/cancel", apptest.JSON{})
		}
		return t.ask(storefrontRequests, intent{kind: steering}, "/v1/services/"+s.ID+"/auto-renew", apptest.JSON{"auto_renew": t.percent(50)})
	})
}

// cancelOrder tries any open order: only one that was never sent may give way.
func (t turn) cancelOrder() []request {
	return among(t, t.view.openOrders[t.customer.id], func(o orderRow) []request {
		return t.ask(storefrontRequests, intent{kind: cancellation}, "/v1/orders/"+o.ID+"/cancel", apptest.JSON{})
	})
}

func (t turn) deposit() cents {
	if t.customer.poor {
		return cents(1000 + t.IntN(1500))
	}
	return cents(10000 + t.IntN(30000))
}

func (t turn) credit() []request {
	amount := t.deposit()
	return t.ask(storefrontRequests, intent{kind: credit, amount: amount}, "/v1/customers/"+t.customer.id+"/credits",
		apptest.JSON{"amount": amount.String(), "currency": "EUR", "reference": t.key})
}

func (t turn) topUp() []request {
	return t.ask(storefrontRequests, intent{kind: topUp}, "/v1/customers/"+t.customer.id+"/top-ups", apptest.JSON{"amount": t.deposit().String(), "currency": "EUR"})
}
