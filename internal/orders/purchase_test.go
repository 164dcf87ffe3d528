package orders_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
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
