package payments_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/payments/gatewaytest"
)

func TestChargebackLeavesDebtUntilTheDisputeIsWon(t *testing.T) {
	both(t, func(t *testing.T, s *shop) {
		topUp, _ := s.paid()
		service := s.Buy(s.customer, "com", "example.com")
		s.spend("58.00")

		s.bank.ChargeBack(topUp, 100_00)
		s.deliver()
		s.wallet("-70.00", "0.00")
		s.Order(s.customer, "com", "another.com").WantProblem(http.StatusPaymentRequired, "insufficient_funds")
		s.Get("/v1/services/"+service).Has("state", "active")

		s.bank.WinDispute(topUp)
		s.deliver()
		s.wallet("30.00", "0.00")
		require.Equal(t, []string{"credit", "charge", "charge", "chargeback", "reinstatement"}, s.statement())

		// Nor can an operator who also hears of the win give it back again.
		chargeback := s.Get("/v1/customers/" + s.customer + "/statement").Text("data.3.reference")
		s.Post("/v1/customers/"+s.customer+"/reinstatements", body{"reference": chargeback, "reason": "won"}).Want(http.StatusCreated)
		s.wallet("30.00", "0.00")
		s.wantOpen()
	})
}

func TestOrderOfNoticesDoesNotMatter(t *testing.T) {
	both(t, func(t *testing.T, s *shop) {
		for seed := range uint64(5) {
			s.customer = s.Customer("0")
			topUp := s.page("100.00")
			s.bank.Pay(topUp, 100_00)
			s.bank.RefundInDashboard(topUp, 30_00)
			s.bank.ChargeBack(topUp, 100_00)
			s.bank.WinDispute(topUp)
			s.bank.ChargeBack(topUp, 25_00)
			if seed == 0 {
				s.deliver()
			}
			s.deliverShuffled(seed)
			s.wallet("45.00", "0.00")
			require.Empty(t, s.OpenDiscrepancies(), "seed %d", seed)
		}
	})
}

func TestNoMoreIsTakenBackThanWasCredited(t *testing.T) {
	both(t, func(_ *testing.T, s *shop) {
		topUp, payment := s.paid()
		s.Post("/v1/customers/"+s.customer+"/reversals", body{"against": "pay:" + payment, "amount": "10.00", "reference": "ticket 1", "reason": "by hand"}).Want(http.StatusCreated)
		s.bank.RefundInDashboard(topUp, 30_00)
		s.bank.ChargeBack(topUp, 100_00)
		s.deliver()
		s.wallet("0.00", "0.00")
		s.Get("/v1/discrepancies?state=open").Has("data.#", "1", "data.0.kind", "exceeds_credit", "data.0.at_risk", "40.00")

		s.bank.WinDispute(topUp)
		s.deliver()
		s.wallet("60.00", "0.00")
		s.wantOpen()
	})
}

func (s *shop) refund(topUp, amount string) apptest.Response {
	return s.Post("/v1/top-ups/"+topUp+"/refunds", body{"amount": amount, "reason": "the customer asked"})
}

func TestRefundIsHeldThenPaidOutOnce(t *testing.T) {
	both(t, func(t *testing.T, s *shop) {
		topUp, _ := s.paid()
		s.spend("40.00")
		s.refund(topUp, "100.01").WantProblem(http.StatusUnprocessableEntity, "exceeds_credit")
		s.refund(topUp, "60.01").WantProblem(http.StatusPaymentRequired, "insufficient_funds")

		s.bank.Break("/refunds", gatewaytest.LoseReply, gatewaytest.StillBusy)
		s.refund(topUp, "25.00").Want(http.StatusAccepted)
		s.refund(topUp, "1.00").WantProblem(http.StatusUnprocessableEntity, "refund_pending")
		s.Pass(time.Minute)
		s.wallet("60.00", "25.00")

		s.bank.EndRefund(true)
		s.deliver()
		s.wallet("35.00", "0.00")
		s.want(topUp, "paid").Has("refunds.0.state", "succeeded")

		s.bank.EndRefund(false) // the bank sends it back
		s.deliver()
		s.wallet("60.00", "0.00")
		s.want(topUp, "paid").Has("refunds.0.state", "failed")
		s.wantCounts(1, 1, 1)
		require.Equal(t, []string{"credit", "charge", "payout", "payout"}, s.statement())
		require.Equal(t, []int{1, 1}, []int{s.CountEvents("top_up.refunded"), s.CountEvents("top_up.refund_failed")})
	})
}

func TestFailedRefundReleasesItsHold(t *testing.T) {
	both(t, func(t *testing.T, s *shop) {
		topUp, _ := s.paid()
		s.refund(topUp, "25.00").Want(http.StatusAccepted)
		s.Settle()
		s.bank.EndRefund(false)
		s.deliver()
		s.wallet("100.00", "0.00")
		s.want(topUp, "paid").Has("refunds.0.state", "failed")
		require.Equal(t, []int{0, 1}, []int{s.CountEvents("top_up.refunded"), s.CountEvents("top_up.refund_failed")})
	})
}

func TestRefundBehindAStored500IsNeverSentUnderANewOrExpiredKey(t *testing.T) {
	both(t, func(_ *testing.T, s *shop) {
		topUp, _ := s.paid()
		s.bank.Break("/refunds", gatewaytest.FailAfter)
		s.refund(topUp, "25.00").Want(http.StatusAccepted)
		s.Pass(time.Minute)
		for range 4 {
			s.jump(8 * day)
		}
		s.wantCounts(1, 1, 1)
		s.wallet("100.00", "25.00")
		s.wantOpen("refund_stalled")

		// The operator is wrong, and the gateway's word still counts.
		s.Post("/v1/top-ups/"+topUp+"/resolve", body{"outcome": "failed", "reason": "cannot find it"}).Want(http.StatusOK)
		s.wallet("100.00", "0.00")
		s.bank.EndRefund(true)
		s.deliver()
		s.wallet("75.00", "0.00")
		s.want(topUp, "paid").Has("refunds.0.state", "succeeded")
		s.wantOpen()
	})
}

func TestRefundThatStripeRefusesReleasesItsHold(t *testing.T) {
	t.Parallel()
	s := stripe.shop(t)
	topUp, _ := s.paid()
	s.bank.RefundInDashboard(topUp, 90_00)
	s.refund(topUp, "25.00").Want(http.StatusAccepted)
	s.Settle()
	s.want(topUp, "paid").Has("refunds.0.state", "failed")
	s.deliver()
	s.wallet("10.00", "0.00")
}

func TestStripesMovementsAndFeesAreThoseRecorded(t *testing.T) {
	t.Parallel()
	s := stripe.shop(t)
	topUp, _ := s.paid()
	s.bank.RefundInDashboard(topUp, 10_00)
	s.bank.EndRefund(false)
	s.bank.ChargeBack(topUp, 100_00)
	s.bank.WinDispute(topUp)
	s.deliver()

	var fees string
	require.NoError(t, s.DB.QueryRow(t.Context(), "SELECT sum(amount)::numeric(9,2)::text FROM ledger_entries WHERE account = 'gateway_fees'").Scan(&fees))
	require.Equal(t, "-16.00", fees)
	s.wallet("100.00", "0.00")

	s.jump(20 * day)
	s.RunJob("match_pay")
	require.Equal(t, slices.Repeat([]string{"matched"}, 5), s.Get("/v1/reports/match?upstream=pay&month=2027-01").List("data.#.class"))
	s.wantOpen()
}
