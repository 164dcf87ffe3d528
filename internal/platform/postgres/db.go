// Package postgres opens and migrates the database, and runs transactions.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	pgxdecimal "github.com/jackc/pgx-shopspring-decimal"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/holdfast/holdfast/internal/platform/clock"
)

// Querier is a DB or a Tx: what a read needs when it may be part of either.
type Querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Options says how to open a migrated database.
type Options struct {
	URL         string
	Connections int         // default 16
	Clock       clock.Clock // default the system's
}

// DB is a pool of connections to one installation's database.
type DB struct {
	*pgxpool.Pool
	Clock clock.Clock // wall time
	Mode
}

// The limits let go of whatever a frozen or vanished instance holds.
var sessionSettings = map[string]string{
	"application_name":                    "holdfast",
	"lock_timeout":                        "5s",
	"idle_in_transaction_session_timeout": "20s",
	"tcp_user_timeout":                    "30s",
	"timezone":                            "UTC",
	"jit":                                 "off", // compiling costs more than our queries take
	// A list's best index depends on which filters are given.
	"plan_cache_mode": "force_custom_plan",
}

// Open connects to a database that Migrate has prepared.
func Open(ctx context.Context, options Options) (*DB, error) {
	config, err := parseURL(options.URL)
	if err != nil {
		return nil, err
	}
	config.MaxConns = int32(cmp.Or(options.Connections, 16)) //nolint:gosec // a checked setting
	for name, value := range sessionSettings {
		if _, set := config.ConnConfig.RuntimeParams[name]; !set {
			config.ConnConfig.RuntimeParams[name] = value
		}
	}
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		pgxdecimal.Register(conn.TypeMap())
		conn.TypeMap().RegisterType(&pgtype.Type{
			Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
		})
		return nil
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	db := &DB{Pool: pool, Clock: cmp.Or[clock.Clock](options.Clock, clock.System{})}
	if err := db.loadMode(ctx); err != nil {
		pool.Close()
		return nil, err
	}
	return db, nil
}

func parseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx quotes the string, and cannot always find the password in a bad one.
		return nil, errors.New("DATABASE_URL is not a PostgreSQL connection string like postgres://user:password@host/database")
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 5*time.Second)
	return config, nil
}

// Time returns a nullable column's time, which is zero for NULL.
func Time(column *time.Time) time.Time {
	if column == nil {
		return time.Time{}
	}
	return *column
}

// Text returns outside text as a text column can hold it: valid UTF-8 with no
// NUL, cut to at most limit bytes.
func Text(text string, limit int) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text[:min(len(text), limit)], ""), "\x00", "")
}

// Drain repeats a bounded step, such as a DELETE with a LIMIT, until it touches no row.
func Drain(step func() (rows int64, err error)) error {
	for {
		if rows, err := step(); err != nil || rows == 0 {
			return err
		}
	}
}
