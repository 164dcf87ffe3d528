package generic_test

import (
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/signature"
	"github.com/holdfast/holdfast/internal/upstream"
)

var purchase = upstream.Request{
	Reference: "ord_1", Key: "key-1", Action: catalog.Purchase, Kind: catalog.Domain, SKU: "com",
	Name: "xn--bcher-kva.com", Period: catalog.Year, Periods: 1, Quantity: 1, MaxCost: euros("12"),
}

func bridge(t *testing.T, handle http.HandlerFunc) upstream.Supplier {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return open(t, server.URL, nil)
}

func answering(t *testing.T, status int, body string) upstream.Supplier {
	t.Helper()
	return bridge(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func collect[T any](listing iter.Seq2[T, error]) (all []T, err error) {
	for item, err := range listing {
		if err != nil {
			return all, err
		}
		all = append(all, item)
	}
	return all, nil
}

func TestRequestIsAsDocumented(t *testing.T) {
	t.Parallel()
	renewal := purchase
	renewal.Action, renewal.ResourceID, renewal.CurrentExpiry = catalog.Renew, "d-1", time.Date(2027, 6, 1, 0, 0, 0, 0, time.UTC)
	var header http.Header
	var body []byte
	result := bridge(t, func(w http.ResponseWriter, r *http.Request) {
		header = r.Header
		body, _ = io.ReadAll(r.Body)
		_, _ = io.WriteString(w, `{"id":"1","reference":"ord_1","state":"fulfilled"}`)
	}).Send(t.Context(), renewal)

	require.Equal(t, upstream.Result{Outcome: upstream.Fulfilled, SupplierOrderID: "1"}, result)
	require.Equal(t, "Bearer "+token, header.Get("Authorization"))
	require.Equal(t, "key-1", header.Get("Idempotency-Key"))
	require.JSONEq(t, `{"reference":"ord_1","action":"renew","kind":"domain","sku":"com","name":"xn--bcher-kva.com",
		"period":"year","periods":1,"quantity":1,"resource_id":"d-1","current_expiry":"2027-06-01T00:00:00Z",
		"max_cost":{"amount":"12.00","currency":"EUR"}}`, string(body))
}

func TestWhatEachReplyToAnOrderMeans(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status int
		body   string
		want   upstream.Outcome
		code   string
	}{
		{202, `{"reference":"ord_1","state":"pending"}`, upstream.Pending, ""},
		{202, `{"reference":"ord_1","state":"fulfilled","resource":{"name":"Bücher.com."}}`, upstream.Fulfilled, ""},
		{200, `{"reference":"ord_1","state":"failed","failure":{"code":"registry_said_no"}}`, upstream.Failed, "registry_said_no"},
		{200, `{"reference":"ord_1","state":"failed","failure":"no"}`, upstream.Failed, "supplier_failed"},
		{422, `{"code":"not_available"}`, upstream.Refused, "not_available"},
		{422, `{"code":"price_changed"}`, upstream.Refused, "price_changed"},
		{400, `{"code":"invalid_request"}`, upstream.Refused, "invalid_request"},
		{402, `{"code":"insufficient_balance"}`, upstream.Deferred, "insufficient_balance"},
		{401, `<html>`, upstream.Unavailable, "unauthorized"},
		{429, ``, upstream.Unavailable, "rate_limited"},
		{422, `{"code":"idempotency_key_reused"}`, upstream.Conflict, "idempotency_key_reused"},
		{201, `{"reference":"ord_1","state":"fulfilled","resource":{"name":"other.com"}}`, upstream.Conflict, "wrong_resource"},
		{409, `{"code":"request_in_progress"}`, upstream.Unknown, "request_in_progress"},
		{500, `{"code":"not_available"}`, upstream.Unknown, "not_available"},
		{422, `{"code":"something_new"}`, upstream.Unknown, "something_new"},
		{400, `<html>`, upstream.Unknown, "unexpected_status"},
		{302, ``, upstream.Unknown, "unexpected_status"},
		{429, `{"code":"licence_charge_in_doubt"}`, upstream.Unknown, "licence_charge_in_doubt"},
		{200, `{"code":"licence_charge_in_doubt","reference":"ord_1","state":"failed"}`, upstream.Unknown, "licence_charge_in_doubt"},
		{200, `{"reference":"ord_1","state":"failed","failure":{"code":"licence_charge_in_doubt"}}`, upstream.Unknown, "licence_charge_in_doubt"},
		{201, `{"reference":"ord_2","state":"fulfilled"}`, upstream.Unknown, "wrong_reference"},
		{201, `{"state":"fulfilled"}`, upstream.Unknown, "wrong_reference"},
		{201, `{"reference":"ord_1","state":"complete"}`, upstream.Unknown, "unknown_state"},
	} {
		result := answering(t, c.status, c.body).Send(t.Context(), purchase)
		require.Equal(t, []any{c.want, c.code, c.status == 402, 7 * time.Second},
			[]any{result.Outcome, result.Code, result.KeySpent, result.RetryAfter}, "%d %s", c.status, c.body)
	}
}

func TestBadOptionalFieldsNeitherHideAFulfilmentNorReadAsZero(t *testing.T) {
	t.Parallel()
	send := func(fields string) upstream.Result {
		result := answering(t, 201, `{"reference":"ord_1","state":"fulfilled",`+fields+`}`).Send(t.Context(), purchase)
		require.Equal(t, upstream.Fulfilled, result.Outcome, fields)
		return result
	}
	for _, cost := range []string{`"8.00"`, `{}`, `{"amount":"8,00","currency":"EUR"}`, `{"amount":"8"}`,
		`{"amount":"-8","currency":"EUR"}`, `{"amount":1e999999,"currency":"EUR"}`} {
		result := send(`"cost":` + cost)
		require.Nil(t, result.Cost, cost)
		require.Equal(t, "unreadable_cost", result.Code, cost)
	}
	require.Empty(t, send(`"cost":null,"resource":[]`).Code)

	result := send(`"id":"a\u0000","cost":{"amount":8.10005,"currency":"usd"},"resource":{"id":42,"quantity":"one","expires_at":"soon"}`)
	require.Equal(t, "8.10005 USD", result.Cost.String())
	require.Empty(t, result.SupplierOrderID)
	require.Equal(t, &upstream.Resource{ID: "42", Name: purchase.Name}, result.Resource)
	require.Equal(t, time.Date(2028, 6, 1, 0, 0, 0, 0, time.UTC), send(`"resource":{"expires_at":"2028-06-01"}`).Resource.ExpiresAt)
}

func TestLookUpWeighsEveryOrderUnderTheReference(t *testing.T) {
	t.Parallel()
	const (
		fulfilled = `{"id":"1","reference":"ord_1","state":"fulfilled"}`
		again     = `{"id":"2","reference":"ord_1","state":"fulfilled"}`
		pending   = `{"id":"3","reference":"ord_1","state":"pending"}`
		failed    = `{"id":"4","reference":"ord_1","state":"failed"}`
		odd       = `{"id":"5","reference":"ord_1","state":"odd"}`
		foreign   = `{"id":"6","reference":"ord_2","state":"fulfilled"}`
	)
	for orders, want := range map[string]struct {
		outcome    upstream.Outcome
		duplicates int
	}{
		"":                                       {upstream.Absent, 0},
		failed:                                   {upstream.Failed, 0},
		failed + "," + pending:                   {upstream.Pending, 0},
		pending + "," + fulfilled + "," + failed: {upstream.Fulfilled, 0},
		fulfilled + "," + again + "," + again:    {upstream.Fulfilled, 1},
		foreign + "," + fulfilled:                {upstream.Fulfilled, 0},
		failed + "," + odd:                       {upstream.Unknown, 0},
		foreign:                                  {upstream.Unknown, 0},
		"null":                                   {upstream.Unknown, 0},
	} {
		result := answering(t, 200, `{"data":[`+orders+`]}`).LookUp(t.Context(), purchase)
		require.Equal(t, want.outcome, result.Outcome, orders)
		require.Equal(t, want.duplicates, result.Duplicates, orders)
	}
	for _, body := range []string{`{}`, `null`, `[]`, `{"data":null}`, `{"data":[],"next_cursor":"for ever"}`} {
		require.Equal(t, upstream.Unknown, answering(t, 200, body).LookUp(t.Context(), purchase).Outcome, body)
	}
}

func TestMissingRoutesAreUnsupportedSaveTheLookUp(t *testing.T) {
	t.Parallel()
	ctx, bare := t.Context(), answering(t, 404, "not found")
	require.Equal(t, upstream.Absent, bare.Inspect(ctx, purchase).Outcome)
	require.Equal(t, upstream.Unknown, bare.LookUp(ctx, purchase).Outcome)
	require.ErrorContains(t, bare.(upstream.Prober).Probe(ctx), "base_url")
	_, err := bare.(upstream.Searcher).Search(ctx, upstream.Query{})
	require.ErrorIs(t, err, upstream.ErrUnsupported)
	_, err = bare.(upstream.Pricer).Price(ctx, purchase)
	require.ErrorIs(t, err, upstream.ErrUnsupported)
	_, err = collect(bare.(upstream.Inventory).Resources(ctx))
	require.ErrorIs(t, err, upstream.ErrUnsupported)

	_, err = collect(bridge(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("cursor") {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, `{"data":[],"next_cursor":2}`)
	}).(upstream.Inventory).Resources(ctx))
	require.ErrorContains(t, err, "later page")
}

func TestInspectIsNotFooledByAnIgnoredFilter(t *testing.T) {
	t.Parallel()
	supplier := answering(t, 200, `{"data":[{"id":"d-1","name":"a.com"},{"id":"d-2","name":"b.com"}]}`)
	require.Equal(t, "b.com", supplier.Inspect(t.Context(), upstream.Request{ResourceID: "d-2"}).Resource.Name)
	require.Equal(t, "d-2", supplier.Inspect(t.Context(), upstream.Request{Name: "b.com"}).Resource.ID)
	require.Equal(t, upstream.Absent, supplier.Inspect(t.Context(), upstream.Request{ResourceID: "d-3", Name: "b.com"}).Outcome)
}

func TestStatementWithAnUnreadableLineIsAnError(t *testing.T) {
	t.Parallel()
	for _, line := range []string{`"amount":null`, `"amount":{"amount":"x","currency":"EUR"}`, `"name":"a.com"`} {
		biller := answering(t, 200, `{"data":[{"id":"1","at":"2027-03-01T00:00:00Z",`+line+`}]}`).(upstream.Biller)
		_, err := collect(biller.Charges(t.Context(), time.Time{}, time.Now()))
		require.Error(t, err, line)
	}
}

func TestNotices(t *testing.T) {
	t.Parallel()
	private, public := signature.NewKeyPair()
	keys, err := signature.Parse(private)
	require.NoError(t, err)
	notices := func(body string, secrets ...any) ([]upstream.Notice, error) {
		inbound := upstream.Inbound{Header: http.Header{}, Body: []byte(body), Now: time.Now()}
		require.NoError(t, keys.Sign(inbound.Header, "msg_1", inbound.Now, inbound.Body))
		return open(t, "http://127.0.0.1", config.Table{"webhook_secrets": secrets}).(upstream.Notifier).Notices(t.Context(), inbound)
	}
	for body, want := range map[string][]upstream.Notice{
		`{"type":"any","data":{"reference":"ord_1","resource_id":7}}`: {{ID: "msg_1", Type: "any", Reference: "ord_1", ResourceID: "7"}},
		`{"type":"sms.received","data":{"message":{"id":"m","from":"BANK","to":"+12025550142","body":"hi"}}}`: {
			{ID: "msg_1", Type: "sms.received", Message: &upstream.Message{ID: "m", From: "BANK", To: "+12025550142", Body: "hi"}}},
		`{"type":"ping","data":{}}`:       nil,
		`{"data":{"reference":"\u0000"}}`: nil,
		`not JSON`:                        nil,
	} {
		got, err := notices(body, secret, public)
		require.NoError(t, err, body)
		require.Equal(t, want, got, body)
	}
	_, err = notices(`{"data":{"reference":"ord_1"}}`)
	require.ErrorIs(t, err, upstream.ErrUnverified, "no secret is configured")
}

func TestBadSettingsAreNamed(t *testing.T) {
	t.Parallel()
	for setting, value := range map[string]any{
		"base_url": "https://api.example.com", "token": "line\n", "webhook_secrets": []any{"hunter2"},
		"key_lifetime": "-1h", "settle_window": 10, "tokne": "x",
	} {
		_, err := connect("http://127.0.0.1", config.Table{setting: value}, true)
		require.Regexp(t, "^"+setting+": ", err)
	}
	live, err := connect("https://api.example.com", nil, false)
	require.NoError(t, err)
	require.Equal(t, upstream.Traits{KeyLifetime: 24 * time.Hour, SettleWindow: 10 * time.Minute, AbsenceConclusive: true},
		live.Adapter.Traits(catalog.Domain, catalog.Renew))
}
