package recovery_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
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

func TestALostRefundThatStandsIsPostedWholeWhateverCameBack(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		steps   []string
		balance string
		ledger  []string // after the credit
	}{
		"a refund in the backup bounces": {
			[]string{"refund 50", "backup", "bounce", "refund 20"}, "30.00", []string{"-50.00", "50.00", "-20.00"}},
		"a retry of one in the backup": {
			[]string{"refund 30", "backup", "bounce", "refund 30"}, "20.00", []string{"-30.00", "30.00", "-30.00"}},
		"a retry leaves nothing for the first": {
			[]string{"backup", "refund 10", "fail 25", "refund 25"}, "15.00", []string{"-25.00", "25.00", "-25.00", "-10.00"}},
		"a failure is cut to the first's amount": {
			[]string{"backup", "refund 20", "fail 30", "refund 30"}, "0.00", []string{"-30.00", "30.00", "-30.00", "-20.00"}},
		"a chargeback in the backup is won": {
			[]string{"dispute 50", "backup", "win", "refund 20"}, "30.00", []string{"-50.00", "50.00", "-20.00"}},
		"a lost chargeback is won": {
			[]string{"backup", "dispute 50", "win", "refund 20"}, "30.00", []string{"-50.00", "50.00", "-20.00"}},
		"two chargebacks are won": {
			[]string{"dispute 50", "backup", "win", "dispute 50", "win", "refund 20"}, "30.00", []string{"-50.00", "50.00", "-50.00", "50.00", "-20.00"}},
		"the second chargeback stands": {
			[]string{"dispute 50", "backup", "win", "refund 20", "dispute 30"}, "0.00", []string{"-50.00", "50.00", "-20.00", "-30.00"}},
		"the first chargeback stands": {
			[]string{"dispute 25", "backup", "dispute 20", "win", "refund 10"}, "15.00", []string{"-25.00", "-20.00", "20.00", "-10.00"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			old, bank := withStripe(t)
			customer := old.Customer("0")
			topUp := payFifty(old, bank, customer)
			path := "/v1/top-ups/" + topUp + "/refunds"
			var restore func() *apptest.World
			var standing []apptest.Response // since the backup
			for _, step := range c.steps {
				verb, amount, _ := strings.Cut(step, " ")
				euros, _ := strconv.ParseInt(amount, 10, 64)
				switch verb {
				case "backup":
					backup := old.Backup()
					restore = func() *apptest.World { return old.Restore(backup) }
				case "refund", "fail":
					asked := old.Post(path, body{"amount": amount, "reason": "unspent"}).Want(http.StatusAccepted)
					old.Settle()
					bank.EndRefund(verb == "refund")
					if verb == "refund" && restore != nil {
						standing = append(standing, asked)
					}
				case "bounce":
					bank.EndRefund(false)
				case "dispute":
					bank.ChargeBack(topUp, euros*100)
				case "win":
					bank.WinDispute(topUp)
				}
				readNotices(old)
			}
			_, _, sent := bank.Counts()

			w := restore()
			begin(w)
			readNotices(w)
			finish(w)
			for _, asked := range standing {
				w.Post(path, body{"amount": asked.Text("amount"), "reason": "unspent"}).Want(http.StatusAccepted).Has("id", asked.Text("id"), "state", "succeeded")
			}
			w.Pass(time.Minute)
			wantRefunds(t, bank, sent)
			w.WantWallet(customer, c.balance, "0.00")
			require.Equal(t, c.ledger, w.Get("/v1/customers/" + customer + "/statement").List("data.#.amount")[1:])
			require.Empty(t, w.OpenDiscrepancies())
		})
	}
}
