package payments_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/payments"
	adyenfake "github.com/holdfast/holdfast/internal/payments/adyen/fake"
	"github.com/holdfast/holdfast/internal/payments/gatewaytest"
)

// notify delivers one of Adyen's notices about 25.00. Later fields take the place of the defaults.
func (s *shop) notify(code, psp, reference string, fields ...any) {
	item := body{
		"eventCode": code, "success": "true", "pspReference": psp, "merchantReference": reference,
		"merchantAccountCode": adyenfake.Merchant, "amount": body{"value": 25_00, "currency": "EUR"},
	}
	for i := 0; i < len(fields); i += 2 {
		item[fields[i].(string)] = fields[i+1]
	}
	sendAll(s.T, s.URL, []gatewaytest.Webhook{adyenfake.Notice(false, item)})
}

func (s *shop) resolve(topUp, outcome, gatewayID string) int {
	return s.Post("/v1/top-ups/"+topUp+"/resolve", body{"outcome": outcome, "gateway_id": gatewayID, "reason": "looked it up"}).Status
}

func TestRefundCannotBeResolvedWithAnotherMovementsID(t *testing.T) {
	t.Parallel()
	s := adyen.shop(t)
	topUp, payment := s.paid()
	s.refund(topUp, "25.00").Want(http.StatusAccepted)
	s.Settle()
	s.bank.EndRefund(true)
	s.deliver()
	first := s.want(topUp, "paid").Text("refunds.0.gateway_id")

	s.bank.Break("/refunds", gatewaytest.FailAfter)
	s.refund(topUp, "25.00").Want(http.StatusAccepted)
	s.Settle()
	for _, wrong := range []string{first, payment} {
		require.Equal(t, http.StatusUnprocessableEntity, s.resolve(topUp, "succeeded", wrong))
	}
	s.wallet("75.00", "25.00")

	// A slip that nothing on record contradicts comes to light with the true notice.
	require.Equal(t, http.StatusOK, s.resolve(topUp, "succeeded", "mistyped"))
	s.bank.EndRefund(true)
	s.deliver()
	s.wantOpen("payment_flagged")
}

func TestSecondPaymentForOneTopUpIsFlagged(t *testing.T) {
	t.Parallel()
	s := adyen.shop(t)
	topUp := s.page("25.00")
	require.Equal(t, http.StatusOK, s.resolve(topUp, "succeeded", "mistyped"))
	s.notify("AUTHORISATION", "P1", topUp)
	s.wantOpen("payment_flagged")
}

func TestRefundReportedAsBothRefusedAndMadeIsFlagged(t *testing.T) {
	t.Parallel()
	s := adyen.shop(t)
	topUp, payment := s.paid()
	for psp, results := range map[string][]string{"R1": {"false", "true"}, "R2": {"true", "false"}} {
		for _, success := range results {
			s.notify("REFUND", psp, topUp, "originalReference", payment, "success", success)
		}
	}
	s.wallet("100.00", "0.00")
	s.wantOpen("payment_flagged", "payment_flagged")
}

func TestDisputedCardIsNotChargedWhateverNoticeComesLast(t *testing.T) {
	t.Parallel()
	s := adyen.shop(t)
	s.low()
	topUp := s.page("25.00")
	s.notify("AUTHORISATION", "P1", topUp)
	s.notify("CHARGEBACK", "C1", topUp, "originalReference", "P1")
	s.notify("RECURRING_CONTRACT", "TOKEN", topUp, "originalReference", "P1")
	s.Get(s.rulePath()).Has("stopped_because", "chargeback")

	s.automate(nil).Want(http.StatusOK)
	s.notify("CHARGEBACK", "C2", topUp, "originalReference", "P1", "amount", body{"value": 27_00, "currency": "USD"})
	s.Get(s.rulePath()).Has("stopped_because", "chargeback")
}

func TestRepeatedNoticeMayBringTheSavedCard(t *testing.T) {
	t.Parallel()
	s := adyen.shop(t)
	topUp := s.page("25.00")
	s.notify("AUTHORISATION", "P1", topUp)
	s.notify("AUTHORISATION", "P1", topUp, "additionalData", body{"tokenization.storedPaymentMethodId": "TOKEN"})
	s.automate(nil).Want(http.StatusOK)
	s.wallet("25.00", "0.00")
}

func TestPaymentThatNoReadCanFindIsReported(t *testing.T) {
	t.Parallel()
	s := stripe.shop(t)
	s.bank.Break(s.pagePath, gatewaytest.FailAfter)
	topUp := s.ask("50.00", false).Text("id")
	s.Settle()
	s.jump(time.Hour)
	s.want(topUp, "failed")
	s.bank.Pay(topUp, 50_00)
	s.deliver()
	s.wantOpen("payment_unknown")
}

func TestOperatorCanEndAReadThatNeverSucceeds(t *testing.T) {
	t.Parallel()
	s := adyen.shop(t)
	topUp, _ := s.paid()
	s.bank.SetDown(true)
	s.Post("/v1/top-ups/"+topUp+"/reread", body{}).Want(http.StatusOK)
	require.Equal(t, http.StatusUnprocessableEntity, s.resolve(topUp, "failed", ""), "it may yet succeed")
	s.jump(2 * time.Hour)
	s.wantOpen("top_up_stalled")

	require.Equal(t, http.StatusOK, s.resolve(topUp, "failed", ""))
	s.want(topUp, "paid")
	s.wantOpen()
	s.Clock.Advance(day)
	require.Zero(t, s.Step())
}

func TestGatewayThatLeftTheSettingsWithWorkOpenIsNamed(t *testing.T) {
	t.Parallel()
	s := stripe.shop(t)
	topUp := s.page("50.00")
	wantUnserved := func(engine *payments.Engine, want ...string) {
		names, err := engine.Unserved(t.Context())
		require.NoError(t, err)
		require.ElementsMatch(t, want, names)
	}
	without := payments.New(payments.Options{DB: s.DB})
	wantUnserved(s.App.Payments)
	wantUnserved(without, "pay")

	s.bank.Pay(topUp, 50_00)
	s.deliver()
	wantUnserved(without)
	s.automate(nil).Want(http.StatusOK)
	wantUnserved(without, "pay")
}
