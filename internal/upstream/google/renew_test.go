package google_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/google/fake"
)

func TestOnlyFundedTermsBegin(t *testing.T) {
	t.Parallel()
	for _, behaviour := range []fake.Behaviour{{}, {SparseReplies: true}, {StableIDs: true}} {
		g, s := start(t, behaviour)
		held := fulfilled(t, s.Send(t.Context(), purchase(alice, domain)))
		g.Edit(domain, func(tenant *fake.Tenant) { tenant.Subscriptions[0].Users = users })

		for year, quantity := range []int{seats, seats + 4, users} {
			g.Clock.Advance(held.ExpiresAt.Sub(g.Clock.Now()) - 3*day)
			r := order(held, catalog.Renew, quantity)
			for range 2 {
				waiting := s.Send(t.Context(), r)
				expect(t, waiting, upstream.Pending, "awaiting_term")
				require.Equal(t, 6*time.Hour, waiting.RetryAfter)
			}
			g.Clock.Advance(3 * day)
			renewed := fulfilled(t, s.LookUp(t.Context(), r))
			require.Equal(t, renewed, fulfilled(t, s.Send(t.Context(), r)))
			require.Equal(t, held.ID, renewed.ID)
			require.Equal(t, held.ExpiresAt.AddDate(1, 0, 0), renewed.ExpiresAt)
			require.Equal(t, quantity, g.Subscription(domain).Seats)
			require.Equal(t, year+2, g.Counts().Terms)
			held = renewed
		}
		g.Clock.Advance(800 * day)
		require.Equal(t, 4, g.Counts().Terms)
	}
}

func TestARenewalIsOpenUntilItCannotRepeat(t *testing.T) {
	t.Parallel()
	g, s := start(t, fake.Behaviour{})
	r := service(g, catalog.Renew, seats, early)
	expect(t, s.Send(t.Context(), r), upstream.Pending, "awaiting_term")
	g.Clock.Advance(203 * day)
	failing := intercept(t, g, posts("/changeRenewalSettings"), http.StatusServiceUnavailable, "")
	expect(t, failing.LookUp(t.Context(), r), upstream.Pending, "still_renews")
	fulfilled(t, s.LookUp(t.Context(), r))
	require.Equal(t, "CANCEL", g.Subscription(domain).RenewalType)
}

func TestFewerSeatsFollowTheUsers(t *testing.T) {
	t.Parallel()
	t.Run("too many users at the start", func(t *testing.T) {
		t.Parallel()
		g, s := start(t, fake.Behaviour{})
		expect(t, s.Send(t.Context(), service(g, catalog.Renew, users-1)), upstream.Refused, "too_many_users")
		require.Zero(t, g.Counts())
	})
	t.Run("users added while it waits", func(t *testing.T) {
		t.Parallel()
		g, s := start(t, fake.Behaviour{})
		r := service(g, catalog.Renew, users)
		expect(t, s.Send(t.Context(), r), upstream.Pending, "awaiting_term")
		g.Edit(domain, func(tenant *fake.Tenant) { tenant.Subscriptions[0].Users++ })
		expect(t, s.LookUp(t.Context(), r), upstream.Conflict, "too_many_users")
		g.Clock.Advance(3 * day)
		expect(t, s.LookUp(t.Context(), r), upstream.Conflict, "seats_over")
		require.Equal(t, "CANCEL", g.Subscription(domain).RenewalType)
	})
	t.Run("spare seats are bought by a send, never by a look-up", func(t *testing.T) {
		t.Parallel()
		g, s := start(t, fake.Behaviour{})
		r := service(g, catalog.Renew, users+2)
		expect(t, s.Send(t.Context(), r), upstream.Pending, "awaiting_term")
		g.Clock.Advance(3 * day)
		expect(t, s.LookUp(t.Context(), r), upstream.Unfinished, "seats_short")
		require.Zero(t, g.Counts().SeatChanges)
		refusing := intercept(t, g, posts("/changeSeats"), http.StatusBadRequest, fake.ErrorBody(http.StatusBadRequest, "invalid", "No"))
		require.Equal(t, upstream.Conflict, refusing.Send(t.Context(), r).Outcome, "the term is owed, so the order must not fail")
		require.Equal(t, users+2, fulfilled(t, s.Send(t.Context(), r)).Quantity)
		require.Equal(t, 1, g.Counts().Terms)
	})
}

func TestARenewalWithMoreSeatsSurvivesABreakHalfWay(t *testing.T) {
	t.Parallel()
	g, s := start(t, fake.Behaviour{})
	r := service(g, catalog.Renew, seats+1)
	limited := intercept(t, g, setsRenewal, http.StatusTooManyRequests, fake.ErrorBody(http.StatusTooManyRequests, "quotaExceeded", "Quota"))
	expect(t, limited.Send(t.Context(), r), upstream.Unknown, "half_done")
	expect(t, s.LookUp(t.Context(), r), upstream.Absent, "")
	expect(t, s.Send(t.Context(), r), upstream.Pending, "awaiting_term")
	require.Equal(t, fake.Counts{SeatChanges: 1, RenewalChanges: 1}, g.Counts())
}

func TestWhatMustNotBeWritten(t *testing.T) {
	t.Parallel()
	type edits = []func(*fake.Subscription)
	aboutToEnd := func(sub *fake.Subscription) { sub.End = sub.End.Add(time.Minute - 2*day) }
	flexible := func(sub *fake.Subscription) { sub.Plan = "FLEXIBLE" }
	for name, c := range map[string]struct {
		behaviour fake.Behaviour
		action    catalog.Action
		quantity  int
		edits     edits
		outcome   upstream.Outcome
		code      string
	}{
		"resuming after the term":      {fake.Behaviour{}, catalog.Resume, seats, edits{ended, suspended}, upstream.Refused, "term_ended"},
		"resuming as it ends":          {fake.Behaviour{}, catalog.Resume, seats, edits{aboutToEnd, suspended}, upstream.Refused, "term_ended"},
		"resuming an unseen term":      {fake.Behaviour{Offline: true}, catalog.Resume, seats, edits{ended, suspended}, upstream.Refused, "term_ended"},
		"resuming a lapse":             {fake.Behaviour{}, catalog.Resume, seats, edits{ended}, upstream.Refused, "term_ended"},
		"suspending a lapse":           {fake.Behaviour{}, catalog.Suspend, seats, edits{ended}, upstream.Fulfilled, ""},
		"renewing an unseen term":      {fake.Behaviour{Offline: true}, catalog.Renew, seats, nil, upstream.Conflict, "term_unknown"},
		"renewing a final lapse":       {fake.Behaviour{LapsedIsFinal: true}, catalog.Renew, seats, edits{ended}, upstream.Refused, upstream.CodeInvalidRequest},
		"renewing early with more":     {fake.Behaviour{}, catalog.Renew, seats + 1, edits{early}, upstream.Refused, "too_early"},
		"renewing early and suspended": {fake.Behaviour{}, catalog.Renew, seats, edits{early, suspended}, upstream.Refused, "suspended"},
		"renewing soon and suspended":  {fake.Behaviour{}, catalog.Renew, seats, edits{suspended}, upstream.Deferred, "suspended"},
		"seats on a flexible plan":     {fake.Behaviour{}, catalog.SetQuantity, seats + 1, edits{flexible}, upstream.Conflict, "wrong_plan"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, s := start(t, c.behaviour)
			expect(t, s.Send(t.Context(), service(g, c.action, c.quantity, c.edits...)), c.outcome, c.code)
			require.Zero(t, g.Counts())
		})
	}
}

func TestStoppingTooLateIsReported(t *testing.T) {
	t.Parallel()
	g, s := start(t, fake.Behaviour{})
	r := service(g, catalog.StopRenewal, seats, renewing)
	g.Clock.Advance(3 * day)
	expect(t, s.Send(t.Context(), r), upstream.Conflict, "already_renewed")
	require.Equal(t, "CANCEL", g.Subscription(domain).RenewalType)
}

func TestSeatsChangedElsewhereAreNoEvidence(t *testing.T) {
	t.Parallel()
	g, s := start(t, fake.Behaviour{})
	r := service(g, catalog.SetQuantity, seats+2, func(sub *fake.Subscription) { sub.Seats += 2 })
	r.Baseline = s.Inspect(t.Context(), r).Resource
	expect(t, s.Send(t.Context(), r), upstream.Conflict, "changed_elsewhere")
	require.Zero(t, g.Counts())
}

func TestAnUpgradeElsewhereIsNotUndoneByARenewal(t *testing.T) {
	t.Parallel()
	g, s := start(t, fake.Behaviour{})
	r := service(g, catalog.Renew, seats, func(sub *fake.Subscription) { sub.SKU = standard })
	expect(t, s.Send(t.Context(), r), upstream.Refused, "other_sku")
	require.Zero(t, g.Counts())
}
