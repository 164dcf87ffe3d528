package recovery_test

import (
	"net/http"
	"testing"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/upstream"
)

// chargesOnly is a supplier whose inventory cannot be listed.
type chargesOnly struct {
	upstream.Supplier
	upstream.Biller
}

func TestARenewalFoundAsAChargeAndInTheInventoryIsDebitedOnce(t *testing.T) {
	t.Parallel()
	for _, kinds := range [][]string{{"expiry_differs", "recovery_charge"}, {"recovery_charge", "expiry_differs"}} {
		t.Run(kinds[0]+" first", func(t *testing.T) {
			t.Parallel()
			old := apptest.New(t, careless)
			customer := old.Customer("100.00")
			domain := old.Buy(customer, "com", "kept.com")
			old.Pass(20 * window)        // so that the purchase explains no later charge
			old.Credit(customer, "1.00") // the backup is dated by its last use
			backup := old.Backup()
			old.Post("/v1/services/"+domain+"/renewals", body{"paid_through": "2028-01-04"}).Accepted()
			old.Settle()

			w := old.Restore(backup)
			whole := w.App.Suppliers["acme"]
			partial := whole
			partial.Adapter = chargesOnly{whole.Adapter, whole.Adapter.(upstream.Biller)}
			w.App.Suppliers["acme"] = partial
			begin(w)
			check(w)
			w.App.Suppliers["acme"] = whole
			w.RunJob("inventory_acme")

			findings := w.Get("/v1/recovery/findings")
			first, second := findings.Text(`data.#(kind=="`+kinds[0]+`").id`), findings.Text(`data.#(kind=="`+kinds[1]+`").id`)
			adopt(w, first, body{}).Want(http.StatusOK)
			adopt(w, second, body{}).WantProblem(http.StatusUnprocessableEntity, "already_closed")
			w.WantWallet(customer, "77.00", "0.00")
			w.Get("/v1/services/"+domain).Has("paid_through", "2029-01-04")
		})
	}
}
