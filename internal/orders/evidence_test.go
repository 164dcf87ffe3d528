package orders_test

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
)

// quirky is the sandbox's adapter with the habits of another supplier.
type quirky struct {
	upstream.Supplier
	check        func(upstream.Request) error
	sent, looked func(upstream.Result) upstream.Result
}

func (q quirky) Check(request upstream.Request) error {
	if q.check == nil {
		return nil
	}
	return q.check(request)
}

func (q quirky) Send(ctx context.Context, request upstream.Request) upstream.Result {
	return edited(q.sent, q.Supplier.Send(ctx, request))
}

func (q quirky) LookUp(ctx context.Context, request upstream.Request) upstream.Result {
	return edited(q.looked, q.Supplier.LookUp(ctx, request))
}

func edited(edit func(upstream.Result) upstream.Result, result upstream.Result) upstream.Result {
	if edit == nil {
		return result
	}
	return edit(result)
}

func (q quirky) install(w *apptest.World) {
	link := w.App.Orders.Suppliers["acme"]
	q.Supplier, link.Adapter = link.Adapter, &q
	w.App.Orders.Suppliers["acme"] = link
	w.App.Orders = orders.New(w.App.Orders.Options)
}

// failedRenewal is a domain whose renewal was lost, and then failed by an operator.
func failedRenewal(t *testing.T) (d doubt, renew func() string) {
	d = startDoubt(t, withoutKeys())
	service := d.WantOrder(d.order, "fulfilled").Text("service_id")
	renew = func() string {
		order := d.Post("/v1/services/"+service+"/renewals", apptest.JSON{"paid_through": "2028-01-04"}).Accepted()
		d.Settle()
		return order
	}
	d.Credit(d.customer, "24.00")
	d.Supplier.Script("example.com", catalog.Renew, sandbox.RequestLost)
	d.order = renew()
	d.resolve("failed").Want(http.StatusOK)
	return d, renew
}

func TestALaterRenewalIsNotTakenForAFailedOnesLateSuccess(t *testing.T) {
	for name, test := range map[string]struct {
		evidence upstream.Result
		want     []string
	}{
		"only the expiry moved": {upstream.Result{Outcome: upstream.Fulfilled}, nil},
		"its own record":        {upstream.Result{Outcome: upstream.Fulfilled, SupplierOrderID: "7"}, []string{"bought_after_release"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, renew := failedRenewal(t)
			d.WantOrder(renew(), "fulfilled")
			quirky{looked: func(upstream.Result) upstream.Result { return test.evidence }}.install(d.World)
			d.Pass(time.Minute)
			require.Equal(t, test.want, d.OpenDiscrepancies())
			d.Clock.Advance(24 * time.Hour)
			require.Zero(t, d.Step(), "the watch is over")
		})
	}
}

func TestAMovedExpiryWithNoLaterRenewalIsALateSuccess(t *testing.T) {
	t.Parallel()
	d, _ := failedRenewal(t)
	quirky{looked: func(upstream.Result) upstream.Result { return upstream.Result{Outcome: upstream.Fulfilled} }}.install(d.World)
	d.Pass(time.Minute)
	d.WantOrder(d.order, "failed").Has("late", "undecided")
}

func TestAPeriodPaidByHandNeedsNoConsentForTheNext(t *testing.T) {
	t.Parallel()
	d, renew := failedRenewal(t)
	service := d.WantOrder(renew(), "fulfilled").Text("service_id")
	d.RenewOn("2028-12-21")
	d.Get("/v1/services/"+service).Has("paid_through", "2030-01-04")
	d.WantWallet(d.customer, "0.00", "0.00")
	require.Empty(t, d.OpenDiscrepancies())
}

func TestAnUnfinishedOrderIsFinishedEvenAfterAPause(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	var sends atomic.Int32
	inPart := func(result upstream.Result) upstream.Result {
		if sends.Load() < 2 {
			return upstream.Unfinished.Because("spare_seats", "there is more to do")
		}
		return result
	}
	quirky{looked: inPart, sent: func(result upstream.Result) upstream.Result {
		sends.Add(1)
		return inPart(result)
	}}.install(w)
	customer := w.Customer("6.00")
	order := w.Order(customer, "mail", licensed).Accepted()
	w.Pass(time.Minute)
	require.EqualValues(t, 1, sends.Load(), "the first send may still be doing the rest")

	w.Post(pauseAcme, maintenance).Want(http.StatusOK)
	for range 8 {
		w.Clock.Advance(pastTheWindow)
		w.Settle()
	}
	require.EqualValues(t, 1, sends.Load())
	w.Post(pauseAcme+"/resume", maintenance).Want(http.StatusOK)
	w.Pass(2 * pastTheWindow)

	require.EqualValues(t, 2, sends.Load())
	w.WantOrder(order, "fulfilled")
	w.WantWallet(customer, "0.00", "0.00")
}

func TestAnOrderThatStaysUnfinishedGoesToAnOperator(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	inPart := func(upstream.Result) upstream.Result { return upstream.Result{Outcome: upstream.Unfinished} }
	quirky{looked: inPart, sent: inPart}.install(w)
	order := w.Order(w.Customer("6.00"), "mail", licensed).Accepted()
	for range 8 {
		w.Settle()
		w.Clock.Advance(pastTheWindow)
	}
	w.WantOrder(order, "in_doubt")
	require.Equal(t, 4, w.Supplier.Requests(licensed, catalog.Purchase))
	require.Contains(t, w.OpenDiscrepancies(), "order_unresolved")
}

func TestUnreadableCostsAreRaisedOnceADay(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	quirky{sent: func(result upstream.Result) upstream.Result {
		result.Cost, result.Code = nil, "unreadable_cost"
		return result
	}}.install(w)
	customer := w.Customer("24.00")
	w.Buy(customer, "com", "one.com")
	w.Buy(customer, "com", "two.com")
	require.Equal(t, []string{"unreadable_cost"}, w.OpenDiscrepancies())
}

func TestAnExpiryPastTheCalendarDoesNotKeepAnOrderOpen(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	quirky{sent: func(result upstream.Result) upstream.Result {
		result.Resource.ExpiresAt, _ = time.Parse(time.RFC3339, "9999-12-31T23:59:59-05:00")
		return result
	}}.install(w)
	service := w.Buy(w.Customer("6.00"), "mail", licensed)
	w.Get("/v1/services/"+service).Has("paid_through", "2027-02-04", "expires_at", "")
}

func TestAHugeLicenceDoesNotBlockItsSuppliersQueue(t *testing.T) {
	t.Parallel()
	const most = "999999999999999"
	w := apptest.New(t, apptest.Options{})
	w.PutProduct("dear", most, apptest.JSON{"kind": "licence", "period": "month"})
	customer := w.Customer(most)
	for range 3 {
		w.Credit(customer, most)
	}
	w.Order(customer, "dear", licensed, apptest.JSON{"quantity": 2, "periods": 2}).Accepted()
	w.Buy(w.Customer("12.00"), "com", "example.com")
}

func TestAnOperatorMustNameWhatTheSupplierCannotFindByName(t *testing.T) {
	t.Parallel()
	d := startDoubt(t, withoutKeys(), sandbox.RequestLost)
	quirky{check: func(request upstream.Request) error {
		if request.ResourceID != "C01/101" {
			return fault.Refused("bad_id", "that is no id")
		}
		return nil
	}}.install(d.World)
	d.resolve("fulfilled").WantProblem(http.StatusBadRequest, "invalid_request")
	d.WantWallet(d.customer, "12.00", "12.00")
	d.Post("/v1/orders/"+d.order+"/resolve", apptest.JSON{"outcome": "fulfilled", "resource_id": "C01/101", "reason": "Asked."}).Want(http.StatusOK)
	d.WantWallet(d.customer, "0.00", "0.00")
}

func TestSeatsFoundLateAreCreditedOnlyIfTheyWereCharged(t *testing.T) {
	// Five more seats cost 30.00, and the ten that came first cost 60.00.
	for ruling, balance := range map[string][2]string{"charge": {"910.00", "952.00"}, "write_off": {"940.00", "952.00"}} {
		t.Run(ruling, func(t *testing.T) {
			t.Parallel()
			l := startLicence(t, licenceOptions{world: withoutKeys()})
			l.Supplier.Script(licensed, catalog.SetQuantity, sandbox.Pending)
			d := doubt{World: l.World, order: l.ask(10, 15).Accepted()}
			l.Settle()
			d.resolve("failed").Want(http.StatusOK)
			require.True(t, l.Supplier.Finish(id.Order(d.order)))
			l.Pass(time.Minute)

			d.resolve(ruling).Want(http.StatusOK)
			l.read().Has("quantity", "15")
			l.WantWallet(l.customer, balance[0], "0.00")
			l.set(15, 8)
			l.WantWallet(l.customer, balance[1], "0.00")
		})
	}
}

func TestYearlySeatsAreProratedOverALeapYear(t *testing.T) {
	t.Parallel()
	l := licence{World: apptest.New(t, apptest.Options{})}
	l.PutProduct("suite", "366.00", apptest.JSON{"kind": "licence", "period": "year", "reduction_days": 366})
	l.MoveTo("2027-04-01")
	l.customer = l.Customer("1000.00")
	l.service = l.Buy(l.customer, "suite", licensed)

	l.MoveTo("2028-02-01") // 60 of 366 days are left
	l.set(1, 3).Has("total", "120.00")
	l.MoveTo("2028-03-31")
	l.set(3, 2)
	l.WantWallet(l.customer, "515.00", "0.00")
}
