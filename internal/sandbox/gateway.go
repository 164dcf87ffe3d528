package sandbox

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Gateway is a payment gateway whose money is not real. It keeps everything in
// memory, honours keys for ever, and serves its payment pages and its API.
type Gateway struct {
	clock  clock.Clock
	routes *http.ServeMux
	client *http.Client

	mu       sync.Mutex
	payments map[payments.TopUpID]*gatewayPayment
	refunds  map[string]string // by key
	notices  []gatewayNotice
	faults   GatewayFaults
}

// GatewayFaults is what goes wrong next. Each count falls as it is used.
type GatewayFaults struct {
	LoseReplies    int  // the call is carried out, and its reply lost
	DropWebhooks   bool // they are still in the list of notices
	DeclineCharges int  // of a saved method
	FailRefunds    int
}

type gatewayPayment struct {
	request    payments.Request
	webhookURL string
	stage      payments.Stage
	facts      []payments.Fact
}

type gatewayNotice struct {
	ID    string           `json:"id"`
	TopUp payments.TopUpID `json:"top_up_id"`
	At    time.Time        `json:"at"`
}

// NewGateway returns an empty Gateway.
func NewGateway(wall clock.Clock) *Gateway {
	g := &Gateway{
		clock: wall, routes: http.NewServeMux(), client: upstream.NewHTTPClient(5 * time.Second),
		payments: map[payments.TopUpID]*gatewayPayment{}, refunds: map[string]string{},
	}
	g.routes.HandleFunc("GET /pages/{id}", g.showPage)
	g.routes.HandleFunc("POST /pages/{id}", g.submitPage)
	g.routes.HandleFunc("POST /calls", g.serveCall)
	return g
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) { g.routes.ServeHTTP(w, r) }

// SetFaults replaces the faults that are still to come.
func (g *Gateway) SetFaults(faults GatewayFaults) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.faults = faults
}

// Pay pays an open page, as its customer would.
func (g *Gateway) Pay(topUp payments.TopUpID) error {
	return g.act(topUp, payments.StageWaiting, (*gatewayPayment).pay)
}

// Decline ends an open page unpaid.
func (g *Gateway) Decline(topUp payments.TopUpID) error {
	return g.act(topUp, payments.StageWaiting, func(p *gatewayPayment) { p.stage = payments.StageDeclined })
}

// Refund refunds a payment, as its dashboard would.
func (g *Gateway) Refund(topUp payments.TopUpID, amount decimal.Decimal) error {
	return g.move(topUp, payments.Refunded, amount)
}

// ChargeBack withdraws an amount of a payment, as the payer's bank would.
func (g *Gateway) ChargeBack(topUp payments.TopUpID, amount decimal.Decimal) error {
	return g.move(topUp, payments.Chargeback, amount)
}

// WinDispute returns an amount that was charged back.
func (g *Gateway) WinDispute(topUp payments.TopUpID, amount decimal.Decimal) error {
	return g.move(topUp, payments.Reinstatement, amount)
}

// Facts returns the gateway's own books: all that has happened to each top-up.
func (g *Gateway) Facts() map[payments.TopUpID][]payments.Fact {
	g.mu.Lock()
	defer g.mu.Unlock()
	all := map[payments.TopUpID][]payments.Fact{}
	for topUp, p := range g.payments {
		all[topUp] = slices.Clone(p.facts)
	}
	return all
}

func (g *Gateway) move(topUp payments.TopUpID, kind payments.Kind, amount decimal.Decimal) error {
	return g.act(topUp, payments.StageComplete, func(p *gatewayPayment) { p.add(kind, "mov_"+rand.Text(), "", amount) })
}

// act changes a payment that is at the given stage, and announces that.
func (g *Gateway) act(topUp payments.TopUpID, stage payments.Stage, change func(*gatewayPayment)) error {
	g.mu.Lock()
	p := g.find(topUp)
	if p == nil || p.stage != stage {
		g.mu.Unlock()
		return fmt.Errorf("the gateway has no top-up %s that is %s", topUp, stage)
	}
	change(p)
	notice, dropped := gatewayNotice{ID: "ntc_" + rand.Text(), TopUp: topUp, At: g.clock.Now()}, g.faults.DropWebhooks
	g.notices = append(g.notices, notice)
	g.mu.Unlock()
	if !dropped {
		g.send(p.webhookURL, notice)
	}
	return nil
}

func (g *Gateway) find(topUp payments.TopUpID) *gatewayPayment {
	p := g.payments[topUp]
	if p != nil && p.stage == payments.StageWaiting && g.clock.Now().After(p.request.ExpiresAt) {
		p.stage = payments.StageExpired
	}
	return p
}

func (p *gatewayPayment) id() string { return "pay_" + string(p.request.Reference) }

func (p *gatewayPayment) add(kind payments.Kind, id, reference string, amount decimal.Decimal) {
	p.facts = append(p.facts, payments.Fact{Kind: kind, ID: id, Payment: p.id(), Reference: reference, Amount: money.New(amount, p.request.Amount.Currency)})
}

func (p *gatewayPayment) pay() {
	p.stage = payments.StageComplete
	p.add(payments.Payment, p.id(), "", p.request.Amount.Amount)
	if p.request.SaveMethod {
		p.add(payments.SavedMethod, "card_"+rand.Text(), "", decimal.Zero)
	}
}

func (p *gatewayPayment) report() payments.Report {
	return payments.Saw(p.stage, p.id(), slices.Clone(p.facts)...)
}

// use takes one from a count of faults, and reports whether there was one.
func use(count *int) bool {
	if *count <= 0 {
		return false
	}
	*count--
	return true
}
