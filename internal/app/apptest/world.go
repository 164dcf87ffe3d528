// Package apptest runs a whole instance for a test: real PostgreSQL, real HTTP,
// and the sandbox as its supplier.
package apptest

import (
	"context"
	"log/slog"
	"maps"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/postgres/pgtest"
	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/reconcile"
	"github.com/holdfast/holdfast/internal/sandbox"
)

// Start is where a World's clock begins.
var Start = time.Date(2027, time.January, 4, 9, 0, 0, 0, time.UTC)

// Options shapes a World.
type Options struct {
	// Live runs the pollers and jobs on the real clock. Otherwise the clock is
	// fake, and nothing happens in the background until the test calls for it.
	Live bool
	// Settings is laid over the defaults, table by table. The sandbox is the supplier "acme".
	Settings config.Table
	Supplier sandbox.SupplierOptions
	// Clock is for a test whose own fakes must share it. It begins at Start if nil.
	Clock *clock.Fake
	// Corrupt is for a test that breaks the books on purpose.
	Corrupt bool
}

// World is an instance in sandbox mode. Its Client holds an admin key. When the
// test ends, every invariant must hold.
type World struct {
	*Client
	App      *app.App
	DB       *postgres.DB
	Supplier *sandbox.Supplier
	Clock    *clock.Fake // nil in a Live world

	key secrets.Key
}

// New starts a World with the products in Catalogue.
func New(t testing.TB, options Options) *World {
	t.Helper()
	w := &World{key: secrets.NewKey(), Clock: options.Clock}
	var wall clock.Clock = clock.System{}
	interval := "20ms"
	if !options.Live {
		if w.Clock == nil {
			w.Clock = clock.NewFake(Start)
		}
		wall, interval = w.Clock, "1s"
	}
	w.DB = pgtest.Open(t, func(o *postgres.Options) { o.Clock = wall })

	options.Supplier.Clock = wall
	options.Supplier.BusinessTime = func() time.Time {
		now, _ := w.DB.Now(context.Background()) // fails only once the test is over
		return now
	}
	var err error
	w.Supplier, err = sandbox.NewSupplier(options.Supplier)
	require.NoError(t, err)
	supplier := httptest.NewServer(w.Supplier)
	t.Cleanup(supplier.Close)

	api := httptest.NewUnstartedServer(nil)
	settings, err := app.ParseSettings(overlay(config.Table{
		"sandbox":    true,
		"public_url": "http://" + api.Listener.Addr().String(),
		"reconcile":  config.Table{"interval": interval},
		"suppliers": config.Table{"acme": config.Table{
			"type": "generic", "base_url": supplier.URL, "token": w.Supplier.Token(), "webhook_secrets": []string{w.Supplier.WebhookSecret()},
		}},
	}, options.Settings))
	require.NoError(t, err)
	w.App, err = app.New(t.Context(), w.DB, settings, w.key, testLog(t))
	require.NoError(t, err)
	api.Config.Handler = w.App.API(t.Context())
	api.Start()
	t.Cleanup(api.Close)

	if !options.Corrupt {
		t.Cleanup(func() { RequireInvariants(t, w.DB) })
	}
	if options.Live {
		var background sync.WaitGroup
		background.Go(func() {
			if err := w.App.Work(t.Context()); err != nil {
				t.Error(err)
			}
		})
		t.Cleanup(background.Wait)
	}
	t.Cleanup(w.Supplier.Close)

	w.Client = NewClient(t, api.URL, "")
	w.Client = w.As(access.Admin)
	w.PutCatalogue()
	return w
}

func testLog(t testing.TB) *slog.Logger {
	return slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
}

func overlay(base, top config.Table) config.Table {
	merged := maps.Clone(base)
	for name, value := range top {
		lower, _ := merged[name].(config.Table)
		if upper, isTable := value.(config.Table); isTable && lower != nil {
			value = overlay(lower, upper)
		}
		merged[name] = value
	}
	return merged
}

// As returns a client of its own, with a key of the given role.
func (w *World) As(role access.Role) *Client {
	w.T.Helper()
	return NewClient(w.T, w.URL, CreateKey(w.T, w.DB, string(role), role))
}

// CreateKey returns the secret of a new API key.
func CreateKey(t testing.TB, db *postgres.DB, client string, role access.Role) string {
	t.Helper()
	var key access.APIKey
	require.NoError(t, db.Tx(t.Context(), func(tx *postgres.Tx) (err error) {
		key, err = access.CreateKey(t.Context(), tx, access.Decision{Actor: "test"}, client, role)
		return err
	}))
	return key.Secret
}

// Twin returns another instance on the same database, which shares no memory with the first.
func (w *World) Twin() *app.App {
	w.T.Helper()
	twin, err := app.New(w.T.Context(), w.DB, w.App.Settings, w.key, testLog(w.T))
	require.NoError(w.T, err)
	return twin
}

// Webhooks has the supplier send its webhooks to the instance from now on.
func (w *World) Webhooks() { w.Supplier.SetWebhookURL(w.URL + "/webhooks/acme") }

// RequireInvariants fails the test unless `api verify` would pass.
func RequireInvariants(t testing.TB, db *postgres.DB) {
	t.Helper()
	checks, err := reconcile.Verify(context.Background(), db)
	require.NoError(t, err)
	for _, check := range checks {
		require.Empty(t, check.Breaches, check.Invariant)
	}
}
