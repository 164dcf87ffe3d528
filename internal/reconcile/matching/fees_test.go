package matching_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/wallet"
)

// wantFees requires what the ledger says that gateways have kept.
func (s shop) wantFees(want string) {
	s.T.Helper()
	var got string
	require.NoError(s.T, s.DB.QueryRow(s.T.Context(),
		"SELECT coalesce(-sum(amount), 0)::numeric(9,2)::text FROM ledger_entries WHERE account = 'gateway_fees'").Scan(&got))
	require.Equal(s.T, want, got)
}

func adyenShop(t *testing.T) shop {
	s := newShop(t, apptest.Options{})
	s.MoveTo("2027-03-10")
	s.App.Matcher.Sources["adyen"] = matching.Gateway(upstream.Link[payments.Gateway]{Settings: upstream.Settings{Type: "adyen"}})
	return s
}

// settle uploads a report in which Adyen settles payment P1 on a day, for a fee.
func (s shop) settle(day, fee string) apptest.Response {
	s.T.Helper()
	return s.Post("/v1/statements/adyen", strings.Join([]string{
		"Psp Reference,Creation Date,TimeZone,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Commission (NC),Net Currency",
		"P1," + day + " 09:00:00,UTC,Settled,,EUR,,50.00," + fee + ",EUR",
	}, "\n")).Want(200)
}

func TestAWithdrawnReportsFeesMakeWayForTheRightOnes(t *testing.T) {
	t.Parallel()
	s := adyenShop(t)
	s.post(wallet.Credit, "adyen:P1", "", "50.00")
	for _, fee := range []string{"12.00", "1.20"} {
		wrong := s.settle("2027-03-10", fee)
		s.wantFees(fee)
		s.withdraw(wrong)
		s.wantFees("0.00")
	}
	s.settle("2027-03-10", "0.12")
	s.settle("2027-03-10", "0.12")
	s.wantFees("0.12")
	s.WantWallet(s.customer, "1050.00", "0.00")
}

func TestAWithdrawalUndoesOnlyTheFeesThatItsReportPosted(t *testing.T) {
	t.Parallel()
	s := adyenShop(t)
	s.post(wallet.Credit, "adyen:P1", "", "50.00")
	s.settle("2027-03-10", "")
	s.withdraw(s.settle("2027-03-10", "12.00")) // a fee, and no line
	s.wantFees("0.00")

	s.settle("2027-03-10", "0.12")
	s.withdraw(s.settle("2027-03-09", "12.00")) // a line, and no fee
	s.wantFees("0.12")
}

func TestAFeeWaitsForItsPaymentToBeCredited(t *testing.T) {
	t.Parallel()
	s := adyenShop(t)
	s.withdraw(s.settle("2027-03-10", "12.00"))
	right := s.settle("2027-03-10", "0.12")
	s.RunJob("match_adyen")
	s.wantFees("0.00")

	s.post(wallet.Credit, "adyen:P1", "", "50.00")
	for range 2 {
		s.RunJob("match_adyen")
		s.wantFees("0.12")
	}
	s.withdraw(right)
	s.RunJob("match_adyen")
	s.wantFees("0.00")
}
