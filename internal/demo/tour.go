package demo

import (
	"crypto/rand"
	"fmt"
	"io"
	"math/big"
	"strings"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/sandbox"
)

// tour is the main job: it buys one of each kind, loses a reply on purpose, and
// checks the supplier's own count. It returns the customer.
func tour(shop *storefront, supplier *sandbox.Supplier, out io.Writer) (string, error) {
	say := func(format string, args ...any) {
		if shop.err == nil {
			fmt.Fprintf(out, format+"\n", args...)
		}
	}
	// Names of its own, so that it can run again on the same data.
	serial, _ := rand.Int(rand.Reader, big.NewInt(9000))
	tag := fmt.Sprint(1000 + serial.Int64())

	customer := shop.post("/v1/customers", fields{"external_id": "tour-" + rand.Text(), "name": "Example Ltd", "currency": "EUR", "tax_rate": "21"}).Get("id").String()
	credit := shop.post("/v1/customers/"+customer+"/credits", fields{"amount": "100.00", "currency": "EUR", "reference": "bank-" + rand.Text()})
	say("Credited %s EUR to %s.\n", credit.Get("amount"), customer)

	buy := func(sku, name string, quantity int) string {
		order := shop.order(fields{"customer_id": customer, "sku": sku, "name": name, "quantity": quantity})
		name = order.Get("name").String()
		bought := supplier.Count(name, catalog.Purchase)
		say("  %-8s %-24s %6s EUR  %s, purchases at the supplier: %d", order.Get("kind"), name, order.Get("total"), order.Get("state"), bought)
		if state := order.Get("state").String(); shop.err == nil && (state != "fulfilled" || bought != 1) {
			shop.err = fmt.Errorf("%s is %s and was bought %d times", name, state, bought)
		}
		return order.Get("id").String()
	}
	buy("com", "Example-"+tag+".com", 1)
	buy("us-number", "(202) 555-"+tag, 1)
	buy("mailbox", "team-"+tag+".example", 3)

	say("\nNow the supplier registers a domain and hangs up without replying:\n")
	lost := buy("com", "lost-reply-"+tag+".com", 1)
	say("")
	for _, step := range shop.get("/v1/orders/" + lost + "/timeline").Get("data").Array() {
		what := strings.TrimSpace(step.Get("kind").String() + " " + step.Get("outcome").String())
		say("    %s  %-18s -> %s", step.Get("at").Time().Format("15:04:05.000"), what, step.Get("state"))
	}

	say("\nThe statement shows each order once:\n")
	for _, line := range shop.get("/v1/customers/" + customer + "/statement").Get("data").Array() {
		say("  %-34s %7s %8s", line.Get("description"), line.Get("amount"), line.Get("balance"))
	}
	return customer, shop.err
}
