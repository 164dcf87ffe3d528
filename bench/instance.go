package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
)

var secretKey = secrets.NewKey()

// instance is a running `api serve`, with default settings but for its addresses and suppliers.
type instance struct {
	*storefront
	server
	lab      *lab
	database string
	config   string
	console  string // the private listener's URL
}

// serve starts an instance on a database. settings is added to its file.
func (l *lab) serve(ctx context.Context, database, settings string) (*instance, error) {
	public, err := freeAddress()
	if err != nil {
		return nil, err
	}
	private, err := freeAddress()
	if err != nil {
		return nil, err
	}
	i := &instance{
		storefront: newStorefront("http://" + public), lab: l, database: database,
		config: filepath.Join(l.dir, "holdfast.toml"), console: "http://" + private,
	}
	settings = fmt.Sprintf("listen = %q\nconsole_listen = %q\n%s", public, private, settings)
	if err := os.WriteFile(i.config, []byte(settings), 0o600); err != nil {
		return nil, err
	}
	if i.server, err = l.start(ctx, i.command(ctx, "serve"), i.storefront); err != nil {
		return nil, err
	}
	key, err := run(i.command(ctx, "keys", "create", "--client", "bench", "--role", "admin"))
	if err != nil {
		i.stop()
		return nil, err
	}
	i.key = strings.TrimSpace(key)
	return i, nil
}

// command returns another of the binary's commands, on the same database and settings.
func (i *instance) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, i.lab.binary, append(args, "--config", i.config)...)
	command.Env = append(os.Environ(), "DATABASE_URL="+i.database, secrets.Variable+"="+secretKey.Encode())
	return command
}

// wire returns the same instance in this process, doing nothing. The caller closes its DB.
func (i *instance) wire(ctx context.Context) (*app.App, error) {
	table, err := config.Read(i.config)
	if err != nil {
		return nil, err
	}
	settings, err := app.ParseSettings(table)
	if err != nil {
		return nil, err
	}
	db, err := postgres.Open(ctx, postgres.Options{URL: i.database, Connections: settings.Database.Connections})
	if err != nil {
		return nil, err
	}
	wired, err := app.New(ctx, db, settings, secretKey, slog.Default())
	if err != nil {
		db.Close()
	}
	return wired, err
}

// verify fails unless every invariant holds.
func (i *instance) verify(ctx context.Context) error {
	_, err := run(i.command(ctx, "verify"))
	return err
}

// awaitOrders returns once a supplier has no order left to work on.
func (i *instance) awaitOrders(ctx context.Context, supplier string) error {
	return awaitNone(ctx, i.database, "SELECT FROM orders WHERE supplier = '"+supplier+"' AND due_at IS NOT NULL")
}

// awaitJobs returns once the scheduled jobs have been started, and none is under way.
func (i *instance) awaitJobs(ctx context.Context) error {
	return awaitNone(ctx, i.database, `SELECT WHERE NOT EXISTS (SELECT FROM job_runs)
		OR EXISTS (SELECT FROM river_job WHERE state IN ('available', 'running'))`)
}
