package renewals_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/renewals"
)

func TestThreeRenewersRaceToOneDebit(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("6.00")
	w.MoveTo("2027-02-01")
	service := w.Buy(customer, "gb", number)
	w.MoveTo("2027-03-01")

	var racing sync.WaitGroup
	for _, renewer := range []*renewals.Renewer{w.App.Renewals, w.Twin().Renewals} {
		racing.Go(func() {
			if _, err := renewer.Sweep(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	racing.Go(func() { w.do(service, "renewals", body{"paid_through": "2027-03-01"}) })
	w.Credit(customer, "10.00")
	racing.Wait()
	w.Renew()

	w.WantWallet(customer, "10.00", "0.00")
	w.service(service).Has("paid_through", "2027-04-01", "state", "active")
	require.Equal(t, 1, w.Supplier.Count(number, catalog.Renew))
	w.wantEvents(map[string]int{"service.renewed": 1, "service.past_due": 0})

	// Even a fault in our own dates could not buy that period again.
	_, err := w.DB.Exec(t.Context(), "UPDATE services SET paid_through = '2027-03-01', review_at = 'epoch'")
	require.NoError(t, err)
	w.Renew()
	w.WantWallet(customer, "10.00", "0.00")
	require.Equal(t, []string{"renewal_blocked"}, w.OpenDiscrepancies())
	_, err = w.DB.Exec(t.Context(), "UPDATE services SET paid_through = '2027-04-01'")
	require.NoError(t, err)
}

func TestARenewalThatWasMissedIsNotBoughtAgain(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("50.00")
	service := w.Buy(customer, "com", "example.com")
	w.RenewOn("2027-12-20")
	w.service(service).Has("paid_through", "2028-01-04")

	w.MoveTo("2027-12-21")
	w.sweep()
	w.do(service, "renewals", body{"periods": 1, "paid_through": "2028-01-04"}).WantProblem(http.StatusConflict, "order_in_progress")
	w.Renew()
	w.do(service, "renewals", body{"periods": 1, "paid_through": "2028-01-04"}).WantProblem(http.StatusUnprocessableEntity, "already_renewed")
	w.service(service).Has("paid_through", "2029-01-04")
	w.WantWallet(customer, "26.00", "0.00")
	require.Equal(t, 1, w.Supplier.Count("example.com", catalog.Renew))
}

func TestADomainThatTheSupplierRenewedIsPaidForOnlyIfWanted(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("50.00")
	wanted, unwanted := w.Buy(customer, "com", "wanted.com"), w.Buy(customer, "com", "unwanted.com")
	w.do(unwanted, "auto-renew", body{"auto_renew": false}).Want(http.StatusOK).Has("auto_renew", "false")
	w.Supplier.RenewResource(catalog.Domain, "wanted.com", 1)
	w.Supplier.RenewResource(catalog.Domain, "unwanted.com", 1)

	w.RenewOn("2027-12-25")
	w.service(wanted).Has("paid_through", "2029-01-04")
	w.service(unwanted).Has("paid_through", "2028-01-04")
	w.WantWallet(customer, "14.00", "0.00")
	require.Zero(t, w.Supplier.Requests("", catalog.Renew))
}

func TestDowntimeIsCaughtUpWithoutShiftingDates(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("300.00")
	w.PutProduct("bare", "", body{"kind": "number", "period": "month", "country": "GB", "prices": []body{}})
	var names []string
	for i := range 99 {
		names = append(names, fmt.Sprintf("+4420794601%02d", i))
	}
	priced, unpriced := w.adopt(customer, "gb", "2027-02-01", "", names...), w.adopt(customer, "bare", "2027-02-01", "", number)[0]
	delay := func() time.Duration {
		delay, err := w.App.Renewals.Delay(t.Context())
		require.NoError(t, err)
		return delay
	}
	require.Zero(t, delay())

	w.MoveTo("2027-02-04")
	require.Equal(t, 84*time.Hour, delay())
	w.Renew()
	w.WantWallet(customer, "3.00", "0.00")
	w.service(priced[0]).Has("paid_through", "2027-03-01")

	w.RenewOn("2027-02-20")
	w.service(unpriced).Has("paid_through", "2027-02-01", "state", "active", "waiting_for", "no_price")
	require.Empty(t, w.orders(unpriced, "id"))
	require.Equal(t, []string{"renewal_blocked"}, w.OpenDiscrepancies())

	w.PutProduct("bare", "3.00", body{"kind": "number", "period": "month", "country": "GB"})
	w.Renew()
	w.service(unpriced).Has("paid_through", "2027-03-01")
	require.Empty(t, w.OpenDiscrepancies())
	require.Zero(t, delay())
}

func TestTheBillingDaySurvivesShortMonthsAndLeapYears(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("200.00")
	w.MoveTo("2027-12-31")
	monthly := w.Buy(customer, "gb", number)
	w.RenewOn("2028-02-29")
	yearly := w.Buy(customer, "com", "leap.com")
	w.RenewOn("2028-04-30")
	require.Equal(t, []string{"2028-05-31", "2028-04-30", "2028-03-31", "2028-02-29", "2028-01-31"}, w.orders(monthly, "period_end"))

	w.do(yearly, "renewals", body{"periods": 3, "paid_through": "2029-02-28"}).Has("total", "36.00").Accepted()
	w.Settle()
	w.service(yearly).Has("paid_through", "2032-02-29")
}

func TestABadRenewalIsRefusedBeforeAnyHold(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("130.00")
	service := w.Buy(customer, "com", "example.com")
	const seen = "2028-01-04"
	for _, bad := range []struct {
		with   body
		status int
		code   string
	}{
		{body{"periods": 10, "paid_through": seen}, 422, "term_too_long"},
		{body{"periods": 11, "paid_through": seen}, 400, "invalid_request"},
		{body{"periods": 0, "paid_through": seen}, 400, "invalid_request"},
		{body{"periods": 1}, 400, "invalid_request"},
		{body{"paid_through": "2028-02-30"}, 400, "invalid_request"},
		{body{"paid_through": "2029-01-04"}, 422, "paid_through_mismatch"},
		{body{"paid_through": seen, "max_total": "11.99"}, 422, "price_changed"},
	} {
		w.do(service, "renewals", bad.with).WantProblem(bad.status, bad.code)
	}
	w.do("svc_none", "renewals", body{"paid_through": seen}).WantProblem(http.StatusNotFound, "not_found")
	w.WantWallet(customer, "118.00", "0.00")

	w.do(service, "renewals", body{"periods": 9, "paid_through": seen}).Accepted()
	w.Settle()
	w.service(service).Has("paid_through", "2037-01-04")
	w.do(service, "renewals", body{"paid_through": "2037-01-04"}).WantProblem(422, "term_too_long")
	w.MoveTo("2028-01-04")
	w.do(service, "renewals", body{"paid_through": "2037-01-04"}).WantProblem(402, "insufficient_funds")
}

func TestAnOwnPriceIsChargedEvenBelowTheSuppliersCost(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("100.00", body{"tax_rate": "21"})
	service := w.Buy(customer, "mail", "example.com", body{"quantity": 3})
	legacy := body{"price": "0.99", "reason": "as agreed in 2019"}
	w.As(access.Storefront).Post("/v1/services/"+service+"/price", legacy).WantProblem(http.StatusForbidden, "forbidden")
	w.do(service, "price", body{"price": "0.00", "reason": "free"}).WantProblem(http.StatusBadRequest, "invalid_request")
	w.do(service, "price", legacy).Want(http.StatusOK).Has("price", "0.99")
	w.RenewOn("2027-02-04")
	w.do(service, "price", body{"price": nil, "reason": "the deal is over"}).Want(http.StatusOK).Has("price", "")
	w.RenewOn("2027-03-04")
	require.Equal(t, []string{"21.78", "3.59", "21.78"}, w.orders(service, "total"))
	require.Equal(t, []string{"12.00", "12.00", "12.00"}, w.orders(service, "cost.amount"))
}

func TestAnOverdueImportWaitsForAnOperator(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("50.00")
	held := w.adopt(customer, "gb", "2026-11-10", "overdue when imported", number, "+442079460002")
	w.RenewOn("2027-01-20")
	w.do(held[0], "renewals", body{"paid_through": "2026-11-10"}).WantProblem(422, "billing_hold")
	w.WantWallet(customer, "50.00", "0.00")
	w.service(held[0]).Has("state", "active")

	lift := func(service, from string) apptest.Response {
		return w.do(service, "lift-hold", body{"paid_through": from, "reason": "agreed with the customer"})
	}
	lift(held[0], "2026-11-09").WantProblem(http.StatusBadRequest, "invalid_request")
	lift(held[0], "2026-11-10").Want(http.StatusOK)
	lift(held[1], "2027-02-01").Want(http.StatusOK).Has("billing_day", "1")
	lift(held[1], "2027-03-01").WantProblem(422, "not_on_hold")
	w.Renew()
	w.service(held[0]).Has("paid_through", "2027-02-10")
	w.service(held[1]).Has("paid_through", "2027-02-01")
	w.WantWallet(customer, "41.00", "0.00")
}

func TestALargeRunLeavesRoomForNewOrders(t *testing.T) {
	w := start(t, withTerms(table{"concurrency": 4}))
	customer := w.Customer("100.00")
	var names []string
	for i := range 30 {
		names = append(names, fmt.Sprintf("+4420794601%02d", i))
	}
	w.adopt(customer, "gb", "2027-01-04", "", names...)
	w.Post("/v1/pauses/renewals", because).Want(http.StatusOK)
	w.sweep()
	w.WantWallet(customer, "100.00", "0.00")

	w.Post("/v1/pauses/renewals/resume", because).Want(http.StatusOK)
	w.sweep()
	w.sweep()
	w.WantWallet(customer, "100.00", "24.00")
	w.Renew()
	w.WantWallet(customer, "10.00", "0.00")
}

func TestMovingTheClockIsEnoughOnARunningInstance(t *testing.T) {
	t.Parallel()
	w := world{apptest.New(t, apptest.Options{Live: true})}
	customer := w.Customer("50.00")
	service := w.Buy(customer, "gb", number)
	w.MoveTo(time.Now().AddDate(0, 6, 10).Format(time.DateOnly))
	require.Eventually(t, func() bool { return w.CountEvents("service.renewed") == 6 }, time.Minute, 20*time.Millisecond)
	w.WantWallet(customer, "29.00", "0.00")
	w.service(service).Has("state", "active")
}

func TestThePreviewIsWhatIsThenCharged(t *testing.T) {
	w := start(t, nil)
	taxed, other := w.Customer("30.00", body{"tax_rate": "21"}), w.Customer("100.00")
	w.Buy(taxed, "mail", "example.com", body{"quantity": 3})
	w.Buy(other, "com", "example.com")
	w.do(w.Buy(other, "gb", "+442079460002"), "cancel", nil).Want(http.StatusOK)
	w.MoveTo("2027-01-10")
	w.Buy(other, "gb", number)

	w.Get("/v1/renewals/totals").Has("data.#", "1", "data.0.renewals", "1", "data.0.total", "21.78")
	w.Get("/v1/renewals/totals?days=60").Has("data.0.renewals", "4", "data.0.net", "42.00", "data.0.tax", "7.56", "data.0.total", "49.56")
	w.Get("/v1/renewals/totals?days=60&customer_id="+taxed).Has("data.0.total", "43.56", "data.0.shortfall", "35.34")
	w.Get("/v1/renewals?days=366&customer_id="+other).Has(`data.#(kind=="domain").due_on`, "2027-12-21", "data.#", "13")
	w.Get("/v1/renewals?days=367").WantProblem(http.StatusBadRequest, "invalid_request")
	w.Get("/v1/renewals?customer_id=cus_none").WantProblem(http.StatusNotFound, "not_found")

	var due []string
	for cursor, more := "", true; more; more = cursor != "" {
		one := w.Get("/v1/renewals?days=60&limit=1&cursor=" + cursor).Want(http.StatusOK)
		due, cursor = append(due, one.List("data.#.due_on")...), one.Text("next_cursor")
	}
	require.ElementsMatch(t, []string{"2027-02-04", "2027-03-04", "2027-02-10", "2027-03-10"}, due)

	w.Credit(taxed, "35.34")
	w.MoveTo("2027-02-04")
	w.sweep()
	w.Get("/v1/renewals?days=30&customer_id="+taxed).Has("data.#", "1", "data.0.due_on", "2027-03-04")
	w.RenewOn("2027-03-11")
	w.WantWallet(taxed, "0.00", "0.00")
	w.wantEvents(map[string]int{"service.renewed": 4, "service.past_due": 0})
}
