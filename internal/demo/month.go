package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"

	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/sandbox"
)

// A little over a month, so that the first monthly services come up for renewal.
const historyDays = 36

// pastClock runs behind the real one until the month has caught up.
type pastClock struct{ behind atomic.Int64 }

func (c *pastClock) Now() time.Time { return time.Now().UTC().Add(-time.Duration(c.behind.Load())) }

func (c *pastClock) setBehind(span time.Duration) { c.behind.Store(int64(span)) }

// month trades through the API for the days before today. Nothing runs in the
// background meanwhile: it does the work that is due itself, between jumps of the clock.
type month struct {
	*demo
	instance *app.App
	shop     *storefront
	dice     *rand.Rand

	customers []string
	licences  []string
	serial    int
}

var (
	places = []string{"Harbour", "Juniper", "Northgate", "Old Mill", "Saffron", "Tidewater", "Upland"}
	trades = []string{"Bakery", "Cycles", "Dental", "Joinery", "Studio", "Travel"}
)

func (m *month) run(ctx context.Context) error {
	m.dice = rand.New(rand.NewPCG(1, 2)) //nolint:gosec // sample data
	for left := historyDays; left > 0; left-- {
		m.clock.setBehind(time.Duration(left)*24*time.Hour + time.Duration(m.dice.IntN(240))*time.Minute)
		m.trade(ctx, historyDays-left)
		m.catchUp(ctx)
	}

	// What an operator would find this morning: an order whose reply was lost and
	// whose record cannot be read, and a statement that is wrong in three ways.
	m.clock.setBehind(5 * time.Hour)
	m.unreadable.Store(new(m.order(m.customers[1], "com", "lost-reply-juniper.com", 1).Get("id").String()))
	m.catchUp(ctx)
	m.supplier.EditCharges(misstate)

	m.clock.setBehind(0)
	m.catchUp(ctx)
	for range 2 { // the charts count what the run before them saw
		for _, job := range m.instance.Jobs() {
			m.shop.fail(job.Run(ctx))
		}
	}
	return m.shop.err
}

// trade is one day's business.
func (m *month) trade(ctx context.Context, day int) {
	switch {
	case day == 0: // this one's wallet will not cover the renewal
		m.order(m.enrol(ctx, "5.00"), "us-number", "+12025550100", 1)
		m.customers = nil
		m.enrol(ctx, "400.00")
		m.enrol(ctx, "400.00")
	case day%3 == 0:
		m.enrol(ctx, "400.00")
	}
	for range 2 + m.dice.IntN(4) {
		m.serial++
		customer := m.customers[m.dice.IntN(len(m.customers))]
		label := fmt.Sprintf("%s-%d", strings.ToLower(trades[m.dice.IntN(len(trades))]), m.serial)
		switch roll := m.dice.IntN(20); {
		case roll < 9:
			m.order(customer, "com", label, 1)
		case roll < 13:
			m.order(customer, "us-number", fmt.Sprintf("+1303555%04d", 100+m.serial), 1)
		case roll < 17:
			m.licences = append(m.licences, m.order(customer, "mailbox", label+".example", 2+m.dice.IntN(4)).Get("id").String())
		default:
			m.order(customer, "com", []string{"refused-", "lost-reply-", "bought-500-"}[m.dice.IntN(3)]+label, 1)
		}
		if m.shop.get("/v1/customers/"+customer+"/wallet").Get("available").Int() < 150 {
			m.topUp(ctx, customer, "250.00")
		}
	}
	m.catchUp(ctx)

	if len(m.licences) == 0 {
		return
	}
	latest := m.shop.get("/v1/orders/" + m.licences[len(m.licences)-1])
	switch service := "/v1/services/" + latest.Get("service_id").String(); day % 12 {
	case 5:
		seats := m.shop.get(service).Get("quantity").Int()
		m.shop.post(service+"/seats", fields{"current_quantity": seats, "quantity": seats + 2})
	case 10:
		m.shop.post("/v1/orders/"+latest.Get("id").String()+"/refunds",
			fields{"amount": "6.00", "reference": fmt.Sprint("goodwill-", day), "reason": "Goodwill, after a slow set-up."})
	}
}

func (m *month) enrol(ctx context.Context, funds string) string {
	m.serial++
	n := len(m.customers) + m.serial
	customer := m.shop.post("/v1/customers", fields{
		"external_id": fmt.Sprint("shop-", 1000+m.serial), "currency": "EUR", "tax_rate": "21",
		"name": places[len(m.customers)%len(places)] + " " + trades[n%len(trades)],
	}).Get("id").String()
	m.customers = append(m.customers, customer)
	m.topUp(ctx, customer, funds)
	return customer
}

// topUp pays on the sandbox gateway's page, as the customer would.
func (m *month) topUp(ctx context.Context, customer, amount string) {
	topUp := m.shop.post("/v1/customers/"+customer+"/top-ups", fields{"amount": amount, "currency": "EUR", "gateway": gatewayName}).Get("id").String()
	m.catchUp(ctx)
	m.shop.fail(m.gateway.Pay(payments.TopUpID(topUp)))
	m.clock.behind.Add(-int64(time.Minute))
	m.catchUp(ctx)
}

func (m *month) order(customer, sku, name string, quantity int) gjson.Result {
	return m.shop.post("/v1/orders", fields{"customer_id": customer, "sku": sku, "name": name, "quantity": quantity})
}

// catchUp does everything that is due at this moment.
func (m *month) catchUp(ctx context.Context) {
	for busy := true; busy && m.shop.err == nil; {
		reviewed, err := m.instance.Renewals.Sweep(ctx)
		m.shop.fail(err)
		calls, err := m.instance.Step(ctx)
		m.shop.fail(err)
		busy = reviewed+calls > 0
	}
}

// misstate overcharges one line, repeats another, and adds one for a name that we never ordered.
func misstate(charges []sandbox.Charge) []sandbox.Charge {
	last := len(charges) - 1
	extra := money.New(decimal.RequireFromString("1.50"), "EUR")
	charges[last-3].Amount.Money = charges[last-3].Amount.Add(extra)
	repeated := charges[last-2]
	repeated.ID += "-again"
	return append(charges, repeated, sandbox.Charge{ID: "stray", Name: "not-ours.com", Amount: money.Cost{Money: extra.Times(4)}, At: repeated.At})
}
