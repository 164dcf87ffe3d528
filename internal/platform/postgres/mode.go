package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"
	_ "time/tzdata" // the business time zone must not depend on the host

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres/internal/store"
)

// Mode is what the first server stamps into a database, so that every instance
// and command agrees on it afterwards.
type Mode struct {
	Sandbox bool
	Zone    *time.Location // the business time zone
}

func (db *DB) loadMode(ctx context.Context) error {
	row, err := store.New(db).InstallationGet(ctx)
	if err != nil {
		return fmt.Errorf("read the installation: %w", err)
	}
	db.Stamped, db.Sandbox = row.Stamped, row.Sandbox
	db.Zone, err = time.LoadLocation(row.TimeZone)
	return err
}

// Stamp gives a new database its mode, and refuses one that has another. Call
// it before the DB is shared.
func (db *DB) Stamp(ctx context.Context, mode Mode) error {
	err := store.New(db).InstallationStamp(ctx, store.InstallationStampParams{Sandbox: mode.Sandbox, TimeZone: mode.Zone.String()})
	if err != nil {
		return fmt.Errorf("stamp the installation: %w", err)
	}
	if err := db.loadMode(ctx); err != nil {
		return err
	}
	switch {
	case db.Sandbox && !mode.Sandbox:
		return errors.New("sandbox: this is a sandbox database and never opens as a live one; set sandbox = true or use another database")
	case !db.Sandbox && mode.Sandbox:
		return errors.New("sandbox: this is a live database and never opens as a sandbox; remove sandbox = true or use another database")
	case db.Zone.String() != mode.Zone.String():
		return fmt.Errorf("time_zone: this database keeps its books in %s, not %s; changing it would move due dates and closed periods", db.Zone, mode.Zone)
	}
	return nil
}

// Now returns business time: wall time, plus however far a sandbox has moved it.
func (db *DB) Now(ctx context.Context) (time.Time, error) { return db.businessTime(ctx, db) }

func (db *DB) businessTime(ctx context.Context, q Querier) (time.Time, error) {
	var ahead int64
	if db.Sandbox {
		var err error
		if ahead, err = store.New(q).ClockGet(ctx); err != nil {
			return time.Time{}, fmt.Errorf("read the sandbox clock: %w", err)
		}
	}
	// Microseconds, so that a time is the same before and after it is stored.
	return time.UnixMicro(db.Clock.Now().UnixMicro() + ahead).UTC(), nil
}

// MoveClock sets a sandbox's business time, from where it runs on. It never goes back.
func (db *DB) MoveClock(ctx context.Context, tx *Tx, to time.Time) error {
	if !db.Sandbox {
		return fault.Refused("not_sandbox", "the clock can be moved only in sandbox mode")
	}
	if to.After(tx.Now.AddDate(100, 0, 0)) {
		return fault.Invalid("now", "is more than 100 years ahead")
	}
	// The clock ticks on after it is set, so naming the same moment twice is allowed.
	if to.Before(tx.Now.Add(-time.Minute)) {
		return fault.Refused("clock_moved_back", "the clock only moves forward, and it is already %s", tx.Now.Format(time.RFC3339))
	}
	queries, wall := store.New(tx), db.Clock.Now()
	if err := queries.ClockAdvance(ctx, to.UnixMicro()-wall.UnixMicro()); err != nil {
		return err
	}
	return queries.ClockMoveRecord(ctx, wall)
}

// BusinessTimeOf returns the business time of a past moment that an upstream
// reports. In a sandbox, a moment ahead of the wall clock is business time
// already: the sandbox supplier follows the clock as it is moved.
func (db *DB) BusinessTimeOf(ctx context.Context, q Querier, reported time.Time) (time.Time, error) {
	const skew = time.Minute
	if !db.Sandbox || reported.After(db.Clock.Now().Add(skew)) {
		return reported, nil
	}
	ahead, err := store.New(q).ClockGetAt(ctx, reported)
	return reported.Add(time.Duration(ahead) * time.Microsecond), err
}
