package twilio_test

import (
	"fmt"
	"iter"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/suppliertest"
	"github.com/holdfast/holdfast/internal/upstream/twilio"
	"github.com/holdfast/holdfast/internal/upstream/twilio/fake"
)

const (
	number     = "+14155550123"
	sender     = "+12025550199"
	webhookURL = "https://shop.example.com/webhooks/twilio"
	addressSID = "AD11111111111111111111111111111111"
	bundleSID  = "BU22222222222222222222222222222222"
)

type adapter interface {
	upstream.Supplier
	upstream.Termed
	upstream.Searcher
	upstream.Pricer
	upstream.Inventory
	upstream.Biller
	upstream.Balancer
	upstream.Inbox
	upstream.Prober
	upstream.Notifier
}

func setup(own config.Table) upstream.Setup {
	all := config.Table{"account_sid": fake.AccountSID, "auth_token": fake.AuthToken}
	maps.Copy(all, own)
	return upstream.Setup{Name: "twilio", Own: all, Timeout: 20 * time.Second, Sandbox: true, WebhookURL: webhookURL, Clock: clock.System{}}
}

func open(t testing.TB, setup upstream.Setup) adapter {
	t.Helper()
	supplier, err := twilio.Driver.Open(setup)
	require.NoError(t, err)
	return supplier.(adapter)
}

// serve returns the set-up of an adapter that calls handler.
func serve(t testing.TB, handler http.Handler, own config.Table) upstream.Setup {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	served := setup(own)
	served.Own["base_url"] = server.URL
	return served
}

// start returns an account that has number on sale, and an adapter for it.
func start(t testing.TB, options fake.Options) (*fake.Twilio, adapter) {
	account := fake.New(options)
	account.Stock(fake.Number{PhoneNumber: number})
	return account, open(t, serve(t, account, nil))
}

func order(action catalog.Action, sid string) upstream.Request {
	return upstream.Request{
		Reference: id.New[id.Order](), Action: action, Kind: catalog.Number, SKU: "local", Name: number,
		Period: catalog.Month, Periods: 1, Quantity: 1, ResourceID: sid,
	}
}

func expect(t *testing.T, result upstream.Result, outcome upstream.Outcome, code string) upstream.Result {
	t.Helper()
	require.Equal(t, []string{string(outcome), code}, []string{string(result.Outcome), result.Code}, result.Message)
	return result
}

func collect[T any](t *testing.T, listing iter.Seq2[T, error]) []T {
	t.Helper()
	var items []T
	for item, err := range listing {
		require.NoError(t, err)
		items = append(items, item)
	}
	return items
}

func signed(hook fake.Webhook, token string) upstream.Inbound {
	return upstream.Inbound{Header: hook.Header(token), Body: hook.Body(), Now: time.Now()}
}

func TestContract(t *testing.T) {
	t.Parallel()
	onService := func(action catalog.Action) func(*testing.T, *fake.Twilio) upstream.Request {
		return func(_ *testing.T, account *fake.Twilio) upstream.Request {
			return order(action, account.Own(fake.Number{PhoneNumber: number}))
		}
	}
	releases := func(account *fake.Twilio, r upstream.Request) int { return account.Releases(r.Name) }
	harness := suppliertest.Harness[*fake.Twilio]{
		Open: func(t *testing.T, _ *fake.Twilio, baseURL string) upstream.Supplier {
			return open(t, setup(config.Table{"base_url": baseURL}))
		},
		Paid: func(r *http.Request) bool { return r.Method != http.MethodGet },
		ErrorBody: func(status int, message string) string {
			return fmt.Sprintf(`{"code":%d,"message":%q,"status":%d}`, 20000+status, message, status)
		},
		Secrets: []string{fake.AuthToken},
		Webhook: func(_ *testing.T, account *fake.Twilio) upstream.Inbound {
			account.Own(fake.Number{PhoneNumber: number, SMSURL: webhookURL})
			return signed(account.Receive(sender, number, "hello"), fake.AuthToken)
		},
		WebhookSigned: true,
		Cases: []suppliertest.Case[*fake.Twilio]{
			{
				Name: "purchase",
				Request: func(_ *testing.T, account *fake.Twilio) upstream.Request {
					account.Own(fake.Number{PhoneNumber: "+14155550100"}) // so that the inventory has two pages
					account.Stock(fake.Number{PhoneNumber: number})
					return order(catalog.Purchase, "")
				},
				Effects: func(account *fake.Twilio, r upstream.Request) int { return account.Purchases(r.Name) },
			},
			{Name: "release", Request: onService(catalog.Release), Effects: releases},
			{Name: "release with no SID", Effects: releases, Request: func(_ *testing.T, account *fake.Twilio) upstream.Request {
				account.Own(fake.Number{PhoneNumber: number})
				return order(catalog.Release, "")
			}},
			{Name: "renew", Request: onService(catalog.Renew), NoCall: true},
			{Name: "suspend", Request: onService(catalog.Suspend), NoCall: true},
			{Name: "resume", Request: onService(catalog.Resume), NoCall: true},
		},
	}
	harness.NewFake = func(*testing.T) *fake.Twilio { return fake.New(fake.Options{PageSize: 1}) }
	suppliertest.Run(t, harness)

	harness.NewFake = func(*testing.T) *fake.Twilio { return fake.New(fake.Options{Rebuy: fake.RebuyReturns}) }
	harness.Cases = harness.Cases[:1]
	t.Run("buying again returns the record", func(t *testing.T) {
		t.Parallel()
		suppliertest.Run(t, harness)
	})
}

func TestBadSettingsAreNamed(t *testing.T) {
	t.Parallel()
	const local = "http://127.0.0.1:1"
	for _, c := range []struct {
		own  config.Table
		want string
	}{
		{config.Table{"account_sid": fake.APIKey}, "^account_sid: "},
		{config.Table{"auth_token": ""}, "^auth_token: is required, unless"},
		{config.Table{"auth_token": "", "api_key": fake.APIKey, "api_secret": "s"}, "^auth_token: is required with public_url"},
		{config.Table{"api_key": "key", "api_secret": "s"}, "^api_key: "},
		{config.Table{"api_key": fake.APIKey}, "^api_secret: "},
		{config.Table{"settle_window": "0s"}, "^settle_window: "},
		{config.Table{"authtoken": "x"}, "^authtoken: "},
		{nil, "^base_url: .*sandbox"},
		{config.Table{"base_url": "https://api.dublin.ie1.twilio.com"}, "^base_url: .*sandbox"},
		{config.Table{"base_url": local, "pricing_url": "https://pricing.twilio.com"}, "^pricing_url: .*sandbox"},
	} {
		_, err := twilio.Driver.Open(setup(c.own))
		require.Error(t, err, c.want)
		require.Regexp(t, c.want, err.Error())
	}
	live := setup(nil)
	live.Sandbox = false
	require.True(t, open(t, live).Terms(catalog.Number).RenewsItself)
}

func TestProbeSaysWhichCredentialIsWrong(t *testing.T) {
	t.Parallel()
	probe := func(own config.Table) error {
		return open(t, serve(t, fake.New(fake.Options{}), own)).Probe(t.Context())
	}
	require.NoError(t, probe(nil))
	require.NoError(t, probe(config.Table{"api_key": fake.APIKey, "api_secret": fake.APISecret}))
	require.ErrorContains(t, probe(config.Table{"auth_token": "stale"}), "the credentials are wrong")
	require.ErrorContains(t, probe(config.Table{"api_key": fake.APIKey, "api_secret": fake.APISecret, "auth_token": "stale"}), "try auth_token")
}
