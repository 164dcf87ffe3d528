package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/holdfast/holdfast/internal/platform/batch"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/postgres/internal/store"
)

// Tx is one transaction. A use case opens it and passes it down.
type Tx struct {
	pgx.Tx
	Now  time.Time      // business time, taken once
	Zone *time.Location // the business time zone

	hints []func()
}

// Today returns the business date.
func (tx *Tx) Today() clock.Date { return clock.DateOf(tx.Now, tx.Zone) }

// Hint runs wake after a commit. A crash loses it, so it may only hurry along
// work that polling would find anyway.
func (tx *Tx) Hint(wake func()) { tx.hints = append(tx.hints, wake) }

// Savepoint runs work, and undoes only that if it fails.
func (tx *Tx) Savepoint(ctx context.Context, work func() error) error {
	return pgx.BeginFunc(ctx, tx.Tx, func(pgx.Tx) error { return work() })
}

const (
	beginShared = `BEGIN; SET LOCAL lock_timeout = '250ms'`

	// A snapshot locks no rows, and may be streaming to a slow reader.
	beginSnapshot = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = '2min'`
)

// Tx runs work in a transaction, and commits unless it fails.
func (db *DB) Tx(ctx context.Context, work func(*Tx) error) error {
	return db.transact(ctx, db.Pool, "BEGIN", work)
}

// Keyed is Tx for work that reaches all its rows through indexes.
func (db *DB) Keyed(ctx context.Context, work func(*Tx) error) error {
	return db.transact(ctx, db.keyed, "BEGIN", work)
}

// Snapshot runs reads against one consistent view of the database.
func (db *DB) Snapshot(ctx context.Context, read func(*Tx) error) error {
	return db.transact(ctx, db.Pool, beginSnapshot, read)
}

// SharedSnapshot runs read on two connections at once, which see the same view.
func (db *DB) SharedSnapshot(ctx context.Context, read func(context.Context, *Tx) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return db.Snapshot(ctx, func(first *Tx) error {
			view, err := store.New(first).SnapshotExport(ctx)
			if err != nil {
				return err
			}
			joined := make(chan struct{})
			group.Go(func() error {
				return db.transact(ctx, db.Pool, beginSnapshot+"; SET TRANSACTION SNAPSHOT '"+view+"'", func(second *Tx) error {
					close(joined)
					return read(ctx, second)
				})
			})
			select {
			case <-joined: // from now on, either may end without the other
				return read(ctx, first)
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	return group.Wait()
}

func (db *DB) transact(ctx context.Context, pool *pgxpool.Pool, begin string, work func(*Tx) error) error {
	inner, err := pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: begin})
	if err != nil {
		return fmt.Errorf("begin: %w", err)
	}
	defer func() {
		// Even if ctx has ended: the connection goes back to the pool.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_ = inner.Rollback(ctx)
	}()

	tx := &Tx{Tx: inner, Zone: db.Zone}
	if tx.Now, err = db.businessTime(ctx, inner); err != nil {
		return err
	}
	if err := work(tx); err != nil {
		if inner.Conn().IsClosed() { // pgx words that in many ways, and not all can be recognised
			return fmt.Errorf("%w: %w", pgconn.ErrConnClosed, err)
		}
		return err
	}
	if err := inner.Commit(ctx); err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	for _, wake := range tx.hints {
		wake()
	}
	return nil
}

// BatchWrites returns a Batcher whose batches each run in one transaction. lane
// names the rows that a member may have to wait for. A commit whose answer is
// lost is run again, so work must recognise what it has already done.
func BatchWrites[In, Out any](db *DB, lane func(In) string, work func(context.Context, *Tx, []In) ([]Out, error)) *batch.Batcher[In, Out] {
	return batch.New(batch.Options[In, Out]{
		Lane:      lane,
		Blameless: IsUnavailable,
		Run: func(ctx context.Context, members []In, shared bool) (outs []Out, err error) {
			begin := "BEGIN"
			if shared {
				begin = beginShared
			}
			err = db.transact(ctx, db.keyed, begin, func(tx *Tx) error {
				outs, err = work(ctx, tx, members)
				return err
			})
			return outs, err
		},
	})
}

// readPatience bounds a look-up by key. Every request begins with one, so a
// database that has fallen silent gets a 503 as one that refuses does.
const readPatience = 5 * time.Second

// BatchReads returns a Batcher that looks up many keys with one call of read.
// A key that read leaves out gives the zero Out. Every batch starts after its
// members arrived, so an answer is never stale.
func BatchReads[Key comparable, Out any](db *DB, read func(context.Context, Querier, []Key) (map[Key]Out, error)) *batch.Batcher[Key, Out] {
	return batch.New(batch.Options[Key, Out]{
		Blameless: IsUnavailable,
		Run: func(ctx context.Context, keys []Key, _ bool) ([]Out, error) {
			ctx, cancel := context.WithTimeout(ctx, readPatience)
			defer cancel()
			found, err := read(ctx, db.keyed, keys)
			outs := make([]Out, len(keys))
			for i, key := range keys {
				outs[i] = found[key]
			}
			return outs, err
		},
	})
}
