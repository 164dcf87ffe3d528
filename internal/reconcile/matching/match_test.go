package matching_test

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
)

var march = []string{"2027-03-02,a.com,8.00", "2027-03-05,b.com,9.50", "2027-03-09,c.com,1.00", "2027-03-09,c.com,1.00", "2027-03-20,x.com,4.00"}

func monthEnd(t *testing.T) shop {
	s := newShop(t, apptest.Options{})
	s.buy("2027-03-02T10:00", "a.com", "8.00")
	s.buy("2027-03-05T10:00", "b.com", "8.00")
	s.buy("2027-03-09T10:00", "c.com", "1.00")
	s.buy("2027-03-15T10:00", "d.com", "8.00")
	s.buy("2027-03-31T23:59", "e.com", "8.00")
	s.MoveTo("2027-04-03")
	return s
}

func TestTheMonthEndIsExplainedToTheCent(t *testing.T) {
	t.Parallel()
	s := monthEnd(t)
	s.upload(march...).Want(200).Has("added", "5", "totals.0.amount", "23.50", "unexplained", "3", "not_billed", "2")
	require.Equal(t, []string{
		"EUR matched 9.00 9.00 0.00", "EUR amount_differs 8.00 9.50 1.50", "EUR duplicated 0.00 1.00 1.00",
		"EUR unknown_to_us 0.00 4.00 4.00", "EUR not_billed 16.00 0.00 -16.00", "EUR total 33.00 23.50 -9.50",
	}, s.summary("2027-03"))
	require.Equal(t, []string{
		"matched a.com 12.00 true", "matched c.com 12.00 true", "amount_differs b.com 12.00 true", "duplicated c.com  true",
		"unknown_to_us x.com  false", "not_billed d.com 12.00 true", "not_billed e.com 12.00 true",
	}, s.report("match?upstream=acme&month=2027-03", "class", "name", "customer_amount", "live"))
	s.upload(march...).Want(200).Has("added", "0")
	s.wantOpen("amount_differs 1.50", "duplicated 1.00", "unknown_to_us 4.00", "not_billed 8.00", "not_billed 8.00")

	s.MoveTo("2027-05-03")
	s.upload("2027-04-01,e.com,8.00").Want(200)
	s.wantOpen("amount_differs 1.50", "duplicated 1.00", "unknown_to_us 4.00", "not_billed 8.00")
	require.Contains(t, s.Get("/v1/discrepancies?state=open&kind=statement_not_billed").Text("data.0.summary"), "d.com")
	require.Equal(t, []string{"not_billed d.com -8.00", "next_period e.com -8.00"}, s.lines("2027-03")[5:])
	require.Equal(t, []string{"next_period e.com 8.00"}, s.lines("2027-04"))

	s.MoveTo("2027-06-03")
	s.upload("2027-05-04,b.com,-1.50", "2027-05-04,c.com,-1.00", "2027-05-04,x.com,-4.00").Want(200)
	s.wantOpen("not_billed 8.00")
	require.Equal(t, []string{"amount_differs b.com -1.50", "duplicated c.com -1.00", "unknown_to_us x.com -4.00"}, s.lines("2027-05"))
	s.WantWallet(s.customer, "940.00", "0.00")
}

func TestAClosedMonthsMatchNeverChanges(t *testing.T) {
	t.Parallel()
	s := monthEnd(t)
	const first = "id,date,name,amount\n1,2027-03-02,a.com,8.00 EUR\n2,2027-03-05,b.com,9.50 EUR"
	s.Post("/v1/statements/acme", first).Want(200)
	s.Post("/v1/closings", apptest.JSON{"period": "2027-03"}).Want(201)
	const closed = "/v1/reports/match?upstream=acme&month=2027-03"
	before := s.Get(closed).Want(200).Body

	s.Post("/v1/statements/acme?currency=EUR", "id,date,name,amount\n1,2027-03-02,a.com,8.00\n2,2027-03-05,b.com,8.00\n3,2027-03-09,c.com,1.00\n4,2027-04-01,e.com,8.00").
		Want(200).Has("added", "2", "changed", "1", "late", "1")
	s.Post("/v1/statements/acme", first).Want(200).Has("added", "0", "changed", "0")
	s.Post("/v1/statements/acme/1/withdraw", apptest.JSON{"reason": "reissued"}).WantProblem(422, "period_closed")
	require.Equal(t, before, s.Get(closed).Body)
	require.Equal(t, []string{"amount_differs b.com -1.50", "next_period c.com 1.00", "next_period e.com 8.00"}, s.lines("2027-04"))
	s.wantOpen("not_billed 8.00")
}

func TestALineThatAClosedMonthShowsAsNextPeriodKeepsItsDate(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	s.buy("2027-03-31T23:00", "a.com", "8.00")
	dated := func(day int) {
		s.Supplier.EditCharges(func(all []sandbox.Charge) []sandbox.Charge {
			all[0].At = time.Date(2027, time.April, day, 1, 0, 0, 0, time.UTC)
			return all
		})
		s.Post("/v1/statements/acme/fetch?month=2027-04", nil).Want(200)
	}
	s.MoveTo("2027-04-03")
	dated(1)
	s.Post("/v1/closings", apptest.JSON{"period": "2027-03"}).Want(201)
	require.Equal(t, []string{"next_period a.com -8.00"}, s.lines("2027-03"))
	const closed = "/v1/reports/match?upstream=acme&month=2027-03"
	before := s.Get(closed).Want(200).Body

	dated(2)
	require.Equal(t, before, s.Get(closed).Body)
}

func TestSupplierRenewsAnywayIsUnbilledCost(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	service := s.buy("2027-01-04T10:00", "example.com", "9.00")
	s.RunJob("match_acme")
	s.Post("/v1/services/"+service+"/auto-renew", apptest.JSON{"auto_renew": false}).Want(200)
	s.RenewOn("2028-01-02")
	s.Supplier.RenewResource(catalog.Domain, "example.com", 1)
	s.RenewOn("2028-01-03")
	s.RunJob("match_acme")
	s.RunJob("inventory_acme")

	require.Equal(t, []string{"unknown_to_us 9.00  " + service + " true unbilled cost: no customer was charged"},
		s.report("match?upstream=acme&month=2028-01", "class", "theirs", "customer_amount", "service_id", "live", "note"))
	s.wantOpen("unknown_to_us 9.00", "expiry_differs 12.00")
	s.RenewOn("2028-01-05", "2028-06-01")
	s.WantWallet(s.customer, "988.00", "0.00")
}

func TestTheAdaptersLinesAreUpdatedByIDAndFilesDoNotRepeatThem(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	s.buy("2027-03-02T10:00", "a.com", "8.00")
	s.buy("2027-03-03T10:00", "b.com", "8.00")
	s.upload("2027-03-02,A.com,8.00").Want(200)
	s.buy("2027-03-04T10:00", "c.com", "8.00")
	whole := s.Supplier.Charges()
	s.Supplier.EditCharges(func(all []sandbox.Charge) []sandbox.Charge {
		all[1].Amount = euros("9.00")
		return all[:2]
	})
	s.MoveTo("2027-03-05")
	s.Post("/v1/statements/acme/fetch", nil).Want(200).Has("lines", "2", "added", "1", "changed", "0")
	s.wantOpen("amount_differs 1.00") // c.com is within the grace

	s.MoveTo("2027-03-10")
	s.Supplier.BreakListings(true)
	s.Post("/v1/statements/acme/fetch", nil).WantProblem(503, "listing_failed")
	s.wantOpen("amount_differs 1.00")
	s.Supplier.BreakListings(false)
	s.RunJob("match_acme")
	s.wantOpen("amount_differs 1.00", "not_billed 8.00")

	s.Supplier.EditCharges(func([]sandbox.Charge) []sandbox.Charge { return whole })
	s.Post("/v1/statements/acme/fetch", nil).Want(200).Has("added", "1", "changed", "1")
	s.wantOpen()
	s.upload("2027-03-02,a.com,8.00", "2027-03-03,b.com,8.00", "2027-03-04,c.com,8.00").Want(200).Has("added", "0")
	require.Equal(t, []string{"EUR matched 24.00 24.00 0.00", "EUR total 24.00 24.00 0.00"}, s.summary("2027-03"))
}

func TestALineForAnOpenOrderWaitsForIt(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	s.Order(s.customer, "com", "lost-reply.com").Accepted()
	s.Settle()
	s.Clock.Advance(time.Millisecond)
	s.RunJob("match_acme")
	require.Equal(t, []string{"unknown_to_us lost-reply.com 8.00"}, s.lines("2027-01"))
	s.wantOpen()
	s.Pass(time.Minute)
	s.RunJob("match_acme")
	require.Equal(t, []string{"matched lost-reply.com 0.00"}, s.lines("2027-01"))
}

func TestAnOpenOrderDoesNotClearALineThatWasRaised(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	s.MoveTo("2027-04-03")
	s.upload("2027-03-20,x.com,4.00").Want(200)
	raised := s.Get("/v1/discrepancies?state=open").Text("data.0.id")

	s.MoveTo("2027-08-02")
	s.Supplier.Script("x.com", catalog.Purchase, sandbox.Pending)
	order := s.Order(s.customer, "com", "x.com").Accepted()
	s.Settle()
	s.WantOrder(order, "pending")
	s.RunJob("match_acme")
	s.Get("/v1/discrepancies/"+raised).Want(200).Has("state", "open")
}

func TestAnOrderWithNoCostTakesItsLineWithoutAnAlarm(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{Supplier: sandbox.SupplierOptions{Minimal: true}})
	s.buy("2027-03-02T10:00", "a.com", "8.00")
	s.buy("2027-03-03T10:00", "b.com", "8.00")
	s.RunJob("match_acme")
	s.upload("2027-03-02,a.com,8.00").Want(200)
	require.Equal(t, []string{"amount_differs  8.00 12.00 the supplier gave the order no cost"},
		s.report("match?upstream=acme&month=2027-03", "class", "ours", "theirs", "customer_amount", "note"))
	s.wantOpen()
}

// daily is a supplier that lists only each day's total.
type daily struct {
	upstream.Supplier
	totals *[]upstream.Charge
}

func (daily) BillsByDay() {}

func (d daily) Charges(context.Context, time.Time, time.Time) iter.Seq2[upstream.Charge, error] {
	return func(yield func(upstream.Charge, error) bool) {
		_ = slices.ContainsFunc(*d.totals, func(c upstream.Charge) bool { return !yield(c, nil) })
	}
}

func TestDailyTotalsAreComparedByTheMonth(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	totals := []upstream.Charge{{ID: "day", Amount: euros("3.00"), At: time.Date(2027, 3, 4, 23, 59, 59, 0, time.UTC)}}
	s.App.Matcher.Sources["acme"] = matching.Supplier(daily{totals: &totals})
	s.buy("2027-03-02T10:00", "a.com", "1.00")
	s.buy("2027-03-03T10:00", "b.com", "1.00")
	s.MoveTo("2027-03-20")
	s.RunJob("match_acme")
	s.wantOpen()

	s.MoveTo("2027-04-05")
	s.RunJob("match_acme")
	s.wantOpen("amount_differs 1.00")
	require.Equal(t, "EUR amount_differs 2.00 3.00 1.00", s.summary("2027-03")[0])

	totals[0].Amount = euros("2.00")
	s.RunJob("match_acme")
	s.wantOpen()
	require.Equal(t, "EUR matched 2.00 2.00 0.00", s.summary("2027-03")[0])
	s.upload("2027-03-02,a.com,1.00").WantProblem(422, "not_supported")
}

func TestTheClassesAlwaysExplainTheDifference(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, s := rand.New(rand.NewPCG(seed, 14)), newShop(t, apptest.Options{})
			cents := func(most int64) decimal.Decimal { return decimal.New(1+random.Int64N(most), -2) }
			ours, theirs := map[string]decimal.Decimal{}, map[string]decimal.Decimal{} // by month and currency
			var rows []string
			state := func(day time.Time, name string, amount decimal.Decimal, currency string) {
				rows = append(rows, fmt.Sprintf("%s,%s,%s,%s", day.Format(time.DateOnly), name, amount.StringFixed(2), currency))
				key := day.Format("2006-01 ") + currency
				theirs[key] = theirs[key].Add(amount)
			}
			day := time.Date(2027, 2, 10, 0, 0, 0, 0, time.UTC)
			for i := range 30 {
				day = day.AddDate(0, 0, 1+random.IntN(2))
				name, cost := fmt.Sprintf("n%d.com", i), cents(900)
				s.buy(day.Format("2006-01-02T15:04"), name, cost.String())
				key := day.Format("2006-01 EUR")
				ours[key] = ours[key].Add(cost)
				for range random.IntN(4) {
					state(day.AddDate(0, 0, []int{0, 0, 1, -2, 20, 60}[random.IntN(6)]), []string{name, name, name, "stranger.com"}[random.IntN(4)],
						[]decimal.Decimal{cost, cost, cost, cost.Neg(), cents(900)}[random.IntN(5)], []string{"EUR", "EUR", "EUR", "USD"}[random.IntN(4)])
				}
			}
			s.MoveTo("2027-08-01")
			random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			for _, part := range [][]string{rows[:len(rows)/2], rows[len(rows)/3:], rows, rows} {
				s.Post("/v1/statements/acme", "date,name,amount,currency\n"+strings.Join(part, "\n")).Want(200)
			}

			for month := 2; month <= 6; month++ {
				period := fmt.Sprintf("2027-%02d", month)
				explained := map[string]decimal.Decimal{}
				for _, row := range s.report("match?upstream=acme&month="+period, "currency", "difference", "class") {
					cells := strings.Fields(row)
					difference := decimal.RequireFromString(cells[1])
					explained[cells[0]] = explained[cells[0]].Add(difference)
					require.Equal(t, cells[2] == "matched", difference.IsZero(), row)
				}
				summary := s.summary(period)
				for _, currency := range []string{"EUR", "USD"} {
					our, their := ours[period+" "+currency], theirs[period+" "+currency]
					require.Equal(t, their.Sub(our).StringFixed(2), explained[currency].StringFixed(2), "%s %s", period, currency)
					if _, shown := explained[currency]; shown {
						require.Contains(t, summary, fmt.Sprintf("%s total %s %s %s", currency, our.StringFixed(2), their.StringFixed(2), their.Sub(our).StringFixed(2)))
					}
				}
			}
		})
	}
}
