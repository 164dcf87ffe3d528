package recovery_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
)

type body = apptest.JSON

// window outlasts the sandbox's timeout and settle window.
const window = 12 * time.Minute

var why = body{"reason": "after the restore"}

// careless is a supplier that would do anything twice.
var careless = apptest.Options{
	Supplier: sandbox.SupplierOptions{NoKeys: true, NoExpiryGuard: true},
	Settings: config.Table{"suppliers": config.Table{"acme": config.Table{"key_lifetime": "0s"}}},
}

func begin(w *apptest.World) {
	w.T.Helper()
	require.NoError(w.T, w.DB.Tx(w.T.Context(), func(tx *postgres.Tx) error {
		_, err := w.App.Recovery().Begin(w.T.Context(), tx, access.Decision{Actor: "test", Reason: "restored"}, time.Time{})
		return err
	}))
}

func check(w *apptest.World) apptest.Response {
	w.T.Helper()
	w.Post("/v1/recovery/check", body{}).Want(http.StatusOK)
	return w.Get("/v1/recovery/findings").Want(http.StatusOK)
}

func adopt(w *apptest.World, finding string, adoption body) apptest.Response {
	w.T.Helper()
	adoption["reason"] = "it is in the storefront's log"
	return w.Post("/v1/recovery/findings/"+finding+"/adopt", adoption)
}

func finish(w *apptest.World) {
	w.T.Helper()
	w.Pass(window)
	require.Empty(w.T, check(w).List("data.#.summary"))
	w.Post("/v1/recovery/finish", why).Want(http.StatusOK)
}

// inventoryOnly is a supplier with no history of orders, as most real ones are.
type inventoryOnly struct {
	upstream.Supplier
	upstream.Inventory
	upstream.Biller
}

func TestReplaysAfterARestoreBuyNothingTwice(t *testing.T) {
	t.Parallel()
	for _, listing := range []string{"history", "inventory"} {
		t.Run(listing, func(t *testing.T) {
			t.Parallel()
			old := apptest.New(t, careless)
			customer := old.Customer("500.00")
			domain, licence := old.Buy(customer, "com", "kept.com"), old.Buy(customer, "mail", "team.com", body{"quantity": 2})
			old.Pass(window)
			purchase := func(name string) body { return body{"customer_id": customer, "sku": "com", "name": name} }
			requests := []struct {
				key, path string
				body      body
			}{
				{"key-claimed", "/v1/orders", purchase("claimed.com")},
				{"key-queued", "/v1/orders", purchase("queued.com")},
				{"key-later", "/v1/orders", purchase("later.com")},
				{"key-renewal", "/v1/services/" + domain + "/renewals", body{"paid_through": "2028-01-04"}},
				{"key-seats", "/v1/services/" + licence + "/seats", body{"quantity": 5, "current_quantity": 2}},
			}
			first := map[string]string{}
			send := func(from, to int) {
				for _, r := range requests[from:to] {
					first[r.key] = old.PostKey(r.key, r.path, r.body).Accepted()
				}
			}

			send(0, 1)
			inFlight, err := old.App.Orders.Queues()["acme"].Claim(t.Context(), 1)
			require.NoError(t, err)
			send(1, 2)
			backup := old.Backup()
			inFlight[0](t.Context())
			send(2, len(requests))
			old.Settle()
			balance := old.Get("/v1/customers/" + customer + "/wallet").Text("balance")

			w := old.Restore(backup)
			if link := w.App.Suppliers["acme"]; listing == "inventory" {
				link.Adapter = inventoryOnly{link.Adapter, link.Adapter.(upstream.Inventory), link.Adapter.(upstream.Biller)}
				w.App.Suppliers["acme"] = link
			}
			begin(w)
			for _, r := range requests[2:] {
				w.PostKey(r.key, r.path, r.body).WantProblem(http.StatusServiceUnavailable, "recovering")
			}
			w.Post("/v1/pauses/recovery/resume", why).WantProblem(http.StatusUnprocessableEntity, "recovery_unfinished")
			w.Pass(window) // re-reads go on
			w.WantOrder(first["key-claimed"], "fulfilled")
			w.WantOrder(first["key-queued"], "fulfilled")

			findings := check(w)
			require.ElementsMatch(t, []string{"later.com", "kept.com", "team.com"}, findings.List("data.#.evidence.name"))
			w.Post("/v1/recovery/finish", why).WantProblem(http.StatusConflict, "findings_open")
			for _, finding := range findings.List("data.#.id") {
				adopt(w, finding, body{"customer_id": customer, "sku": "com"}).Want(http.StatusOK)
				adopt(w, finding, body{"customer_id": customer, "sku": "com"}).WantProblem(http.StatusUnprocessableEntity, "already_closed")
			}
			finish(w)

			for _, r := range requests {
				order := w.PostKey(r.key, r.path, r.body).Accepted()
				w.WantOrder(order, "fulfilled")
				if listing == "history" {
					require.Equal(t, first[r.key], order, "it keeps the id that the storefront was given")
				}
			}
			w.Pass(window)
			for name, action := range map[string]catalog.Action{
				"claimed.com": catalog.Purchase, "queued.com": catalog.Purchase, "later.com": catalog.Purchase,
				"kept.com": catalog.Renew, "team.com": catalog.SetQuantity,
			} {
				require.Equal(t, 1, w.Supplier.Count(name, action), name)
			}
			w.WantWallet(customer, balance, "0.00")
			w.Get("/v1/services/"+domain).Has("paid_through", "2029-01-04")
			w.Get("/v1/services/"+licence).Has("quantity", "5")
			require.Empty(t, w.OpenDiscrepancies())
			w.Order(customer, "com", "later.com").WantProblem(http.StatusUnprocessableEntity, "not_available")
			w.Buy(customer, "com", "new.com")
		})
	}
}

func TestAnOrderThatLooksAbsentWaitsOutAWindowFromNow(t *testing.T) {
	t.Parallel()
	old := apptest.New(t, careless)
	customer := old.Customer("100.00")
	late, unsent, cancelled := old.Order(customer, "com", "delayed.com").Accepted(), old.Order(customer, "com", "unsent.com").Accepted(), old.Order(customer, "com", "dropped.com").Accepted()
	backup := old.Backup()
	old.Post("/v1/orders/"+cancelled+"/cancel", body{}).Want(http.StatusOK)
	old.Clock.Advance(48 * time.Hour)
	old.Supplier.Script("", catalog.Purchase, sandbox.RequestLost, sandbox.RequestLost)
	old.Step()

	w := old.Restore(backup)
	begin(w)
	w.Pass(5 * time.Minute)
	w.WantOrder(unsent, "in_doubt")
	w.Post("/v1/orders/"+cancelled+"/cancel", body{}).Want(http.StatusConflict)
	require.Empty(t, check(w).List("data"))
	w.Post("/v1/recovery/finish", why).WantProblem(http.StatusConflict, "check_needed")

	w.Supplier.ActLate(id.Order(late))
	w.Pass(window)
	w.WantOrder(late, "fulfilled")
	w.WantOrder(unsent, "queued")
	w.Post("/v1/orders/"+cancelled+"/cancel", body{}).Want(http.StatusOK)
	require.Zero(t, w.Supplier.Count("unsent.com", catalog.Purchase))

	finish(w)
	w.Settle()
	w.WantOrder(unsent, "fulfilled")
	require.Len(t, w.Supplier.Orders(), 2)
	w.WantWallet(customer, "76.00", "0.00")
}

func TestAnUpstreamThatCannotBeListedIsAFinding(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{Settings: config.Table{"gateways": config.Table{"pay": config.Table{"type": "sandbox"}}}})
	begin(w)
	w.Pass(window)
	w.Supplier.BreakListings(true)
	require.Equal(t, []string{"acme", "acme", "acme", "pay"}, check(w).List(`data.#(kind=="recovery_unlisted")#.upstream`))
	w.Post("/v1/recovery/finish", why).WantProblem(http.StatusConflict, "findings_open")

	w.Supplier.BreakListings(false)
	left := check(w).Has("data.#", "1").Text("data.0.id")
	adopt(w, left, body{}).WantProblem(http.StatusUnprocessableEntity, "not_adoptable")
	w.Post("/v1/discrepancies/"+left+"/resolve", why).Want(http.StatusOK)
	finish(w)
}

func TestAdoptingNeedsFundsOrNoChargeAndFollowsAPendingOrder(t *testing.T) {
	t.Parallel()
	old := apptest.New(t, apptest.Options{})
	customer := old.Customer("0")
	backup := old.Backup()
	old.Credit(customer, "50.00")
	old.Supplier.Script("", catalog.Purchase, sandbox.Pending)
	order := old.Order(customer, "com", "waiting.com").Accepted()
	old.Settle()

	w := old.Restore(backup)
	begin(w)
	finding := check(w).Has("data.#", "1").Text("data.0.id")
	adopt(w, finding, body{}).Want(http.StatusBadRequest)
	adopt(w, finding, body{"customer_id": customer, "sku": "com"}).Want(http.StatusPaymentRequired)
	adopt(w, finding, body{"customer_id": customer, "sku": "com", "no_charge": true}).Want(http.StatusOK)
	w.WantOrder(order, "pending")
	w.Supplier.Finish(id.Order(order))
	finish(w)
	w.WantOrder(order, "fulfilled")
	w.WantWallet(customer, "0.00", "0.00")
}

func TestOldCursorsSkipNothingAndNoLedgerIDIsGivenTwice(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("100.00")
	w.Get("/v1/events")
	backup := w.Backup()
	given := map[string]bool{}
	w.Buy(customer, "com", "lost.com")
	given[w.Credit(customer, "1.00").Text("id")] = true
	cursor := w.Get("/v1/events").Text("next_cursor")

	for range 2 { // the same backup, twice
		w.Clock.Advance(time.Second)
		w = w.Restore(backup)
		begin(w)
		for range 10 { // so that the old position exists again
			transaction := w.Credit(customer, "1.00").Text("id")
			require.False(t, given[transaction])
			given[transaction] = true
		}
		resumed := w.Get("/v1/events?cursor="+cursor).Want(http.StatusOK).Has("data.0.type", "recovery.begun", "data.#", "11")
		cursor = resumed.Text("next_cursor")
		w.Get("/v1/events?cursor="+cursor).Has("data.#", "0")
	}
}
