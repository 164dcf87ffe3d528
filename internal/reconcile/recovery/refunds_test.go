package recovery_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/payments/stripe/fake"
)

func wantRefunds(t *testing.T, bank *fake.Account, want int) {
	t.Helper()
	_, _, refunds := bank.Counts()
	require.Equal(t, want, refunds, "refunds at the gateway")
}

func TestALostRefundIsNotSentAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		request        body
		state, balance string
	}{
		"part":   {body{"amount": "20.00", "reason": "unspent"}, "succeeded", "30.00"},
		"whole":  {body{"reason": "unspent"}, "succeeded", "0.00"},
		"failed": {body{"amount": "20.00", "reason": "unspent"}, "failed", "50.00"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			old, bank := withStripe(t)
			customer := old.Customer("0")
			path := "/v1/top-ups/" + payFifty(old, bank, customer) + "/refunds"
			backup := old.Backup()
			first := old.PostKey("key-refund", path, c.request).Accepted()
			old.Settle()
			bank.EndRefund(c.state == "succeeded")

			w := old.Restore(backup)
			begin(w)
			readNotices(w)
			finish(w)
			replay := w.PostKey("key-refund", path, c.request)
			w.Pass(time.Minute)
			wantRefunds(t, bank, 1)
			replay.Want(http.StatusAccepted).Has("id", first, "state", c.state)
			w.WantWallet(customer, c.balance, "0.00")
			require.Empty(t, w.OpenDiscrepancies())
		})
	}
}

func TestALostRefundThatIsStillPendingIsEnteredByHandAndClaimedOnce(t *testing.T) {
	t.Parallel()
	old, bank := withStripe(t)
	customer := old.Customer("0")
	topUp := "/v1/top-ups/" + payFifty(old, bank, customer)
	twenty := body{"amount": "20.00", "reason": "unspent"}
	backup := old.Backup()
	old.PostKey("key-refund", topUp+"/refunds", twenty).Accepted()
	old.Settle()

	w := old.Restore(backup)
	begin(w)
	readNotices(w)
	finding, against := check(w).Has("data.#", "1"), "pay:"+w.Get(topUp).Text("payment_id")
	require.Contains(t, finding.Text("data.0.next_step"), against)
	w.Post("/v1/customers/"+customer+"/payouts", body{
		"amount": "20.00", "currency": "EUR", "reference": finding.Text("data.0.evidence.reference"), "against": against, "reason": "lost",
	}).Want(http.StatusCreated)
	finish(w)
	w.PostKey("key-refund", topUp+"/refunds", twenty).Has("state", "succeeded")
	w.Settle()
	wantRefunds(t, bank, 1)

	bank.EndRefund(false)
	readNotices(w)
	w.Get(topUp).Has("refunds.0.state", "failed")
	w.WantWallet(customer, "50.00", "0.00")
	w.Post(topUp+"/refunds", twenty).Has("state", "pending")
	w.Settle()
	wantRefunds(t, bank, 2)
}

func TestALostRefundThatWaitsForFundsIsNotSentAgain(t *testing.T) {
	t.Parallel()
	for state, balance := range map[string]string{"succeeded": "30.00", "failed": "50.00"} {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			old, bank := withStripe(t)
			customer := old.Customer("0")
			topUp := "/v1/top-ups/" + payFifty(old, bank, customer)
			twenty, backup := body{"amount": "20.00", "reason": "unspent"}, old.Backup()
			bank.RunShort()
			refund := old.PostKey("key-refund", topUp+"/refunds", twenty).Accepted()
			old.Settle()

			w := old.Restore(backup)
			begin(w)
			readNotices(w)
			check(w).Has("data.#", "1", "data.0.kind", "recovery_payment", "data.0.evidence.kind", "refund")
			enterPayout(w, customer, old.Get(topUp), refund, "20.00")
			finish(w)
			w.PostKey("key-refund", topUp+"/refunds", twenty).Accepted()
			w.Settle()
			bank.EndRefund(state == "succeeded")
			readNotices(w)
			wantRefunds(t, bank, 1)
			w.Get(topUp).Has("refunds.#", "1", "refunds.0.state", state)
			w.WantWallet(customer, balance, "0.00")
			require.Empty(t, w.OpenDiscrepancies())
		})
	}
}

func TestARefundThatWaitsForFundsIsAFindingOnlyWhileItIsLostAndStands(t *testing.T) {
	t.Parallel()
	old, bank := withStripe(t)
	customer := old.Customer("0")
	known, lost := payFifty(old, bank, customer), payFifty(old, bank, customer)
	bank.RunShort()
	old.Post("/v1/top-ups/"+known+"/refunds", why).Accepted()
	backup := old.Backup() // it has that refund, but not the gateway's id for it
	old.Settle()
	old.Post("/v1/top-ups/"+lost+"/refunds", why).Accepted()
	old.Settle()

	w := old.Restore(backup)
	begin(w)
	check(w).Has("data.#", "1", "data.0.evidence.payment_id", w.Get("/v1/top-ups/"+lost).Text("payment_id"))
	bank.EndRefund(false)
	finish(w)
	w.WantWallet(customer, "100.00", "50.00")
}

func TestOtherRefundsAfterARecoveryAreSent(t *testing.T) {
	t.Parallel()
	old, bank := withStripe(t)
	topUp := payFifty(old, bank, old.Customer("0"))
	path, backup := "/v1/top-ups/"+topUp+"/refunds", old.Backup()
	old.Post(path, body{"amount": "7.00", "reason": "unspent"}).Accepted()
	old.Settle()
	bank.EndRefund(true)
	bank.RefundInDashboard(topUp, 5_00)

	w := old.Restore(backup)
	begin(w)
	readNotices(w)
	finish(w)
	for _, amount := range []string{"5.00", "7.00"} { // like the dashboard's, and like the lost one but a week on
		w.Post(path, body{"amount": amount, "reason": "unspent"}).Has("state", "pending")
		w.Settle()
		bank.EndRefund(true)
		w.Pass(8 * 24 * time.Hour)
	}
	wantRefunds(t, bank, 4)
}
