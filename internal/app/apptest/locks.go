package apptest

import (
	"context"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// Serve puts another instance's API on the wire, and returns the admin's client of it.
func (w *World) Serve(instance *app.App) *Client {
	server := httptest.NewServer(instance.API(w.T.Context()))
	w.T.Cleanup(server.Close)
	return NewClient(w.T, server.URL, w.Secret)
}

// HoldLock runs a locking statement in a transaction that stays open until it is released.
func HoldLock(t testing.TB, db *postgres.DB, statement string, args ...any) (release func()) {
	t.Helper()
	tx, err := db.Begin(t.Context())
	require.NoError(t, err)
	release = sync.OnceFunc(func() { _ = tx.Rollback(context.Background()) })
	t.Cleanup(release)
	_, err = tx.Exec(t.Context(), statement, args...)
	require.NoError(t, err)
	return release
}

// AwaitLockWait returns once some transaction is waiting for a lock.
func AwaitLockWait(t testing.TB, db *postgres.DB) {
	t.Helper()
	AwaitRow(t, db, "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
}

// AwaitRow returns once a query finds a row. It is for states that send no signal.
func AwaitRow(t testing.TB, db *postgres.DB, query string, args ...any) {
	t.Helper()
	require.Eventually(t, func() bool {
		var found bool
		return db.QueryRow(t.Context(), "SELECT EXISTS ("+query+")", args...).Scan(&found) == nil && found
	}, time.Minute, 5*time.Millisecond, query)
}
