package inventory_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
)

const comparePath = "/v1/inventories/acme/compare"

// compare runs the scheduled comparison, once what was just ordered is no longer recent.
func compare(w *apptest.World) {
	w.T.Helper()
	w.Clock.Advance(time.Hour)
	w.RunJob("inventory_acme")
}

func TestGoneUpstreamIsFlaggedAndNotBilled(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{Supplier: sandbox.SupplierOptions{PageSize: 30}})
	customer := w.Customer("2500.00")
	gone := w.Buy(customer, "com", "gone.com")
	for i := range 99 {
		w.Order(customer, "com", fmt.Sprintf("kept%d.com", i)).Accepted()
	}
	w.Settle()
	resource, _ := w.Supplier.Resource(catalog.Domain, "gone.com")
	w.Supplier.RemoveResource(catalog.Domain, "gone.com")
	w.Clock.Advance(time.Hour)

	w.Supplier.BreakListings(true)
	w.Post(comparePath, nil).WantProblem(503, "listing_failed")
	require.Empty(t, w.OpenDiscrepancies())

	w.Supplier.BreakListings(false)
	w.Post(comparePath, nil).Want(200).Has("listed", "99", "differences.missing_at_supplier", "1")
	compare(w)
	w.Get("/v1/discrepancies").Has("data.#", "1", "data.0.kind", "missing_at_supplier", "data.0.service_id", gone, "data.0.at_risk", "12.00")
	w.Get("/v1/services/"+gone).Has("state", "active", "billing_hold", "missing_at_supplier")

	w.RenewOn("2028-01-04")
	w.WantWallet(customer, "112.00", "0.00") // 100 purchases and 99 renewals
	require.Zero(t, w.Supplier.Requests("gone.com", catalog.Renew))

	w.Supplier.AddResource(resource)
	w.Supplier.BreakListings(true)
	w.Post(comparePath, nil).WantProblem(503, "listing_failed")
	require.Len(t, w.OpenDiscrepancies(), 1, "a failed listing clears nothing")

	w.Supplier.BreakListings(false)
	compare(w)
	require.Empty(t, w.OpenDiscrepancies())
	w.Renew()
	w.Get("/v1/services/"+gone).Has("billing_hold", "", "paid_through", "2029-01-04")
	w.WantWallet(customer, "100.00", "0.00")
	w.As(access.Storefront).Post(comparePath, nil).Want(403)
}

func TestEachDifferenceIsRaisedOnceAndClearsWhenExplained(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("100.00")
	w.Buy(customer, "com", "example.com")
	w.Buy(customer, "mail", "example.com", apptest.JSON{"quantity": 3})
	w.Buy(customer, "gb", "+442079460001")
	compare(w)
	require.Empty(t, w.OpenDiscrepancies())

	domain, _ := w.Supplier.Resource(catalog.Domain, "example.com")
	short := domain
	short.ExpiresAt = domain.ExpiresAt.AddDate(0, -2, 0)
	w.Supplier.AddResource(short)
	w.Supplier.SetQuantity("example.com", 5)
	w.Supplier.AddResource(sandbox.Resource{Kind: catalog.Domain, Name: "stranger.com"})
	compare(w)
	compare(w)
	require.ElementsMatch(t, []string{"expiry_differs", "seats_differ", "unknown_resource"}, w.OpenDiscrepancies())

	stranger := w.Get("/v1/discrepancies?kind=unknown_resource").Text("data.0.id")
	w.Post("/v1/discrepancies/"+stranger+"/resolve", apptest.JSON{"reason": "our own"}).Want(200)
	w.Supplier.AddResource(domain)
	w.Supplier.SetQuantity("example.com", 3)
	compare(w)
	require.Empty(t, w.OpenDiscrepancies())

	w.Supplier.RemoveResource(catalog.Licence, "example.com")
	compare(w)
	require.Equal(t, []string{"missing_at_supplier"}, w.OpenDiscrepancies(), "the domain does not stand in for the licence")
}

// paused is a supplier whose listing is read whole, and handed over only after something else has happened.
type paused struct {
	upstream.Supplier
	meanwhile func()
}

func (p paused) Resources(ctx context.Context) iter.Seq2[upstream.Resource, error] {
	return func(yield func(upstream.Resource, error) bool) {
		var listed []upstream.Resource
		for resource, err := range p.Supplier.(upstream.Inventory).Resources(ctx) {
			if err != nil {
				yield(resource, err)
				return
			}
			listed = append(listed, resource)
		}
		p.meanwhile()
		_ = slices.ContainsFunc(listed, func(r upstream.Resource) bool { return !yield(r, nil) })
	}
}

func compareWhile(w *apptest.World, meanwhile func()) error {
	comparer, link := *w.App.Inventory, w.App.Suppliers["acme"]
	link.Adapter = paused{link.Adapter, meanwhile}
	comparer.Suppliers = upstream.Suppliers{"acme": link}
	_, err := comparer.Compare(w.T.Context(), "acme")
	return err
}

func TestOrdersDuringAListingRaiseNoAlarm(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("100.00")
	licence := w.Buy(customer, "mail", "seats.example")
	w.Clock.Advance(time.Hour)
	doubtful := w.Order(customer, "com", "lost-reply.com").Accepted()
	w.Settle()
	w.WantOrder(doubtful, "in_doubt")

	require.NoError(t, compareWhile(w, func() {
		var waiting int
		require.NoError(t, w.DB.QueryRow(t.Context(),
			"SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'").Scan(&waiting))
		require.Zero(t, waiting)
		w.Post("/v1/services/"+licence+"/seats", apptest.JSON{"quantity": 4, "current_quantity": 1}).Accepted()
		w.Buy(customer, "com", "meanwhile.com")
		w.Clock.Advance(24 * time.Hour)
	}))
	require.Empty(t, w.OpenDiscrepancies())
}

func TestAnOlderListingDoesNotUndoANewerOne(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	w.Buy(w.Customer("12.00"), "com", "example.com")
	require.ErrorContains(t, compareWhile(w, func() {
		w.Supplier.RemoveResource(catalog.Domain, "example.com")
		compare(w)
	}), "taken over")
	require.Equal(t, []string{"missing_at_supplier"}, w.OpenDiscrepancies())
}

func TestBoughtAfterReleaseIsOneDiscrepancyThatCanBeSettled(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before, after   time.Duration // that the order's own watch runs, around the purchase
		ruling, balance string
	}{
		"only the inventory finds it": {before: 40 * 24 * time.Hour, ruling: "charge", balance: "0.00"},
		"the inventory is first":      {ruling: "write_off", balance: "12.00"},
		"the watch is first":          {after: 24 * time.Hour, ruling: "charge", balance: "0.00"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := apptest.New(t, apptest.Options{})
			customer := w.Customer("12.00")
			order := w.Order(customer, "com", "lost-request.com").Accepted()
			w.Settle()
			resolve := func(outcome string) apptest.Response {
				return w.Post("/v1/orders/"+order+"/resolve", apptest.JSON{"outcome": outcome, "reason": "asked the supplier"}).Want(200)
			}
			resolve("failed")
			w.Pass(c.before)
			require.True(t, w.Supplier.ActLate(id.Order(order)))
			w.Pass(c.after)
			compare(w)
			compare(w)
			w.Pass(time.Hour)
			w.Get("/v1/discrepancies").Has("data.#", "1", "data.0.kind", "bought_after_release", "data.0.order_id", order)
			w.WantWallet(customer, "12.00", "0.00")

			resolve(c.ruling).Has("cost.amount", "8.00")
			w.WantWallet(customer, c.balance, "0.00")
			w.Pass(24 * time.Hour)
			compare(w)
			require.Empty(t, w.OpenDiscrepancies())
			require.Equal(t, 1, w.Supplier.Count("lost-request.com", catalog.Purchase))
		})
	}
}

func TestASupplierWithNoInventoryIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{Supplier: sandbox.SupplierOptions{Minimal: true}})
	w.Buy(w.Customer("12.00"), "com", "example.com")
	compare(w)
	w.Post(comparePath, nil).WantProblem(422, "not_supported")
	require.Empty(t, w.OpenDiscrepancies())
}

func TestAMissingServiceCanBeEndedOrBilledOnAnOperatorsWord(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("100.00")
	kept, left := w.Buy(customer, "com", "kept.com"), w.Buy(customer, "gb", "+442079460001")
	w.Supplier.RemoveResource(catalog.Domain, "kept.com")
	w.Supplier.RemoveResource(catalog.Number, "+442079460001")
	compare(w)

	why := apptest.JSON{"reason": "asked the supplier"}
	w.Post("/v1/discrepancies/"+w.Get("/v1/discrepancies").Text(`data.#(service_id=="`+kept+`").id`)+"/resolve", why).Want(200)
	w.Post("/v1/services/"+kept+"/lift-hold", apptest.JSON{"reason": "asked the supplier", "paid_through": "2028-01-04"}).Want(200)
	w.Post("/v1/services/"+left+"/release", why).Accepted()
	w.Settle()
	compare(w)
	require.Empty(t, w.OpenDiscrepancies())
	w.Get("/v1/services/"+kept).Has("billing_hold", "")
	w.Get("/v1/services/"+left).Has("state", "ended")
}
