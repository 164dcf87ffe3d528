package pgtest_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/platform/postgres/pgtest"
)

func TestDatabasesShareNothing(t *testing.T) {
	t.Parallel()
	for range 2 {
		_, err := pgtest.Open(t).Exec(t.Context(), "CREATE TABLE only_once ()")
		require.NoError(t, err)
	}
}

func TestEmptyDatabaseHasNoTables(t *testing.T) {
	t.Parallel()
	conn, err := pgx.Connect(t.Context(), pgtest.EmptyURL(t))
	require.NoError(t, err)
	defer conn.Close(t.Context())

	var tables int
	require.NoError(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM pg_stat_user_tables").Scan(&tables))
	require.Zero(t, tables)
}
