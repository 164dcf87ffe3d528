// Package renewals sees a service through the end of each period: renewal,
// reminders, and when the money is short, grace, suspension and lapse.
//
// A service's row says when it is next to be reviewed. A review (review.go)
// decides from the row and the time alone, so one that comes late, or twice, does
// the right thing. Whatever touches a supplier is an order like any other.
package renewals

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/renewals/internal/store"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	maxBatch      = 512
	shortestPause = 5 * time.Millisecond
)

var kinds = []catalog.Kind{catalog.Domain, catalog.Number, catalog.Licence}

// Renewer reviews services as they fall due. Any number may share a database.
type Renewer struct {
	Settings Settings
	Orders   *orders.Engine
}

// Work reviews services until ctx ends. It looks once an interval when idle, and
// sooner just after it has found something, as more tends to follow: the rest of
// a large run, or the next missed period.
func (r *Renewer) Work(ctx context.Context) {
	var retriedAt time.Time
	for idle := 0; ctx.Err() == nil; idle++ {
		retry := time.Since(retriedAt) >= r.Orders.Interval
		if retry {
			retriedAt = time.Now()
		}
		reviewed, crowded, err := r.sweep(ctx, retry)
		switch {
		case err != nil && ctx.Err() == nil:
			r.Orders.Log.Error("could not review services", "error", err)
			time.Sleep(min(r.Orders.Interval, time.Second))
		case reviewed > 0:
			idle = 0
			continue
		}
		ceiling := r.Orders.Interval
		if crowded {
			ceiling = min(ceiling, 10*shortestPause) // or the queue would run dry
		}
		select {
		case <-time.After(clock.Backoff(shortestPause, ceiling, idle)):
		case <-ctx.Done():
		}
	}
}

// Sweep reviews one batch of services for each supplier, and returns how many that was.
func (r *Renewer) Sweep(ctx context.Context) (int, error) {
	reviewed, _, err := r.sweep(ctx, true)
	return reviewed, err
}

// sweep first takes, if retry is set, the services whose obstacle has gone.
// crowded says that a supplier was passed over because its queue is full.
func (r *Renewer) sweep(ctx context.Context, retry bool) (reviewed int, crowded bool, err error) {
	suppliers, err := r.unpaused(ctx)
	if err != nil || len(suppliers) == 0 {
		return 0, false, err
	}
	batch := func(lock func(*postgres.Tx) ([]services.Service, error)) {
		err = errors.Join(err, r.Orders.DB.Keyed(ctx, func(tx *postgres.Tx) error {
			locked, err := lock(tx)
			if err != nil || len(locked) == 0 {
				return err
			}
			tx.Hint(func() { reviewed += len(locked) })
			return r.reviewAll(ctx, tx, locked)
		}))
	}

	if retry {
		batch(func(tx *postgres.Tx) ([]services.Service, error) {
			ids, err := store.New(tx).UnblockedLock(ctx, store.UnblockedLockParams{Suppliers: suppliers, RowLimit: maxBatch})
			if err != nil {
				return nil, fmt.Errorf("find services that can go on: %w", err)
			}
			locked, err := services.Lock(ctx, tx, ids...)
			return slices.Collect(maps.Values(locked)), err
		})
	}
	for _, supplier := range suppliers {
		batch(func(tx *postgres.Tx) ([]services.Service, error) {
			most := backlogLimit(r.Orders.Suppliers[supplier].Settings)
			backlog, err := store.New(tx).BacklogCount(ctx, store.BacklogCountParams{Supplier: supplier, Now: r.Orders.DB.Clock.Now(), RowLimit: most})
			if err != nil || backlog > most/2 {
				crowded = true
				return nil, err
			}
			return services.LockDue(ctx, tx, supplier, most-backlog)
		})
	}
	return reviewed, crowded, err
}

// backlogLimit is how many automatic orders may stand ahead of a customer's new
// one: two rounds of the supplier's calls, or two seconds of its rate.
func backlogLimit(supplier upstream.Settings) int {
	limit := min(2*supplier.Concurrency, maxBatch)
	if supplier.Rate > 0 {
		limit = min(limit, int(2*supplier.Rate))
	}
	return max(limit, 4)
}

// unpaused returns the suppliers whose services may be reviewed now.
func (r *Renewer) unpaused(ctx context.Context) ([]string, error) {
	paused, err := pauses.List(ctx, r.Orders.DB)
	return slices.DeleteFunc(slices.Collect(maps.Keys(r.Orders.Suppliers)), func(supplier string) bool {
		return slices.ContainsFunc(paused, func(pause pauses.Pause) bool {
			return pause.Scope == pauses.Renewals || slices.Contains(pauses.Sends(supplier), pause.Scope)
		})
	}), err
}

// Delay returns the age of the oldest automatic renewal that is overdue for any
// reason but the customer's money, or zero if none is.
func (r *Renewer) Delay(ctx context.Context) (delay time.Duration, err error) {
	db := r.Orders.DB
	now, err := db.Now(ctx)
	if err != nil {
		return 0, err
	}
	for _, kind := range kinds {
		oldest, err := store.New(db).OldestUnrenewedGet(ctx, string(kind))
		if err != nil {
			return 0, fmt.Errorf("find the oldest overdue renewal: %w", err)
		}
		if !oldest.IsZero() {
			delay = max(delay, now.Sub(oldest.AddDays(-r.Settings.leadDays(kind)).Start(db.Zone)))
		}
	}
	return delay, nil
}
