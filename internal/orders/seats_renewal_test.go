package orders_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/sandbox"
)

func (l licence) renew(periods int) apptest.Response {
	l.T.Helper()
	order := l.Post("/v1/services/"+l.service+"/renewals", apptest.JSON{"periods": periods, "paid_through": l.read().Text("paid_through")}).Accepted()
	l.Settle()
	return l.WantOrder(order, "fulfilled")
}

func TestFewerSeatsAreCreditedInsideTheWindowAndOtherwiseWaitForTheRenewal(t *testing.T) {
	t.Parallel()
	l := startLicence(t, licenceOptions{})
	l.RenewOn("2027-04-04")
	l.set(10, 7)
	l.wantBalance("956.20")
	l.RenewOn("2027-04-20")
	l.set(7, 5)
	l.RenewOn("2027-04-30")
	l.wantBalance("956.20")

	l.RenewOn("2027-05-01")
	l.wantBalance("926.20")
	l.read().Has("quantity", "5", "scheduled_quantity", "", "paid_through", "2027-06-01")
	held, _ := l.Supplier.Resource(catalog.Licence, licensed)
	require.Equal(t, 5, held.Quantity)
	require.Equal(t, 1, l.Supplier.Count(licensed, catalog.SetQuantity))
}

func TestAPastDueLicenceRenewsOnceItsSeatsAreFewEnoughToPayFor(t *testing.T) {
	t.Parallel()
	l := startLicence(t, licenceOptions{purchase: "99.00", renewal: "5.00"})
	l.RenewOn("2027-05-01", "2027-05-02")
	l.read().Has("state", "past_due")
	l.set(10, 2)
	l.Renew()
	l.read().Has("state", "active", "quantity", "2", "paid_through", "2027-06-01")
	l.wantBalance("0.00")
}

func TestSeatsThatAnEarlyRenewalDroppedAreNotPaidForTwice(t *testing.T) {
	t.Parallel()
	l := startLicence(t, licenceOptions{})
	l.MoveTo("2027-04-16")
	l.set(10, 5)
	l.renew(1).Has("quantity", "5", "total", "30.00")
	l.set(5, 11).Has("net", "39.00") // one seat for half of April, and six for May

	l.MoveTo("2027-05-01")
	l.set(11, 4)
	l.wantBalance("913.00")
}

// story is a licence's life: its terms, and what is done to it.
type story struct {
	TaxRate, Purchase, Renewal int // the prices in cents
	Seats, Periods             int
	Deeds                      []deed
}

type deed struct {
	DaysLater int
	Kind      string
	Seats     int // for a seat change
	Periods   int // for a renewal
	Order     int // for a refund: which, and how much
	Cents     int
}

var stories = rapid.Custom(func(t *rapid.T) story {
	seats, periods, cents := rapid.IntRange(1, 12), rapid.IntRange(1, 3), rapid.IntRange(1, 2000)
	deeds := rapid.Custom(func(t *rapid.T) deed {
		return deed{
			DaysLater: rapid.SampledFrom([]int{0, 1, 2, 5, 13, 29}).Draw(t, "days"),
			Kind:      rapid.SampledFrom([]string{"seats", "seats", "refund", "seats", "renew", "refused seats"}).Draw(t, "kind"),
			Seats:     seats.Draw(t, "seats"), Periods: periods.Draw(t, "periods"),
			Order: rapid.IntRange(0, 20).Draw(t, "order"), Cents: cents.Draw(t, "cents"),
		}
	})
	return story{
		TaxRate: rapid.SampledFrom([]int{21, 0, 7, 100}).Draw(t, "tax"), Purchase: cents.Draw(t, "purchase"), Renewal: cents.Draw(t, "renewal"),
		Seats: seats.Draw(t, "seats"), Periods: periods.Draw(t, "periods"), Deeds: rapid.SliceOfN(deeds, 12, 12).Draw(t, "deeds"),
	}
})

func euros(cents int) decimal.Decimal { return decimal.New(int64(cents), -2) }

// seatDays is a plain account of what a customer has had: the seats on each day,
// and one seat's price for that day.
type seatDays map[clock.Date]seatDay

type seatDay struct {
	seats int
	price decimal.Decimal
}

func (s seatDays) buy(start clock.Date, billingDay, seats int, prices ...int) (end clock.Date) {
	for _, price := range prices {
		end = start.AddMonths(1, billingDay)
		daily := euros(price).Div(decimal.NewFromInt(int64(start.DaysUntil(end))))
		for ; start != end; start = start.AddDays(1) {
			s[start] = seatDay{seats, daily}
		}
	}
	return end
}

func (s seatDays) change(today clock.Date, from, to int) {
	for date, day := range s {
		switch {
		case date.Before(today):
		case to > from:
			s[date] = seatDay{max(day.seats, to), day.price}
		default:
			s[date] = seatDay{day.seats - (from - to), day.price}
		}
	}
}

func (s seatDays) worth() (sum decimal.Decimal) {
	for _, day := range s {
		sum = sum.Add(day.price.Mul(decimal.NewFromInt(int64(day.seats))))
	}
	return sum
}

func TestNoSeatChangesRenewalsAndRefundsGiveBackMoreThanWasPaid(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	for seed := range 10 {
		told := stories.Example(seed)
		t.Logf("seed %d: %+v", seed, told)
		told.play(t, w, fmt.Sprintf("story%d.example", seed))
	}
	require.Greater(t, w.CountEvents("licence.seats_changed"), 20, "the stories must do something")
}

func (s story) play(t *testing.T, w *apptest.World, name string) {
	t.Helper()
	l := licence{World: w, customer: w.Customer("100000.00", apptest.JSON{"tax_rate": strconv.Itoa(s.TaxRate)})}
	w.PutProduct("mail", "", apptest.JSON{
		"kind": "licence", "period": "month", "reduction_days": 20,
		"prices": []apptest.JSON{{"currency": "EUR", "purchase": euros(s.Purchase).String(), "renewal": euros(s.Renewal).String()}},
	})
	l.service = w.Buy(l.customer, "mail", name, apptest.JSON{"quantity": s.Seats, "periods": s.Periods})
	today := clock.DateOf(w.Clock.Now(), time.UTC)
	had, billingDay, seats, refunded := seatDays{}, today.Day(), s.Seats, decimal.Zero
	paidThrough := had.buy(today, billingDay, seats, append([]int{s.Purchase}, slices.Repeat([]int{s.Renewal}, s.Periods-1)...)...)
	renew := func(periods int) {
		var err error
		seats, err = strconv.Atoi(l.renew(periods).Text("quantity"))
		require.NoError(t, err)
		paidThrough = had.buy(paidThrough, billingDay, seats, slices.Repeat([]int{s.Renewal}, periods)...)
	}
	paid := func() []string {
		return w.Get("/v1/customers/" + l.customer + "/statement").List(`data.#(kind=="charge")#.order_id`)
	}

	for n, deed := range s.Deeds {
		w.Clock.Advance(time.Duration(deed.DaysLater) * 24 * time.Hour)
		for today = today.AddDays(deed.DaysLater); !today.Before(paidThrough); {
			renew(1)
		}
		switch {
		case deed.Kind == "renew":
			renew(deed.Periods)
		case deed.Kind == "refund":
			orders := paid()
			if reply := refund(w.Client, orders[deed.Order%len(orders)], euros(deed.Cents).String()); reply.Status != 201 {
				reply.WantProblem(422, "exceeds_charge")
			} else {
				refunded = refunded.Add(decimal.RequireFromString(reply.Text("amount")).Sub(decimal.RequireFromString(reply.Text("tax"))))
			}
		case deed.Seats == seats:
		case deed.Kind == "refused seats":
			w.Supplier.Script(name, catalog.SetQuantity, sandbox.Refused)
			l.ask(seats, deed.Seats).Accepted()
			w.Settle()
			w.Supplier.ClearScripts()
		case l.set(seats, deed.Seats).Text("action") == "set_quantity":
			had.change(today, seats, deed.Seats)
			seats = deed.Seats
		}

		// Refunds apart, the customer has paid for what they had, give or take rounding.
		var kept decimal.Decimal
		require.NoError(t, w.DB.QueryRow(t.Context(),
			"SELECT sum(tax - amount) FROM ledger_transactions WHERE customer_id = $1 AND kind <> 'credit'", l.customer).Scan(&kept))
		over := kept.Add(refunded).Sub(had.worth())
		require.True(t, over.GreaterThan(euros(-n-1)), "deed %d: %s too much went back", n, over.Neg())
		require.True(t, !refunded.IsZero() || over.LessThan(euros(n+1)), "deed %d: %s too little went back", n, over)
	}

	// Refunding whatever is left must bring both the money and the tax to exactly nothing.
	for _, order := range paid() {
		refund(w.Client, order, "")
	}
	var uneven int
	require.NoError(t, w.DB.QueryRow(t.Context(), `SELECT count(*) FROM (SELECT FROM ledger_transactions
		WHERE customer_id = $1 AND order_id IS NOT NULL GROUP BY order_id HAVING sum(amount) <> 0 OR sum(tax) <> 0) o`, l.customer).Scan(&uneven))
	require.Zero(t, uneven)
	l.wantBalance("100000.00")
}
