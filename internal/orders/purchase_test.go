package orders_test

import (
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/sandbox"
)

func TestEachKindIsDebitedOnceAndBoughtOnce(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("100.00")

	domain := w.Order(customer, "com", " Bücher.COM. ", apptest.JSON{"periods": 2}).Has("name", "xn--bcher-kva.com", "total", "24.00").Accepted()
	number := w.Order(customer, "gb", "(020) 7946-0001").Has("name", "+442079460001", "state", "queued").Accepted()
	licence := w.Order(customer, "mail", "lost-reply.example", apptest.JSON{"quantity": 3}).Accepted()
	w.WantWallet(customer, "100.00", "45.00")

	w.Settle()
	w.WantOrder(licence, "in_doubt")
	w.WantWallet(customer, "73.00", "18.00")
	w.Pass(time.Minute)

	w.WantWallet(customer, "55.00", "0.00")
	for order, paidThrough := range map[string]string{domain: "2029-01-04", number: "2027-02-04", licence: "2027-02-04"} {
		done := w.WantOrder(order, "fulfilled")
		w.Get("/v1/services/"+done.Text("service_id")).Has("state", "active", "paid_through", paidThrough, "name", done.Text("name"))
		require.Equal(t, 1, w.Supplier.Count(done.Text("name"), catalog.Purchase))
	}
	w.WantOrder(domain, "fulfilled").Has("cost.amount", "16.00", "cost.currency", "EUR", "margin", "8.00")
	require.Equal(t, []string{"attempt", "reply", "look_up"}, w.Get("/v1/orders/"+licence+"/timeline").List("data.#.kind"))
	require.Equal(t, "55.00", w.Get("/v1/customers/"+customer+"/statement?first=newest").Text("data.0.balance"))
	require.Equal(t, 3, w.CountEvents("order.fulfilled"))
	require.Equal(t, 1, w.CountEvents("domain.registered"))
}

func TestAnAcceptedOrderIsSentWithoutWaitingForThePoller(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{Live: true, Settings: table{"reconcile": table{"interval": "1h"}}})
	customer := w.Customer("12.00")
	w.Buy(customer, "com", "example.com")
	w.WantWallet(customer, "0.00", "0.00")
}

func TestAStuckSupplierDelaysNoOther(t *testing.T) {
	t.Parallel()
	other, err := sandbox.NewSupplier(sandbox.SupplierOptions{})
	require.NoError(t, err)
	server := httptest.NewServer(other)
	t.Cleanup(server.Close)
	t.Cleanup(other.Close)
	w := apptest.New(t, apptest.Options{Live: true, Settings: table{"suppliers": table{
		"acme":  table{"concurrency": 1},
		"other": table{"type": "generic", "base_url": server.URL, "token": other.Token()},
	}}})
	w.PutProduct("net", "12.00", apptest.JSON{"kind": "domain", "period": "year", "tld": "net", "supplier": "other"})
	customer := w.Customer("36.00")

	gate := w.Supplier.Hold("stuck.com", catalog.Purchase, sandbox.BeforeActing)
	w.Order(customer, "com", "stuck.com").Accepted()
	<-gate.Reached()
	behind := w.Order(customer, "com", "behind.com").Accepted()
	w.Buy(customer, "net", "example.net")
	w.Get("/v1/orders/"+behind+"?wait=10ms").Want(200).Has("state", "queued")

	gate.Release()
	w.AwaitOrder(behind, "fulfilled")
}

func TestWaitEndsWhenAnotherInstanceSettlesTheOrder(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	order := w.Order(w.Customer("12.00"), "com", "example.com").Accepted()
	elsewhere := w.Serve(w.Twin())
	reply := make(chan apptest.Response)
	go func() { reply <- elsewhere.Get("/v1/orders/" + order + "?wait=1m") }()
	w.Settle()
	(<-reply).Has("state", "fulfilled")
}

func TestEveryMagicNameEndsAsDocumented(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{
		Live:     true,
		Supplier: sandbox.SupplierOptions{Delay: 50 * time.Millisecond},
		Settings: table{"suppliers": table{"acme": table{"timeout": "1s", "settle_window": "100ms"}}},
	})
	w.Webhooks()
	customer := w.Customer("200.00")
	ends := map[string]string{
		"lost-reply": "", "slow": "", "lost-request": "", "stored-500": "", "bought-500": "", "pending": "", "late": "", "no-balance": "",
		"webhooks-dropped": "", "webhooks-doubled": "", "webhooks-reordered": "",
		"rejected": "rejected", "refused": "not_available", "premium": "price_changed",
	}
	placed := map[string]string{}
	for word := range ends {
		placed[word] = w.Order(customer, "com", word).Accepted()
	}
	for word, failure := range ends {
		state, purchases := "fulfilled", 1
		if failure != "" {
			state, purchases = "failed", 0
		}
		w.AwaitOrder(placed[word], state).Has("failure.code", failure)
		require.Equal(t, purchases, w.Supplier.Count(word+".com", catalog.Purchase), word)
	}
	w.WantWallet(customer, "68.00", "0.00")
}

func TestASupplierWithOnlyTheRequiredRoutesStillSells(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{Supplier: sandbox.SupplierOptions{Minimal: true}})
	customer := w.Customer("12.00")
	w.Get("/v1/products/com/availability?name=example").WantProblem(422, "not_supported")
	quote := w.Post("/v1/quotes", apptest.JSON{"customer_id": customer, "sku": "com", "name": "example.com"}).Want(201).Text("id")
	service := w.Buy(customer, "com", "example.com", apptest.JSON{"quote_id": quote})
	w.Get("/v1/services/"+service).Has("paid_through", "2028-01-04")
}
