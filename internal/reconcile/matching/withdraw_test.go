package matching_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/sandbox"
)

// withdraw takes back the upload that gave a receipt.
func (s shop) withdraw(receipt apptest.Response) {
	s.T.Helper()
	s.Post("/v1/statements/"+receipt.Text("upstream")+"/"+receipt.Text("statement_id")+"/withdraw", apptest.JSON{"reason": "the wrong file"}).Want(200)
}

// twoBought has bought a.com and d.com in March, at 8.00 each.
func twoBought(t *testing.T) shop {
	s := newShop(t, apptest.Options{})
	s.buy("2027-03-02T10:00", "a.com", "8.00")
	s.buy("2027-03-15T10:00", "d.com", "8.00")
	s.MoveTo("2027-04-03")
	return s
}

func TestAChargeIsNotBilledForAsLongAsAStatementCoversIt(t *testing.T) {
	t.Parallel()
	s := twoBought(t)
	right := s.upload("2027-03-02,a.com,8.00").Want(200)
	s.wantOpen("not_billed 8.00")
	s.MoveTo("2027-04-04")
	wrong := s.upload("2027-04-01,d.com,8.00").Want(200)
	s.wantOpen()

	s.MoveTo("2027-04-05")
	s.withdraw(wrong)
	s.wantOpen("not_billed 8.00")
	s.withdraw(right)
	s.wantOpen()
}

func TestAWithdrawalKeepsWhatAnotherStatementAlsoLeavesNotBilled(t *testing.T) {
	t.Parallel()
	s := twoBought(t)
	wrong := s.upload("2027-03-20,x.com,4.00").Want(200)
	s.MoveTo("2027-04-04")
	s.upload("2027-03-02,a.com,8.00").Want(200)
	s.withdraw(wrong)
	s.wantOpen("not_billed 8.00")
}

func TestAWithdrawalRaisesNothingWithinAFetchsGrace(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	s.buy("2027-03-02T10:00", "a.com", "8.00")
	s.buy("2027-03-15T10:00", "d.com", "8.00")
	s.Supplier.EditCharges(func([]sandbox.Charge) []sandbox.Charge { return nil })
	s.MoveTo("2027-03-16")
	wrong := s.upload("2027-03-02,a.com,8.00", "2027-03-15,d.com,8.00").Want(200)
	s.RunJob("match_acme")
	s.withdraw(wrong)
	s.wantOpen("not_billed 8.00")
	require.Contains(t, s.Get("/v1/discrepancies?state=open").Text("data.0.summary"), "a.com")
}

// state uploads March with the given amount for a.com.
func (s shop) state(amount string) apptest.Response {
	s.T.Helper()
	return s.Post("/v1/statements/acme?currency=EUR", strings.Join([]string{
		"id,date,name,amount", "1,2027-03-02,a.com," + amount, "2,2027-03-15,d.com,8.00",
	}, "\n")).Want(200)
}

func TestAWithdrawalUndoesItsRevisions(t *testing.T) {
	t.Parallel()
	s := twoBought(t)
	s.state("8.00")
	wrong := s.state("80.00")
	s.state("8.00").Has("added", "0", "changed", "0")
	s.wantOpen("amount_differs 72.00")

	s.withdraw(wrong)
	s.wantOpen()
	s.state("8.00").Has("added", "0", "changed", "0")
	require.Contains(t, s.summary("2027-03"), "EUR total 16.00 16.00 0.00")
}

func TestALineHasTheAmountOfTheLastRevisionThatRemains(t *testing.T) {
	t.Parallel()
	s := twoBought(t)
	s.state("8.50")
	first, second, third := s.state("9.00"), s.state("10.00"), s.state("80.00")
	s.withdraw(second)
	s.wantOpen("amount_differs 72.00")
	s.withdraw(third)
	s.wantOpen("amount_differs 1.00")
	s.withdraw(first)
	s.wantOpen("amount_differs 0.50")
}

func TestARevisionThatTheAdapterConfirmsStays(t *testing.T) {
	t.Parallel()
	s := twoBought(t)
	s.state("8.00")
	s.Post("/v1/statements/acme/fetch?month=2027-03", nil).Want(200)
	revision := s.state("9.00")
	s.Supplier.EditCharges(func(all []sandbox.Charge) []sandbox.Charge {
		all[0].Amount = euros("9.00")
		return all
	})
	s.Post("/v1/statements/acme/fetch?month=2027-03", nil).Want(200).Has("changed", "0")
	s.withdraw(revision)
	s.wantOpen("amount_differs 1.00")
}

func TestARevisionInAClosedMonthIsUndoneInTheOpenOne(t *testing.T) {
	t.Parallel()
	s := twoBought(t)
	s.state("8.00")
	wrong := s.state("80.00")
	s.Post("/v1/closings", apptest.JSON{"period": "2027-03"}).Want(201)
	before := s.lines("2027-03")

	s.withdraw(wrong)
	require.Equal(t, before, s.lines("2027-03"))
	require.Equal(t, []string{"amount_differs a.com -72.00"}, s.lines("2027-04"))
	s.wantOpen()
}

// closeMarch closes March, and returns a check that its match is still the same.
func (s shop) closeMarch() (wantUnchanged func()) {
	s.T.Helper()
	s.Post("/v1/closings", apptest.JSON{"period": "2027-03"}).Want(201)
	read := func() string {
		const march = "?upstream=acme&month=2027-03"
		return s.Get("/v1/reports/match"+march).Want(200).Body + s.Get("/v1/reports/match-summary"+march).Want(200).Body
	}
	before := read()
	return func() {
		s.T.Helper()
		require.Equal(s.T, before, read())
	}
}

func TestAStatementThatNoClosedMonthShowsCanBeWithdrawn(t *testing.T) {
	t.Parallel()
	s := twoBought(t)
	s.upload("2027-03-02,a.com,8.00", "2027-03-20,x.com,4.00").Want(200)
	s.buy("2027-04-04T10:00", "e.com", "8.00")
	april := s.upload("2027-04-04,e.com,8.00", "2027-04-04,x.com,-4.00").Want(200)
	wantUnchanged := s.closeMarch()

	s.withdraw(april)
	wantUnchanged()
	require.Equal(t, []string{"not_billed e.com -8.00"}, s.lines("2027-04"))
	s.wantOpen("unknown_to_us 4.00", "not_billed 8.00")
}

func TestAStatementThatBillsAClosedMonthsCostIsWithdrawnOnlyIfItCameLater(t *testing.T) {
	t.Parallel()
	s := twoBought(t)
	before := s.upload("2027-04-01,d.com,8.00").Want(200)
	wantUnchanged := s.closeMarch()
	after := s.upload("2027-04-02,a.com,8.00").Want(200)
	require.Equal(t, []string{"not_billed a.com -8.00", "next_period d.com -8.00"}, s.lines("2027-03"))

	s.Post("/v1/statements/acme/"+before.Text("statement_id")+"/withdraw", apptest.JSON{"reason": "reissued"}).WantProblem(422, "period_closed")
	s.withdraw(after)
	wantUnchanged()
}
