package renewals_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/services"
)

type (
	table = config.Table
	body  = apptest.JSON
)

const number = "+442079460001"

var because = body{"reason": "checked with the supplier"}

// world is an instance whose clock starts on 4 January 2027.
type world struct{ *apptest.World }

func start(t *testing.T, settings table) world {
	t.Helper()
	t.Parallel()
	return world{apptest.New(t, apptest.Options{Settings: settings})}
}

// withTerms returns the settings that give the sandbox some terms.
func withTerms(terms table) table { return table{"suppliers": table{"acme": terms}} }

func (w world) service(service string) apptest.Response {
	w.T.Helper()
	return w.Get("/v1/services/" + service).Want(http.StatusOK)
}

func (w world) do(service, action string, with any) apptest.Response {
	w.T.Helper()
	return w.Post("/v1/services/"+service+"/"+action, with)
}

// orders returns one field of each of a service's orders, newest first.
func (w world) orders(service, field string) []string {
	w.T.Helper()
	return w.Get("/v1/orders?service_id=" + service).Want(http.StatusOK).List("data.#." + field)
}

func (w world) wantEvents(counts map[string]int) {
	w.T.Helper()
	for name, count := range counts {
		require.Equal(w.T, count, w.CountEvents(name), name)
	}
}

// sweep reviews what is due, and leaves the orders queued.
func (w world) sweep() {
	w.T.Helper()
	_, err := w.App.Renewals.Sweep(w.T.Context())
	require.NoError(w.T, err)
}

// adopt brings in numbers that the supplier has already, as an import would.
func (w world) adopt(customer, sku, paidThrough, hold string, names ...string) (ids []string) {
	w.T.Helper()
	date, err := clock.ParseDate(paidThrough)
	require.NoError(w.T, err)
	var all []services.Service
	for _, name := range names {
		held := w.Supplier.AddResource(sandbox.Resource{Kind: catalog.Number, Name: name, ExpiresAt: date.Start(w.DB.Zone)})
		all = append(all, services.Service{
			ID: id.New[id.Service](), Customer: id.Customer(customer), Kind: catalog.Number, Name: name, SKU: sku, Supplier: "acme",
			ResourceID: held.ID, State: services.Active, Quantity: 1, Currency: "EUR", Period: catalog.Month,
			BillingDay: date.Day(), PaidThrough: date, AutoRenew: true, BillingHold: hold,
		})
		ids = append(ids, string(all[len(all)-1].ID))
	}
	require.NoError(w.T, w.DB.Tx(w.T.Context(), func(tx *postgres.Tx) error { return services.Insert(w.T.Context(), tx, all) }))
	_, err = w.DB.Exec(w.T.Context(), `INSERT INTO imported_rows (sort, external_id, bare_id, made, facts, imported_at)
		SELECT 'services', id, id, id, '{}', now() FROM unnest($1::text[]) id`, ids)
	require.NoError(w.T, err)
	return ids
}
