package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

func TestSigningInLeadsBackToThePageButNeverOffTheSite(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	v := s.stranger()
	v.get("/").at("/sign-in").says("api operators create")
	v.signIn("admin", "admin").says("The name or the password is wrong")

	s.hire(access.Admin)
	page := v.get("/orders?state=failed").at("/sign-in").submit("name", " Admin ", "password", password).at("/orders")
	require.Equal(t, "state=failed", page.address.RawQuery)
	require.Contains(t, page.header.Get("Content-Security-Policy"), "default-src 'none'")

	v.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for _, next := range []string{"//example.invalid", `/\example.invalid`, "https://example.invalid"} {
		page = v.post("/sign-in", url.Values{"name": {"admin"}, "password": {password}, "next": {next}})
		require.Equal(t, "/", page.header.Get("Location"))
	}
	require.Contains(t, page.header.Get("Set-Cookie"), "HttpOnly; SameSite=Lax")
}

func TestASessionEnds(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	v, ctx := s.as(access.Finance), t.Context()
	for name, end := range map[string]func(){
		"on signing out": func() { v.post("/sign-out", nil) },
		"when idle":      func() { s.Clock.Advance(2 * time.Hour) },
		"after twelve hours of use": func() {
			for range 12 {
				v.get("/").at("/")
				s.Clock.Advance(time.Hour)
			}
		},
		"with a new password": func() {
			s.change(func(tx *postgres.Tx, by access.Decision) error {
				return access.SetPassword(ctx, tx, by, "finance", password)
			})
		},
	} {
		end()
		require.Equal(t, "/sign-in", v.get("/").address.Path, name)
		v.signIn("finance", password).at("/")
	}

	s.as(access.Admin).get("/operators/finance/revoke").submit("reason", "Left.").at("/operators").says("Revoked")
	v.get("/").at("/sign-in")
	v.signIn("finance", password).says("The name or the password is wrong")
}

func TestWrongPasswordsAreThrottledWithoutLockingTheOperatorOut(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	operator, stranger := s.as(access.Admin), s.stranger()
	operator.post("/sign-out", nil)
	for range 5 {
		stranger.signIn("admin", "a guess").is(http.StatusUnprocessableEntity)
	}
	stranger.signIn("admin", password).is(http.StatusTooManyRequests).says("try again in 15 min")
	operator.signIn("admin", password).at("/")

	// Guesses spread over many addresses meet a limit too.
	_, err := s.DB.Exec(t.Context(), "UPDATE sign_in_tries SET tries = 24 WHERE source = 'strangers'")
	require.NoError(t, err)
	for i, want := range []fault.Kind{fault.KindUnauthenticated, fault.KindLimited} {
		_, err = access.SignIn(t.Context(), s.DB, access.SignInAttempt{Name: "admin", Password: "a guess", Address: fmt.Sprint("address ", i)})
		require.True(t, fault.Is(err, want), err)
	}
	operator.signIn("admin", password).at("/")

	s.Clock.Advance(15 * time.Minute)
	s.RunJob("prune_sessions")
	stranger.signIn("admin", password).at("/")
}

func TestARequestFromAnotherSiteChangesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	v := s.as(access.Admin)
	values := v.get("/pauses/renewals/pause").values("reason", "Testing.")
	v.post("/pauses/renewals/pause", values, "Sec-Fetch-Site", "same-site").is(http.StatusForbidden)
	v.post("/pauses/renewals/pause", values, "Origin", "https://example.invalid").is(http.StatusForbidden)
	s.Get("/v1/pauses").Has("data.#", "0")

	v.post("/pauses/renewals/pause", values, "Sec-Fetch-Site", "same-origin").at("/pauses")
	s.Get("/v1/pauses").Has("data.0.actor", "operator:admin")
	v.get("/").says("Renewals: paused", "Testing.")
}

func TestOnlyAnAddressThatWasChosenMustBeFree(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	taken := strings.TrimPrefix(s.url, "http://")
	listener, err := s.App.ListenPrivate(t.Context(), taken)
	require.NoError(t, err)
	require.Nil(t, listener)

	s.App.Settings.ConsoleListen = taken
	_, err = s.App.ListenPrivate(t.Context(), "127.0.0.1:0")
	require.ErrorContains(t, err, "console_listen")
}
