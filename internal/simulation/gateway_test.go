package simulation

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	gatewayName = "pay"

	chargedBack mishap = "payment charged back"
)

var gatewayMishaps = []odds[mishap]{{10, requestLost}, {10, replyLost}}

// gateway is the sandbox gateway, its payers, and the unreliable way to and from it.
type gateway struct {
	world *world
	books *sandbox.Gateway
	down  bool

	mu       sync.Mutex
	webhooks [][]byte // in the post
}

func newGateway(w *world, wall clock.Clock) *gateway {
	return &gateway{world: w, books: sandbox.NewGateway(wall)}
}

// intercept stands at the public address, and keeps webhooks for deliverWebhooks.
func (g *gateway) intercept(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.webhooks = append(g.webhooks, body)
}

func (g *gateway) deliverWebhooks() {
	w := g.world
	g.mu.Lock()
	waiting := g.webhooks
	g.webhooks = nil
	var posts []func()
	for i, body := range waiting {
		switch w.suffer(w.fate.of("gateway webhook", w.round, i), webhookMishaps) {
		case webhookDropped:
		case webhookDelayed:
			g.webhooks = append(g.webhooks, body)
		case webhookDoubled:
			posts = append(posts, func() { g.post(w.instances[1], body) })
			fallthrough
		default:
			posts = append(posts, func() { g.post(w.instances[0], body) })
		}
	}
	g.mu.Unlock()
	together(posts...)
}

func (g *gateway) post(to *instance, body []byte) {
	reply := httptest.NewRecorder()
	to.api.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/webhooks/"+gatewayName, bytes.NewReader(body)))
	if reply.Code >= http.StatusMultipleChoices {
		g.world.model.breach(productError, "a gateway's webhook got %d %s", reply.Code, reply.Body)
	}
	g.world.tally.add(webhooksTaken, 1)
}

// movePayers has customers pay, decline or leave their pages, and dispute what they paid.
func (g *gateway) movePayers(v view) {
	w := g.world
	for _, c := range w.customers {
		for _, topUp := range v.topUps[c.id] {
			d, reference := w.fate.of("payer", c.number, topUp.Cents, w.round), payments.TopUpID(topUp.ID)
			// The gateway refuses a page that is used or expired, which is no matter.
			switch {
			case topUp.State == "open" && d.percent(40):
				_ = pick(d, g.books.Pay, g.books.Pay, g.books.Pay, g.books.Decline)(reference)
			case topUp.State == "paid" && d.IntN(200) == 0:
				w.note(chargedBack)
				w.expect(g.books.ChargeBack(reference, decimal.NewFromInt(9)))
			}
		}
	}
	g.deliverWebhooks()
}

// records returns every movement of money at the gateway.
func (g *gateway) records() (all []gatewayRecord) {
	kinds := map[payments.Kind]movement{payments.Payment: paidIn, payments.Refunded: paidBack, payments.Chargeback: disputed}
	for topUp, facts := range g.books.Facts() {
		for _, fact := range facts {
			all = append(all, gatewayRecord{topUp: string(topUp), refund: fact.Reference, kind: kinds[fact.Kind], amount: cents(fact.Amount.Amount.Shift(2).IntPart())})
		}
	}
	return all
}

// mortalGateway is the real adapter, on a bad line and in the hands of a worker that may die.
type mortalGateway struct {
	payments.Gateway
	gateway *gateway
}

// Amounts are drawn to the cent, so they serve as the names of top-ups and refunds.

func (m mortalGateway) Start(ctx context.Context, request payments.Request) payments.Report {
	return m.call(ctx, request.Amount.String(), func() payments.Report { return m.Gateway.Start(ctx, request) })
}

func (m mortalGateway) Read(ctx context.Context, request payments.Request) payments.Report {
	return m.call(ctx, request.Amount.String(), func() payments.Report { return m.Gateway.Read(ctx, request) })
}

func (m mortalGateway) Refund(ctx context.Context, request payments.RefundRequest) payments.Report {
	return m.call(ctx, request.Amount.String(), func() payments.Report { return m.Gateway.Refund(ctx, request) })
}

func (m mortalGateway) call(ctx context.Context, name string, call func() payments.Report) payments.Report {
	w := m.gateway.world
	if ctx.Err() != nil {
		return call() // a worker that woke after its deadline: the adapter must send nothing
	}
	return mortal(ctx, w, name, func() payments.Report {
		silence := payments.Report{Result: upstream.Unknown.Because("no_reply", "the line went dead")}
		if m.gateway.down {
			return silence
		}
		switch w.suffer(w.fate.next("gateway", name), gatewayMishaps) {
		case requestLost:
			return silence
		case replyLost:
			call()
			return silence
		default:
			return call()
		}
	})
}
