package main

import (
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/sandbox"
)

// One kill -9 finds an order at each step. The storefront then sends every
// request again, as it would, and each name is bought once and debited once.
func TestKillAtEachStepOfAnOrder(t *testing.T) {
	t.Parallel()
	for name, keys := range map[string]string{"with keys": "24h", "without keys": "0s"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, sandbox.SupplierOptions{NoKeys: keys == "0s"},
				`timeout = "4s"`+"\n"+`settle_window = "1s"`+"\n"+`concurrency = 3`+"\n"+`key_lifetime = "`+keys+`"`)
			key, db := s.adminKey(), s.db()
			api := s.serve(key)
			api.PutCatalogue()

			customers := map[string]string{}
			for _, step := range []string{"settled", "pending", "unsent", "unanswered", "settling", "queued", "accepting"} {
				customers[step] = api.Customer("20.00")
			}
			order := func(step string) (apptest.Response, error) {
				body := apptest.JSON{"customer_id": customers[step], "sku": "com", "name": step}
				return api.Try(http.MethodPost, "/v1/orders", body, "Idempotency-Key", "order-"+step)
			}
			accepted := map[string]string{}
			accept := func(step string) {
				response, err := order(step)
				require.NoError(t, err)
				accepted[step] = response.Accepted()
			}
			holdAt := func(step string, stage sandbox.Stage) *sandbox.Gate {
				gate := s.supplier.Hold(step+".com", catalog.Purchase, stage)
				accept(step)
				<-gate.Reached()
				return gate
			}
			lockWallet := func(step string) func() {
				return apptest.HoldLock(t, db, "SELECT FROM wallets WHERE customer_id = $1 FOR UPDATE", customers[step])
			}

			accept("settled")
			api.AwaitOrder(accepted["settled"], "fulfilled")
			s.supplier.Script("pending.com", catalog.Purchase, sandbox.Pending)
			accept("pending")
			apptest.AwaitRow(t, db, "SELECT FROM orders WHERE state = 'pending'")

			unsent := holdAt("unsent", sandbox.BeforeActing)
			unanswered := holdAt("unanswered", sandbox.AfterActing)
			settling := holdAt("settling", sandbox.AfterActing)
			unlockSettling, unlockAccepting := lockWallet("settling"), lockWallet("accepting")
			accept("queued") // the supplier's three places are taken
			settling.Release()
			go func() { _, _ = order("accepting") }()
			apptest.AwaitRow(t, db, "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' HAVING count(*) >= 2")

			api.kill()
			unsent.Drop()
			unanswered.Drop()
			unlockSettling()
			unlockAccepting()
			s.supplier.Finish(s.supplier.Orders()[1].Reference)

			restarted := s.serve(key)
			for step, customer := range customers {
				response := restarted.PostKey("order-"+step, "/v1/orders", apptest.JSON{"customer_id": customer, "sku": "com", "name": step})
				if first, answered := accepted[step]; answered {
					require.Equal(t, first, response.Accepted(), step)
				}
				restarted.AwaitOrder(response.Accepted(), "fulfilled")
				restarted.WantWallet(customer, "8.00", "0.00")
				require.Equal(t, 1, s.supplier.Count(step+".com", catalog.Purchase), step)
			}
			require.Empty(t, restarted.OpenDiscrepancies())
			s.run("verify")
		})
	}
}

func TestShutdownFinishesTheCallsUnderWay(t *testing.T) {
	t.Parallel()
	s := newSite(t, sandbox.SupplierOptions{}, "")
	api := s.serve(s.adminKey())
	api.PutCatalogue()
	gate := s.supplier.Hold("", catalog.Purchase, sandbox.AfterActing)
	order := api.Order(api.Customer("12.00"), "com", "example.com").Accepted()
	<-gate.Reached()

	require.NoError(t, api.process.Signal(syscall.SIGTERM))
	if response, err := api.Try(http.MethodGet, "/v1/orders/"+order+"?wait=1m", nil); err == nil {
		response.Has("state", "sending") // cut short, if it was still listening
	}
	gate.Release()
	require.NoError(t, api.wait())
	var state string
	require.NoError(t, s.db().QueryRow(t.Context(), "SELECT state FROM orders").Scan(&state))
	require.Equal(t, "fulfilled", state)
	require.Contains(t, api.log.String(), `"request_id":"req_`)
}
