package reports_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/closing"
	"github.com/holdfast/holdfast/internal/wallet"
)

func TestAClosedMonthStaysClosed(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("100.00", fields{"name": "Old Name"})
	rename := func(name string) {
		w.Do(http.MethodPatch, "/v1/customers/"+customer, fields{"name": name}).Want(http.StatusOK)
	}
	w.MoveTo("2027-03-05")
	order := w.Order(customer, "com", "example.com").Accepted()
	w.Settle()
	w.MoveTo("2027-03-20")
	w.Credit(customer, "50.00")
	straddling := w.Order(w.Customer("12.00"), "com", "straddling.com").Accepted()
	w.MoveTo("2027-04-01")
	w.Post("/v1/closings", fields{"period": "2027-03"}).Want(http.StatusCreated).Has("through", "2027-03-31")

	march := func() (all []string) {
		for _, query := range []string{
			"statement?month=2027-03&customer=" + customer, "roll-forward?month=2027-03",
			"balances?at=2027-03-31", "journal?month=2027-03", "margin?month=2027-03",
		} {
			all = append(all, report(w, query+"&format=table").Body)
		}
		return all
	}
	closed := march()

	w.MoveTo("2027-04-02")
	refund(w, order)
	rename("New Name")
	rename("Newer Name")
	w.Settle()
	w.WantOrder(straddling, "fulfilled")
	w.Customer("500", fields{"currency": "JPY"})
	w.PutProduct("com", "99.00", fields{"kind": "domain", "period": "year", "tld": "com"})
	mustPost(w, customer, wallet.Posting{Kind: wallet.WriteOff, Order: id.Order(order), Cost: &money.Cost{Money: eur(t, "1.50")}})
	w.MoveTo("2027-05-01")
	w.Post("/v1/closings", fields{"period": "2027-04"}).Want(http.StatusCreated)
	rename("Newest Name")

	require.Equal(t, closed, march())
	require.Equal(t, []string{"opening_balance - 100.00", "charge -12.00 88.00", "credit 50.00 138.00", "closing_balance - 138.00"},
		lines(report(w, "statement?month=2027-03&customer="+customer), "kind amount balance"))
	require.Equal(t, []string{"138.00", "150.00", "150.00"}, lines(report(w, "statement?month=2027-04&customer="+customer), "balance"))
	require.Equal(t, []string{"100.00 150.00 12.00"}, lines(report(w, "roll-forward?month=2027-03"), "opening closing held"))
	for at, name := range map[string]string{"2027-03-31": "Old Name", "2027-04-30": "Newer Name", "2027-05-01": "Newest Name"} {
		report(w, "balances?customer="+customer+"&at="+at).Has("data.0.name", name)
	}
}

func TestOnlyFinanceClosesAndOnlyWhatHasEnded(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	w.MoveTo("2027-03-31")
	finance := w.As(access.Finance)
	closeThe := func(period string) apptest.Response { return finance.Post("/v1/closings", fields{"period": period}) }

	w.As(access.Storefront).Post("/v1/closings", fields{"period": "2027-02"}).WantProblem(http.StatusForbidden, "forbidden")
	closeThe("2027-03").WantProblem(http.StatusUnprocessableEntity, "period_not_ended")
	closeThe("March").WantProblem(http.StatusBadRequest, "invalid_request")
	closeThe("2027-02").Want(http.StatusCreated)
	closeThe("2027-02-28").Want(http.StatusCreated)
	closeThe("2027-01").WantProblem(http.StatusUnprocessableEntity, "already_closed")
	closeThe("2027-03-15").Want(http.StatusCreated)

	first := w.Get("/v1/closings?limit=1").Has("data.0.through", "2027-03-15")
	require.Equal(t, []string{"2027-02-28"}, w.Get("/v1/closings?cursor="+first.Text("next_cursor")).List("data.#.through"))
	var audited int
	require.NoError(t, w.DB.QueryRow(t.Context(), `SELECT count(*) FROM audit_log WHERE action = 'period.close'`).Scan(&audited))
	require.Equal(t, 2, audited)
}

func TestAPostingUnderWayIsWaitedForOrMovedToTheOpenPeriod(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	ctx, early, late := t.Context(), w.Customer("0"), w.Customer("0")
	awaitWaiters := func(count int) {
		require.Eventually(t, func() bool {
			var waiting int
			err := w.DB.QueryRow(ctx, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'`).Scan(&waiting)
			return err == nil && waiting == count
		}, 10*time.Second, 2*time.Millisecond)
	}

	// Both postings begin in January. One is written before the closing, and one behind it.
	done := make(chan error, 2)
	require.NoError(t, w.DB.Tx(ctx, func(written *postgres.Tx) error {
		require.NoError(t, post(written, w, early, wallet.Posting{Kind: wallet.Credit, Amount: eur(t, "10.00")}))
		w.MoveTo("2027-02-01")
		go func() {
			done <- w.DB.Tx(ctx, func(tx *postgres.Tx) error {
				_, err := closing.Close(ctx, tx, access.Decision{Actor: "test"}, "2027-01")
				return err
			})
		}()
		awaitWaiters(1)
		go func() {
			done <- w.DB.Tx(ctx, func(tx *postgres.Tx) error {
				tx.Now = written.Now
				return post(tx, w, late, wallet.Posting{Kind: wallet.Credit, Amount: eur(t, "5.00")})
			})
		}()
		awaitWaiters(2)
		return nil
	}))
	require.NoError(t, <-done)
	require.NoError(t, <-done)

	require.Equal(t, []string{"10.00"}, lines(report(w, "roll-forward?month=2027-01"), "credits"))
	require.Equal(t, []string{"5.00"}, lines(report(w, "roll-forward?month=2027-02"), "credits"))
	for _, backdated := range []string{
		`INSERT INTO ledger_transactions (customer_id, kind, reference, description, currency, amount, tax, balance, posted_at)
		 VALUES ($1, 'credit', 'late', '', 'EUR', 1, 0, 6, '2027-01-31')`,
		`INSERT INTO holds (reference, customer_id, amount, created_at) VALUES ('late', $1, 1, '2027-01-31')`,
	} {
		_, err := w.DB.Exec(ctx, backdated, late)
		require.ErrorContains(t, err, "that period is closed")
	}
}
