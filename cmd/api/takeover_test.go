package main

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/payments/adyen"
	"github.com/holdfast/holdfast/internal/payments/stripe"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres/pgtest"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream/dnsimple"
)

func TestADeadInstancesWorkResumesWithinAMinute(t *testing.T) {
	t.Parallel()
	// A supplier's timeout makes no difference. A gateway's does, so take the longest default.
	gateway := max(stripe.Driver.Defaults.Timeout, adyen.Driver.Defaults.Timeout)
	w := apptest.New(t, apptest.Options{Settings: config.Table{
		"suppliers": config.Table{"acme": config.Table{"timeout": dnsimple.Driver.Defaults.Timeout.String()}},
		"gateways":  config.Table{"pay": config.Table{"type": "sandbox", "timeout": gateway.String()}},
	}})
	customer := w.Customer("12.00")
	order := w.Order(customer, "com", "example.com").Accepted()
	topUp := w.Post("/v1/customers/"+customer+"/top-ups", apptest.JSON{"amount": "5.00", "currency": "EUR"}).Text("id")
	for _, poller := range w.Twin().Pollers() { // it claims, and dies
		dropped, err := poller.Queue.Claim(t.Context(), 1)
		require.NoError(t, err)
		require.Len(t, dropped, 1)
	}

	for range 60 {
		w.Clock.Advance(time.Second)
		w.Settle()
	}
	w.WantOrder(order, "fulfilled")
	w.Get("/v1/top-ups/"+topUp).Has("state", "open")
	require.Equal(t, 1, w.Supplier.Count("example.com", catalog.Purchase))
}

func TestInstancesThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, sandbox.SupplierOptions{}, "")
	s.use(pgtest.EmptyURL(t))
	var starting sync.WaitGroup
	for range 3 {
		starting.Go(func() { assert.Equal(t, http.StatusOK, s.serve("").Get("/readyz").Status) })
	}
	starting.Wait()
	apptest.AwaitRow(t, s.db(), "SELECT FROM goose_db_version HAVING count(*) = count(DISTINCT version_id)")
	s.run("verify")
}

func TestADatabaseThatFallsSilentIsA503Too(t *testing.T) {
	t.Parallel()
	s := newSite(t, sandbox.SupplierOptions{}, "")
	network := newRelay(t, s.url)
	s.use(network.url)
	api := s.serve(s.adminKey())
	api.Get("/v1/orders").Want(http.StatusOK)

	network.silent.Store(true)
	asked := time.Now()
	api.Get("/v1/orders").WantProblem(http.StatusServiceUnavailable, "unavailable")
	require.Less(t, time.Since(asked), 20*time.Second)
	network.silent.Store(false)
	require.Eventually(t, func() bool { return api.Get("/v1/orders").Status == http.StatusOK }, time.Minute, 100*time.Millisecond)
}

func TestRecoverFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := newSite(t, sandbox.SupplierOptions{}, "timeout = \"2s\"\nsettle_window = \"0s\"")
	key := s.adminKey()
	api := s.serve(key)
	api.PutCatalogue()
	customer := api.Customer("20.00")
	backup := pgtest.Dump(t, s.url)
	request := apptest.JSON{"customer_id": customer, "sku": "com", "name": "example.com"}
	order := api.PostKey("the-lost-key", "/v1/orders", request).Accepted()
	api.AwaitOrder(order, "fulfilled")
	api.kill()

	s.use(pgtest.Restore(t, backup))
	require.Contains(t, s.run("recover"), "purchase of example.com")
	require.Contains(t, s.refused("resume", "recovery", "--reason", "impatience"), "api recover finish")
	api = s.serve(key)
	api.PostKey("the-lost-key", "/v1/orders", request).WantProblem(http.StatusServiceUnavailable, "recovering")
	s.run("recover", "adopt", api.Get("/v1/recovery/findings").Text("data.0.id"), "--customer", customer, "--sku", "com", "--reason", "it is theirs")
	require.Contains(t, s.run("recover", "list"), "Findings left: 0")
	require.Eventually(t, func() bool {
		_, _, err := s.try("recover", "finish", "--reason", "nothing is left")
		return err == nil
	}, time.Minute, 500*time.Millisecond)

	require.Equal(t, order, api.PostKey("the-lost-key", "/v1/orders", request).Accepted())
	api.WantWallet(customer, "8.00", "0.00")
	require.Len(t, s.supplier.Orders(), 1)
	s.run("verify")
}

func TestAdoptAStatedPaymentFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := newSite(t, sandbox.SupplierOptions{}, "[gateways.play]\ntype = \"sandbox\"")
	api := s.serve(s.adminKey())
	customer, topUp := api.Customer("0"), string(id.New[payments.TopUpID]())
	require.Contains(t, s.run("recover"), "--payment")
	s.run("recover", "adopt", api.Get("/v1/recovery/findings").Text("data.0.id"), "--customer", customer, "--reason", "in the dashboard",
		"--payment-id", "P1", "--payment-top-up", topUp, "--payment-amount", "20.00", "--payment-currency", "EUR",
		"--payment-at", "2020-01-04T09:00:00Z", "--payment-automatic")
	api.Get("/v1/top-ups/"+topUp).Has("state", "paid", "payment_id", "P1", "automatic", "true")
	api.WantWallet(customer, "20.00", "0.00")
}
