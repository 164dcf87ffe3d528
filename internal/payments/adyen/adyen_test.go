package adyen_test

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/payments/adyen"
	"github.com/holdfast/holdfast/internal/payments/adyen/fake"
	"github.com/holdfast/holdfast/internal/payments/gatewaytest"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/reference"
	"github.com/holdfast/holdfast/internal/upstream"
)

func setup(more config.Table) upstream.Setup {
	own := config.Table{
		"base_url": "http://127.0.0.1:1", "api_key": fake.APIKey, "merchant_account": fake.Merchant, "hmac_keys": []string{fake.HMACKey},
		"webhook_user": fake.WebhookUser, "webhook_password": fake.WebhookPassword,
	}
	maps.Copy(own, more)
	return upstream.Setup{Sandbox: true, Timeout: 30 * time.Second, Own: own}
}

func open(t *testing.T, more config.Table) payments.Gateway {
	t.Helper()
	gateway, err := adyen.Driver.Open(setup(more))
	require.NoError(t, err)
	return gateway
}

func behind(t *testing.T, handler http.HandlerFunc) payments.Gateway {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return open(t, config.Table{"base_url": server.URL})
}

func inbound(webhook gatewaytest.Webhook) upstream.Inbound {
	request := webhook("http://127.0.0.1/")
	body, _ := io.ReadAll(request.Body)
	return upstream.Inbound{Header: request.Header, Body: body}
}

func published(t *testing.T, name string) gjson.Result {
	data, err := os.ReadFile(reference.Path(t, "adyen/"+name))
	require.NoError(t, err)
	return gjson.ParseBytes(data)
}

var fifty = money.New(decimal.NewFromInt(50), "EUR")

func TestEveryRequestFitsTheSpecification(t *testing.T) {
	t.Parallel()
	spec, err := openapi3.NewLoader().LoadFromFile(reference.Path(t, "adyen/checkout-v72.trimmed.openapi.json"))
	require.NoError(t, err)
	spec.Servers = nil // so that the paths match on any host
	router, err := gorillamux.NewRouter(spec)
	require.NoError(t, err)

	account := fake.New(clock.System{})
	var called sync.Map
	gateway := behind(t, func(w http.ResponseWriter, r *http.Request) {
		route, inPath, err := router.FindRoute(r)
		if err == nil {
			called.Store(route.Operation.OperationID, true)
			err = openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{
				Request: r, PathParams: inPath, Route: route,
				Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
			})
		}
		if err != nil {
			t.Errorf("%s %s: %.2000v", r.Method, r.URL, err)
		}
		account.ServeHTTP(w, r)
	})

	ctx := t.Context()
	page := payments.Request{
		Reference: "top_1", Customer: "cus_1", Key: "page", Amount: fifty, SaveMethod: true,
		ReturnURL: "https://shop.example.com/wallet", ExpiresAt: time.Now().Add(time.Hour),
	}
	page.Handle = gateway.Start(ctx, page).Handle
	payment := account.Pay("top_1", 50_00)
	require.Equal(t, payments.StageComplete, gateway.Read(ctx, page).Stage)
	charge := payments.Request{Reference: "top_2", Customer: "cus_1", Key: "charge", Amount: fifty, ReturnURL: page.ReturnURL, Method: "TOKEN" + payment}
	require.Equal(t, payments.StageComplete, gateway.Start(ctx, charge).Stage)
	require.Equal(t, upstream.Seen, gateway.Refund(ctx, payments.RefundRequest{Reference: "rfd_1", Key: "refund", Payment: payment, Amount: fifty}).Outcome)
	require.NoError(t, gateway.(upstream.Prober).Probe(ctx))
	require.Len(t, maps.Collect(called.Range), 5, "operations")
}

func TestPublishedSignaturesVerifyAndAlteredOnesDoNot(t *testing.T) {
	t.Parallel()
	vectors := published(t, "hmac-vectors.json").Get("item_signatures").Array()
	require.Len(t, vectors, 2)
	for _, vector := range vectors {
		gateway := open(t, config.Table{"hmac_keys": []string{fake.HMACKey, vector.Get("key_hex").Str}})
		receive := func(items ...string) error {
			request := inbound(fake.Notice(false, gatewaytest.Object{}))
			request.Body = []byte(`{"live":"false","notificationItems":[{"NotificationRequestItem":` + strings.Join(items, `},{"NotificationRequestItem":`) + `}]}`)
			_, err := gateway.Notices(t.Context(), request)
			return err
		}
		item := vector.Get("item").Raw
		require.NoError(t, receive(item))
		require.ErrorIs(t, receive(item, strings.Replace(item, `"value": 1`, `"value": 9`, 1)), upstream.ErrUnverified)
	}
}

func TestEveryPublishedNoticeIsUnderstood(t *testing.T) {
	t.Parallel()
	want := map[string]string{
		"AUTHORISATION": "payment saved_method", "RECURRING_CONTRACT": "saved_method",
		"CANCELLATION": "void", "CANCEL_OR_REFUND": "void", "TECHNICAL_CANCEL": "void", "CAPTURE_FAILED": "void warning",
		"REFUND": "refund_failure decline", "REFUND_FAILED": "refund_failure", "REFUNDED_REVERSED": "refund_failure", // that REFUND says "false"
		"CHARGEBACK": "chargeback", "SECOND_CHARGEBACK": "second_chargeback", "CHARGEBACK_REVERSED": "reinstatement",
		"EXPIRE": "warning", "NOTIFICATION_OF_CHARGEBACK": "warning", "NOTIFICATION_OF_FRAUD": "warning", "REQUEST_FOR_INFORMATION": "warning",
		"CAPTURE": "", "OFFER_CLOSED": "", "REPORT_AVAILABLE": "", "PREARBITRATION_WON": "", "PREARBITRATION_LOST": "",
		"DISPUTE_DEFENSE_PERIOD_ENDED": "", "ISSUER_RESPONSE_TIMEFRAME_EXPIRED": "",
	}
	gateway, got := open(t, config.Table{"merchant_account": "YOUR_MERCHANT_ACCOUNT"}), map[string]string{}
	for code, example := range published(t, "notification-examples.json").Get("examples").Map() {
		var item gatewaytest.Object
		require.NoError(t, json.Unmarshal([]byte(example.Get("notificationItems.0.NotificationRequestItem").Raw), &item))
		notices, err := gateway.Notices(t.Context(), inbound(fake.Notice(false, item)))
		require.NoError(t, err, code)
		var kinds []string
		for _, notice := range notices {
			for _, fact := range notice.Facts {
				require.Empty(t, fact.Foreign, code)
				kinds = append(kinds, string(fact.Kind))
			}
		}
		got[code] = strings.Join(kinds, " ")
	}
	require.Equal(t, want, got)
}

func TestAmountsUseAdyensDecimalPlaces(t *testing.T) {
	t.Parallel()
	gateway := behind(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_ = json.NewEncoder(w).Encode(gatewaytest.Object{"id": gjson.GetBytes(body, "amount.value").Raw})
	})
	for currency, units := range map[money.Currency]string{"EUR": "5000", "JPY": "50", "CLP": "5000", "ISK": "5000", "IDR": "50", "KWD": "50000"} {
		require.Equal(t, units, gateway.Start(t.Context(), payments.Request{Key: "k", Amount: money.New(fifty.Amount, currency)}).Handle, currency)
	}
	require.Error(t, gateway.Check(money.New(decimal.RequireFromString("50.50"), "IDR")))
}

func TestError704IsInProgressWhateverItsStatus(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusConflict, http.StatusUnprocessableEntity, http.StatusTooManyRequests} {
		report := behind(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, `{"errorCode":"704","errorType":"validation"}`)
		}).Refund(t.Context(), payments.RefundRequest{Key: "k", Payment: "P", Amount: fifty})
		require.Equal(t, upstream.Unknown, report.Outcome, status)
	}
}

func TestSettingsMustSuitTheMode(t *testing.T) {
	t.Parallel()
	for setting, value := range map[string]any{
		"base_url": "https://abc-checkout-live.adyenpayments.com/checkout/v72", "hmac_keys": []string{""}, "webhook_password": "",
	} {
		_, err := adyen.Driver.Open(setup(config.Table{setting: value}))
		require.ErrorContains(t, err, setting+": ")
	}
	live := setup(config.Table{"base_url": "https://checkout-test.adyen.com/v72"})
	live.Sandbox = false
	_, err := adyen.Driver.Open(live)
	require.ErrorContains(t, err, "base_url: is the test address")
}
