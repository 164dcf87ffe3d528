// Package pgtest gives each test a PostgreSQL database of its own.
//
// The server is TEST_DATABASE_URL if that is set, else a container where a
// Docker engine answers, else an embedded one. A test never skips for want of
// a database.
package pgtest

import (
	"context"
	"database/sql"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // pgtestdb connects through database/sql
	"github.com/peterldowns/pgtestdb"
	"github.com/peterldowns/pgtestdb/migrators/common"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/db/migrations"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// Open connects to a new, migrated database until the test ends.
func Open(t testing.TB, options ...func(*postgres.Options)) *postgres.DB {
	t.Helper()
	chosen := postgres.Options{URL: URL(t)}
	for _, option := range options {
		option(&chosen)
	}
	db, err := postgres.Open(context.Background(), chosen)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return db
}

// URL names a new, migrated database. It is dropped when the test passes, and
// left for inspection when it fails.
func URL(t testing.TB) string {
	t.Helper()
	return clone(t, schema{})
}

// EmptyURL is URL without the migrations.
func EmptyURL(t testing.TB) string {
	t.Helper()
	return clone(t, pgtestdb.NoopMigrator{})
}

func clone(t testing.TB, template pgtestdb.Migrator) string {
	t.Helper()
	config, err := server()
	require.NoError(t, err, "find a PostgreSQL server for the tests")
	database := pgtestdb.Custom(quiet{t}, config, template)
	t.Logf("database %s", database.Database)
	return database.URL()
}

// quiet keeps pgtestdb from logging the server's password.
type quiet struct{ testing.TB }

func (quiet) Logf(string, ...any) {}

// schema builds the template that migrated databases are cloned from.
type schema struct{}

func (schema) Hash() (string, error) { return common.HashDirs(migrations.FS, "*.sql", ".") }

func (schema) Migrate(ctx context.Context, _ *sql.DB, template pgtestdb.Config) error {
	return postgres.Migrate(ctx, template.URL())
}
