// Package postgres opens and migrates the database, and runs transactions.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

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
	Connections int         // in each of the two pools; default 12
	Clock       clock.Clock // default the system's
}

// DB is the connections to one installation's database.
type DB struct {
	*pgxpool.Pool
	Clock clock.Clock // wall time
	Mode
	Stamped bool // until it is, Mode is only the default

	// keyed serves the order path. With connections of its own it cannot be
	// crowded out by reports or lists, and its plans stay warm.
	keyed *pgxpool.Pool
}

// The limits let go of whatever a frozen or vanished instance holds.
var sessionSettings = map[string]string{
	"application_name":                    "holdfast",
	"lock_timeout":                        "5s",
	"idle_in_transaction_session_timeout": "20s",
	"tcp_user_timeout":                    "30s",
	"timezone":                            "UTC",
	"jit":                                 "off", // compiling costs more than our queries take
}

// A list's best index depends on which filters are given.
var generalSettings = map[string]string{"plan_cache_mode": "force_custom_plan"}

// Keyed work is planned once, and kept from the scans that look cheaper while a table is small.
var keyedSettings = map[string]string{
	"plan_cache_mode":   "force_generic_plan",
	"enable_seqscan":    "off",
	"enable_bitmapscan": "off",
	"enable_hashjoin":   "off",
	"enable_mergejoin":  "off",
}

// Open connects to a database that Migrate has prepared.
func Open(ctx context.Context, options Options) (*DB, error) {
	general, err := openPool(ctx, options, generalSettings)
	if err != nil {
		return nil, err
	}
	keyed, err := openPool(ctx, options, keyedSettings)
	if err != nil {
		general.Close()
		return nil, err
	}
	db := &DB{Pool: general, keyed: keyed, Clock: cmp.Or[clock.Clock](options.Clock, clock.System{})}
	if err := db.loadMode(ctx); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// Close waits for the work under way, and disconnects.
func (db *DB) Close() {
	db.Pool.Close()
	db.keyed.Close()
}

func openPool(ctx context.Context, options Options, planning map[string]string) (*pgxpool.Pool, error) {
	config, err := parseURL(options.URL)
	if err != nil {
		return nil, err
	}
	config.MaxConns = int32(cmp.Or(options.Connections, 12)) //nolint:gosec // a checked setting
	settings := maps.Clone(sessionSettings)
	maps.Copy(settings, planning)
	maps.Copy(settings, config.ConnConfig.RuntimeParams)
	config.ConnConfig.RuntimeParams = settings
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		// Decimals travel as text, which is exact and cheaper than converting their digits.
		numeric := &pgtype.Type{Name: "numeric", OID: pgtype.NumericOID, Codec: &pgtype.TextFormatOnlyCodec{Codec: pgtype.TextCodec{}}}
		conn.TypeMap().RegisterType(numeric)
		conn.TypeMap().RegisterType(&pgtype.Type{Name: "_numeric", OID: pgtype.NumericArrayOID, Codec: decimalArrays{&pgtype.ArrayCodec{ElementType: numeric}}})
		conn.TypeMap().RegisterType(&pgtype.Type{
			Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
		})
		for _, name := range []string{"text", "bytea", "json"} {
			element, _ := conn.TypeMap().TypeForName(name)
			array, _ := conn.TypeMap().TypeForName("_" + name)
			conn.TypeMap().RegisterType(&pgtype.Type{Name: array.Name, OID: array.OID, Codec: bytesArrays{&pgtype.ArrayCodec{ElementType: element}}})
		}
		return nil
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	return pool, nil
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
