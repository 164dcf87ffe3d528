package matching_test

import (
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
