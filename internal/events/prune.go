package events

import (
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/events/internal/store"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// pruneStep is the most events that one transaction removes.
const pruneStep = 2000

// Prune removes the events that are older than retention, with their
// deliveries. It counts in wall time, so moving a sandbox's clock loses nothing.
func Prune(ctx context.Context, db *postgres.DB, retention time.Duration) error {
	before := db.Clock.Now().Add(-retention)
	if err := store.New(db).DeliveryPruneTests(ctx, before); err != nil {
		return err
	}
	return postgres.Drain(func() (removed int64, err error) {
		err = db.Keyed(ctx, func(tx *postgres.Tx) error {
			removed, err = pruneOldest(ctx, store.New(tx), before)
			return err
		})
		return removed, err
	})
}

func pruneOldest(ctx context.Context, queries *store.Queries, before time.Time) (int64, error) {
	// The locks keep a resend from queueing an event that is just going.
	endpoints, err := queries.EndpointLockEnabled(ctx)
	if err != nil {
		return 0, err
	}
	bounds, err := queries.FeedBounds(ctx)
	if err != nil {
		return 0, err
	}
	limit := bounds.Pruned + pruneStep
	for _, e := range endpoints { // what an endpoint has yet to be offered stays
		limit = min(limit, e.Position)
		if e.RecoverPosition < e.RecoverEnd {
			limit = min(limit, e.RecoverPosition)
		}
	}
	batches, err := queries.FeedOldest(ctx, limit)
	through := bounds.Pruned
	for _, batch := range batches {
		if !batch.PlacedAt.Before(before) {
			break
		}
		through = batch.LastPosition
	}
	if err != nil || through == bounds.Pruned {
		return 0, err
	}
	return through - bounds.Pruned, queries.FeedPrune(ctx, through)
}
