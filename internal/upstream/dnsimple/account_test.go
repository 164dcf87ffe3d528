package dnsimple_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/dnsimple"
	"github.com/holdfast/holdfast/internal/upstream/dnsimple/fake"
)

func TestBadSettingsAreNamed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		setting string
		value   any
	}{
		{"base_url", "https://api.dnsimple.com"},
		{"base_url", "https://API.dnsimple.com.:443/v2"},
		{"base_url", "http://api.sandbox.dnsimple.com"},
		{"account_id", ""},
		{"account_id", "1010/domains"},
		{"token", ""},
		{"token", "pasted\n"},
		{"webhook_secrets", []any{"short"}},
		{"settle_window", "0s"},
		{"tokn", "x"},
	} {
		_, err := dnsimple.Driver.Open(setup("http://127.0.0.1:1", clock.System{}, config.Table{c.setting: c.value}))
		require.Error(t, err, c)
		require.Regexp(t, "^"+c.setting+": ", err.Error())
	}

	live := setup("https://api.sandbox.dnsimple.com", clock.System{}, nil)
	_, err := dnsimple.Driver.Open(live) // makes no call
	require.NoError(t, err)
	live.Sandbox = false
	_, err = dnsimple.Driver.Open(live)
	require.ErrorContains(t, err, "needs sandbox mode")
}

func TestBudgetKeepsRoomForOrdersAcrossInstances(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{Slow: true})
	req := w.order(catalog.Purchase)
	search := func() error {
		_, err := w.Search(t.Context(), upstream.Query{Kind: catalog.Domain, Text: "other.com"})
		return err
	}
	inventory := func() error {
		_, err := collect(w.Resources(t.Context()))
		return err
	}
	// Another instance spends, and this one learns of it from its next reply.
	leave := func(requests int) {
		w.fake.Spend(w.fake.Spend(0) - requests)
		w.LookUp(t.Context(), req)
	}
	heldBack := func(use func() error) {
		t.Helper()
		before := w.fake.Spend(0)
		result := upstream.FromError(use())
		require.Equal(t, upstream.CodeRateLimited, result.Code)
		require.Equal(t, time.Hour, result.RetryAfter)
		require.Equal(t, before, w.fake.Spend(0), "no request was made")
	}

	leave(1200)
	heldBack(search)
	require.NoError(t, inventory())
	leave(600)
	heldBack(inventory)
	w.send(&req, upstream.Pending)
	leave(120)
	heldBack(func() error { return w.Send(t.Context(), req).Err() })
	w.lookUp(req, upstream.Pending)
	w.fake.Spend(2400)
	require.Equal(t, time.Hour, w.lookUp(req, upstream.Unavailable).RetryAfter)
	heldBack(func() error { return w.LookUp(t.Context(), req).Err() })

	w.clock.Advance(time.Hour)
	require.NoError(t, search())
}

func TestSearchSaysWhatAnOrderWouldMeet(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{})
	w.fake.Sell("co.uk", fake.TLD{MinimumYears: 1, Attribute: "uk_legal_type"})
	w.fake.MakePremium("gold.co.uk", 50000)
	w.fake.RegisterElsewhere("taken.com", authCode)
	search := func(text string) upstream.Offer {
		offers, err := w.Search(t.Context(), upstream.Query{Kind: catalog.Domain, Text: text})
		require.NoError(t, err)
		require.Len(t, offers, 1)
		return offers[0]
	}
	gold := search("gold.co.uk")
	require.True(t, gold.Available && gold.Premium)
	require.Equal(t, "500.00 USD", gold.Cost.String())
	require.Equal(t, []string{"registrant", "attributes"}, gold.Requires)
	require.False(t, search("taken.com").Available)
	require.False(t, search("example.pineapple").Available)

	transfer, err := w.Price(t.Context(), upstream.Request{Action: catalog.Transfer, Kind: catalog.Domain, Name: "taken.com", Periods: 1})
	require.NoError(t, err)
	require.True(t, transfer.Available)
	require.Contains(t, transfer.Requires, "auth_code")
}

func TestInventoryIsWholeOrAnError(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{})
	for n := range 210 {
		w.fake.Put(fake.Domain{Name: fmt.Sprintf("d%d.com", n), State: []string{"registered", "expired", "hosted"}[n%3], ExpiresAt: w.clock.Now()})
	}
	all, err := collect(w.Resources(t.Context()))
	require.NoError(t, err)
	require.Len(t, all, 140)

	shrinking := open(t, serve(t, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		w.fake.ServeHTTP(rw, r)
		w.fake.Remove("d0.com")
	})), w.clock, nil)
	_, err = collect(shrinking.Resources(t.Context()))
	require.ErrorContains(t, err, "shrank")

	w.fake.Put(fake.Domain{Name: "odd.com", State: "quarantined"})
	_, err = collect(w.Resources(t.Context()))
	require.ErrorContains(t, err, "quarantined")
}

func TestChargesCoverExactlyTheSpanOnEveryPage(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{})
	start := w.clock.Now()
	for n := range 104 {
		req := request(catalog.Purchase, catalog.Details{Registrant: holder()})
		req.Name = fmt.Sprintf("d%d.com", n)
		w.send(&req, upstream.Fulfilled)
		w.clock.Advance(time.Minute)
	}
	for _, exclusive := range []bool{false, true} {
		w.fake.Behave(fake.Behaviour{ExclusiveDates: exclusive})
		lines, err := collect(w.Charges(t.Context(), start.Add(time.Minute), start.Add(103*time.Minute)))
		require.NoError(t, err)
		require.Len(t, lines, 102)
		require.Equal(t, "d1.com", lines[0].Name)
		require.Equal(t, "d102.com", lines[101].Name)
	}
}

func TestProbeSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{})
	probe := func(changes config.Table) error { return open(t, w.url, w.clock, changes).Probe(t.Context()) }
	require.ErrorContains(t, probe(config.Table{"token": "revoked"}), "Authentication failed")
	require.ErrorContains(t, probe(config.Table{"account_id": "2020"}), "the token is for account 1010")
	require.NoError(t, probe(config.Table{"webhook_secrets": []any{}}))

	err := probe(nil)
	require.ErrorContains(t, err, "no webhook at "+webhookURL)
	require.NotContains(t, err.Error(), webhookSecret)
	w.fake.AddWebhook(webhookURL+"/"+webhookSecret, w.clock.Now())
	require.ErrorContains(t, probe(nil), "suppressed")
	w.fake.AddWebhook(webhookURL+"/"+webhookSecret, time.Time{})
	require.NoError(t, probe(nil))
}

func TestWebhookNeedsTheSecretPath(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{})
	for _, path := range []string{"", webhookSecret[1:], webhookSecret + "/x"} {
		_, err := w.Notices(t.Context(), upstream.Inbound{Path: path})
		require.ErrorIs(t, err, upstream.ErrUnverified)
	}
	_, err := open(t, w.url, w.clock, config.Table{"webhook_secrets": []any{}}).Notices(t.Context(), upstream.Inbound{})
	require.ErrorIs(t, err, upstream.ErrUnverified)

	notices, err := w.Notices(t.Context(), upstream.Inbound{Path: webhookSecret, Body: []byte("<html>")})
	require.NoError(t, err, "it is acknowledged, or DNSimple would suppress the webhook")
	require.Empty(t, notices)
}
