package renewals_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/sandbox"
)

// renewing returns a domain whose automatic renewal has been sent, with 50.00 in the wallet.
func renewing(w world, faults ...sandbox.Fault) (customer, service, order string) {
	customer = w.Customer("62.00")
	service = w.Buy(customer, "com", "example.com")
	w.Supplier.Script("example.com", catalog.Renew, faults...)
	w.RenewOn("2027-12-21")
	return customer, service, w.orders(service, "id")[0]
}

func TestAnErrorThatRenewedIsFoundAndNotRepeated(t *testing.T) {
	for name, outage := range map[string]time.Duration{"at once": 0, "after the key has expired": 30 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			w := start(t, nil)
			customer, service, order := renewing(w, sandbox.ActedThen500)
			w.WantOrder(order, "in_doubt")
			w.WantWallet(customer, "50.00", "12.00")

			w.Supplier.SetHealth(sandbox.Down)
			w.Pass(outage)
			for range 3 {
				w.Post("/v1/orders/"+order+"/reread", nil).Want(http.StatusOK)
				w.Renew()
			}
			w.WantWallet(customer, "50.00", "12.00")
			w.Supplier.SetHealth(sandbox.Up)
			w.Pass(time.Minute)
			w.Renew()

			w.WantWallet(customer, "38.00", "0.00")
			w.service(service).Has("paid_through", "2029-01-04")
			require.Equal(t, 1, w.Supplier.Requests("example.com", catalog.Renew))
		})
	}
}

func TestEveryRouteToAFailureHasOneOutcome(t *testing.T) {
	poll := func(w world, _ string) { w.Pass(10 * time.Second) }
	webhook := func(w world, _ string) { w.Supplier.FlushWebhooks() }
	button := func(w world, order string) { w.Post("/v1/orders/"+order+"/reread", nil) }
	for name, routes := range map[string][]func(world, string){
		"poll": {poll}, "webhook": {webhook}, "button": {button}, "all": {poll, webhook, button},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, nil)
			customer, service, order := renewing(w, sandbox.Pending)
			w.WantOrder(order, "pending")
			if name == "webhook" || name == "all" {
				w.Webhooks()
			}
			w.Supplier.Fail(id.Order(order))
			var racing sync.WaitGroup
			for _, learn := range routes {
				racing.Go(func() { learn(w, order) })
			}
			racing.Wait()
			w.Clock.Advance(time.Second)
			w.Renew()

			w.WantWallet(customer, "50.00", "0.00")
			w.wantEvents(map[string]int{"order.failed": 1, "service.renewal_failed": 1})
			require.Contains(t, w.service(service).Text("next_attempt_at"), "2027-12-21T13:00")
			require.Equal(t, []string{"failed", "fulfilled"}, w.orders(service, "state"))

			w.Clock.Advance(time.Hour)
			w.Renew()
			require.Equal(t, []string{"fulfilled", "failed", "fulfilled"}, w.orders(service, "state"))
			w.service(service).Has("next_attempt_at", "", "paid_through", "2029-01-04")
		})
	}
}

func TestARenewalIsNotBoughtAtAPremium(t *testing.T) {
	w := start(t, nil)
	customer, service, order := renewing(w, sandbox.Premium, sandbox.Premium)
	w.WantOrder(order, "failed").Has("failure.code", "price_changed")
	require.Equal(t, []string{"renewal_failing"}, w.OpenDiscrepancies())
	w.RenewOn("2027-12-22")
	require.Equal(t, []string{"renewal_failing"}, w.OpenDiscrepancies())
	w.WantWallet(customer, "50.00", "0.00")
	require.Zero(t, w.Supplier.Count("example.com", catalog.Renew))

	w.do(service, "price", body{"price": "40.00", "reason": "a premium name"}).Want(http.StatusOK)
	w.Renew()
	w.WantWallet(customer, "10.00", "0.00")
	require.Empty(t, w.OpenDiscrepancies())
}

func TestAFundedRenewalThatFailsOrSticksNeverSuspends(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("3.00")
	service := w.Buy(customer, "gb", number)
	w.RenewOn("2027-02-04")
	w.Supplier.Script(number, catalog.Renew, sandbox.Refused, sandbox.Refused, sandbox.Refused, sandbox.Pending)
	w.Credit(customer, "3.00")

	w.RenewOn("2027-02-10", "2027-02-12")
	require.Empty(t, w.OpenDiscrepancies())
	w.RenewOn("2027-02-20", "2027-02-21", "2027-03-01")
	require.Equal(t, []string{"pending", "failed", "failed", "failed", "fulfilled"}, w.orders(service, "state"))
	require.Equal(t, []string{"renewal_failing"}, w.OpenDiscrepancies())
	w.service(service).Has("state", "past_due", "grace_until", "")

	w.Supplier.Finish(id.Order(w.orders(service, "id")[0]))
	w.Pass(time.Minute)
	w.service(service).Has("state", "active", "paid_through", "2027-03-04")
	require.Empty(t, w.OpenDiscrepancies())
	w.wantEvents(map[string]int{"service.suspended": 0})
}

func TestARenewalThatMayHaveBeenSentWaitsForConsent(t *testing.T) {
	w := start(t, nil)
	customer, service, order := renewing(w, sandbox.RequestLost)
	w.Post("/v1/orders/"+order+"/resolve", body{"outcome": "failed", "reason": "not in their console"}).Want(http.StatusOK)
	w.RenewOn("2027-12-22", "2028-02-01")
	w.service(service).Has("state", "active", "waiting_for", "needs_consent")
	require.Equal(t, []string{"renewal_blocked"}, w.OpenDiscrepancies())

	w.Post("/v1/orders/"+order+"/consent", because).Want(http.StatusOK)
	w.Renew()
	w.service(service).Has("paid_through", "2029-01-04", "waiting_for", "")
	w.WantWallet(customer, "38.00", "0.00")
	require.Empty(t, w.OpenDiscrepancies())
}

func TestTwoActionsThatBothFailEachWaitTheirTurn(t *testing.T) {
	w := start(t, withTerms(table{"renews_itself": true}))
	service := w.Buy(w.Customer("3.00"), "gb", number)
	w.Supplier.Script(number, "", sandbox.Refused, sandbox.Refused, sandbox.Refused)
	w.do(service, "cancel", nil).Want(http.StatusOK)
	w.RenewOn("2027-02-04")
	require.Equal(t, []string{"release", "stop_renewal", "purchase"}, w.orders(service, "action"))
	w.RenewOn("2027-02-05")
	w.service(service).Has("state", "ended")
}
