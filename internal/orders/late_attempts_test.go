package orders_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/sandbox"
)

// doubtSeats adds a seat. Unlike a purchase, a supplier will carry that out twice.
func doubtSeats(t *testing.T, options apptest.Options, faults ...sandbox.Fault) doubt {
	t.Helper()
	d := doubt{World: apptest.New(t, options)}
	d.customer = d.Customer("12.00")
	service := d.Buy(d.customer, "mail", "example.com")
	d.Supplier.Script("example.com", catalog.SetQuantity, faults...)
	d.order = d.Post("/v1/services/"+service+"/seats", apptest.JSON{"quantity": 2, "current_quantity": 1}).Accepted()
	return d
}

func TestAKeyIsNotResentIfItCouldExpireInsideTheSettleWindow(t *testing.T) {
	t.Parallel()
	const lifetime = 5 * time.Minute
	d := doubtSeats(t, apptest.Options{
		Supplier: sandbox.SupplierOptions{KeyLifetime: lifetime, Delay: time.Minute},
		Settings: table{"suppliers": table{"acme": table{"key_lifetime": lifetime.String()}}},
	}, sandbox.ReplyLost|sandbox.Late, sandbox.RequestLost)
	d.Pass(lifetime + time.Minute)
	d.Supplier.ActLate(id.Order(d.order))

	d.WantOrder(d.order, "fulfilled")
	require.Equal(t, 1, d.Supplier.Count("example.com", catalog.SetQuantity))
}

func TestFindingOneLatePurchaseDoesNotEndTheWatchForAnother(t *testing.T) {
	t.Parallel()
	d := doubtSeats(t, withoutKeys(), sandbox.RequestLost, sandbox.Pending)
	d.Pass(pastTheWindow)
	d.WantOrder(d.order, "pending")
	d.resolve("failed").Want(200)

	require.True(t, d.Supplier.Finish(id.Order(d.order)))
	d.Pass(time.Minute)
	require.Equal(t, []string{"bought_after_release"}, d.OpenDiscrepancies())
	d.resolve("charge").Want(200)

	require.True(t, d.Supplier.ActLate(id.Order(d.order)))
	d.Pass(time.Hour)
	require.Equal(t, []string{"bought_twice"}, d.OpenDiscrepancies())
	d.WantOrder(d.order, "failed").Has("late", "charged")
}

func TestARulingCountsTheSendOfAWorkerThatWasLost(t *testing.T) {
	t.Parallel()
	d := doubtSeats(t, withoutKeys(), sandbox.RequestLost, sandbox.RequestLost)
	d.Settle()
	d.Clock.Advance(pastTheWindow)
	d.Step() // not found, so it is to be sent afresh
	tasks, err := d.App.Orders.Queues()["acme"].Claim(t.Context(), 1)
	require.NoError(t, err)
	gate := d.Supplier.Hold("example.com", catalog.SetQuantity, sandbox.BeforeActing)
	settled := make(chan struct{})
	go func() {
		defer close(settled)
		tasks[0](t.Context())
	}()
	<-gate.Reached()
	d.Clock.Advance(time.Minute)
	d.resolve("fulfilled").Want(200)
	gate.Release()
	<-settled

	require.True(t, d.Supplier.ActLate(id.Order(d.order)))
	d.Pass(time.Minute)
	require.Equal(t, []string{"bought_twice"}, d.OpenDiscrepancies())
}
