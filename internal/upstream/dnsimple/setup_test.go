package dnsimple_test

import (
	"iter"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/dnsimple"
	"github.com/holdfast/holdfast/internal/upstream/dnsimple/fake"
)

const (
	name          = "example-alpha.com"
	authCode      = "Zq7-xK2!pW9"
	webhookURL    = "https://shop.example/webhooks/dnsimple"
	webhookSecret = "0123456789abcdefghijklmnopqrstuv"
)

var hosts = []string{"ns2.host.example", "ns1.host.example"}

func holder() *catalog.Contact {
	return &catalog.Contact{
		FirstName: "Marijke", LastName: "Veenstra", Email: "marijke@mail.example", Phone: "+31612345678",
		Address1: "Kanaalweg 12", City: "Utrecht", Region: "UT", PostalCode: "3526 KL", Country: "NL",
	}
}

func cost(amount string, in money.Currency) *money.Cost {
	return &money.Cost{Money: money.New(decimal.RequireFromString(amount), in)}
}

func setup(url string, now clock.Clock, changes config.Table) upstream.Setup {
	own := config.Table{"base_url": url, "account_id": fake.Account, "token": fake.Token, "webhook_secrets": []any{webhookSecret}}
	maps.Copy(own, changes)
	return upstream.Setup{Name: "dnsimple", Own: own, Timeout: time.Minute, Sandbox: true, WebhookURL: webhookURL, Clock: now}
}

// adapter is all that the driver's supplier must be.
type adapter interface {
	upstream.Supplier
	upstream.Searcher
	upstream.Pricer
	upstream.Inventory
	upstream.Biller
	upstream.Prober
	upstream.Notifier
}

func open(t *testing.T, url string, now clock.Clock, changes config.Table) adapter {
	t.Helper()
	supplier, err := dnsimple.Driver.Open(setup(url, now, changes))
	require.NoError(t, err)
	return supplier.(adapter)
}

func serve(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func request(action catalog.Action, details catalog.Details) upstream.Request {
	return upstream.Request{
		Reference: id.New[id.Order](), Action: action, Kind: catalog.Domain, Name: name,
		Period: catalog.Year, Periods: 1, Quantity: 1, Details: details, MaxCost: cost("50", "USD"),
	}
}

// stage returns a request, and puts what it acts on into the fake.
func stage(f *fake.Server, now clock.Clock, action catalog.Action, details catalog.Details) upstream.Request {
	req := request(action, details)
	switch action {
	case catalog.Purchase:
	case catalog.Transfer:
		f.RegisterElsewhere(name, authCode)
	default:
		req.ResourceID, req.CurrentExpiry = name, now.Now().AddDate(0, 0, 14).Truncate(time.Second)
		f.Put(fake.Domain{Name: name, State: "registered", ExpiresAt: req.CurrentExpiry, Locked: true, AutoRenew: true})
	}
	return req
}

// world is an adapter and its fake, on one clock.
type world struct {
	adapter
	t     *testing.T
	fake  *fake.Server
	clock *clock.Fake
	url   string
}

func newWorld(t *testing.T, behaviour fake.Behaviour) *world {
	t.Helper()
	w := &world{t: t, clock: clock.NewFake(time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC))}
	w.fake = fake.New(w.clock)
	w.fake.Behave(behaviour)
	w.url = serve(t, w.fake)
	w.adapter = open(t, w.url, w.clock, nil)
	return w
}

// order returns a request as it stands at its first Send.
func (w *world) order(action catalog.Action) upstream.Request {
	var details catalog.Details
	if action.Acquires() {
		details = catalog.Details{Registrant: holder(), NameServers: hosts}
	}
	if action == catalog.Transfer {
		details.AuthCode = authCode
	}
	req := stage(w.fake, w.clock, action, details)
	req.Baseline, req.FirstSentAt = w.Inspect(w.t.Context(), req).Resource, w.clock.Now()
	return req
}

// send keeps DNSimple's order id, as package orders does.
func (w *world) send(req *upstream.Request, want upstream.Outcome) upstream.Result {
	w.t.Helper()
	result := w.Send(w.t.Context(), *req)
	require.Equal(w.t, want, result.Outcome, "%+v", result)
	req.SupplierOrderID = result.SupplierOrderID
	return result
}

// sendAndLose sends an order, and learns nothing from the reply.
func (w *world) sendAndLose(req upstream.Request) { w.Send(w.t.Context(), req) }

func (w *world) lookUp(req upstream.Request, want upstream.Outcome) upstream.Result {
	w.t.Helper()
	result := w.LookUp(w.t.Context(), req)
	require.Equal(w.t, want, result.Outcome, "%+v", result)
	return result
}

func collect[T any](listing iter.Seq2[T, error]) (all []T, _ error) {
	for entry, err := range listing {
		if err != nil {
			return all, err
		}
		all = append(all, entry)
	}
	return all, nil
}
