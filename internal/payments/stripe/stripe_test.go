package stripe_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"github.com/stripe/stripe-mock/embedded"
	mock "github.com/stripe/stripe-mock/server"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/payments/stripe"
	"github.com/holdfast/holdfast/internal/payments/stripe/fake"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
)

func open(t *testing.T, baseURL, key string) payments.Gateway {
	t.Helper()
	gateway, err := stripe.Driver.Open(upstream.Setup{Sandbox: true, Timeout: 30 * time.Second, Own: config.Table{
		"secret_key": key, "base_url": baseURL, "webhook_secrets": []string{"whsec_old", fake.WebhookSecret},
	}})
	require.NoError(t, err)
	return gateway
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func amount(text string, in money.Currency) money.Money {
	return money.New(decimal.RequireFromString(text), in)
}

func request(sum money.Money) payments.Request {
	return payments.Request{
		Reference: "top_1", Key: "key-" + sum.Text(), Amount: sum, SaveMethod: true,
		ReturnURL: "https://shop.example.com/wallet", ExpiresAt: time.Now().Add(time.Hour),
	}
}

// stripeMock serves Stripe's own mock on loopback.
func stripeMock(t *testing.T) string {
	spec, err := mock.LoadSpec(embedded.OpenAPISpec, "")
	require.NoError(t, err)
	fixtures, err := mock.LoadFixtures(embedded.OpenAPIFixtures, "")
	require.NoError(t, err)
	// Building a validator for each of Stripe's paths is slow, and any other is refused.
	used := regexp.MustCompile(`^/v1/(checkout/sessions|payment_intents|refunds|disputes|events|balance_transactions)`)
	for path := range spec.Paths {
		if !used.MatchString(string(path)) {
			delete(spec.Paths, path)
		}
	}
	stub, err := mock.NewStubServer(fixtures, spec, false, false)
	require.NoError(t, err)
	return serve(t, http.HandlerFunc(stub.HandleRequest))
}

// The mock keeps no state, so the fake leads the adapter through each call, and
// the mock must accept every request as well.
func TestStripeMockAcceptsEveryRequest(t *testing.T) {
	t.Parallel()
	mockURL, account := stripeMock(t), fake.New(clock.System{})
	ask := func(method, target, form string, header http.Header) (int, string) {
		copied, _ := http.NewRequestWithContext(t.Context(), method, mockURL+target, strings.NewReader(form))
		copied.Header = header.Clone()
		response, err := http.DefaultClient.Do(copied)
		if err != nil {
			return 0, err.Error()
		}
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		return response.StatusCode, string(answer)
	}
	var accepted sync.Map
	gateway := open(t, serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		form, _ := io.ReadAll(r.Body)
		if status, answer := ask(r.Method, r.URL.RequestURI(), string(form), r.Header); status != http.StatusOK {
			t.Errorf("%s %s: %d %s", r.Method, r.URL, status, answer)
		}
		accepted.Store(r.Method+" "+regexp.MustCompile(`_\d+`).ReplaceAllString(r.URL.Path, ""), true)
		r.Body = io.NopCloser(bytes.NewReader(form))
		account.ServeHTTP(w, r)
	})), fake.TestKey)

	ctx, page := t.Context(), request(amount("50", "EUR"))
	page.Handle = gateway.Start(ctx, page).Handle
	payment := account.Pay("top_1", 50_00)
	facts := gateway.Read(ctx, page).Facts
	require.Equal(t, payments.SavedMethod, facts[1].Kind)
	for stage, end := range map[payments.Stage]func(context.Context, payments.Request) payments.Report{
		payments.StageComplete: gateway.(payments.Confirmer).Confirm, payments.StageDeclined: gateway.(payments.Confirmer).Cancel,
	} {
		charge := payments.Request{Reference: "top_2", Key: string(stage), Amount: page.Amount, Method: facts[1].ID}
		charge.Handle = gateway.Start(ctx, charge).Handle
		require.Equal(t, stage, end(ctx, charge).Stage)
	}
	require.Equal(t, upstream.Seen, gateway.Refund(ctx, payments.RefundRequest{Reference: "rfd_1", Key: "refund", Payment: payment, Amount: page.Amount}).Outcome)
	for _, err := range gateway.(payments.Historian).NoticesSince(ctx, time.Now().Add(-time.Hour)) {
		require.NoError(t, err)
	}
	for _, err := range gateway.(payments.Settler).Movements(ctx, time.Now().Add(-time.Hour), time.Now().Add(time.Hour)) {
		require.NoError(t, err)
	}
	for _, err := range gateway.(payments.Lister).PaymentsSince(ctx, time.Now().Add(-time.Hour)) {
		require.NoError(t, err)
	}
	for _, err := range gateway.(payments.Lister).UnmovedRefundsSince(ctx, time.Now().Add(-time.Hour)) {
		require.NoError(t, err)
	}
	require.NoError(t, gateway.(upstream.Prober).Probe(ctx))
	require.Len(t, maps.Collect(accepted.Range), 13, "sorts of request")

	status, _ := ask(http.MethodPost, "/v1/refunds", "misspelt=1", http.Header{"Authorization": {"Bearer " + fake.TestKey}, "Content-Type": {"application/x-www-form-urlencoded"}})
	require.Equal(t, http.StatusBadRequest, status, "the mock must be able to refuse")
}

func TestOnlyAFreshSignedEventIsBelieved(t *testing.T) {
	t.Parallel()
	gateway, now := open(t, "http://127.0.0.1:1", fake.TestKey), time.Now()
	body := []byte(`{"id":"evt_1","type":"charge.dispute.created","api_version":"2019-12-03","data":{"object":{"object":"dispute","payment_intent":"pi_1"}}}`)
	receive := func(signature string, body []byte) ([]payments.Notice, error) {
		return gateway.Notices(t.Context(), upstream.Inbound{Header: http.Header{"Stripe-Signature": {signature}}, Body: body, Now: now})
	}
	notices, err := receive(fake.Signature(fake.WebhookSecret, now, body), body)
	require.NoError(t, err)
	require.Equal(t, []payments.Notice{{ID: "evt_1", Payment: "pi_1"}}, notices)

	stale := fake.Signature(fake.WebhookSecret, now.Add(-6*time.Minute), body)
	for name, signature := range map[string]string{
		"missing":            "",
		"stale":              stale,
		"stale, newly dated": fmt.Sprintf("t=%d,%s", now.Unix(), stale),
		"future":             fake.Signature(fake.WebhookSecret, now.Add(6*time.Minute), body),
		"another secret":     fake.Signature("whsec_other", now, body),
		"no secret":          fake.Signature("", now, body),
		"another body":       fake.Signature(fake.WebhookSecret, now, []byte("{}")),
	} {
		_, err := receive(signature, body)
		require.ErrorIs(t, err, upstream.ErrUnverified, name)
	}

	thin := []byte(`{"id":"evt_2","object":"v2.core.event","type":"v1.billing.meter.no_meter_found"}`)
	notices, err = receive(fake.Signature("whsec_old", now, thin), thin)
	require.NoError(t, err)
	require.Empty(t, notices)
}

func TestAmountsUseStripesDecimalPlaces(t *testing.T) {
	t.Parallel()
	for currency, units := range map[money.Currency]int64{"EUR": 50000, "JPY": 500, "ISK": 50000, "MGA": 500, "KWD": 500000} {
		account := fake.New(clock.System{})
		var sent atomic.Value
		gateway := open(t, serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			sent.CompareAndSwap(nil, r.FormValue("line_items[0][price_data][unit_amount]"))
			account.ServeHTTP(w, r)
		})), fake.TestKey)
		page := request(amount("500", currency))
		page.Handle = gateway.Start(t.Context(), page).Handle
		require.Equal(t, fmt.Sprint(units), sent.Load(), currency)
		account.Pay("top_1", units)
		require.Equal(t, page.Amount.String(), gateway.Read(t.Context(), page).Facts[0].Amount.String())

		for _, bad := range []money.Money{amount("500.50", "MGA"), amount("1.234", "KWD"), amount("500", "UGX")} {
			require.Error(t, gateway.Check(bad), bad.String())
		}
	}
}

func TestConvertedPaymentCountsInTheCurrencyThatWasPaid(t *testing.T) {
	t.Parallel()
	const dispute = `"id":"du_1","object":"dispute","amount":5000,"currency":"jpy","payment_intent":"pi_1"`
	replies := map[string]string{
		"/v1/payment_intents/pi_1": `{"id":"pi_1","status":"succeeded","amount_received":5000,"currency":"jpy",
			"latest_charge":{"id":"ch_1","balance_transaction":{"id":"txn_1","amount":3100,"fee":120,"currency":"eur"}}}`,
		"/v1/refunds": `{"data":[{"id":"re_1","status":"succeeded","amount":1000,"currency":"jpy",
			"balance_transaction":{"id":"txn_2","amount":-630,"currency":"eur"}}]}`,
		"/v1/disputes": `{"data":[{` + dispute + `,"balance_transactions":[
			{"id":"txn_3","amount":-3200,"fee":1500,"currency":"eur"},{"id":"txn_4","amount":3150,"currency":"eur"}]}]}`,
		"/v1/balance_transactions": `{"data":[{"id":"txn_3","amount":-3200,"fee":1500,"currency":"eur","source":{` + dispute + `}}]}`,
	}
	gateway := open(t, serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, replies[r.URL.Path])
	})), fake.TestKey)

	var got []string
	note := func(kind payments.Kind, sum money.Money) {
		got = append(got, fmt.Sprint(kind, " ", sum.Amount, " ", sum.Currency))
	}
	for _, fact := range gateway.Read(t.Context(), payments.Request{Method: "cus_1/pm_1", Handle: "pi_1"}).Facts {
		note(fact.Kind, fact.Amount)
	}
	for moved, err := range gateway.(payments.Settler).Movements(t.Context(), time.Time{}, time.Now()) {
		require.NoError(t, err)
		note(moved.Kind, moved.Gross)
	}
	require.Equal(t, []string{
		"payment 5000 JPY", "fee 1.2 EUR", "refund 1000 JPY", "fee 15 EUR", "chargeback 5000 JPY", "reinstatement 5000 JPY", "chargeback -5000 JPY",
	}, got)
}

func TestKeyMustSuitTheMode(t *testing.T) {
	t.Parallel()
	for key, sandbox := range map[string]bool{fake.LiveKey: true, "rk_live_1": true, fake.TestKey: false, "pk_test_1": true} {
		_, err := stripe.Driver.Open(upstream.Setup{Sandbox: sandbox, Own: config.Table{"secret_key": key}})
		require.ErrorContains(t, err, "secret_key: ")
		require.NotContains(t, err.Error(), key)
	}
	err := open(t, serve(t, fake.New(clock.System{})), "sk_test_wrong").(upstream.Prober).Probe(t.Context())
	require.Equal(t, upstream.CodeUnauthorized, upstream.FromError(err).Code)
}
