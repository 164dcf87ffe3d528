package httpapi_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
)

func TestARepeatGetsTheFirstAnswerByteForByte(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("12.00")
	first := w.PostKey("abc12345", "/v1/orders", `{"customer_id":"`+customer+`","sku":"com","name":"example.com"}`).Want(202)
	require.Empty(t, first.Header.Get("Idempotent-Replayed"))
	w.Settle()

	// Quoted, respaced, reordered, and with another key of the same client.
	sameClient := apptest.NewClient(t, w.URL, apptest.CreateKey(t, w.DB, "admin", access.Storefront))
	repeat := sameClient.PostKey(`"abc12345"`, "/v1/orders", ` { "name": "ex\u0061mple.com",`+"\n"+`"sku": "com", "customer_id": "`+customer+`" }`).Want(202)
	require.Equal(t, first.Body, repeat.Body)
	require.Equal(t, "true", repeat.Header.Get("Idempotent-Replayed"))
	require.Equal(t, "/v1/orders/"+first.Text("id"), first.Header.Get("Location"))
	require.Equal(t, first.Header.Get("Location"), repeat.Header.Get("Location"))
}

func TestAKeyBelongsToOneClientAndOneRequest(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	one, other := w.Customer("0"), w.Customer("0")
	credit := apptest.JSON{"amount": "5.00", "currency": "EUR", "reference": "P1"}
	w.PostKey("abc12345", "/v1/customers/"+one+"/credits", credit).Want(201)

	w.PostKey("abc12345", "/v1/customers/"+other+"/credits", credit).WantProblem(422, "idempotency_key_reused")
	credit["reference"] = "P2"
	w.PostKey("abc12345", "/v1/customers/"+one+"/credits", credit).WantProblem(422, "idempotency_key_reused")
	w.As(access.Finance).PostKey("abc12345", "/v1/customers/"+one+"/credits", credit).Want(201)
	w.WantWallet(one, "10.00", "0.00")
}

func TestTheRoleIsCheckedBeforeAnyReplay(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	body := apptest.JSON{"client": "shop", "role": "storefront"}
	made := w.PostKey("abc12345", "/v1/keys", body).Want(201)
	require.Equal(t, made.Body, w.PostKey("abc12345", "/v1/keys", body).Body)
	viewer := apptest.NewClient(t, w.URL, apptest.CreateKey(t, w.DB, "admin", access.Viewer))
	viewer.PostKey("abc12345", "/v1/keys", body).WantProblem(403, "forbidden")

	var stored []byte
	require.NoError(t, w.DB.QueryRow(t.Context(), "SELECT body FROM idempotency_keys WHERE key = 'abc12345'").Scan(&stored))
	require.NotContains(t, string(stored), made.Text("secret"))

	shop := apptest.NewClient(t, w.URL, made.Text("secret"))
	shop.Get("/v1/products").Want(200)
	w.Post("/v1/keys/"+made.Text("id")+"/revoke", nil).Want(200)
	shop.Get("/v1/products").WantProblem(401, "unauthorized")
}

func TestMovingMoneyNeedsAWellFormedKey(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("12.00")
	order := apptest.JSON{"customer_id": customer, "sku": "com", "name": "example.com"}
	w.Do(http.MethodPost, "/v1/orders", order).WantProblem(400, "idempotency_key_missing")
	for _, key := range []string{"1234567", strings.Repeat("k", 201), `"1234567"`, `"unclosed quote`, `"bad\escape"`, "sleutel-é"} {
		w.PostKey(key, "/v1/orders", order).WantProblem(400, "invalid_request").Has("field", "Idempotency-Key")
	}
	w.WantWallet(customer, "12.00", "0.00")
	w.Do(http.MethodPost, "/v1/customers", apptest.JSON{"external_id": "x", "name": "X", "currency": "EUR"}).Want(201)
}

func TestARepeatWhileTheFirstIsRunningIsToldToComeBack(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("0")
	path, credit := "/v1/customers/"+customer+"/credits", apptest.JSON{"amount": "5.00", "currency": "EUR", "reference": "P1"}
	release := apptest.HoldLock(t, w.DB, "SELECT FROM wallets FOR UPDATE")
	first := make(chan apptest.Response)
	go func() { first <- w.PostKey("abc12345", path, credit) }()
	apptest.AwaitLockWait(t, w.DB)

	busy := w.PostKey("abc12345", path, credit).WantProblem(409, "request_in_progress")
	require.NotEmpty(t, busy.Header.Get("Retry-After"))
	release()
	require.Equal(t, (<-first).Want(201).Body, w.PostKey("abc12345", path, credit).Body)
	w.WantWallet(customer, "5.00", "0.00")
}

func TestOurOwnFailureIsNeitherStoredNorExplained(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("24.00")
	order := apptest.JSON{"customer_id": customer, "sku": "com", "name": "example.com"}
	_, err := w.DB.Exec(t.Context(), "ALTER TABLE idempotency_keys ADD CONSTRAINT sabotage CHECK (key <> 'abc12345')")
	require.NoError(t, err)
	require.NotContains(t, w.PostKey("abc12345", "/v1/orders", order).WantProblem(500, "internal_error").Body, "sabotage")
	w.WantWallet(customer, "24.00", "0.00")

	_, err = w.DB.Exec(t.Context(), "ALTER TABLE idempotency_keys DROP CONSTRAINT sabotage")
	require.NoError(t, err)
	w.PostKey("abc12345", "/v1/orders", order).Want(202)
}
