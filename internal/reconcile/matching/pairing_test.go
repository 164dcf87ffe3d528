package matching_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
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
