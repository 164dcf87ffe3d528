package recovery_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
)

func TestAReplayFindsItsOrderThoughItCouldNotBePricedNow(t *testing.T) {
	t.Parallel()
	old := apptest.New(t, careless)
	customer := old.Customer("100.00")
	request := func(name string, quoted bool) body {
		item := body{"customer_id": customer, "sku": "com", "name": name}
		if quoted {
			item["quote_id"] = old.Post("/v1/quotes", item).Want(http.StatusCreated).Text("id")
		}
		return item
	}
	requests := map[string]body{"key-expired": request("expired.com", true), "key-off-sale": request("off-sale.com", false)}
	backup := old.Backup()
	requests["key-lost"] = request("lost.com", true)
	first := map[string]string{}
	for key, r := range requests {
		first[key] = old.PostKey(key, "/v1/orders", r).Accepted()
	}
	old.Pass(48 * time.Hour)

	w := old.Restore(backup)
	begin(w)
	for _, finding := range check(w).List("data.#.id") {
		adopt(w, finding, body{"customer_id": customer, "sku": "com"}).Want(http.StatusOK)
	}
	finish(w)
	w.PutProduct("com", "12.00", body{"kind": "domain", "period": "year", "tld": "com", "on_sale": false})
	for key, r := range requests {
		require.Equal(t, first[key], w.PostKey(key, "/v1/orders", r).Accepted(), key)
	}
	w.WantWallet(customer, "64.00", "0.00")
	w.Order(customer, "com", "new.com").WantProblem(http.StatusUnprocessableEntity, "not_available")
}
