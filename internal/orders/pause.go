package orders

import (
	"context"
	"encoding/json"
	"time"

	"github.com/holdfast/holdfast/internal/orders/internal/store"
	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/platform/id"
)

// pausedReread is how often an order in doubt is read while it may not be resent.
const pausedReread = time.Minute

// lockDue locks up to limit due orders. While the supplier is paused it returns
// none whose next call is a send, or leads up to one.
func (q *Queue) lockDue(ctx context.Context, queries *store.Queries, now time.Time, limit int) ([]*record, error) {
	paused, err := queries.OrderFollowPause(ctx, store.OrderFollowPauseParams{
		Scopes: id.Strings(pauses.Sends(q.link.Name)), Supplier: q.link.Name, Now: now,
	})
	if err != nil {
		return nil, err
	}
	rows, err := queries.OrderLockDue(ctx, store.OrderLockDueParams{Supplier: q.link.Name, Now: now, RowLimit: limit})
	if err != nil {
		return nil, err
	}
	records, err := recordsFromRows(rows)
	if err != nil || !paused || len(records) == 0 {
		return records, err
	}

	var allowed []*record
	later := store.OrderPutOffParams{DueAt: now.Add(pausedReread)}
	for _, r := range records {
		switch {
		case r.State == Queued: // accepted a moment ago; the next claim parks it
		case r.progress.Call == send && !r.claimed: // a lapsed send is settled without a call
			r.progress.Call = read
			progress, err := json.Marshal(r.progress)
			if err != nil {
				return nil, err
			}
			later.Ids, later.Progress = append(later.Ids, string(r.ID)), append(later.Progress, progress)
		default:
			allowed = append(allowed, r)
		}
	}
	return allowed, queries.OrderPutOff(ctx, later)
}
