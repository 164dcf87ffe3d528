package google_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/google"
	"github.com/holdfast/holdfast/internal/upstream/google/fake"
)

func TestCheckRefusesWhatGoogleCannotDo(t *testing.T) {
	t.Parallel()
	g, s := start(t, fake.Behaviour{})
	for message, edit := range map[string]func(*upstream.Request){
		"not a domain":        func(r *upstream.Request) { r.Kind = catalog.Domain },
		"annual plans only":   func(r *upstream.Request) { r.Period = catalog.Month },
		"one year at a time":  func(r *upstream.Request) { r.Action, r.Periods = catalog.Renew, 2 },
		"no transfer action":  func(r *upstream.Request) { r.Action = catalog.Transfer },
		"cannot be reduced":   func(r *upstream.Request) { r.Action, r.CurrentQuantity = catalog.SetQuantity, seats+1 },
		"cannot be cancelled": func(r *upstream.Request) { r.Action, r.CurrentExpiry = catalog.Release, g.Clock.Now().Add(day) },
		"and a SKU id":        func(r *upstream.Request) { r.Action, r.ResourceID = catalog.Suspend, domain+"/"+starter },
		"without www":         func(r *upstream.Request) { r.Name = "www." + domain },
		"details.contact:":    func(r *upstream.Request) { r.Details.Contact = nil },
		"organization":        func(r *upstream.Request) { r.Details.Contact.Organization = "" },
		"postal_code":         func(r *upstream.Request) { r.Details.Contact.PostalCode = "" },
		"another domain":      func(r *upstream.Request) { r.Details.Contact.Email = "it@ACME.example" },
	} {
		r := purchase(alice, domain)
		edit(&r)
		var refusal *fault.Error
		require.ErrorAs(t, s.Check(r), &refusal, message)
		require.ErrorContains(t, refusal, message)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ setting, value string }{
		{"base_url", "https://reseller.googleapis.com"},
		{"token_url", "https://oauth2.googleapis.com/token"},
		{"certs_url", "https://www.googleapis.com/oauth2/v3/certs"},
		{"credentials", ""},
		{"credentials", `{"type":"external_account","client_email":"a@b.example"}`},
		{"credentials", `{"type":"service_account","client_email":"a@b.example","private_key":"hunter2"}`},
		{"admin_email", ""},
		{"plan", "FLEXIBLE"},
	} {
		_, err := google.Driver.Open(setup(fake.New(fake.Behaviour{}), "http://127.0.0.1", config.Table{c.setting: c.value}))
		require.Error(t, err, c)
		require.True(t, strings.HasPrefix(err.Error(), c.setting+": "), err)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestProbeSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	g := fake.New(fake.Behaviour{})
	url := serve(t, g)
	probe := func(changed config.Table) error { return open(t, g, url, changed).(upstream.Prober).Probe(t.Context()) }
	file := filepath.Join(t.TempDir(), "key.json")
	require.NoError(t, os.WriteFile(file, []byte(fake.Credentials()), 0o600))

	require.NoError(t, probe(config.Table{"credentials": "", "credentials_file": file}))
	require.ErrorContains(t, probe(config.Table{"admin_email": "nobody@reseller.example"}), "domain-wide delegation")
	require.ErrorContains(t, probe(config.Table{"credentials": strings.Replace(fake.Credentials(), "orders@", "gone@", 1)}), "service account's key")
	require.ErrorContains(t, probe(config.Table{"certs_url": url + "/elsewhere"}), "certs_url")
	require.Zero(t, g.Counts())
}

func TestARevokedTokenIsReplaced(t *testing.T) {
	t.Parallel()
	g, s := start(t, fake.Behaviour{})
	r := purchase(alice, domain)
	expect(t, s.LookUp(t.Context(), r), upstream.Absent, "")
	g.RevokeTokens()
	expect(t, s.Send(t.Context(), r), upstream.Unavailable, upstream.CodeUnauthorized)
	fulfilled(t, s.Send(t.Context(), r))
}

func TestInventoryListsWhatCostsMoney(t *testing.T) {
	t.Parallel()
	g, s := start(t, fake.Behaviour{PageSize: 1})
	service(g, catalog.Renew, seats, ended)
	g.Add(fake.Tenant{Domain: "free.example", Subscriptions: []*fake.Subscription{{SKU: "1010010001", Plan: "FREE"}}})
	var bought, listed []upstream.Resource
	for _, name := range []string{"one.example", "two.example"} {
		bought = append(bought, fulfilled(t, s.Send(t.Context(), purchase(alice, name))))
	}
	for resource, err := range s.(upstream.Inventory).Resources(t.Context()) {
		require.NoError(t, err)
		listed = append(listed, resource)
	}
	require.Equal(t, bought, listed)
}

func TestOnlyOurOwnPushesAreRead(t *testing.T) {
	t.Parallel()
	g, s := start(t, fake.Behaviour{})
	r := service(g, catalog.Renew, seats)
	body := g.PushBody("SUBSCRIPTION_RENEWED", domain)
	push := func(s upstream.Supplier, header http.Header, body []byte) ([]upstream.Notice, error) {
		return s.(upstream.Notifier).Notices(t.Context(), upstream.Inbound{Header: header, Body: body, Now: g.Clock.Now()})
	}
	genuine := g.PushHeader(webhookURL, map[string]any{"iss": "accounts.google.com"})
	notices, err := push(s, genuine, body)
	require.NoError(t, err)
	require.Equal(t, r.ResourceID, notices[0].ResourceID)

	for _, changed := range []map[string]any{
		{"aud": "https://elsewhere.example"}, {"aud": nil}, {"iss": "https://elsewhere.example"},
		{"email": "other@project.iam.gserviceaccount.example"}, {"email_verified": false},
		{"exp": g.Clock.Now().Add(-time.Hour).Unix()}, {"exp": nil},
	} {
		_, err = push(s, g.PushHeader(webhookURL, changed), body)
		require.ErrorIs(t, err, upstream.ErrUnverified, changed)
	}
	ours, other := genuine.Get("Authorization"), g.PushHeader("other", nil).Get("Authorization")
	_, err = push(s, http.Header{"Authorization": {ours[:strings.LastIndex(ours, ".")] + other[strings.LastIndex(other, "."):]}}, body)
	require.ErrorIs(t, err, upstream.ErrUnverified, "another token's signature")
	_, err = push(open(t, g, serve(t, g), config.Table{"push_email": ""}), g.PushHeader(webhookURL, map[string]any{"email": ""}), body)
	require.ErrorIs(t, err, upstream.ErrUnverified, "no push_email")

	notices, err = push(s, genuine, []byte(`{"message":{"data":"bm90IGpzb24="}}`))
	require.NoError(t, err, "an unusable push is acknowledged")
	require.Empty(t, notices)

	keyless := intercept(t, g, func(*http.Request) bool { return true }, http.StatusServiceUnavailable, "")
	_, err = push(keyless, genuine, body)
	require.Error(t, err)
	require.NotErrorIs(t, err, upstream.ErrUnverified, "with no keys to be had, Pub/Sub should try later")
}
