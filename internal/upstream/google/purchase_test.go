package google_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/google/fake"
)

func TestARepeatedPurchaseBuysOnceWhateverGoogleDoes(t *testing.T) {
	t.Parallel()
	for name, behaviour := range map[string]fake.Behaviour{
		"a repeat is refused":      {Repeat: fake.RepeatRefused},
		"a repeat replaces":        {Repeat: fake.RepeatReplaces},
		"a repeat adds":            {Repeat: fake.RepeatAdds},
		"ids are stable":           {StableIDs: true},
		"replies are sparse":       {SparseReplies: true},
		"billing is offline":       {Offline: true},
		"renewal type is ignored":  {IgnoresRenewalType: true},
		"terms are not signed yet": {TermsUnaccepted: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, s := start(t, behaviour)
			r := purchase(alice, domain)
			bought := fulfilled(t, s.Send(t.Context(), r))
			require.Equal(t, bought, fulfilled(t, s.Send(t.Context(), r)))
			require.Equal(t, r.Reference, bought.Reference)
			require.Equal(t, seats, bought.Quantity)
			require.Equal(t, 1, g.Counts().Terms)
			require.Equal(t, "CANCEL", g.Subscription(domain).RenewalType)
		})
	}
}

func TestALatePurchaseShowsAsADuplicate(t *testing.T) {
	t.Parallel()
	g, s := start(t, fake.Behaviour{PageSize: 1})
	r := purchase(alice, domain)
	fulfilled(t, s.Send(t.Context(), r))
	g.Edit(domain, func(tenant *fake.Tenant) {
		tenant.Subscriptions = append(tenant.Subscriptions, new(*tenant.Subscriptions[0]))
	})
	require.Equal(t, 1, s.LookUp(t.Context(), r).Duplicates)
}

func TestNoCustomerReachesAnothersTenant(t *testing.T) {
	t.Parallel()
	const alias = "alias.example"
	buy := func(t *testing.T, s upstream.Supplier) { fulfilled(t, s.Send(t.Context(), purchase(alice, domain))) }
	for name, c := range map[string]struct {
		arrange    func(*testing.T, *fake.Google, upstream.Supplier)
		aliceAgain bool
	}{
		"while the service lives": {func(t *testing.T, _ *fake.Google, s upstream.Supplier) { buy(t, s) }, false},
		"after it has lapsed": {func(t *testing.T, g *fake.Google, s upstream.Supplier) {
			buy(t, s)
			g.Clock.Advance(400 * day)
		}, true},
		"after Google has dropped it": {func(t *testing.T, g *fake.Google, s upstream.Supplier) {
			buy(t, s)
			g.Edit(domain, func(tenant *fake.Tenant) { tenant.Subscriptions = nil })
		}, true},
		"when its administrator forges the address": {func(t *testing.T, g *fake.Google, s upstream.Supplier) {
			buy(t, s)
			g.Clock.Advance(400 * day)
			g.Edit(domain, func(tenant *fake.Tenant) { tenant.AddressLine3 = string(bob) })
		}, true},
		"when the order that made it failed": {func(t *testing.T, _ *fake.Google, s upstream.Supplier) {
			r := purchase(alice, domain)
			r.SKU = "unsold"
			expect(t, s.Send(t.Context(), r), upstream.Refused, upstream.CodeInvalidRequest)
		}, true},
		"when it predates us": {func(_ *testing.T, g *fake.Google, _ upstream.Supplier) { g.Add(fake.Tenant{Domain: domain}) }, false},
		"when an operator has marked it": {func(_ *testing.T, g *fake.Google, _ upstream.Supplier) {
			g.Add(fake.Tenant{Domain: domain, AddressLine3: string(alice)})
		}, true},
		"when it is another reseller's": {func(_ *testing.T, g *fake.Google, _ upstream.Supplier) {
			g.Add(fake.Tenant{Domain: domain, Closed: true})
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, s := start(t, fake.Behaviour{Repeat: fake.RepeatReplaces})
			c.arrange(t, g, s)
			g.Edit(domain, func(tenant *fake.Tenant) { tenant.Aliases = []string{alias} })
			before := g.Counts()
			for _, r := range []upstream.Request{purchase(bob, domain), purchase(bob, alias), purchase(alice, alias)} {
				expect(t, s.Send(t.Context(), r), upstream.Refused, upstream.CodeNotAvailable)
				require.NotEqual(t, upstream.Fulfilled, s.LookUp(t.Context(), r).Outcome)
			}
			require.Equal(t, before, g.Counts())
			require.Equal(t, c.aliceAgain, s.Send(t.Context(), purchase(alice, domain)).Outcome == upstream.Fulfilled)
		})
	}
}

func TestAnImportedIdCannotNameAnothersTenant(t *testing.T) {
	t.Parallel()
	g, s := start(t, fake.Behaviour{})
	r := order(fulfilled(t, s.Send(t.Context(), purchase(bob, domain))), catalog.Suspend, seats)
	expect(t, s.Send(t.Context(), r), upstream.Refused, "other_owner")
	expect(t, s.LookUp(t.Context(), r), upstream.Conflict, "other_owner")
	require.Zero(t, g.Counts().Suspensions)
}

func TestAPurchaseBehindAClosedDoorIsNotAbsent(t *testing.T) {
	t.Parallel()
	g, s := start(t, fake.Behaviour{})
	r := purchase(alice, domain)
	fulfilled(t, s.Send(t.Context(), r))
	g.Edit(domain, func(tenant *fake.Tenant) { tenant.Closed = true })
	expect(t, s.LookUp(t.Context(), r), upstream.Conflict, "forbidden")
}

func TestALostTenantReplySpendsNothing(t *testing.T) {
	t.Parallel()
	g := fake.New(fake.Behaviour{})
	s := intercept(t, g, posts("/customers"), http.StatusBadGateway, "")
	expect(t, s.Send(t.Context(), purchase(alice, domain)), upstream.Deferred, "bad_reply")
	require.Zero(t, g.Counts())
}

func TestOddRepliesAreNeverAbsence(t *testing.T) {
	t.Parallel()
	for _, reply := range []struct {
		status int
		body   string
	}{
		{200, `{}`}, {200, `null`}, {204, ``}, {404, `<html>Not Found</html>`}, {403, `<html>Forbidden</html>`}, {302, ``},
		{200, `{"kind":"reseller#subscriptions","subscriptions":[null]}`},
		{200, `{"kind":"reseller#subscriptions","nextPageToken":"again"}`},
	} {
		g := fake.New(fake.Behaviour{})
		s := intercept(t, g, func(r *http.Request) bool { return r.Method == http.MethodGet }, reply.status, reply.body)
		for _, r := range []upstream.Request{purchase(alice, domain), service(g, catalog.Renew, seats)} {
			require.Equal(t, upstream.Unknown, s.LookUp(t.Context(), r).Outcome, "%s: %v", r.Action, reply)
		}
	}

	g, s := start(t, fake.Behaviour{})
	r := service(g, catalog.Resume, seats, func(sub *fake.Subscription) { sub.Status = "MIGRATING" })
	expect(t, s.LookUp(t.Context(), r), upstream.Unknown, "unreadable_reply")
}

func TestQuotasAreWaitedOut(t *testing.T) {
	t.Parallel()
	g := fake.New(fake.Behaviour{})
	s := intercept(t, g, posts("/subscriptions"), http.StatusForbidden, fake.ErrorBody(http.StatusForbidden, "dailyLimitExceeded", "Daily Limit Exceeded"))
	result := s.Send(t.Context(), purchase(alice, domain))
	expect(t, result, upstream.Unavailable, upstream.CodeRateLimited)
	require.Positive(t, result.RetryAfter)
}
