package simulation

// The model files import nothing from the product, and do their own sums in cents.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// rule is a way for the simulation to fail.
type rule string

const (
	doublePurchase       rule = "double purchase"
	debitWithoutPurchase rule = "debit without a purchase"
	purchaseWithoutDebit rule = "purchase without a debit"
	unreported           rule = "loss without a discrepancy"
	overspend            rule = "overspend"
	wrongAmount          rule = "wrong amount"
	wrongWallet          rule = "wrong wallet"
	intentNotOnce        rule = "intent lost or doubled"
	stuck                rule = "neither ended nor before an operator"
	staleWorkerActed     rule = "stale worker acted"
	verifyFails          rule = "verify fails"
	productError         rule = "unexpected error"
)

type cents int64

func (c cents) String() string { return fmt.Sprintf("%.2f", float64(c)/100) }

// prices are net, for one period and seat.
var prices = map[string]cents{"domain": 1199, "number": 305, "licence": 595}

type intentKind string

const (
	purchase     intentKind = "purchase"
	renewal      intentKind = "renewal on request"
	seatChange   intentKind = "seat change"
	release      intentKind = "release"
	steering     intentKind = "change to automatic renewal"
	cancellation intentKind = "cancellation of an order"
	credit       intentKind = "credit"
	topUp        intentKind = "top-up"
	refund       intentKind = "refund"
	topUpRefund  intentKind = "refund of a top-up"
	consent      intentKind = "consent"
	reread       intentKind = "re-read"

	ruledFulfilled intentKind = "ruling fulfilled"
	ruledFailed    intentKind = "ruling failed"
	ruledCharge    intentKind = "ruling charge"
)

// intent is something that a person wants done once.
type intent struct {
	key      string
	kind     intentKind
	customer string
	about    string // the order that is refunded or ruled on
	amount   cents

	result string // the id that the API answered with
}

// supplierRecord is an order that a supplier carried out.
type supplierRecord struct {
	reference, supplier, name, action string
	periods, quantity                 int
	overdue                           bool // the supplier broke its settle window over this reference
}

type movement int

const (
	paidIn movement = iota + 1
	paidBack
	disputed
)

// gatewayRecord is money that moved at the gateway.
type gatewayRecord struct {
	topUp, refund string
	kind          movement
	amount        cents
}

type account struct {
	taxPercent cents
	unlucky    bool
}

// model knows what people asked for and were told.
type model struct {
	tally    *tally
	accounts map[string]account

	mu      sync.Mutex
	intents map[string]intent // those that were accepted, by key
	broken  []string
}

func newModel(t *tally) *model {
	return &model{tally: t, accounts: map[string]account{}, intents: map[string]intent{}}
}

func (m *model) enrol(customer string, taxPercent int, unlucky bool) {
	m.accounts[customer] = account{cents(taxPercent), unlucky}
}

func (m *model) breach(broken rule, format string, args ...any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.broken = append(m.broken, "["+string(broken)+"] "+fmt.Sprintf(format, args...))
}

func (m *model) breaches() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Sorted(slices.Values(m.broken))
}

// accepted notes a successful reply. A repeat must be told the same.
func (m *model) accepted(i intent, result, total string) {
	i.result = result
	if quoted, err := strconv.Atoi(strings.Replace(total, ".", "", 1)); err == nil && i.kind == seatChange {
		i.amount = cents(quoted)
	}
	m.mu.Lock()
	first, repeat := m.intents[i.key]
	m.intents[i.key] = i
	m.mu.Unlock()
	switch {
	case !repeat:
		m.tally.add("accepted: "+counter(i.kind), 1)
	case first != i:
		m.breach(intentNotOnce, "%s was answered with %+v, and then with %+v", i.key, first, i)
	}
}

// price is what an order should cost. Added seats cost what the storefront was told.
func (m *model) price(o orderRow) cents {
	switch o.Action {
	case "purchase", "renew":
		net := prices[o.Kind] * cents(o.Periods*o.Quantity)
		return net + (net*m.accounts[o.Customer].taxPercent+50)/100
	case "set_quantity":
		return m.intents[o.Key].amount
	default:
		return 0
	}
}

// results returns the accepted intents of a kind, by the id that each was given.
func (m *model) results(kind intentKind) map[string]intent {
	found := map[string]intent{}
	for _, i := range m.intents {
		if i.kind == kind {
			found[i.result] = i
		}
	}
	return found
}
