package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/holdfast/holdfast/db/migrations"
)

// Migrate brings the schema up to date. Instances that start together take
// turns, under an advisory lock.
func Migrate(ctx context.Context, url string) error {
	config, err := parseURL(url)
	if err != nil {
		return err
	}
	config.MaxConns = 4
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return fmt.Errorf("open the database: %w", err)
	}
	defer pool.Close()
	if err := pool.Ping(ctx); err != nil {
		return fmt.Errorf("reach the database: %w", err)
	}
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()

	const everySecond, forAnHour = 1, 3600
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(everySecond, forAnHour))
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.FS,
		goose.WithSessionLocker(locker), goose.WithGoMigrations(riverMigration(pool, 2, riverSchema)))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if stored > known {
		return fmt.Errorf("the database is at schema %d, and this release knows only %d: run the newer release", stored, known)
	}
	return nil
}

// riverSchema is the version of River's tables that this release runs on. To
// raise it, add a migration; the released one stays as it is.
const riverSchema = 8

// riverMigration makes River's own migrations one step of the goose sequence.
func riverMigration(pool *pgxpool.Pool, step int64, schema int) *goose.Migration {
	return goose.NewGoMigration(step, &goose.GoFunc{RunDB: func(ctx context.Context, _ *sql.DB) error {
		migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			return err
		}
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: schema})
		return err
	}}, nil)
}
