package orders_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
)

func TestInDoubtALookUpThatFindsTheOrderIsFollowed(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		fault          sandbox.Fault
		state, balance string
	}{
		"reply lost":        {sandbox.ReplyLost, "fulfilled", "0.00"},
		"500 after buying":  {sandbox.ActedThen500, "fulfilled", "0.00"},
		"lost, then failed": {sandbox.ReplyLost | sandbox.Pending, "failed", "12.00"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := startDoubt(t, apptest.Options{}, test.fault)
			d.WantOrder(d.order, "in_doubt")
			d.WantWallet(d.customer, "12.00", "12.00")
			d.Supplier.Fail(id.Order(d.order)) // if it is still pending
			d.Pass(time.Minute)
			d.WantOrder(d.order, test.state).Has("needs_consent", "")
			d.WantWallet(d.customer, test.balance, "0.00")
			require.Equal(t, 1, d.sent())
			require.Equal(t, 1, d.CountEvents("order.in_doubt"))
		})
	}
}

func TestInDoubtALiveKeyIsResentTwiceAndThenOnlyRead(t *testing.T) {
	t.Parallel()
	d := startDoubt(t, apptest.Options{}, sandbox.Stored500)
	d.Pass(9 * time.Minute)
	require.Equal(t, 3, d.sent())
	require.Len(t, slices.Compact(d.keys()), 1)
	d.WantOrder(d.order, "in_doubt")

	d.Pass(pastTheWindow) // the way out of a stored 500
	d.WantOrder(d.order, "fulfilled")
	require.Len(t, slices.Compact(d.keys()), 2)
	require.Equal(t, 1, d.bought())
	d.WantWallet(d.customer, "0.00", "0.00")
}

func TestInDoubtWithoutKeysNothingIsResentInsideTheWindow(t *testing.T) {
	t.Parallel()
	d := startDoubt(t, withoutKeys(), sandbox.RequestLost)
	d.Pass(10*time.Minute + 20*time.Second) // the window counts from the attempt's deadline, not its start
	require.Equal(t, 1, d.sent())

	require.True(t, d.Supplier.ActLate(id.Order(d.order)))
	d.Pass(pastTheWindow)
	d.WantOrder(d.order, "fulfilled")
	require.Equal(t, 1, d.sent())
	require.Equal(t, 1, d.bought())
}

func TestInDoubtAnExpiredKeyIsNeverResent(t *testing.T) {
	t.Parallel()
	d := startDoubt(t, apptest.Options{}, sandbox.RequestLost)
	d.Clock.Advance(2 * time.Second)
	d.Step() // not found, so a resend is due; then nothing runs for longer than keys last
	d.Clock.Advance(30 * time.Hour)
	d.Step()
	require.Equal(t, 1, d.sent(), "it reads again first")

	d.Pass(time.Minute)
	d.WantOrder(d.order, "fulfilled")
	keys := d.keys()
	require.Len(t, keys, 2)
	require.NotEqual(t, keys[0], keys[1])
}

func TestInDoubtThreeFreshSendsAndThenItFails(t *testing.T) {
	t.Parallel()
	d := startDoubt(t, withoutKeys(), slices.Repeat([]sandbox.Fault{sandbox.RequestLost}, 10)...)
	for range 5 {
		d.Pass(pastTheWindow)
	}
	d.WantOrder(d.order, "failed").Has("failure.code", "supplier_error", "needs_consent", "true")
	d.WantWallet(d.customer, "12.00", "0.00")
	require.Len(t, slices.Compact(d.keys()), 4)
	require.Equal(t, 4, d.sent())
}

// inconclusive is a supplier whose look-up proves nothing when it finds nothing.
type inconclusive struct{ upstream.Supplier }

func (s inconclusive) Traits(kind catalog.Kind, action catalog.Action) upstream.Traits {
	traits := s.Supplier.Traits(kind, action)
	traits.AbsenceConclusive = false
	return traits
}

func TestInDoubtAnInconclusiveAbsenceGoesToAnOperatorAndReadsGoOn(t *testing.T) {
	t.Parallel()
	d := startDoubt(t, withoutKeys(), sandbox.RequestLost)
	link := d.App.Suppliers["acme"]
	link.Adapter = inconclusive{link.Adapter}
	d.App.Suppliers["acme"] = link

	d.Pass(40 * 24 * time.Hour)
	d.WantOrder(d.order, "in_doubt")
	d.WantWallet(d.customer, "12.00", "12.00")
	require.Equal(t, 1, d.sent())
	require.Equal(t, []string{"order_unresolved"}, d.OpenDiscrepancies())
	discrepancy := d.Get("/v1/discrepancies").Has("data.0.at_risk", "12.00", "data.0.order_id", d.order).Text("data.0.id")
	d.Post("/v1/discrepancies/"+discrepancy+"/resolve", apptest.JSON{"reason": "Looks fine."}).WantProblem(422, "needs_decision")

	d.Supplier.ActLate(id.Order(d.order))
	d.Pass(time.Hour)
	d.WantOrder(d.order, "fulfilled")
	d.Get("/v1/discrepancies/"+discrepancy).Has("state", "cleared")
}

func TestInDoubtARefusedResendSaysNothingOfTheFirstAttempt(t *testing.T) {
	t.Parallel()
	t.Run("taken, by our own first attempt", func(t *testing.T) {
		t.Parallel()
		// It claims keys but has none, and hides the purchase for five minutes.
		options := apptest.Options{Supplier: sandbox.SupplierOptions{NoKeys: true, Delay: 5 * time.Minute}}
		d := startDoubt(t, options, sandbox.ReplyLost|sandbox.Late)
		d.Pass(time.Minute)
		require.Equal(t, 2, d.sent())
		d.WantOrder(d.order, "in_doubt")
		d.Pass(pastTheWindow)
		d.WantOrder(d.order, "fulfilled")
		require.Equal(t, 1, d.bought())
	})
	t.Run("taken, by a stranger", func(t *testing.T) {
		t.Parallel()
		d := startDoubt(t, apptest.Options{}, sandbox.RequestLost, sandbox.Refused)
		d.Pass(time.Minute)
		d.WantOrder(d.order, "in_doubt")
		d.Pass(pastTheWindow)
		d.WantOrder(d.order, "failed").Has("failure.code", "not_available")
		require.Equal(t, 2, d.sent())
	})
	for name, health := range map[string]sandbox.Health{"429": sandbox.RateLimiting, "401": sandbox.RejectingToken} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := startDoubt(t, apptest.Options{}, sandbox.RequestLost)
			d.Clock.Advance(2 * time.Second)
			d.Step()
			d.Supplier.SetHealth(health)
			d.Pass(time.Minute)
			require.Len(t, d.keys(), 2)
			d.WantOrder(d.order, "in_doubt")
			d.Post("/v1/orders/"+d.order+"/cancel", nil).WantProblem(422, "not_cancellable")

			d.Supplier.SetHealth(sandbox.Up)
			d.Pass(time.Minute)
			d.WantOrder(d.order, "fulfilled")
			require.Len(t, slices.Compact(d.keys()), 1)
			require.Empty(t, d.OpenDiscrepancies())
		})
	}
}

func TestInDoubtAnUnreachableSupplierChangesNothing(t *testing.T) {
	t.Parallel()
	d := startDoubt(t, apptest.Options{}, sandbox.ReplyLost)
	d.Supplier.SetHealth(sandbox.Down)
	d.Pass(72 * time.Hour)
	d.WantOrder(d.order, "in_doubt")
	d.WantWallet(d.customer, "12.00", "12.00")
	require.Equal(t, []string{"order_stalled"}, d.OpenDiscrepancies())
	require.Zero(t, d.Step(), "it backs off")

	d.Supplier.SetHealth(sandbox.Up)
	d.Pass(20 * time.Second)
	d.WantOrder(d.order, "fulfilled")
	require.Len(t, d.keys(), 1)
	require.Empty(t, d.OpenDiscrepancies())
}

func TestAFailedOrderThatMayHaveBeenSentIsReadForThirtyDays(t *testing.T) {
	t.Parallel()
	d := startDoubt(t, withoutKeys(), sandbox.RequestLost)
	d.resolve("failed").Want(200).Has("state", "failed", "needs_consent", "true")
	d.Pass(29 * 24 * time.Hour)
	d.Clock.Advance(2 * time.Hour)
	require.Equal(t, 1, d.Step())
	d.Pass(2 * 24 * time.Hour)
	d.Clock.Advance(2 * time.Hour)
	require.Zero(t, d.Step())
	require.Equal(t, 1, d.sent())
	d.Post("/v1/orders/"+d.order+"/consent", apptest.JSON{"reason": "Nothing there."}).Want(200).Has("needs_consent", "")
}

func TestSuccessAfterReleaseIsNeitherFreeNorSilentlyDebited(t *testing.T) {
	t.Parallel()
	for ruling, balance := range map[string]string{"charge": "-12.00", "write_off": "0.00"} {
		t.Run(ruling, func(t *testing.T) {
			t.Parallel()
			d := startDoubt(t, withoutKeys(), sandbox.RequestLost)
			d.resolve("failed").Want(200)
			d.Buy(d.customer, "com", "other.com")
			d.Supplier.ActLate(id.Order(d.order))
			d.Pass(24 * time.Hour)

			require.Equal(t, []string{"bought_after_release"}, d.OpenDiscrepancies())
			d.WantOrder(d.order, "failed").Has("late", "undecided", "service_id", "")
			d.WantWallet(d.customer, "0.00", "0.00")

			service := d.resolve(ruling).Want(200).Text("service_id")
			d.resolve(ruling).WantProblem(422, "nothing_to_settle")
			d.Get("/v1/services/"+service).Has("name", "example.com", "state", "active")
			d.WantWallet(d.customer, balance, "0.00")
			require.Empty(t, d.OpenDiscrepancies())
			require.Equal(t, 1, d.bought())
		})
	}
}

func TestAStaleWorkerChangesNothingAndSendsNothing(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, withoutKeys())
	customer := w.Customer("24.00")
	order := w.Order(customer, "com", "example.com").Accepted()
	frozen, err := w.Twin().Orders.Queues()["acme"].Claim(t.Context(), 1)
	require.NoError(t, err)
	w.WantOrder(order, "sending")
	w.Post("/v1/orders/"+order+"/cancel", nil).WantProblem(422, "not_cancellable")
	w.Post("/v1/orders/"+order+"/resolve", apptest.JSON{"outcome": "failed", "reason": "Slow."}).WantProblem(409, "order_in_progress")

	w.Pass(time.Minute)
	w.WantOrder(order, "in_doubt")
	frozen[0](t.Context())
	require.Zero(t, w.Supplier.Requests("example.com", catalog.Purchase), "its deadline has passed")
	w.WantOrder(order, "in_doubt")

	w.Pass(pastTheWindow)
	w.WantOrder(order, "fulfilled")
	w.WantWallet(customer, "12.00", "0.00")
}

func TestTheResellersEmptyBalanceMakesAnOrderWaitAndTakeANewKey(t *testing.T) {
	t.Parallel()
	d := startDoubt(t, apptest.Options{}, sandbox.NoBalance)
	d.WantOrder(d.order, "queued")
	require.Equal(t, []string{"supplier_account"}, d.OpenDiscrepancies())
	d.Pass(time.Minute)
	d.WantOrder(d.order, "fulfilled")
	require.Len(t, slices.Compact(d.keys()), 2)
	require.Empty(t, d.OpenDiscrepancies())
}

func TestAnOperatorCanMarkADoubtfulOrderFulfilled(t *testing.T) {
	t.Parallel()
	d := startDoubt(t, apptest.Options{}, sandbox.ReplyLost)
	path := "/v1/orders/" + d.order + "/resolve"
	d.Post(path, apptest.JSON{"outcome": "fulfilled", "reason": " "}).WantProblem(400, "invalid_request").Has("field", "reason")
	ruling := apptest.JSON{"outcome": "fulfilled", "reason": "Seen in the portal.", "resource_id": "r-1", "cost": apptest.JSON{"amount": "7.12345", "currency": "USD"}}
	d.As("storefront").Post(path, ruling).WantProblem(403, "forbidden")
	service := d.As("finance").Post(path, ruling).Want(200).Has("cost.amount", "7.12345", "margin", "").Text("service_id")

	d.Pass(time.Hour)
	d.resolve("failed").WantProblem(422, "already_final")
	d.Get("/v1/services/"+service).Has("resource_id", "r-1")
	d.WantWallet(d.customer, "0.00", "0.00")
	require.Equal(t, 1, d.CountEvents("order.fulfilled"))
}

func TestRereadAsksTheSupplierAtOnce(t *testing.T) {
	t.Parallel()
	d := startDoubt(t, apptest.Options{}, sandbox.Pending)
	d.Pass(time.Hour)
	d.Clock.Advance(2 * time.Second)
	d.Supplier.Finish(id.Order(d.order))
	require.Zero(t, d.Step())
	for range 3 {
		d.Post("/v1/orders/"+d.order+"/reread", nil).Want(200)
	}
	d.Settle()
	d.WantOrder(d.order, "fulfilled")
	require.Equal(t, 1, d.sent())
}
