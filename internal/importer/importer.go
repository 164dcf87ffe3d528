// Package importer brings balances and live services in from a previous system.
//
// An import is one transaction, so it happens whole or not at all. It remembers
// each row under that system's id, so a repeat adds nothing. It places no order
// and records no event.
package importer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/importer/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
)

// chunkSize bounds both memory and each statement.
const chunkSize = 2000

// Options shapes one import.
type Options struct {
	File   tabular.Options
	DryRun bool // check everything, and write nothing
	// Expected is the previous system's total in each currency. If any is given,
	// the file must have exactly these.
	Expected []money.Money
	// Progress, if set, is told how many rows have been dealt with.
	Progress func(done, total int)
}

// entry is a row that has been read, and the T that it would make.
type entry[T any] struct {
	line       int
	externalID string
	facts      facts
	amount     money.Money // what it adds to the control totals
	made       string      // the id of the customer or service
	value      T
}

// sort is what differs between importing balances and services. Its steps see
// one chunk at a time, and put what is wrong with a row in the run's problems.
type sort[T any] interface {
	// read returns an entry for each row that is sound in itself.
	read(context.Context, *run, []tabular.Row) ([]entry[T], error)
	// check sets entries that were never imported against what is here already.
	check(context.Context, *run, []entry[T]) error
	write(context.Context, *run, []entry[T]) error
	// finish is the last thing before the commit.
	finish(context.Context, *run) error
}

// run is one import under way.
type run struct {
	tx       *postgres.Tx
	name     string
	dryRun   bool
	lines    map[string]int // where each external id was first seen
	problems tabular.Problems
	summary  Summary
}

// reject notes a problem with a row, if there is one, and reports whether there was.
func (r *run) reject(line int, err error) bool {
	if err != nil {
		r.problems.Addf(line, "%v", err)
	}
	return err != nil
}

func importFile[T any](ctx context.Context, db *postgres.DB, by access.Decision, file io.Reader, options Options, name string, columns []tabular.Column, of sort[T]) (Summary, error) {
	options.File.Location = db.Zone
	table, err := tabular.Read(file, columns, options.File)
	if err != nil {
		return Summary{}, err
	}
	if table.Len() == 0 {
		return Summary{}, fault.Invalid("file", "has no rows below its header")
	}
	r := &run{name: name, dryRun: options.DryRun, lines: make(map[string]int, table.Len())}
	err = db.Keyed(ctx, func(tx *postgres.Tx) error {
		r.tx = tx
		if err := r.takeTurn(ctx); err != nil {
			return fmt.Errorf("wait for other imports: %w", err)
		}
		done := 0
		for rows := range slices.Chunk(slices.Collect(table.Rows()), chunkSize) {
			if err := importChunk(ctx, r, of, rows); err != nil {
				return err
			}
			if done += len(rows); options.Progress != nil {
				options.Progress(done, table.Len())
			}
		}
		if err := cmp.Or(r.problems.Err(), r.summary.match(options.Expected)); err != nil || r.dryRun {
			return err
		}
		if err := access.Audit(ctx, tx, by, "import."+name, r.summary.String()); err != nil {
			return err
		}
		if err := of.finish(ctx, r); err != nil {
			return err
		}
		return r.problems.Err()
	})
	if err != nil {
		return Summary{}, err
	}
	return r.summary, nil
}

// takeTurn waits for any other import to end, so that this one sees its rows.
func (r *run) takeTurn(ctx context.Context) error {
	queries := store.New(r.tx)
	if err := queries.WaitWithoutLimit(ctx); err != nil {
		return err
	}
	if err := queries.ImportLock(ctx); err != nil {
		return err
	}
	return queries.WaitAsUsual(ctx)
}

func importChunk[T any](ctx context.Context, r *run, of sort[T], rows []tabular.Row) error {
	entries, err := of.read(ctx, r, rows)
	if err != nil {
		return err
	}
	if entries, err = keepNew(ctx, r, entries); err != nil || len(entries) == 0 {
		return err
	}
	if err := of.check(ctx, r, entries); err != nil {
		return err
	}
	if sound := r.problems.Err() == nil; r.dryRun || !sound {
		return nil // the rest is still checked, so that it can all be mended at once
	}
	if err := of.write(ctx, r, entries); err != nil {
		return err
	}
	return remember(ctx, r, entries)
}

// amount reads a column that holds money in the given currency.
func amount(row tabular.Row, column string, in money.Currency) (money.Money, error) {
	if sign := row.Sign(column); !sign.Fits(in) {
		return money.Money{}, fault.Invalid(column, "is written in %s, but the currency is %s", sign, in)
	}
	// String drops trailing zeros: a spreadsheet shows 1200 JPY as 1200.00.
	return money.Parse(column, row.Amount(column).String(), in)
}
