package recovery_test

import (
	"testing"
	"time"
)

func TestAReplayGetsTheRefundThatStandsBesideOneThatFailed(t *testing.T) {
	t.Parallel()
	twenty := body{"amount": "20.00", "reason": "unspent"}
	for name, c := range map[string]struct {
		request         body
		byHand, balance string // byHand is the second refund's amount, if it stays pending
		bouncesLate     bool
	}{
		"a retry":                  {twenty, "", "30.00", false},
		"a retry, entered by hand": {twenty, "20.00", "30.00", false},
		"the rest":                 {why, "", "20.00", true},
		"the rest, by hand":        {why, "30.00", "20.00", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			old, bank := withStripe(t)
			customer := old.Customer("0")
			topUp := "/v1/top-ups/" + payFifty(old, bank, customer)
			backup := old.Backup()
			first := old.Post(topUp+"/refunds", twenty).Accepted()
			old.Settle()
			bank.EndRefund(c.bouncesLate)
			readNotices(old)
			second := old.PostKey("key-refund", topUp+"/refunds", c.request).Accepted()
			old.Settle()
			if c.byHand == "" {
				bank.EndRefund(true)
			}
			shown := old.Get(topUp)
			if c.bouncesLate {
				bank.FailRefund(shown.Text(`refunds.#(id=="` + first + `").gateway_id`))
			}

			w := old.Restore(backup)
			begin(w)
			readNotices(w)
			if c.byHand != "" {
				enterPayout(w, customer, shown, second, c.byHand)
			}
			finish(w)
			replay := w.PostKey("key-refund", topUp+"/refunds", c.request)
			w.Pass(time.Minute)
			wantRefunds(t, bank, 2)
			replay.Has("state", "succeeded", "gateway_id", shown.Text(`refunds.#(id=="`+second+`").gateway_id`))
			w.WantWallet(customer, c.balance, "0.00")
		})
	}
}
