package recovery_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/payments/stripe/fake"
)

func TestAnAdoptedPaymentIsATopUpLikeAnyOther(t *testing.T) {
	t.Parallel()
	old, bank := withStripe(t)
	customer := old.Customer("0")
	backup := old.Backup()
	topUp := payFifty(old, bank, customer)

	w := old.Restore(backup)
	begin(w)
	finding := check(w).Has("data.#", "1").Text("data.0.id")
	adopt(w, finding, body{}).Want(http.StatusBadRequest)
	adopt(w, finding, body{"customer_id": customer}).Want(http.StatusOK)
	w.WantWallet(customer, "50.00", "0.00")
	finish(w)

	bank.ChargeBack(topUp, 10_00)
	readNotices(w)
	w.WantWallet(customer, "40.00", "0.00")
	w.Get("/v1/top-ups/"+topUp).Has("state", "paid", "automatic", "false", `facts.#(kind=="fee").amount`, "1.00")
	require.Equal(t, 1, w.CountEvents("top_up.paid"))
	w.Post("/v1/top-ups/"+topUp+"/refunds", why).Has("amount", "40.00")
	w.Settle()
	bank.EndRefund(true)
	readNotices(w)
	w.WantWallet(customer, "0.00", "0.00")
	require.Empty(t, w.OpenDiscrepancies())
}

// lowWallet returns a customer with 50.00, who is topped up by 20.00 a day while below 100.00.
func lowWallet(w *apptest.World, bank *fake.Account) string {
	customer := w.Customer("0")
	payFifty(w, bank, customer)
	w.Do(http.MethodPut, "/v1/customers/"+customer+"/auto-top-up", body{"amount": "20.00", "currency": "EUR", "threshold": "100.00"}).Want(http.StatusOK)
	return customer
}

func topUpLow(w *apptest.World) {
	w.RunJob("top_up_low_wallets")
	w.Pass(time.Minute)
}

func TestAnAdoptedAutomaticTopUpCountsTowardsTheDailyLimit(t *testing.T) {
	t.Parallel()
	old, bank := withStripe(t)
	customer := lowWallet(old, bank)
	backup := old.Backup()
	topUpLow(old)
	old.Clock.Advance(20 * time.Hour)

	w := old.Restore(backup)
	begin(w)
	adopt(w, check(w).Has("data.#", "1").Text("data.0.id"), body{"customer_id": customer}).Want(http.StatusOK)
	finish(w)
	topUpLow(w)
	w.WantWallet(customer, "70.00", "0.00")
	w.Clock.Advance(4 * time.Hour) // a day from the charge, not from its adoption
	topUpLow(w)
	w.WantWallet(customer, "90.00", "0.00")
}

func TestALostDebitThatIsStillProcessingIsNotStartedAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		inBackup, succeeds bool // inBackup: it has the top-up, but not the gateway's id for it
		state, balance     string
	}{
		"paid":        {false, true, "paid", "70.00"},
		"declined":    {false, false, "failed", "50.00"},
		"just stored": {true, true, "paid", "70.00"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			old, bank := withStripe(t)
			customer := lowWallet(old, bank)
			bank.DebitSlowly()
			if c.inBackup {
				old.RunJob("top_up_low_wallets")
			}
			backup := old.Backup()
			topUpLow(old)
			old.Clock.Advance(48 * time.Hour)

			w := old.Restore(backup)
			begin(w)
			adopt(w, check(w).Has("data.#", "1").Text("data.0.id"), body{"customer_id": customer}).Want(http.StatusOK)
			finish(w)
			topUpLow(w)
			require.Equal(t, []string{"processing", "paid"}, w.Get("/v1/top-ups").List("data.#.state"))
			w.WantWallet(customer, "50.00", "0.00")

			bank.EndDebits(c.succeeds)
			w.Pass(time.Hour)
			require.Equal(t, []string{c.state, "paid"}, w.Get("/v1/top-ups").List("data.#.state"))
			w.WantWallet(customer, c.balance, "0.00")
		})
	}
}

func TestALostDebitThatFailsClearsItsFinding(t *testing.T) {
	t.Parallel()
	old, bank := withStripe(t)
	lowWallet(old, bank)
	bank.DebitSlowly()
	backup := old.Backup()
	topUpLow(old)

	w := old.Restore(backup)
	begin(w)
	check(w).Has("data.#", "1")
	bank.EndDebits(false)
	finish(w)
}

func TestAPaymentOfAKnownTopUpIsAdoptedIntoIt(t *testing.T) {
	t.Parallel()
	old, bank := withStripe(t)
	customer, other := old.Customer("0"), old.Customer("0")
	topUp := old.Post("/v1/customers/"+customer+"/top-ups", body{"amount": "50.00", "currency": "EUR"}).Text("id")
	backup := old.Backup()
	old.Settle()
	bank.Pay(topUp, 50_00)

	w := old.Restore(backup)
	begin(w)
	finding := check(w).Has("data.#", "1").Text("data.0.id")
	adopt(w, finding, body{"customer_id": other}).WantProblem(http.StatusUnprocessableEntity, "reference_conflict")
	adopt(w, finding, body{"customer_id": customer}).Want(http.StatusOK)
	finish(w)
	w.Get("/v1/top-ups").Has("data.#", "1", "data.0.id", topUp, "data.0.state", "paid")
	w.WantWallet(customer, "50.00", "0.00")
}

func TestAPaidAutomaticTopUpIsAdoptedBesideAnOpenOne(t *testing.T) {
	t.Parallel()
	old, bank := withStripe(t)
	customer := lowWallet(old, bank)
	backup := old.Backup()
	topUpLow(old)
	old.Clock.Advance(25 * time.Hour)
	bank.DebitSlowly()
	topUpLow(old)

	w := old.Restore(backup)
	begin(w)
	findings := check(w).Has("data.#", "2")
	for _, stage := range []string{"processing", "complete"} {
		adopt(w, findings.Text(`data.#(evidence.stage=="`+stage+`").id`), body{"customer_id": customer}).Want(http.StatusOK)
	}
	finish(w)
	w.WantWallet(customer, "70.00", "0.00")
}

func TestADebitBegunLongBeforeTheBackupIsAdoptedIntoItsTopUp(t *testing.T) {
	t.Parallel()
	old, bank := withStripe(t)
	customer := lowWallet(old, bank)
	bank.DebitSlowly()
	topUpLow(old)
	old.Clock.Advance(48 * time.Hour)
	old.Customer("1.00") // dates the backup
	backup := old.Backup()
	bank.EndDebits(true)

	w := old.Restore(backup)
	begin(w)
	adopt(w, check(w).Has("data.#", "1").Text("data.0.id"), body{"customer_id": customer}).Want(http.StatusOK)
	finish(w)
	require.Equal(t, []string{"paid", "paid"}, w.Get("/v1/top-ups").List("data.#.state"))
	w.WantWallet(customer, "70.00", "0.00")
}
