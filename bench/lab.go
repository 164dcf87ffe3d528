package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/holdfast/holdfast/bench/seed"
	"github.com/holdfast/holdfast/internal/platform/postgres/embedded"
)

// lab is one PostgreSQL server and one build of the binary, shared by all the runs.
type lab struct {
	Options
	dir     string
	binary  string
	private *embedded.Server // nil with --server

	pgbenchURL string
	templates  map[seed.Size]string // seeded databases, to be copied
}

func openLab(ctx context.Context, options Options) (*lab, error) {
	dir, err := os.MkdirTemp("", "holdfast-bench-")
	if err != nil {
		return nil, err
	}
	l := &lab{Options: options, dir: dir, binary: filepath.Join(dir, "api"), templates: map[seed.Size]string{}}
	if _, err = run(exec.CommandContext(ctx, "go", "build", "-o", l.binary, "./cmd/api")); err == nil && l.Server == "" {
		if l.private, err = embedded.Open(ctx, dir); err == nil {
			l.Server = l.private.URL()
		}
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return l, nil
}

func (l *lab) close() {
	l.dropDatabase(l.pgbenchURL)
	for _, template := range l.templates {
		l.dropDatabase(template)
	}
	if l.private != nil {
		_ = l.private.Close()
	}
	_ = os.RemoveAll(l.dir)
}

// newDatabase returns the URL of an empty database.
func (l *lab) newDatabase(ctx context.Context) (string, error) { return l.createDatabase(ctx, "") }

// copyDatabase returns the URL of a copy of a database that nobody is connected to.
func (l *lab) copyDatabase(ctx context.Context, template string) (string, error) {
	return l.createDatabase(ctx, " STRATEGY FILE_COPY TEMPLATE "+databaseName(template))
}

func (l *lab) createDatabase(ctx context.Context, options string) (string, error) {
	name := "bench_" + strings.ToLower(rand.Text())
	address, err := url.Parse(l.Server)
	if err != nil {
		return "", err
	}
	address.Path = "/" + name
	return address.String(), execute(ctx, l.Server, "CREATE DATABASE "+name+options)
}

// dropDatabase keeps one run's vacuuming out of the next.
func (l *lab) dropDatabase(database string) {
	if database != "" {
		_ = execute(context.Background(), l.Server, "DROP DATABASE "+databaseName(database)+" WITH (FORCE)")
	}
}

func databaseName(database string) string {
	address, _ := url.Parse(database) // createDatabase wrote it
	return address.Path[1:]
}

// quiesce writes out what the previous run left in memory, so that the next does not pay for it.
func (l *lab) quiesce(ctx context.Context) error { return execute(ctx, l.Server, "CHECKPOINT") }

var transactionsPerSecond = regexp.MustCompile(`tps = ([0-9.]+)`)

// pgbench returns TPC-B transactions a second, with 64 clients. protocol is "simple", its default, or "prepared".
func (l *lab) pgbench(ctx context.Context, scale int, protocol string) (float64, error) {
	bin, err := embedded.BinDir(ctx)
	if err != nil {
		return 0, err
	}
	program := filepath.Join(bin, "pgbench")
	if l.pgbenchURL == "" {
		if l.pgbenchURL, err = l.newDatabase(ctx); err != nil {
			return 0, err
		}
		if _, err := run(exec.CommandContext(ctx, program, "--initialize", "--scale="+strconv.Itoa(scale), l.pgbenchURL)); err != nil {
			return 0, err
		}
	}
	if err := l.quiesce(ctx); err != nil {
		return 0, err
	}
	output, err := run(exec.CommandContext(ctx, program, "--client="+strconv.Itoa(clients), "--jobs=2", "--protocol="+protocol,
		fmt.Sprintf("--time=%.0f", l.Duration.Seconds()), l.pgbenchURL))
	figure := transactionsPerSecond.FindStringSubmatch(output)
	if err != nil || figure == nil {
		return 0, errors.Join(err, fmt.Errorf("pgbench printed no rate: %s", output))
	}
	return strconv.ParseFloat(figure[1], 64)
}

// run returns a program's standard output.
func run(command *exec.Cmd) (string, error) {
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s%s", command, err, output, &complaints)
	}
	return string(output), err
}

func execute(ctx context.Context, database, statement string, args ...any) error {
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement, args...)
	return err
}

// queryOne returns the one value that a query finds.
func queryOne[T any](ctx context.Context, database, query string, args ...any) (value T, err error) {
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return value, err
	}
	defer conn.Close(ctx)
	return value, conn.QueryRow(ctx, query, args...).Scan(&value)
}

// awaitNone returns once a query finds no row.
func awaitNone(ctx context.Context, database, query string) error {
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	late := await(ctx, "no row in: "+query, func() bool {
		var found bool
		err = conn.QueryRow(ctx, "SELECT EXISTS ("+query+")").Scan(&found)
		return err != nil || !found
	})
	return errors.Join(late, err)
}

// await returns once done says so, or fails after ten minutes.
func await(ctx context.Context, what string, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	for !done() {
		if err := sleep(ctx, 25*time.Millisecond); err != nil {
			return fmt.Errorf("wait for %s: %w", what, err)
		}
	}
	return nil
}

func sleep(ctx context.Context, span time.Duration) error {
	select {
	case <-time.After(span):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
