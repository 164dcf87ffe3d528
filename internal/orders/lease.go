package orders

import (
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/orders/internal/store"
)

// Lease is how soon a dead instance's orders are taken over, however long their
// supplier's timeout. That is safe even if the call is still under way: the
// settle window counts from the call's own deadline.
const Lease = 40 * time.Second

const extendEvery = Lease / 4

// lapsesAt returns when a claim that is made or extended now may be taken over.
func lapsesAt(now, deadline time.Time) time.Time {
	return now.Add(min(Lease, deadline.Sub(now)+settleGrace))
}

// keepClaim extends the claim on r for as long as its call lasts.
func (q *Queue) keepClaim(ctx context.Context, r *record, deadline time.Time) (stop func()) {
	if q.link.Settings.Timeout+settleGrace <= Lease {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	// Timers, as a goroutine for each of thousands of open calls takes much memory.
	var extend func()
	extend = func() {
		if ctx.Err() != nil {
			return
		}
		time.AfterFunc(extendEvery, extend)
		db := q.engine.DB
		err := store.New(db).OrderExtendClaim(ctx, store.OrderExtendClaimParams{ID: r.ID, Attempt: r.attempt, LapsesAt: lapsesAt(db.Clock.Now(), deadline)})
		if err != nil && ctx.Err() == nil {
			q.engine.Log.Warn("could not extend a claim", "order", r.ID, "error", err)
		}
	}
	first := time.AfterFunc(extendEvery, extend)
	return func() {
		first.Stop()
		cancel()
	}
}
