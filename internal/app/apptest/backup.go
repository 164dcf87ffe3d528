package apptest

import (
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/postgres/pgtest"
)

// Backup returns a dump of the database as it stands.
func (w *World) Backup() string {
	w.T.Helper()
	return pgtest.Dump(w.T, w.DB.Config().ConnString())
}

// Restore returns a World on a restored Backup. Its upstreams are this one's, and have forgotten nothing.
func (w *World) Restore(backup string) *World {
	w.T.Helper()
	db, err := postgres.Open(w.T.Context(), postgres.Options{URL: pgtest.Restore(w.T, backup), Clock: w.DB.Clock})
	require.NoError(w.T, err)
	w.T.Cleanup(db.Close)
	w.T.Cleanup(func() { RequireInvariants(w.T, db) })

	restored := *w
	restored.DB = db
	restored.App, err = app.New(w.T.Context(), db, w.App.Settings, w.key, testLog(w.T))
	require.NoError(w.T, err)
	restored.Client = w.Serve(restored.App)
	return &restored
}
