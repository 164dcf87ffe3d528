package events

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/holdfast/holdfast/internal/events/internal/store"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/signature"
)

// recordWithin is how long after a call its worker has to record it, before
// another may send the event again.
const recordWithin = 13 * time.Second

// claim is a set of one endpoint's deliveries, taken for a while.
type claim struct {
	target
	concurrency int
	parcels     []parcel
	more        bool // work was left behind
}

// target is where a claim's deliveries go, and what signs them.
type target struct {
	url  string
	keys signature.Keys
}

// parcel is one claimed delivery.
type parcel struct {
	event    Event
	failures int
	lapsesAt time.Time // it also tells this claim from a later one
}

// claim takes up to limit due retries and as many new events, so that neither
// starves the other. A new event gets its row only here: an endpoint's backlog
// is just its distance from the head of the feed.
func (s *Sender) claim(ctx context.Context, endpointID EndpointID, limit int) (claim, error) {
	var c claim
	err := s.db.Keyed(ctx, func(tx *postgres.Tx) error {
		e, err := lockEndpoint(ctx, tx, endpointID)
		if err != nil || !e.is(Enabled) {
			return err
		}
		now := s.db.Clock.Now()
		lapsesAt := now.Add(startWithin + s.timeout + recordWithin)
		c.url, c.concurrency = e.Url, e.Concurrency
		if c.keys, err = e.signers(s.endpoints.Box, now); err != nil {
			return err
		}

		if c.parcels, err = e.claimDue(ctx, tx, now, lapsesAt, limit); err != nil {
			return err
		}
		c.more = len(c.parcels) == limit
		if e.recovering() && !c.more {
			if err := e.recoverSome(ctx, tx, now); err != nil {
				return err
			}
			c.more = true
		}

		bounds, err := store.New(tx).FeedBounds(ctx)
		if err != nil {
			return err
		}
		var fresh []store.FeedReadRow
		if fresh, e.Position, err = readFeed(ctx, tx, e.Position, bounds.Head, e.EventTypes, limit); err != nil {
			return err
		}
		c.more = c.more || e.Position < bounds.Head
		for _, row := range fresh {
			c.parcels = append(c.parcels, parcel{event: eventFromFeed(row), lapsesAt: lapsesAt})
		}
		if err := e.queue(ctx, tx, fresh, lapsesAt); err != nil {
			return err
		}
		return e.save(ctx, tx)
	})
	return c, err
}

func (e *endpoint) claimDue(ctx context.Context, tx *postgres.Tx, now, lapsesAt time.Time, limit int) ([]parcel, error) {
	rows, err := store.New(tx).DeliveryClaimDue(ctx, store.DeliveryClaimDueParams{EndpointID: e.ID, Now: now, LapsesAt: lapsesAt, RowLimit: limit})
	parcels := make([]parcel, len(rows))
	for i, row := range rows {
		event := Event{ID: id.Event(row.EventID), Type: row.Type, Timestamp: postgres.Time(row.CreatedAt), Truncated: row.Truncated, Data: row.Data}
		if row.TestBody != nil {
			if err := json.Unmarshal(row.TestBody, &event); err != nil {
				return nil, fmt.Errorf("read test event %s: %w", row.EventID, err)
			}
		}
		parcels[i] = parcel{event: event, failures: row.Failures, lapsesAt: lapsesAt}
	}
	return parcels, err
}

// recoverSome takes a recovery one step further.
func (e *endpoint) recoverSome(ctx context.Context, tx *postgres.Tx, now time.Time) error {
	rows, reached, err := readFeed(ctx, tx, e.RecoverPosition, e.RecoverEnd, e.EventTypes, maxSet)
	if err != nil {
		return err
	}
	e.RecoverPosition = reached
	return e.queue(ctx, tx, slices.DeleteFunc(rows, func(row store.FeedReadRow) bool { return row.CreatedAt.Before(e.RecoverSince) }), now)
}

// queue makes the events due at a time, unless they were delivered already.
func (e *endpoint) queue(ctx context.Context, tx *postgres.Tx, events []store.FeedReadRow, dueAt time.Time) error {
	if len(events) == 0 {
		return nil
	}
	rows := store.DeliveryQueueParams{EndpointID: e.ID, DueAt: dueAt}
	for _, event := range events {
		rows.EventIds = append(rows.EventIds, event.ID)
		rows.Types = append(rows.Types, event.Type)
		rows.QueuedAt = append(rows.QueuedAt, event.PlacedAt)
	}
	return store.New(tx).DeliveryQueue(ctx, rows)
}
