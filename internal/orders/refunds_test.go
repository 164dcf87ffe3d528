package orders_test

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/sandbox"
)

// refund asks for an amount of an order back, or with "" for all that is left.
func refund(c *apptest.Client, order, amount string) apptest.Response {
	body := apptest.JSON{"reference": rand.Text(), "reason": "Goodwill."}
	if amount != "" {
		body["amount"] = amount
	}
	return c.Post("/v1/orders/"+order+"/refunds", body)
}

func TestTaxAgreesInTheQuoteDebitStatementAndRefund(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	w.PutProduct("cheap", "0.99", apptest.JSON{"kind": "licence", "period": "month"})
	customer := w.Customer("10.00", apptest.JSON{"tax_rate": "21"})
	buy := func(name string) string {
		item := apptest.JSON{"customer_id": customer, "sku": "cheap", "name": name, "quantity": 3}
		w.Post("/v1/quotes", item).Has("tax", "0.62", "total", "3.59")
		order := w.Post("/v1/orders", item).Has("tax", "0.62", "total", "3.59").Accepted()
		w.Settle()
		w.Get("/v1/customers/"+customer+"/statement?first=newest").Has("data.0.amount", "-3.59", "data.0.tax", "-0.62", "data.0.balance", "6.41")
		return order
	}

	order := buy("whole.example")
	refund(w.Client, order, "").Want(201).Has("kind", "refund", "order_id", order, "amount", "3.59", "tax", "0.62", "balance", "10.00")

	order = buy("parts.example")
	refund(w.Client, order, "1.00").Has("tax", "0.17")
	refund(w.Client, order, "1.00").Has("tax", "0.17")
	refund(w.Client, order, "1.60").WantProblem(422, "exceeds_charge")
	refund(w.Client, order, "").Has("amount", "1.59", "tax", "0.28", "balance", "10.00")
	refund(w.Client, order, "").WantProblem(422, "exceeds_charge")
}

func TestParallelRefundsNeverPassTheCharge(t *testing.T) {
	t.Parallel()
	d := startDoubt(t, apptest.Options{})
	refund(d.As(access.Storefront), d.order, "").Want(403)
	require.Equal(t, map[int]int{201: 5}, together(5, func(int) apptest.Response {
		return d.Post("/v1/orders/"+d.order+"/refunds", apptest.JSON{"amount": "2.00", "reference": "ticket-1", "reason": "Sent twice."})
	}))
	require.Equal(t, map[int]int{201: 2, 422: 4}, together(6, func(int) apptest.Response { return refund(d.Client, d.order, "4.00") }))

	d.WantWallet(d.customer, "10.00", "0.00")
	require.Equal(t, 3, d.CountEvents("wallet.refunded"))
	require.Len(t, d.Get("/v1/orders/"+d.order+"/timeline").List(`data.#(code=="refund")#`), 3)
}

func TestOnlyAnOrderThatWasDebitedCanBeRefunded(t *testing.T) {
	t.Parallel()
	for ruling, status := range map[string]int{"charge": 201, "write_off": 422} {
		t.Run(ruling, func(t *testing.T) {
			t.Parallel()
			d := startDoubt(t, withoutKeys(), sandbox.RequestLost)
			refund(d.Client, "ord_none", "").Want(404)
			refund(d.Client, d.order, "").WantProblem(422, "not_charged")
			d.resolve("failed").Want(200)
			refund(d.Client, d.order, "").WantProblem(422, "not_charged")

			d.Supplier.ActLate(id.Order(d.order))
			d.Pass(time.Hour)
			d.resolve(ruling).Want(200)
			refund(d.Client, d.order, "").Want(status)
			d.WantWallet(d.customer, "12.00", "0.00")
		})
	}
}
