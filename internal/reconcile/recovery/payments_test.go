package recovery_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/payments/stripe/fake"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
)

func withStripe(t *testing.T) (*apptest.World, *fake.Account) {
	wall := clock.NewFake(apptest.Start)
	bank := fake.New(wall)
	server := httptest.NewServer(bank)
	t.Cleanup(server.Close)
	return apptest.New(t, apptest.Options{Clock: wall, Settings: config.Table{"gateways": config.Table{"pay": config.Table{
		"type": "stripe", "base_url": server.URL, "secret_key": fake.TestKey, "webhook_secrets": []string{fake.WebhookSecret}, "rate": 1000,
	}}}}), bank
}

// payFifty returns a top-up of 50.00 that is paid, and has saved its method.
func payFifty(w *apptest.World, bank *fake.Account, customer string) string {
	topUp := w.Post("/v1/customers/"+customer+"/top-ups", body{"amount": "50.00", "currency": "EUR", "save_method": true}).Text("id")
	w.Settle()
	bank.Pay(topUp, 50_00)
	w.Pass(time.Minute)
	return topUp
}

func readNotices(w *apptest.World) {
	w.RunJob("read_gateway_notices")
	w.Pass(time.Minute)
}

func TestNobodyIsChargedAgainForALostTopUp(t *testing.T) {
	t.Parallel()
	old, bank := withStripe(t)
	customer := old.Customer("0")
	path, twenty := "/v1/customers/"+customer, body{"amount": "20.00", "currency": "EUR", "save_method": true}
	saved := old.Post(path+"/top-ups", twenty).Text("id")
	old.Settle()
	bank.Pay(saved, 20_00)
	old.Pass(time.Minute)
	old.Do(http.MethodPut, path+"/auto-top-up", body{"amount": "50.00", "currency": "EUR", "threshold": "30.00"}).Want(http.StatusOK)
	old.Post("/v1/top-ups/"+saved+"/refunds", body{"amount": "5.00", "reason": "unspent"}).Want(http.StatusAccepted)

	backup := old.Backup()
	old.RunJob("top_up_low_wallets")
	old.Settle()
	bank.EndRefund(true)
	old.Pass(time.Minute)
	old.WantWallet(customer, "65.00", "0.00")

	w := old.Restore(backup)
	begin(w)
	w.Post(path+"/top-ups", twenty).WantProblem(http.StatusServiceUnavailable, "recovering")
	w.Post("/v1/top-ups/"+saved+"/refunds", why).WantProblem(http.StatusServiceUnavailable, "recovering")
	w.RunJob("top_up_low_wallets")
	w.Pass(time.Minute)
	finding := check(w).Has("data.#", "1", "data.0.kind", "recovery_payment").Text("data.0.id")
	adopt(w, finding, body{"customer_id": customer}).Want(http.StatusOK)
	finish(w)

	w.RunJob("top_up_low_wallets")
	w.RunJob("read_gateway_notices")
	w.Pass(time.Minute)
	w.WantWallet(customer, "65.00", "0.00")
	_, payments, refunds := bank.Counts()
	require.Equal(t, []int{2, 1}, []int{payments, refunds})
}
