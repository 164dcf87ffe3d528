package httpapi_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/platform/config"
)

func TestAClientOverItsRateIsSlowedAndNothingIsStored(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{Settings: config.Table{"limits": config.Table{"client_rate": 10}}})
	order := apptest.JSON{"customer_id": w.Customer("12.00"), "sku": "com", "name": "example.com"}
	shop := w.As(access.Storefront)
	for range 10 {
		shop.Get("/v1/products").Want(200)
	}
	refusal := shop.PostKey("abc12345", "/v1/orders", order).WantProblem(429, "rate_limited")
	require.NotEmpty(t, refusal.Header.Get("Retry-After"))
	w.Get("/v1/orders").Want(200).Has("data.#", "0")

	w.Clock.Advance(time.Second)
	shop.PostKey("abc12345", "/v1/orders", order).Want(202)
}

func TestOverloadIsRefusedAtOnceAndPasses(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("12.00")
	small := w.Twin()
	small.Settings.Limits.InFlight = 1
	api := w.Serve(small)

	release := apptest.HoldLock(t, w.DB, "SELECT FROM wallets FOR UPDATE")
	first := make(chan apptest.Response)
	go func() { first <- api.Order(customer, "com", "example.com") }()
	apptest.AwaitLockWait(t, w.DB)
	require.NotEmpty(t, api.Get("/v1/products").WantProblem(503, "overloaded").Header.Get("Retry-After"))
	api.Get("/healthz").Want(200)
	api.Do(http.MethodPost, "/webhooks/acme", "{}").Want(401)

	release()
	(<-first).Want(202)
	require.Eventually(t, func() bool { return api.Get("/v1/products").Status == 200 }, time.Minute, time.Millisecond)
}
