package sandbox_test

import (
	"crypto/rand"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/generic"
)

// supplierRig is a sandbox supplier, and the generic adapter connected to it.
type supplierRig struct {
	*sandbox.Supplier
	t              testing.TB
	adapter        upstream.Supplier
	wall, business *clock.Fake
}

func newSupplierRig(t testing.TB, options sandbox.SupplierOptions) *supplierRig {
	t.Helper()
	rig := &supplierRig{t: t, wall: clock.NewFake(time.Now()), business: clock.NewFake(time.Date(2027, 1, 31, 9, 0, 0, 0, time.UTC))}
	options.Clock, options.BusinessTime = rig.wall, rig.business.Now
	var err error
	rig.Supplier, err = sandbox.NewSupplier(options)
	require.NoError(t, err)
	server := httptest.NewServer(rig.Supplier)
	t.Cleanup(server.Close)
	t.Cleanup(rig.Close)
	rig.adapter, err = generic.Driver.Open(upstream.Setup{Timeout: time.Minute, Own: config.Table{
		"base_url": server.URL, "token": rig.Token(), "webhook_secrets": []any{rig.WebhookSecret()},
	}})
	require.NoError(t, err)
	return rig
}

// listen returns a way to read the notices that the adapter has verified so far.
func (r *supplierRig) listen() func() []upstream.Notice {
	var mu sync.Mutex
	var heard []upstream.Notice
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		notices, _ := r.adapter.(upstream.Notifier).Notices(request.Context(), upstream.Inbound{Header: request.Header, Body: body, Now: r.wall.Now()})
		mu.Lock()
		defer mu.Unlock()
		heard = append(heard, notices...)
	}))
	r.t.Cleanup(receiver.Close)
	r.SetWebhookURL(receiver.URL)
	return func() []upstream.Notice {
		r.FlushWebhooks()
		mu.Lock()
		defer mu.Unlock()
		return heard
	}
}

func (r *supplierRig) send(request upstream.Request, want upstream.Outcome) upstream.Result {
	r.t.Helper()
	result := r.adapter.Send(r.t.Context(), request)
	require.Equal(r.t, want, result.Outcome, "%s: %+v", request.Name, result)
	return result
}

func (r *supplierRig) lookUp(request upstream.Request) upstream.Result {
	return r.adapter.LookUp(r.t.Context(), request)
}

func costOf(amount string, in money.Currency) *money.Cost {
	return &money.Cost{Money: money.New(decimal.RequireFromString(amount), in)}
}

func orderFor(action catalog.Action, kind catalog.Kind, name string) upstream.Request {
	return upstream.Request{
		Reference: id.New[id.Order](), Key: rand.Text(), Action: action, Kind: kind, Name: name,
		Periods: 1, Quantity: 1, MaxCost: costOf("12", "EUR"),
	}
}

func underNewKey(request upstream.Request) upstream.Request {
	request.Key = rand.Text()
	return request
}

func readAll[T any](listing iter.Seq2[T, error]) (all []T, err error) {
	for item, err := range listing {
		if err != nil {
			return all, err
		}
		all = append(all, item)
	}
	return all, nil
}
