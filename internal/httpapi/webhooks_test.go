package httpapi_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/signature"
	"github.com/holdfast/holdfast/internal/sandbox"
)

// notify sends a supplier's claim that an order is fulfilled, signed age ago.
func notify(w *apptest.World, secret, noticeID, order string, age time.Duration) apptest.Response {
	w.T.Helper()
	body := `{"type":"order.fulfilled","timestamp":"2027-01-04T09:00:00Z","data":{"reference":"` + order + `"}}`
	keys, err := signature.Parse(secret)
	require.NoError(w.T, err)
	signed := http.Header{}
	require.NoError(w.T, keys.Sign(signed, noticeID, w.Clock.Now().Add(-age), []byte(body)))
	var headers []string
	for name := range signed {
		headers = append(headers, name, signed.Get(name))
	}
	return apptest.NewClient(w.T, w.URL, "").Do(http.MethodPost, "/webhooks/acme", body, headers...)
}

func withSecrets(secrets ...string) apptest.Options {
	return apptest.Options{Settings: config.Table{"suppliers": config.Table{"acme": config.Table{"webhook_secrets": secrets}}}}
}

// pendingOrder returns an order that the poller will not read again for minutes.
func pendingOrder(w *apptest.World) string {
	w.Supplier.Script("", catalog.Purchase, sandbox.Pending)
	order := w.Order(w.Customer("12.00"), "com", "example.com").Accepted()
	w.Pass(time.Hour)
	w.Clock.Advance(2 * time.Second)
	return order
}

func TestAWebhookIsAPromptAndNeverAFact(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	secret, order := w.Supplier.WebhookSecret(), pendingOrder(w)

	notify(w, secret, "msg_1", order, 0).Want(200)
	require.Equal(t, 1, w.Step())
	w.WantOrder(order, "pending")

	w.Supplier.Finish(id.Order(order))
	w.Clock.Advance(2 * time.Second)
	notify(w, secret, "msg_1", order, 0).Want(200)
	notify(w, secret, "msg_2", "ord_unknown", 0).Want(200)
	require.Zero(t, w.Step(), "a duplicate and an unknown reference prompt nothing")

	notify(w, secret, "msg_3", order, 0).Want(200)
	w.Settle()
	w.WantOrder(order, "fulfilled")
	notify(w, secret, "msg_4", order, 0).Want(200)
	require.Zero(t, w.Step())
}

func TestAFloodOfWebhooksCausesAFewRereads(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	order := pendingOrder(w)
	var reads int
	for i := range 100 {
		notify(w, w.Supplier.WebhookSecret(), "msg_"+strconv.Itoa(i), order, 0).Want(200)
		w.Clock.Advance(20 * time.Millisecond)
		reads += w.Step()
	}
	require.Equal(t, 2, reads, "one a second")
}

func TestAWebhookDuringAReadIsNotLost(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	order := pendingOrder(w)
	notify(w, w.Supplier.WebhookSecret(), "msg_1", order, 0)
	reading, err := w.App.Orders.Queues()["acme"].Claim(t.Context(), 1)
	require.NoError(t, err)
	notify(w, w.Supplier.WebhookSecret(), "msg_2", order, 0)
	reading[0](t.Context()) // it saw the order still pending

	w.Supplier.Finish(id.Order(order))
	w.Pass(2 * time.Second)
	w.WantOrder(order, "fulfilled")
}

func TestOnlyAFreshSignatureUnderAConfiguredSecretIsAccepted(t *testing.T) {
	t.Parallel()
	old, current := signature.NewSecret(), signature.NewSecret()
	private, public := signature.NewKeyPair()
	w := apptest.New(t, withSecrets(old, current, public))

	notify(w, signature.NewSecret(), "forged", "ord_x", 0).WantProblem(401, "invalid_signature")
	notify(w, current, "stale", "ord_x", 301*time.Second).Want(401)
	notify(w, current, "early", "ord_x", -301*time.Second).Want(401)
	w.Do(http.MethodPost, "/webhooks/acme", `{}`).Want(401)
	w.Do(http.MethodPost, "/webhooks/nobody", `{}`).Want(404)
	var receipts int
	require.NoError(t, w.DB.QueryRow(t.Context(), "SELECT count(*) FROM webhook_receipts").Scan(&receipts))
	require.Zero(t, receipts)

	notify(w, old, "a", "ord_x", 299*time.Second).Want(200)
	notify(w, current, "b", "ord_x", -299*time.Second).Want(200)
	notify(w, private, "c", "ord_x", 0).Want(200)
}

func TestAnUpstreamWithNoSecretAcceptsNothing(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, withSecrets([]string{}...))
	notify(w, w.Supplier.WebhookSecret(), "msg_1", "ord_x", 0).Want(401)
}
