package matching_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
	"github.com/holdfast/holdfast/internal/sandbox"
)

const number = "+442071838750"

// rent buys a number on a date, which costs us 1.00 a month.
func rent(t *testing.T, date string) shop {
	s := newShop(t, apptest.Options{})
	s.MoveTo(date)
	s.Supplier.SetCost(number, euros("1.00"))
	s.Buy(s.customer, "gb", number)
	return s
}

// billRent uploads a line of 1.00 for the number on each date.
func (s shop) billRent(dates ...string) {
	s.T.Helper()
	var rows []string
	for _, date := range dates {
		rows = append(rows, date+","+number+",1.00")
	}
	s.upload(rows...).Want(200)
}

func TestAnExtraChargeDoesNotTakeTheNextRenewal(t *testing.T) {
	t.Parallel()
	s := rent(t, "2027-03-01")
	s.RenewOn("2027-04-01", "2027-04-03")
	s.billRent("2027-03-01", "2027-03-10")
	s.wantOpen("unknown_to_us 1.00")

	s.RenewOn("2027-05-01", "2027-05-03")
	s.billRent("2027-04-01")
	s.wantOpen("unknown_to_us 1.00")
	require.Equal(t, "EUR matched 1.00 1.00 0.00", s.summary("2027-04")[0])
}

func TestARenewalDoesNotClearAnExtraCharge(t *testing.T) {
	t.Parallel()
	s := rent(t, "2027-03-01")
	s.MoveTo("2027-03-20")
	s.billRent("2027-03-01", "2027-03-10")
	s.wantOpen("unknown_to_us 1.00")

	s.RenewOn("2027-04-01", "2027-04-02")
	s.App.Matcher.Sources["acme"] = matching.Supplier(nil) // it lists nothing
	s.RunJob("match_acme")
	s.wantOpen("unknown_to_us 1.00")
}

func TestAnExtraChargeDoesNotTakeARenewalThatTheNextStatementMayHave(t *testing.T) {
	t.Parallel()
	s := rent(t, "2027-03-31")
	s.RenewOn("2027-04-30", "2027-05-03")
	s.billRent("2027-04-01", "2027-04-10")
	s.wantOpen("unknown_to_us 1.00", "not_billed 1.00")

	s.RenewOn("2027-05-31", "2027-06-03")
	s.billRent("2027-05-01")
	s.wantOpen("unknown_to_us 1.00", "not_billed 1.00") // the renewal of 31 May
}

func TestALineTakesALaterChargeThatItsOwnStatementLeavesOut(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	s.buy("2027-04-10T10:00", "a.com", "8.00")
	s.upload("2027-03-20,a.com,8.00").Want(200)
	s.wantOpen("unknown_to_us 8.00")

	s.MoveTo("2027-05-03")
	s.Post("/v1/statements/acme?month=2027-04", "date,name,amount").Want(200)
	s.wantOpen()
	require.Equal(t, []string{"next_period a.com -8.00"}, s.lines("2027-04"))
}

func TestALineWaitsForItsOwnAmountRatherThanTakeAnother(t *testing.T) {
	t.Parallel()
	s := rent(t, "2027-03-01")
	s.Supplier.SetCost(number, euros("1.50"))
	s.RenewOn("2027-04-01", "2027-04-03")
	s.upload("2027-03-25," + number + ",1.50").Want(200) // April's rent, in advance
	s.wantOpen("unknown_to_us 1.50", "not_billed 1.00")

	s.MoveTo("2027-04-30")
	s.Post("/v1/statements/acme?from=2027-04-01&to=2027-04-29", "date,name,amount").Want(200)
	s.wantOpen("not_billed 1.00")
}

func TestALineTakesTheChargeOfAnOrderThatWasSlowToEnd(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	s.MoveTo("2027-03-28")
	order := s.Order(s.customer, "com", "a.com").Accepted()
	s.MoveTo("2027-04-03")
	s.Settle()
	s.WantOrder(order, "fulfilled")
	s.upload("2027-03-28,a.com,8.00").Want(200)
	s.wantOpen()
	require.Equal(t, []string{"next_period a.com 8.00"}, s.lines("2027-03"))
}

// twoFree has bought a.com and b.com in March, at a cost of 0.00. An operator
// enters it, as the sandbox leaves a zero out of its reply.
func twoFree(t *testing.T) shop {
	s := newShop(t, apptest.Options{})
	s.MoveTo("2027-03-02")
	for _, name := range []string{"a.com", "b.com"} {
		s.Supplier.Script(name, catalog.Purchase, sandbox.Pending)
		order := s.Order(s.customer, "com", name).Accepted()
		s.Settle()
		s.Post("/v1/orders/"+order+"/resolve", apptest.JSON{
			"outcome": "fulfilled", "resource_id": name, "cost": apptest.JSON{"amount": "0.00", "currency": "EUR"}, "reason": "A promotion.",
		}).Want(200).Has("cost.amount", "0.00")
	}
	s.MoveTo("2027-04-03")
	return s
}

func TestALineForAFreeOrderDiffersByAllOfIt(t *testing.T) {
	t.Parallel()
	s := twoFree(t)
	s.upload("2027-03-02,a.com,80.00").Want(200)
	s.wantOpen("amount_differs 80.00")
	require.Equal(t, []string{"amount_differs a.com 0.00 80.00 "}, s.report("match?upstream=acme&month=2027-03", "class", "name", "ours", "theirs", "note"))

	s.upload("2027-04-02,a.com,-80.00").Want(200)
	s.wantOpen()
}

func TestAClosedMonthKeepsAFreeOrderThatWasPairedWithNoCost(t *testing.T) {
	t.Parallel()
	s := twoFree(t)
	s.upload("2027-03-02,a.com,80.00").Want(200)
	_, err := s.DB.Exec(t.Context(), "UPDATE statement_lines SET cost = NULL, alarm = '', review_until = NULL") // as v0.1.0 stored it
	require.NoError(t, err)
	s.Post("/v1/closings", apptest.JSON{"period": "2027-03"}).Want(201)

	s.upload("2027-03-02,a.com,80.00", "2027-03-03,b.com,5.00").Want(200)
	require.Equal(t, []string{"amount_differs a.com  80.00 the supplier gave the order no cost"},
		s.report("match?upstream=acme&month=2027-03", "class", "name", "ours", "theirs", "note"))
}
