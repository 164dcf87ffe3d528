package orders_test

import (
	"strings"
	"testing"
	"time"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/sandbox"
)

type table = config.Table

// The generic supplier's default timeout and settle window, and a little more.
const pastTheWindow = 12 * time.Minute

// withoutKeys is a supplier that ignores idempotency keys, and is known to.
func withoutKeys() apptest.Options {
	return apptest.Options{
		Supplier: sandbox.SupplierOptions{NoKeys: true},
		Settings: table{"suppliers": table{"acme": table{"key_lifetime": "0s"}}},
	}
}

// doubt is a 12.00 order for example.com, from a wallet of 12.00, whose first attempt has been made.
type doubt struct {
	*apptest.World
	customer, order string
}

func startDoubt(t *testing.T, options apptest.Options, faults ...sandbox.Fault) doubt {
	t.Helper()
	d := doubt{World: apptest.New(t, options)}
	d.customer = d.Customer("12.00")
	d.Supplier.Script("example.com", catalog.Purchase, faults...)
	d.order = d.Order(d.customer, "com", "example.com").Accepted()
	d.Settle()
	return d
}

func (d doubt) sent() int   { return d.Supplier.Requests("example.com", catalog.Purchase) }
func (d doubt) bought() int { return d.Supplier.Count("example.com", catalog.Purchase) }

// keys returns the upstream key of each attempt.
func (d doubt) keys() []string {
	var keys []string
	for _, message := range d.Get("/v1/orders/" + d.order + "/timeline?limit=500").List(`data.#(kind=="attempt")#.message`) {
		keys = append(keys, message[strings.LastIndex(message, " ")+1:])
	}
	return keys
}

func (d doubt) resolve(outcome string) apptest.Response {
	return d.Post("/v1/orders/"+d.order+"/resolve", apptest.JSON{"outcome": outcome, "reason": "Asked the supplier."})
}
