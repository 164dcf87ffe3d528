package recovery_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/payments/adyen/fake"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
)

func withAdyen(t *testing.T) (*apptest.World, *fake.Account) {
	wall := clock.NewFake(apptest.Start)
	bank := fake.New(wall)
	server := httptest.NewServer(bank)
	t.Cleanup(server.Close)
	return apptest.New(t, apptest.Options{Clock: wall, Settings: config.Table{"gateways": config.Table{"pay": config.Table{
		"type": "adyen", "base_url": server.URL, "api_key": fake.APIKey, "merchant_account": fake.Merchant, "hmac_keys": []string{fake.HMACKey},
		"webhook_user": fake.WebhookUser, "webhook_password": fake.WebhookPassword, "rate": 1000,
	}}}}), bank
}

func deliver(w *apptest.World, bank *fake.Account) {
	for _, webhook := range bank.Webhooks() {
		response, err := http.DefaultClient.Do(webhook(w.URL + "/webhooks/pay"))
		require.NoError(w.T, err)
		require.NoError(w.T, response.Body.Close())
		require.Equal(w.T, http.StatusOK, response.StatusCode)
	}
	w.Settle()
}

// enterPayout enters a refund by hand, as the old instance last showed it.
func enterPayout(w *apptest.World, customer string, topUp apptest.Response, refund, amount string) {
	w.T.Helper()
	w.Post("/v1/customers/"+customer+"/payouts", body{
		"amount": amount, "currency": "EUR", "reason": "lost",
		"reference": "pay:" + topUp.Text(`refunds.#(id=="`+refund+`").gateway_id`), "against": "pay:" + topUp.Text("payment_id"),
	}).Want(http.StatusCreated)
}

func TestARefundEnteredByHandComesBackWhenItFails(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ made, failsFirst bool }{
		"bounced":           {true, false},
		"never confirmed":   {false, false},
		"before its payout": {true, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			old, bank := withAdyen(t)
			customer, twenty := old.Customer("0"), body{"amount": "20.00", "reason": "unspent"}
			id := old.Post("/v1/customers/"+customer+"/top-ups", body{"amount": "50.00", "currency": "EUR"}).Text("id")
			old.Settle()
			bank.Pay(id, 50_00)
			deliver(old, bank)
			topUp, backup := "/v1/top-ups/"+id, old.Backup()
			refund := old.PostKey("key-refund", topUp+"/refunds", twenty).Accepted()
			old.Settle()
			if c.made {
				bank.EndRefund(true)
				deliver(old, bank)
			}
			shown := old.Get(topUp)

			w := old.Restore(backup)
			begin(w)
			if c.failsFirst {
				bank.EndRefund(false)
				deliver(w, bank)
			}
			enterPayout(w, customer, shown, refund, "20.00")
			unlisted := check(w).Has("data.#", "1").Text("data.0.id")
			w.Post("/v1/discrepancies/"+unlisted+"/resolve", why).Want(http.StatusOK)
			finish(w)
			w.PostKey("key-refund", topUp+"/refunds", twenty).Accepted()
			if !c.failsFirst {
				bank.EndRefund(false)
				deliver(w, bank)
			}
			w.Get(topUp).Has("refunds.#", "1", "refunds.0.state", "failed")
			w.WantWallet(customer, "50.00", "0.00")
			require.Equal(t, 1, w.CountEvents("top_up.refund_failed"))
			require.Empty(t, w.OpenDiscrepancies())
		})
	}
}
