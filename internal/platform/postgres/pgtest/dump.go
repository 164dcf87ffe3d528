package pgtest

import (
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/platform/postgres/embedded"
)

// unportable is pg_dump's headings, and the lines that only psql, or only a newer server, accepts.
var unportable = regexp.MustCompile(`(?m)^(--\n-- .*\n--|-- Dumped .*|\\(un)?restrict .*|SET transaction_timeout .*)\n+`)

// Dump returns pg_dump's copy of a database, as plain SQL that every supported
// server loads. It skips the test if no pg_dump is as new as the server.
func Dump(t testing.TB, url string, flags ...string) string {
	t.Helper()
	programs := []string{"pg_dump"}
	if dir, err := embedded.BinDir(t.Context()); err == nil {
		programs = append(programs, filepath.Join(dir, "pg_dump"))
	}
	flags = append([]string{"--no-owner", "--no-privileges", "--rows-per-insert=500", "--column-inserts", "--dbname", url}, flags...)
	for _, program := range programs {
		dump, err := exec.CommandContext(t.Context(), program, flags...).Output()
		failure, ran := errors.AsType[*exec.ExitError](err)
		switch {
		case err == nil:
			return unportable.ReplaceAllString(string(dump), "")
		case ran && !strings.Contains(string(failure.Stderr), "version mismatch"):
			t.Fatalf("pg_dump: %s", failure.Stderr)
		}
	}
	t.Skip("this needs a pg_dump that is at least as new as the server")
	return ""
}

// Restore loads a Dump into a new database, and returns its URL.
func Restore(t testing.TB, dump string) string {
	t.Helper()
	url := EmptyURL(t)
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), dump)
	require.NoError(t, err)
	return url
}
