package payments_test

import (
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/payments/gatewaytest"
)

func (s *shop) rulePath() string { return "/v1/customers/" + s.customer + "/auto-top-up" }

// automate asks for 50.00 below 20.00, unless fields says otherwise.
func (s *shop) automate(fields body) apptest.Response {
	rule := body{"amount": "50.00", "currency": "EUR", "threshold": "20.00"}
	maps.Copy(rule, fields)
	return s.Do(http.MethodPut, s.rulePath(), rule)
}

// low leaves 5.00 in a wallet with automatic top-up, and returns the top-up that filled it.
func (s *shop) low() string {
	topUp, _ := s.paid()
	s.automate(nil).Want(http.StatusOK)
	s.spend("95.00")
	return topUp
}

func (s *shop) look() {
	s.RunJob("top_up_low_wallets")
	s.Settle()
}

func (s *shop) wantTopUps(states ...string) {
	s.T.Helper()
	require.Equal(s.T, states, s.Get("/v1/top-ups?customer_id="+s.customer).List("data.#.state"), "newest first")
}

func TestLowBalanceOpensOneAutomaticTopUp(t *testing.T) {
	both(t, func(t *testing.T, s *shop) {
		s.automate(nil).WantProblem(http.StatusUnprocessableEntity, "no_saved_method")
		s.paid()
		s.Do(http.MethodPut, "/v1/customers/"+s.customer+"/wallet/threshold", body{"amount": "20.00"}).Want(http.StatusOK)
		s.automate(body{"daily_limit": "100.00"}).Want(http.StatusOK)
		s.bank.SetDown(true)
		for _, amount := range []string{"75.00", "10.00", "5.00", "5.00"} {
			s.spend(amount)
			s.look()
		}
		require.Len(t, s.Get("/v1/top-ups").List("data"), 2)
		s.wallet("5.00", "0.00")
		require.Equal(t, 1, s.CountEvents("wallet.low_balance"))

		s.bank.SetDown(false)
		s.bank.Break(s.chargePath, gatewaytest.LoseReply, gatewaytest.StillBusy)
		s.Pass(time.Minute)
		s.deliver()
		s.look()
		s.wallet("55.00", "0.00")
		s.wantCounts(1, 2, 0)

		s.bank.Break(s.chargePath)
		for range 2 { // the second would pass the daily limit
			s.spend("50.00")
			s.look()
		}
		s.wallet("5.00", "0.00")
		s.jump(day)
		s.look()
		s.wallet("55.00", "0.00")

		s.Do(http.MethodDelete, s.rulePath(), nil).Want(http.StatusOK)
		s.spend("50.00")
		s.look()
		s.wantCounts(1, 4, 0)
	})
}

func TestDeclinesBackOffAndThenAskTheCustomer(t *testing.T) {
	both(t, func(t *testing.T, s *shop) {
		s.low()
		s.bank.Decline("insufficient_funds")
		s.look()
		s.jump(5 * time.Hour)
		s.look()
		s.wantTopUps("failed", "paid")
		for range 5 {
			s.jump(3 * day)
			s.look()
		}
		s.deliver()
		s.wantTopUps("failed", "failed", "failed", "failed", "paid")
		s.Get(s.rulePath()).Has("stopped_because", "declined")
		require.Equal(t, 1, s.CountEvents("auto_top_up.action_required"))

		s.paid()
		s.Get(s.rulePath()).Has("stopped_because", "")
		s.spend("100.00")
		s.bank.Decline("authentication_required")
		s.look()
		s.Get(s.rulePath()).Has("stopped_because", "authentication_required")
		s.wallet("5.00", "0.00")
	})
}

func TestChargebackStopsAutomaticTopUp(t *testing.T) {
	both(t, func(_ *testing.T, s *shop) {
		s.bank.ChargeBack(s.low(), 100_00)
		s.deliver()
		s.look()
		s.wantTopUps("paid")
		s.Get(s.rulePath()).Has("stopped_because", "chargeback")
	})
}

func TestChargeBehindAStored500IsMadeOnce(t *testing.T) {
	both(t, func(_ *testing.T, s *shop) {
		s.low()
		s.bank.Break(s.chargePath, gatewaytest.FailAfter)
		s.look()
		for range 3 {
			s.jump(8 * day)
			s.look()
		}
		s.wantCounts(1, 2, 0)
		if s.name == "adyen" { // which only its notice can settle
			s.wantTopUps("processing", "paid")
			s.wantOpen("top_up_stalled")
			s.deliver()
		}
		s.wallet("55.00", "0.00")
		s.wantOpen()
	})
}

func TestStripeChargeThatNeverRanIsCancelledBeforeAnotherBegins(t *testing.T) {
	t.Parallel()
	s := stripe.shop(t)
	s.low()
	s.bank.Break(s.chargePath, gatewaytest.FailBefore)
	s.look()
	s.Pass(10 * time.Minute)
	s.look()
	s.wantTopUps("processing", "paid")
	for range 3 {
		s.jump(4 * time.Hour)
	}
	s.wantTopUps("failed", "paid")
	s.jump(6 * time.Hour)
	s.look()
	s.wallet("55.00", "0.00")
	s.wantCounts(1, 2, 0)
}

func TestWalletIsToppedUpAheadOfRenewals(t *testing.T) {
	t.Parallel()
	s := stripe.shop(t)
	s.paid()
	s.Buy(s.customer, "mail", "example.com", body{"quantity": 15})
	s.automate(body{"threshold": "", "days_ahead": 7, "daily_limit": "200.00"}).Want(http.StatusOK)
	s.RunJob("top_up_for_renewals")
	s.wantTopUps("paid")

	s.MoveTo("2027-01-30")
	for range 2 {
		s.RunJob("top_up_for_renewals")
		s.Settle()
	}
	s.wallet("90.00", "0.00")
}
