package wallet_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
)

type body = apptest.JSON

// account is one customer of an instance.
type account struct {
	*apptest.World
	customer, path string
}

func open(t *testing.T, balance string, fields ...body) account {
	t.Helper()
	return account{World: apptest.New(t, apptest.Options{})}.another(balance, fields...)
}

func (a account) another(balance string, fields ...body) account {
	a.customer = a.Customer(balance, fields...)
	a.path = "/v1/customers/" + a.customer
	return a
}

func (a account) pay(reference, amount string) apptest.Response {
	return a.Post(a.path+"/credits", body{"amount": amount, "currency": "EUR", "reference": reference})
}

func (a account) wantBalance(balance string) {
	a.T.Helper()
	a.WantWallet(a.customer, balance, "0.00")
}

func (a account) lines(field string) []string {
	return a.Get(a.path + "/statement").List("data.#." + field)
}

func TestOnePaymentIsCreditedOnceHoweverOftenItIsReported(t *testing.T) {
	t.Parallel()
	a := open(t, "0")
	ids := make([]string, 10)
	var notices sync.WaitGroup
	for i := range ids {
		notices.Go(func() { ids[i] = a.pay("P1", "50.00").Text("id") })
	}
	notices.Wait()
	require.Equal(t, a.lines("id"), slices.Compact(ids))

	restarted := httptest.NewServer(a.Twin().API(t.Context()))
	defer restarted.Close()
	a.URL = restarted.URL
	a.pay(" P1 ", "50").Want(201).Has("id", ids[0])
	a.pay("P1", "60.00").WantProblem(422, "reference_conflict")
	a.another("0").pay("P1", "50.00").WantProblem(422, "reference_conflict")
	a.wantBalance("50.00")
	require.Equal(t, 1, a.CountEvents("wallet.credited"))
}

func TestTheDatabaseRefusesToRewriteOrUnbalanceTheLedger(t *testing.T) {
	t.Parallel()
	a := open(t, "50.00")
	for _, statement := range []string{
		"UPDATE ledger_transactions SET amount = 1",
		"DELETE FROM ledger_transactions",
		"TRUNCATE ledger_transactions",
		"UPDATE ledger_entries SET amount = -amount",
		"DELETE FROM ledger_entries",
		"TRUNCATE ledger_entries",
		"INSERT INTO ledger_entries VALUES (1, 'wallet', 'EUR', 1)",
		"INSERT INTO ledger_entries VALUES (1, 'wallet', 'EUR', 1), (1, 'cash', 'USD', -1)",
		"UPDATE wallets SET held = 50.01",
	} {
		_, err := a.DB.Exec(t.Context(), statement)
		var refusal *pgconn.PgError
		require.ErrorAs(t, err, &refusal, statement)
		require.Contains(t, refusal.Where, "function refuse_", statement)
	}
	a.wantBalance("50.00")
}

func TestAmountsKeepToTheirCurrencysDigits(t *testing.T) {
	t.Parallel()
	a := open(t, "0")
	for currency, want := range map[string]struct{ exact, tooFine string }{
		"JPY": {"1200", "1.5"}, "EUR": {"1200.00", "1.005"}, "KWD": {"1200.000", "1.0005"}, "CLF": {"1200.0000", "1.00005"},
	} {
		holder := a.another("1200", body{"currency": currency})
		holder.Post(holder.path+"/credits", body{"amount": want.tooFine, "currency": currency, "reference": currency}).Want(400).Has("field", "amount")
		require.Equal(t, []string{want.exact}, holder.lines("balance"))
	}

	for _, amount := range []string{"", "0", "-5.00", "1e3", "1,00", "NaN", " 5", ".5", "9999999999999999"} {
		a.pay("bad", amount).WantProblem(400, "invalid_request").Has("field", "amount")
	}
	a.Post(a.path+"/credits", body{"amount": "5.00", "currency": "USD", "reference": "bad"}).Want(400).Has("field", "currency")
	a.pay("  ", "5.00").Want(400).Has("field", "reference")
	a.wantBalance("0.00")
}

func TestAStatementPagesBothWaysWithItsRunningBalance(t *testing.T) {
	t.Parallel()
	a := open(t, "0")
	for i := 1; i <= 5; i++ {
		a.pay("P"+strconv.Itoa(i), strconv.Itoa(i)).Want(201)
	}
	want := []string{"1.00", "3.00", "6.00", "10.00", "15.00"}
	for _, first := range []string{"oldest", "newest"} {
		var balances []string
		for cursor, more := "", true; more; more = cursor != "" {
			page := a.Get(a.path + "/statement?limit=2&first=" + first + "&cursor=" + cursor).Want(200)
			balances, cursor = append(balances, page.List("data.#.balance")...), page.Text("next_cursor")
		}
		require.Equal(t, want, balances)
		slices.Reverse(want)
	}
}

func TestLowBalanceIsAnnouncedOnceUntilItRecovers(t *testing.T) {
	t.Parallel()
	a := open(t, "25.00")
	threshold := func(amount any) apptest.Response {
		return a.Do(http.MethodPut, a.path+"/wallet/threshold", body{"amount": amount})
	}
	threshold("-1").Want(400)
	threshold("20").Want(200).Has("low_balance_threshold", "20.00")
	for i, step := range []struct {
		change string
		events int
	}{{"-5", 0}, {"-5", 1}, {"-5", 1}, {"-5", 1}, {"14.99", 1}, {"-1", 1}, {"6.01", 1}} {
		a.correct("adjustments", strconv.Itoa(i), sum(step.change)).Want(201)
		require.Equal(t, step.events, a.CountEvents("wallet.low_balance"), "step %d", i)
	}

	a.Order(a.customer, "com", "example.com").Accepted() // a hold counts
	require.Equal(t, 2, a.CountEvents("wallet.low_balance"))
	threshold(nil).Want(200).Has("low_balance_threshold", "")
	threshold("50").Want(200)
	threshold("60").Want(200)
	require.Equal(t, 3, a.CountEvents("wallet.low_balance"))
}
