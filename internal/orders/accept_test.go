package orders_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/sandbox"
)

// together sends n requests at once and counts the replies by status.
func together(n int, send func(i int) apptest.Response) map[int]int {
	var (
		all      sync.WaitGroup
		mu       sync.Mutex
		statuses = map[int]int{}
	)
	for i := range n {
		all.Go(func() {
			response := send(i)
			mu.Lock()
			defer mu.Unlock()
			statuses[response.Status]++
		})
	}
	all.Wait()
	return statuses
}

func TestParallelOrdersNeverOverspendAWallet(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	instances := []*apptest.Client{w.Client, w.Serve(w.Twin())}
	customer := w.Customer("125.00")
	statuses := together(60, func(i int) apptest.Response {
		return instances[i%2].Order(customer, "com", fmt.Sprintf("name%d.com", i))
	})
	require.Equal(t, map[int]int{202: 10, 402: 50}, statuses)
	w.Settle()
	w.WantWallet(customer, "5.00", "0.00")
	require.Len(t, w.Supplier.Orders(), 10)
}

func TestParallelOrdersForOneNameBuyItOnce(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{Live: true})
	instances := []*apptest.Client{w.Client, w.Serve(w.Twin())}
	customers := []string{w.Customer("120.00"), w.Customer("120.00"), w.Customer("120.00")}
	spellings := []string{"example.com", "EXAMPLE.com.", "example", "ｅxample。com"}
	statuses := together(48, func(i int) apptest.Response { return instances[i%2].Order(customers[i%3], "com", spellings[i/2%4]) })
	require.Equal(t, map[int]int{202: 1, 422: 47}, statuses)
	w.AwaitOrder(w.Get("/v1/orders").Has("data.#", "1").Text("data.0.id"), "fulfilled")
	require.Equal(t, 1, w.Supplier.Requests("example.com", catalog.Purchase))
}

func TestCheckoutSentAgainBuysAndDebitsOnce(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer, other := w.Customer("50.00"), w.Customer("50.00")
	checkout := apptest.JSON{"customer_id": customer, "sku": "gb", "name": "+44 20 7946 0001"}

	statuses := together(20, func(int) apptest.Response { return w.PostKey("checkout-1", "/v1/orders", checkout) })
	require.Equal(t, 20, statuses[202]+statuses[409])
	first := w.PostKey("checkout-1", "/v1/orders", checkout)
	w.Order(customer, "gb", "020 7946 0001").WantProblem(422, "not_available")
	w.Settle()

	require.Equal(t, first.Body, w.PostKey("checkout-1", "/v1/orders", checkout).Has("state", "queued").Body)
	w.PostKey("checkout-1", "/v1/orders", apptest.JSON{"customer_id": customer, "sku": "gb", "name": "+442079460002"}).WantProblem(422, "idempotency_key_reused")
	w.Order(customer, "gb", "00442079460001").WantProblem(422, "not_available")
	w.Order(other, "gb", "+442079460001").WantProblem(422, "not_available")

	w.Get("/v1/orders?idempotency_key=checkout-1").Has("data.#", "1", "data.0.id", first.Accepted(), "data.0.state", "fulfilled")
	w.As("viewer").Get("/v1/orders?idempotency_key=checkout-1").Has("data.#", "0")
	w.WantWallet(customer, "47.00", "0.00")
	w.WantWallet(other, "50.00", "0.00")
	require.Len(t, w.Supplier.Orders(), 1)
}

func TestSomeoneElsesNameIsRefusedBeforeAnyHoldOrCall(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	w.Buy(w.Customer("12.00"), "com", "example.com")
	second := w.Customer("30.00")
	w.Order(second, "com", "example.com").WantProblem(422, "not_available")
	w.Order(second, "com", "example.com", apptest.JSON{"action": "transfer"}).WantProblem(422, "not_available")
	w.WantWallet(second, "30.00", "0.00")
	require.Zero(t, w.Step())
	w.Buy(second, "mail", "example.com") // a licence for it is another subject
}

func TestRefusedStaysRefused(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("5.00")
	body := apptest.JSON{"customer_id": customer, "sku": "com", "name": "example.com"}
	refusal := w.PostKey("too-poor", "/v1/orders", body).WantProblem(402, "insufficient_funds")
	w.Get("/v1/orders?customer_id="+customer).Has("data.#", "0")
	w.WantWallet(customer, "5.00", "0.00")

	w.Credit(customer, "7.00")
	require.Equal(t, refusal.Body, w.PostKey("too-poor", "/v1/orders", body).Want(402).Body)
	require.Zero(t, w.Step())

	order := w.Order(customer, "com", "refused.com").Accepted()
	fulfil := apptest.JSON{"outcome": "fulfilled", "reason": "The customer insists."}
	w.Post("/v1/orders/"+order+"/resolve", fulfil).WantProblem(422, "never_sent")
	w.Settle()
	w.WantOrder(order, "failed").Has("failure.code", "not_available", "needs_consent", "")
	w.Post("/v1/orders/"+order+"/resolve", fulfil).WantProblem(422, "already_final")
	w.WantWallet(customer, "12.00", "0.00")
}

func TestAPremiumNameNeverSellsAtListPrice(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	w.PutProduct("com", "15.00", apptest.JSON{"kind": "domain", "period": "year", "tld": "com"})
	customer := w.Customer("100.00")
	item := func(name string) apptest.JSON {
		return apptest.JSON{"customer_id": customer, "sku": "com", "name": name}
	}

	w.Get("/v1/products/com/availability?name=premium").Has("data.0.available", "false", "data.0.premium", "true")
	w.Post("/v1/quotes", item("premium.com")).WantProblem(422, "price_changed")
	unquoted := w.Order(customer, "com", "premium.com").Accepted()

	quote := w.Post("/v1/quotes", item("rising.com")).Want(201).Text("id")
	w.Supplier.SetCost("rising.com", money.Cost{Money: money.New(decimal.NewFromInt(500), "EUR")})
	quoted := w.Order(customer, "com", "rising.com", apptest.JSON{"quote_id": quote}).Accepted()

	w.Settle()
	w.WantOrder(unquoted, "failed").Has("failure.code", "price_changed")
	w.WantOrder(quoted, "failed").Has("failure.code", "price_changed")
	w.WantWallet(customer, "100.00", "0.00")
	require.Empty(t, w.Supplier.Resources())
}

func TestAQuoteHoldsItsPriceUntilItExpires(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("100.00", apptest.JSON{"tax_rate": "21"})
	quote := func(name string) apptest.JSON {
		return apptest.JSON{"quote_id": w.Post("/v1/quotes", apptest.JSON{"customer_id": customer, "sku": "com", "name": name}).Has("total", "14.52").Text("id")}
	}
	first, second := quote("first.com"), quote("second.com")
	w.PutProduct("com", "20.00", apptest.JSON{"kind": "domain", "period": "year", "tld": "com"})

	w.Order(customer, "com", "second.com", first).WantProblem(400, "invalid_request").Has("field", "quote_id")
	w.Order(customer, "com", "first.com", first).Want(202).Has("net", "12.00", "tax", "2.52", "total", "14.52")
	w.Clock.Advance(16 * time.Minute)
	w.Order(customer, "com", "second.com", second).WantProblem(422, "quote_expired")
	w.Order(customer, "com", "second.com", apptest.JSON{"max_total": "24.19"}).WantProblem(422, "price_changed")
	w.Order(customer, "com", "second.com", apptest.JSON{"max_total": "24.20"}).Want(202)
}

func TestAnOrderCanBeCancelledOnlyWhileItWasNeverSent(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("12.00")
	w.Supplier.SetHealth(sandbox.RateLimiting)
	order := w.Order(customer, "com", "example.com").Accepted()
	w.Pass(time.Minute)
	for range 2 {
		w.Post("/v1/orders/"+order+"/cancel", nil).Want(200).Has("state", "cancelled")
	}
	w.Supplier.SetHealth(sandbox.Up)
	w.Pass(time.Hour)
	w.WantWallet(customer, "12.00", "0.00")
	require.Empty(t, w.Supplier.Orders())
	require.Equal(t, 1, w.CountEvents("order.cancelled"))

	again := w.Order(customer, "com", "example.com").Accepted()
	w.Settle()
	w.Post("/v1/orders/"+again+"/cancel", nil).WantProblem(422, "not_cancellable")
}

func TestABadOrderNamesItsFieldAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("500.00")
	for _, test := range []struct {
		field  string
		fields apptest.JSON
	}{
		{"customer_id", apptest.JSON{"customer_id": "cus_nobody"}},
		{"sku", apptest.JSON{"sku": "net"}},
		{"name", apptest.JSON{"name": "www.example.com"}},
		{"name", apptest.JSON{"name": "example.net"}},
		{"name", apptest.JSON{"name": "-example.com"}},
		{"name", apptest.JSON{"name": strings.Repeat("a", 64) + ".com"}},
		{"name", apptest.JSON{"name": "nul\x00.com"}},
		{"name", apptest.JSON{"sku": "gb", "name": "+1 202 555 0100"}},
		{"periods", apptest.JSON{"periods": 0}},
		{"periods", apptest.JSON{"periods": 11}},
		{"periods", apptest.JSON{"periods": 1.5}},
		{"quantity", apptest.JSON{"quantity": 2}},
		{"quantity", apptest.JSON{"sku": "mail", "quantity": 999_999_999_999}},
		{"action", apptest.JSON{"action": "renew"}},
		{"action", apptest.JSON{"sku": "mail", "action": "transfer"}},
		{"max_total", apptest.JSON{"max_total": 12}},
		{"max_total", apptest.JSON{"max_total": "1e9"}},
		{"max_total", apptest.JSON{"max_total": ""}},
		{"colour", apptest.JSON{"colour": "red"}},
		{"details.name_servers", apptest.JSON{"details": apptest.JSON{"name_servers": []string{"ns1.example.net"}}}},
		{"details.bundle_id", apptest.JSON{"details": apptest.JSON{"bundle_id": "BU1"}}},
	} {
		body := apptest.JSON{"customer_id": customer, "sku": "com", "name": "example.com"}
		for name, value := range test.fields {
			body[name] = value
		}
		w.PostKey("one-key-for-all", "/v1/orders", body).WantProblem(400, "invalid_request").Has("field", test.field)
	}
	w.WantWallet(customer, "500.00", "0.00")
	w.PostKey("one-key-for-all", "/v1/orders", apptest.JSON{"customer_id": customer, "sku": "com", "name": "example.com"}).Want(202)
}

func TestABlockedWalletStallsNoOtherOrder(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	blocked, free := w.Customer("12.00"), w.Customer("120.00")
	release := apptest.HoldLock(t, w.DB, "SELECT FROM wallets WHERE customer_id = $1 FOR UPDATE", blocked)

	reply := make(chan apptest.Response)
	go func() { reply <- w.Order(blocked, "com", "blocked.com") }()
	apptest.AwaitLockWait(t, w.DB)
	statuses := together(10, func(i int) apptest.Response { return w.Order(free, "com", fmt.Sprintf("free%d.com", i)) })
	require.Equal(t, map[int]int{202: 10}, statuses)

	release()
	(<-reply).Want(http.StatusAccepted)
}
