package orders_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/sandbox"
)

const pauseAcme = "/v1/pauses/supplier:acme"

var maintenance = apptest.JSON{"reason": "maintenance"}

func TestAPausedSupplierGetsReadsButNoSends(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("500.00")
	w.Supplier.Script("waiting.com", catalog.Purchase, sandbox.Pending)
	w.Supplier.Script("lost.com", catalog.Purchase, sandbox.RequestLost)
	pending, doubtful := w.Order(customer, "com", "waiting.com").Accepted(), w.Order(customer, "com", "lost.com").Accepted()
	w.Step()

	w.Post(pauseAcme, maintenance).Want(http.StatusOK)
	var queued []string
	for i := range 5 {
		queued = append(queued, w.Order(customer, "com", fmt.Sprintf("q%d.com", i)).Accepted())
	}
	w.Clock.Advance(time.Minute)
	tasks, err := w.App.Orders.Queues()["acme"].Claim(t.Context(), 2)
	require.NoError(t, err)
	require.Len(t, tasks, 2, "older queued orders must not take the re-reads' places")

	w.Supplier.Finish(w.Supplier.Orders()[0].Reference)
	w.Pass(30 * time.Minute)
	w.WantOrder(pending, "fulfilled")
	w.WantOrder(doubtful, "in_doubt")
	require.Equal(t, 1, w.Supplier.Requests("lost.com", catalog.Purchase), "a resend is a send")
	require.Zero(t, w.Supplier.Requests("q0.com", catalog.Purchase))
	w.Post("/v1/orders/"+queued[0]+"/cancel", nil).Want(http.StatusOK)

	w.Post(pauseAcme+"/resume", maintenance).Want(http.StatusOK)
	w.Pass(2 * time.Minute)
	for _, order := range append(queued[1:], doubtful) {
		w.WantOrder(order, "fulfilled")
	}
	w.WantWallet(customer, "428.00", "0.00")
}

func TestTimeSpentPausedIsNotAStall(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	w.Post(pauseAcme, maintenance).Want(http.StatusOK)
	order := w.Order(w.Customer("50.00"), "com", "lost-reply.com").Accepted()
	w.Pass(48 * time.Hour)
	w.Post(pauseAcme+"/resume", maintenance).Want(http.StatusOK)
	w.Step()
	w.WantOrder(order, "in_doubt")
	require.Empty(t, w.OpenDiscrepancies())
}

func TestAPauseNeedsARealScopeAReasonAndAnAdmin(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	w.Post("/v1/pauses/supplier:acne", maintenance).WantProblem(http.StatusBadRequest, "invalid_request")
	w.Post(pauseAcme, apptest.JSON{"reason": " "}).WantProblem(http.StatusBadRequest, "invalid_request")
	w.As(access.Finance).Post(pauseAcme, maintenance).Want(http.StatusForbidden)
	w.Post(pauseAcme+"/resume", maintenance).WantProblem(http.StatusUnprocessableEntity, "not_paused")
	w.Post(pauseAcme, maintenance).Want(http.StatusOK)
	w.Post(pauseAcme, apptest.JSON{"reason": "again"}).Want(http.StatusOK).Has("reason", "maintenance")
	w.Get("/v1/pauses").Has("data.#", "1", "data.0.scope", "supplier:acme")
}
