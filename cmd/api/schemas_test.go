package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/db/migrations"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/postgres/pgtest"
	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/sandbox"
)

var freeze = flag.String("freeze", "", "record the present schema as released, under this name")

const (
	releasedDir  = "../../db/migrations/testdata"
	releasedList = releasedDir + "/released.sha256"
)

// passing matches the tables whose rows come and go by themselves, or are made
// only on a schedule, by a restore or by an unusual statement.
var passing = regexp.MustCompile(`^(river_.*|inventory_(items|differences)|event_arrivals|daily_figures.*|inbox_cursors|former_names|recoveries|event_feed_restores|adoptions|statement_(revisions|posted_fees|waiting_fees))$`)

// dumpOfTour returns a dump with every kind of row. Its first line has an API key.
func dumpOfTour(t *testing.T) string {
	r := takeTour(t)
	apptest.AwaitRow(t, r.db(), "SELECT FROM job_runs, supplier_probes, stored_results") // the tour can outrun the first jobs
	r.api.stop()
	for table, rows := range countRows(t, r.url) {
		if rows == 0 && !passing.MatchString(table) {
			t.Errorf("the tour makes no row in %s", table)
		}
	}
	// River's jobs name the host that ran them.
	dump := pgtest.Dump(t, r.url, "--exclude-table-data=river_job", "--exclude-table-data=river_leader")
	return fmt.Sprintf("-- Made by `make freeze-schema`, with test keys. API key: %s\n\n%s", r.api.Secret, dump)
}

func countRows(t *testing.T, url string) map[string]int {
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	counts := map[string]int{}
	for _, table := range tables {
		var count int
		require.NoError(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM "+pgx.Identifier{table}.Sanitize()).Scan(&count))
		counts[table] = count
	}
	return counts
}

// migrationSums lists the migrations as sha256sum does.
func migrationSums(t *testing.T) string {
	names, err := fs.Glob(migrations.FS, "*.sql")
	require.NoError(t, err)
	var sums strings.Builder
	for _, name := range names {
		text, err := fs.ReadFile(migrations.FS, name)
		require.NoError(t, err)
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(text), name)
	}
	return sums.String()
}

func TestFreezeSchema(t *testing.T) {
	if *freeze == "" {
		t.Skip("`make freeze-schema` runs this")
	}
	requireReleasedUnchanged(t)
	dump := dumpOfTour(t)
	openDump(t, dump)
	require.False(t, t.Failed())
	require.NoError(t, errors.Join(
		os.MkdirAll(releasedDir, 0o750),
		os.WriteFile(filepath.Join(releasedDir, *freeze+".sql"), []byte(dump), 0o600),
		os.WriteFile(releasedList, []byte(migrationSums(t)), 0o600)))
}

func TestReleasedMigrationsAreNeverEdited(t *testing.T) {
	t.Parallel()
	requireReleasedUnchanged(t)
}

// A new migration must also come after them all, or an upgrade would refuse it.
func requireReleasedUnchanged(t *testing.T) {
	released, err := os.ReadFile(releasedList)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	require.NoError(t, err)
	present := migrationSums(t)
	require.Equal(t, string(released), present[:min(len(released), len(present))], "change the schema in a new migration, numbered last")
}

func TestEachReleasedSchemaUpgrades(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob(releasedDir + "/*.sql")
	require.NoError(t, err)
	if len(paths) == 0 { // nothing is released, so try the schema that will be
		openDump(t, dumpOfTour(t))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			dump, err := os.ReadFile(path)
			require.NoError(t, err)
			openDump(t, string(dump))
		})
	}
}

// openDump restores and migrates a dump, and carries on from where it was taken.
func openDump(t *testing.T, dump string) {
	s := newSite(t, sandbox.SupplierOptions{}, "")
	s.use(pgtest.Restore(t, dump))
	s.env = append(s.env, secrets.Variable+"="+tourKey.Encode())
	before := countRows(t, s.url)
	s.run("verify") // which migrates first
	after := countRows(t, s.url)
	for table, rows := range before {
		if !passing.MatchString(table) {
			require.GreaterOrEqual(t, after[table], rows, table)
		}
	}

	heading, _, _ := strings.Cut(dump, "\n")
	api := s.serve(heading[strings.LastIndex(heading, " ")+1:])
	queued := api.Get("/v1/orders?idempotency_key="+tourReplayKey).Has("data.0.state", "queued")
	replay := api.PostKey(tourReplayKey, "/v1/orders", replayRequest(queued.Text("data.0.customer_id")))
	require.Equal(t, queued.Text("data.0.id"), replay.Accepted())
	require.Equal(t, "true", replay.Header.Get("Idempotent-Replayed"))

	// However old the dump is by now, nothing else may take the name or the money.
	api.Post("/v1/pauses/renewals", map[string]any{"reason": "an upgrade"}).Want(http.StatusOK)
	api.Post("/v1/pauses/supplier:acme/resume", map[string]any{"reason": "upgraded"}).Want(http.StatusOK)
	api.AwaitOrder(replay.Accepted(), "fulfilled")
	require.Equal(t, 1, s.supplier.Count(tourReplayName, catalog.Purchase))
	api.stop()
	s.run("verify")
}
