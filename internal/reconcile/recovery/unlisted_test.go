package recovery_test

import (
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/payments/adyen/fake"
	"github.com/holdfast/holdfast/internal/platform/id"
)

// lowWalletAtAdyen is lowWallet at a gateway that lists nothing.
func lowWalletAtAdyen(w *apptest.World, bank *fake.Account) string {
	customer := w.Customer("0")
	topUp := w.Post("/v1/customers/"+customer+"/top-ups", body{"amount": "50.00", "currency": "EUR", "save_method": true}).Text("id")
	w.Settle()
	bank.Pay(topUp, 50_00)
	deliver(w, bank)
	w.Do(http.MethodPut, "/v1/customers/"+customer+"/auto-top-up", body{"amount": "20.00", "currency": "EUR", "threshold": "100.00"}).Want(http.StatusOK)
	return customer
}

func finishUnlisted(w *apptest.World) {
	w.T.Helper()
	unlisted := check(w).Has("data.#", "1", "data.0.kind", "recovery_unlisted").Text("data.0.id")
	w.Post("/v1/discrepancies/"+unlisted+"/resolve", why).Want(http.StatusOK)
	finish(w)
}

// stated is what the gateway's dashboard shows of a top-up.
func stated(topUp apptest.Response) body {
	return body{
		"gateway_id": topUp.Text("payment_id"), "top_up_id": topUp.Text("id"), "amount": topUp.Text("amount"), "currency": "EUR",
		"paid_at": topUp.Text("created_at"), "automatic": topUp.Text("automatic") == "true",
	}
}

func latestTopUp(w *apptest.World) apptest.Response {
	return w.Get("/v1/top-ups/" + w.Get("/v1/top-ups").Text("data.0.id"))
}

func TestAChargeThatCannotBeListedNeverBreaksTheDailyLimit(t *testing.T) {
	t.Parallel()
	old, bank := withAdyen(t)
	customer := lowWalletAtAdyen(old, bank)
	backup := old.Backup()
	topUpLow(old)
	deliver(old, bank)

	w := old.Restore(backup)
	begin(w)
	finishUnlisted(w)
	w.Do(http.MethodPut, "/v1/customers/"+customer+"/auto-top-up", body{"amount": "20.00", "currency": "EUR", "threshold": "99.00"}).Want(http.StatusOK)
	for _, c := range []struct {
		after    time.Duration
		payments int
	}{{0, 2}, {23 * time.Hour, 2}, {time.Hour, 3}} {
		w.Clock.Advance(c.after)
		topUpLow(w)
		_, payments, _ := bank.Counts()
		require.Equal(t, c.payments, payments, "after %s more", c.after)
	}
}

func TestARenewalWaitsForATopUpThatARecoveryHoldsBack(t *testing.T) {
	t.Parallel()
	old, bank := withAdyen(t)
	customer := lowWalletAtAdyen(old, bank)
	old.PutProduct("big", "30.00", body{"kind": "licence", "period": "month"})
	service := "/v1/services/" + old.Buy(customer, "big", "team.com")
	old.MoveTo("2027-02-04")

	w := old.Restore(old.Backup())
	begin(w)
	finishUnlisted(w)
	topUpLow(w)
	w.Renew()
	w.Get(service).Has("waiting_for", "insufficient_funds", "paid_through", "2027-02-04")

	w.Clock.Advance(24 * time.Hour)
	topUpLow(w)
	w.Renew()
	w.Get(service).Has("state", "active", "paid_through", "2027-03-04")
	w.WantWallet(customer, "10.00", "0.00")
}

func TestAPaymentThatCannotBeListedIsAdoptedOnAnOperatorsWord(t *testing.T) {
	t.Parallel()
	for _, notice := range []string{"before", "after"} {
		t.Run("its notice comes "+notice, func(t *testing.T) {
			t.Parallel()
			old, bank := withAdyen(t)
			customer := lowWalletAtAdyen(old, bank)
			backup := old.Backup()
			topUpLow(old)
			lost := latestTopUp(old)

			w := old.Restore(backup)
			begin(w)
			if notice == "before" {
				deliver(w, bank)
			}
			unlisted := check(w).Has("data.#", "1")
			require.Contains(t, unlisted.Text("data.0.next_step"), "api recover adopt")
			if notice == "before" { // a slip does not overrule it
				for _, slip := range []body{{"amount": "200.00"}, {"gateway_id": "MISTYPED"}, {"top_up_id": id.New[payments.TopUpID]()}} {
					payment := stated(lost)
					maps.Copy(payment, slip)
					adopt(w, unlisted.Text("data.0.id"), body{"customer_id": customer, "payment": payment}).WantProblem(http.StatusUnprocessableEntity, "reference_conflict")
				}
			}
			for range 2 {
				adopt(w, unlisted.Text("data.0.id"), body{"customer_id": customer, "payment": stated(lost)}).Want(http.StatusOK).Has("state", "open")
			}
			deliver(w, bank)
			finishUnlisted(w)
			topUp := "/v1/top-ups/" + lost.Text("id")
			w.Get(topUp).Has("state", "paid", "automatic", "true", "created_at", lost.Text("created_at"))
			w.WantWallet(customer, "70.00", "0.00")

			w.Post(topUp+"/refunds", why).Accepted()
			w.Settle()
			bank.EndRefund(true)
			deliver(w, bank)
			w.WantWallet(customer, "50.00", "0.00")
			require.Empty(t, w.OpenDiscrepancies())
		})
	}
}

func TestAStatedPaymentCompletesTheTopUpInTheBackupOrIsRefused(t *testing.T) {
	t.Parallel()
	old, bank := withAdyen(t)
	customer, other := lowWalletAtAdyen(old, bank), old.Customer("0")
	first := latestTopUp(old)
	old.RunJob("top_up_low_wallets")
	backup := old.Backup()
	old.Settle()
	lost := latestTopUp(old)

	w := old.Restore(backup)
	begin(w)
	unlisted := check(w).Text("data.0.id")
	state := func(customer string, changes body) apptest.Response {
		payment := stated(lost)
		maps.Copy(payment, changes)
		return adopt(w, unlisted, body{"customer_id": customer, "payment": payment})
	}
	for _, invalid := range []body{{"gateway_id": " "}, {"amount": "-20.00"}, {"top_up_id": "order 7"}, {"paid_at": "2030-01-01T00:00:00Z"}} {
		state(customer, invalid).Want(http.StatusBadRequest)
	}
	state("", nil).Want(http.StatusBadRequest)
	for _, conflicting := range []body{{"amount": "21.00"}, {"gateway_id": first.Text("payment_id")}, {"top_up_id": first.Text("id"), "amount": "50.00"}} {
		state(customer, conflicting).WantProblem(http.StatusUnprocessableEntity, "reference_conflict")
	}
	state(other, nil).WantProblem(http.StatusUnprocessableEntity, "reference_conflict")

	state(customer, nil).Want(http.StatusOK)
	finishUnlisted(w)
	w.Pass(time.Minute)
	require.Equal(t, []string{"paid", "paid"}, w.Get("/v1/top-ups").List("data.#.state"))
	w.WantWallet(customer, "70.00", "0.00")
	require.Empty(t, w.OpenDiscrepancies())
}

func TestAGatewayThatListsTakesNoStatedPayment(t *testing.T) {
	t.Parallel()
	old, bank := withStripe(t)
	customer := old.Customer("0")
	backup := old.Backup()
	payFifty(old, bank, customer)

	w := old.Restore(backup)
	begin(w)
	bank.SetDown(true)
	unlisted := check(w).Has("data.0.kind", "recovery_unlisted").Text("data.0.id")
	adopt(w, unlisted, body{"customer_id": customer, "payment": stated(latestTopUp(old))}).WantProblem(http.StatusUnprocessableEntity, "not_adoptable")
}
