package payments_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	adyenfake "github.com/holdfast/holdfast/internal/payments/adyen/fake"
	"github.com/holdfast/holdfast/internal/payments/gatewaytest"
)

func TestOnePaymentWithManyNoticesCreditsOnce(t *testing.T) {
	both(t, func(t *testing.T, s *shop) {
		topUp := s.page("50.00")
		s.wallet("0.00", "0.00")
		payment := s.bank.Pay(topUp, 50_00)
		webhooks := s.bank.Webhooks()
		sendAll(t, s.URL, slices.Repeat(webhooks, 10))
		s.Settle()

		s.App = s.Twin()
		_, err := s.DB.Exec(t.Context(), "DELETE FROM webhook_receipts")
		require.NoError(t, err)
		sendAll(t, s.URL, webhooks)
		s.Settle()
		s.wantOpen()

		s.bank.Pay(topUp, 60_00)
		s.deliver()
		s.want(topUp, "paid").Has("payment_id", payment)
		s.wallet("50.00", "0.00")
		s.Get("/v1/customers/"+s.customer+"/statement").Has("data.#", "1", "data.0.reference", "pay:"+payment)
		s.wantOpen("reference_conflict")
		require.Equal(t, 1, s.CountEvents("top_up.paid"))
		s.Get("/v1/top-ups?gateway_id="+payment).Has("data.#", "1", "data.0.id", topUp)
		s.Get("/v1/top-ups?customer_id="+s.Customer("0")).Has("data.#", "0")
	})
}

func TestFirstAnswerLeadsToTheOnePageWhateverRepliesAreLost(t *testing.T) {
	both(t, func(t *testing.T, s *shop) {
		s.bank.Break(s.pagePath, gatewaytest.LoseRequest, gatewaytest.LoseReply, gatewaytest.StillBusy)
		path, wanted := "/v1/customers/"+s.customer+"/top-ups", body{"amount": "50.00", "currency": "EUR"}
		first := s.PostKey("one-intent", path, wanted).Want(http.StatusCreated)
		s.wantCounts(0, 0, 0)
		s.Pass(time.Minute)
		require.Equal(t, first.Body, s.PostKey("one-intent", path, wanted).Body)
		s.wantCounts(1, 0, 0)

		browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		response, err := browser.Get(first.Text("payment_url"))
		require.NoError(t, err)
		defer response.Body.Close()
		require.Contains(t, response.Header.Get("Location"), s.name+".test/")

		s.jump(day)
		s.want(first.Text("id"), "expired")
		require.Contains(t, s.Get("/pay/"+first.Text("id")).Body, "expired")
		s.Clock.Advance(day)
		require.Zero(t, s.Step(), "an ended top-up is not polled")
	})
}

func TestPageThatCannotBeMadeFailsWithoutASecondKey(t *testing.T) {
	both(t, func(_ *testing.T, s *shop) {
		tiny := s.ask("0.01", false).Text("id")
		s.Settle()
		s.want(tiny, "failed")

		s.bank.Break(s.pagePath, gatewaytest.FailAfter)
		topUp := s.ask("50.00", false).Text("id")
		s.Pass(20 * time.Minute)
		s.want(topUp, "failed").Has("failure.code", "gateway_unavailable")
		s.wantCounts(1, 0, 0)
		s.wantOpen()
	})
}

func TestBankDebitIsCreditedOnlyOnceItIsPaid(t *testing.T) {
	both(t, func(_ *testing.T, s *shop) {
		topUp := s.page("50.00")
		s.bank.BeginDebit(topUp)
		s.deliver()
		s.jump(time.Minute)
		s.jump(10 * day)
		s.want(topUp, "processing")
		s.wallet("0.00", "0.00")
		s.bank.Pay(topUp, 50_00)
		s.deliver()
		s.wallet("50.00", "0.00")
		s.wantOpen()
	})
}

func TestPaymentOfAnotherAmountCreditsNothing(t *testing.T) {
	both(t, func(_ *testing.T, s *shop) {
		topUp := s.page("50.00")
		s.bank.Pay(topUp, 5_00)
		s.deliver()
		s.want(topUp, "failed").Has("failure.code", "payment_mismatch")
		s.wallet("0.00", "0.00")
		s.wantOpen("payment_mismatch")
	})
}

func TestLiveDatabaseCreditsOnlyLiveMoney(t *testing.T) {
	each(t, func(t *testing.T, v vendor) {
		s := v.shopIn(t, true, false)
		s.bank.Pay(s.page("50.00"), 50_00)
		s.deliver()
		s.jump(time.Minute)
		s.wallet("0.00", "0.00")
		s.wantOpen("payment_foreign")

		s = v.shopIn(t, true, true)
		s.paid()
		s.wallet("100.00", "0.00")
	})
}

func TestForgedNoticeCreditsNothing(t *testing.T) {
	both(t, func(t *testing.T, s *shop) {
		s.bank.Pay(s.page("50.00"), 50_00)
		for _, webhook := range s.bank.Webhooks() {
			forged := webhook(s.URL + "/webhooks/pay")
			forged.Header.Set("Stripe-Signature", "t=1799053200,v1=00")
			forged.SetBasicAuth("adyen", "guess")
			require.Equal(t, http.StatusUnauthorized, send(forged))
		}
		s.Settle()
		s.wallet("0.00", "0.00")
	})
}

func TestPaymentForNoTopUpIsReported(t *testing.T) {
	each(t, func(t *testing.T, v vendor) {
		elsewhere, here := v.shop(t), v.shop(t)
		elsewhere.bank.Pay(elsewhere.page("50.00"), 50_00)
		sendAll(t, here.URL, elsewhere.bank.Webhooks())
		here.wantOpen("payment_unknown")
		here.wallet("0.00", "0.00")
	})
}

func TestStripeNeedsNoWebhooks(t *testing.T) {
	t.Parallel()
	s := stripe.shop(t)
	topUp := s.page("100.00")
	s.bank.Pay(topUp, 100_00)
	s.jump(time.Minute)
	s.wallet("100.00", "0.00")

	s.jump(20 * day)
	s.bank.RefundInDashboard(topUp, 10_00)
	s.bank.ChargeBack(topUp, 30_00)
	s.RunJob("read_gateway_notices")
	s.bank.SetDown(true)
	s.Settle()
	s.bank.SetDown(false)
	s.jump(time.Minute)
	s.wallet("60.00", "0.00")
	s.wantOpen()

	s.jump(31 * day)
	s.RunJob("read_gateway_notices")
	s.wantOpen("gateway_notices_missed")
}

func TestAdyenPaymentWhoseNoticeIsLostReachesAnOperatorAndCountsOnce(t *testing.T) {
	t.Parallel()
	s := adyen.shop(t)
	topUp := s.page("50.00")
	payment := s.bank.Pay(topUp, 50_00)
	s.jump(time.Minute)
	s.jump(2 * time.Hour)
	s.want(topUp, "processing")
	s.wantOpen("top_up_stalled")

	ruling := body{"outcome": "succeeded", "gateway_id": payment, "reason": "seen in the Customer Area"}
	s.As(access.Storefront).Post("/v1/top-ups/"+topUp+"/resolve", ruling).Want(http.StatusForbidden)
	s.Post("/v1/top-ups/"+topUp+"/resolve", ruling).Want(http.StatusOK).Has("state", "paid")
	s.Post("/v1/top-ups/"+s.page("50.00")+"/resolve", ruling).WantProblem(http.StatusUnprocessableEntity, "reference_conflict")
	s.deliver()
	s.wallet("50.00", "0.00")
	s.wantOpen()
}

func TestAdyenNoticeForAnotherAccountOrCurrencyCreditsNothing(t *testing.T) {
	t.Parallel()
	s := adyen.shop(t)
	topUp := s.page("50.00")
	for _, wrong := range [][2]string{{"OtherMerchant", "EUR"}, {adyenfake.Merchant, "HUF"}} {
		sendAll(t, s.URL, []gatewaytest.Webhook{adyenfake.Notice(false, body{
			"eventCode": "AUTHORISATION", "success": "true", "pspReference": "P1", "merchantReference": topUp,
			"merchantAccountCode": wrong[0], "amount": body{"value": 5000, "currency": wrong[1]},
		})})
	}
	s.wallet("0.00", "0.00")
	s.wantOpen("payment_foreign", "payment_mismatch")
}

func TestBadTopUpIsRefusedByName(t *testing.T) {
	t.Parallel()
	s := stripe.shop(t)
	path := "/v1/customers/" + s.customer + "/top-ups"
	for _, bad := range []struct{ field, value string }{
		{"amount", "0"}, {"amount", "1.001"}, {"amount", "1000000.00"}, {"currency", "USD"}, {"return_url", "javascript:alert(1)"},
	} {
		wanted := body{"amount": "50.00", "currency": "EUR"}
		wanted[bad.field] = bad.value
		require.Contains(t, s.Post(path, wanted).Want(http.StatusBadRequest).Body, bad.field)
	}
	s.Post(path, body{"amount": "5", "currency": "EUR", "gateway": "other"}).WantProblem(http.StatusUnprocessableEntity, "gateway_not_configured")
	s.Do(http.MethodPost, path, body{"amount": "5", "currency": "EUR"}).WantProblem(http.StatusBadRequest, "idempotency_key_missing")
	s.Get("/pay/top_none").Want(http.StatusNotFound)
	s.Get("/v1/top-ups").Has("data.#", "0")
}
