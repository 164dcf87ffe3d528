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
	maxBatch = 512
	// maxUnderWay keeps a large run from taking all the calls that a slow supplier is allowed.
	maxUnderWay   = 512
	shortestPause = 5 * time.Millisecond
	// retryRest keeps the search for services that can go on, which reads all
	// that are waiting, to a tenth of the time when they are very many.
	retryRest   = 10
	longestRest = 10 * time.Second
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
	var retryAt time.Time
	for idle := 0; ctx.Err() == nil; idle++ {
		began := time.Now()
		retry := !began.Before(retryAt)
		reviewed, crowded, err := r.sweep(ctx, retry)
		if retry {
			rest := r.Orders.Interval
			if reviewed == 0 {
				rest = max(rest, min(retryRest*time.Since(began), longestRest))
			}
			retryAt = began.Add(rest)
		}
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
	suppliers, _, err := r.suppliers(ctx)
	if err != nil || len(suppliers) == 0 {
		return 0, false, err
	}
	batch := func(lock locker) {
		count, failure := r.reviewBatch(ctx, lock, r.reviewAll)
		reviewed, err = reviewed+count, errors.Join(err, failure)
	}

	if retry {
		batch(func(tx *postgres.Tx) ([]services.Service, error) { return r.lockUnblocked(ctx, tx, suppliers) })
	}
	for _, supplier := range suppliers {
		batch(func(tx *postgres.Tx) ([]services.Service, error) {
			room, err := r.room(ctx, tx, supplier)
			if err != nil || room == 0 {
				crowded = true
				return nil, err
			}
			return services.LockDue(ctx, tx, supplier, tx.Now, room)
		})
	}
	return reviewed, crowded, err
}

// room returns how many automatic orders a supplier's queue has room for. It is
// zero until the queue is half empty, so that batches stay large.
func (r *Renewer) room(ctx context.Context, q postgres.Querier, supplier string) (int, error) {
	most := backlogLimit(r.Orders.Suppliers[supplier].Settings)
	backlog, err := store.New(q).BacklogCount(ctx, store.BacklogCountParams{Supplier: supplier, Now: r.Orders.DB.Clock.Now(), RowLimit: most})
	if err != nil || backlog > most/2 {
		return 0, err
	}
	if busy, err := r.callsReach(ctx, q, supplier, maxUnderWay); err != nil || busy {
		return 0, err
	}
	return most - backlog, nil
}

// callsReach reports whether so many automatic orders' calls to a supplier are under way.
func (r *Renewer) callsReach(ctx context.Context, q postgres.Querier, supplier string, count int) (bool, error) {
	now := r.Orders.DB.Clock.Now()
	underWay, err := store.New(q).UnderWayCount(ctx, store.UnderWayCountParams{Supplier: supplier, Now: now, LapsesBy: now.Add(orders.Lease), RowLimit: count})
	return underWay == count, err
}

// lockUnblocked takes the services whose obstacle has gone. They have waited
// already, so they are let past the calls that a large run keeps under way.
func (r *Renewer) lockUnblocked(ctx context.Context, tx *postgres.Tx, suppliers []string) ([]services.Service, error) {
	var free []string
	for _, supplier := range suppliers {
		busy, err := r.callsReach(ctx, tx, supplier, maxUnderWay+maxBatch)
		if err != nil {
			return nil, err
		}
		if !busy {
			free = append(free, supplier)
		}
	}
	ids, err := store.New(tx).UnblockedLock(ctx, store.UnblockedLockParams{Suppliers: free, RowLimit: maxBatch})
	if err != nil {
		return nil, fmt.Errorf("find services that can go on: %w", err)
	}
	locked, err := services.Lock(ctx, tx, ids...)
	return slices.Collect(maps.Values(locked)), err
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

// suppliers returns those that take orders and those that are paused. While
// renewals are paused there are neither.
func (r *Renewer) suppliers(ctx context.Context) (open, paused []string, err error) {
	all, err := pauses.List(ctx, r.Orders.DB)
	inForce := func(scopes ...pauses.Scope) bool {
		return slices.ContainsFunc(all, func(pause pauses.Pause) bool { return slices.Contains(scopes, pause.Scope) })
	}
	if err != nil || inForce(pauses.Renewals) {
		return nil, nil, err
	}
	for supplier := range r.Orders.Suppliers {
		if inForce(pauses.Sends(supplier)...) {
			paused = append(paused, supplier)
		} else {
			open = append(open, supplier)
		}
	}
	return open, paused, nil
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
