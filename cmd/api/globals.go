package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/user"
	"slices"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/postgres/embedded"
	"github.com/holdfast/holdfast/internal/platform/secrets"
)

// Globals is what every command takes.
type Globals struct {
	Config   string `help:"The settings file." placeholder:"FILE"`
	Embedded string `help:"Use a private PostgreSQL server in this folder, in place of DATABASE_URL." placeholder:"DIR"`

	closers []func()
}

// close releases what the command opened, last first.
func (g *Globals) close() {
	for _, release := range slices.Backward(g.closers) {
		release()
	}
}

func (g *Globals) table() (config.Table, error) {
	if g.Config == "" {
		return config.Table{}, nil
	}
	return config.Read(g.Config)
}

func (g *Globals) settings() (app.Settings, error) {
	table, err := g.table()
	if err != nil {
		return app.Settings{}, err
	}
	settings, err := app.ParseSettings(table)
	if err != nil {
		return settings, fmt.Errorf("%s: %w", g.Config, err)
	}
	return settings, nil
}

// open migrates and opens the database, in whichever mode it is stamped with.
func (g *Globals) open(ctx context.Context) (*postgres.DB, error) {
	settings, err := g.settings()
	if err != nil {
		return nil, err
	}
	return g.openWith(ctx, settings)
}

// openStamped is open for a command whose work would be wrong for good if the
// time zone were to change afterwards.
func (g *Globals) openStamped(ctx context.Context) (*postgres.DB, error) {
	settings, err := g.settings()
	if err != nil {
		return nil, err
	}
	db, err := g.openWith(ctx, settings)
	switch {
	case err != nil || db.Stamped:
		return db, err
	case g.Config == "":
		return nil, errors.New("this database has no time zone yet: pass the server's --config, or start `api serve` once")
	}
	mode, err := settings.Mode()
	if err != nil {
		return nil, err
	}
	return db, db.Stamp(ctx, mode)
}

func (g *Globals) openWith(ctx context.Context, settings app.Settings) (*postgres.DB, error) {
	url := os.Getenv("DATABASE_URL")
	if g.Embedded != "" {
		server, err := embedded.Open(ctx, g.Embedded)
		if err != nil {
			return nil, err
		}
		g.closers = append(g.closers, func() { _ = server.Close() })
		url = server.URL()
	}
	if url == "" {
		return nil, errors.New("no database: set DATABASE_URL, or pass --embedded DIR for a private one")
	}
	if err := postgres.Migrate(ctx, url); err != nil {
		return nil, err
	}
	db, err := postgres.Open(ctx, postgres.Options{URL: url, Connections: settings.Database.Connections})
	if err != nil {
		return nil, err
	}
	g.closers = append(g.closers, db.Close)
	if db.Stamped {
		return db, nil
	}
	mode, err := settings.Mode()
	db.Zone = mode.Zone // the one that the first server will stamp
	return db, err
}

// app wires a whole instance, for the commands that call upstreams or handle secrets.
func (g *Globals) app(ctx context.Context) (*app.App, error) {
	settings, err := g.settings()
	if err != nil {
		return nil, err
	}
	key, err := secrets.ParseKey(secrets.Variable, os.Getenv(secrets.Variable))
	if err != nil {
		return nil, err
	}
	db, err := g.openWith(ctx, settings)
	if err != nil {
		return nil, err
	}
	return app.New(ctx, db, settings, key, newLog(settings.LogLevel))
}

// change runs work in one transaction, as the person at the command line.
func (g *Globals) change(ctx context.Context, reason string, work func(*postgres.Tx, access.Decision) error) error {
	db, err := g.open(ctx)
	if err != nil {
		return err
	}
	return db.Tx(ctx, func(tx *postgres.Tx) error { return work(tx, atCommandLine(reason)) })
}

func atCommandLine(reason string) access.Decision {
	name := fmt.Sprint("uid ", os.Getuid())
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	return access.Decision{Actor: access.Actor("cli:" + name), Reason: reason}
}

func newLog(level slog.Level) *slog.Logger {
	return slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
}
