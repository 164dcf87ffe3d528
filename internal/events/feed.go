package events

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/holdfast/holdfast/internal/events/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
)

// Event is one thing that happened. It is the same in the feed and in a webhook.
type Event struct {
	ID        id.Event        `json:"id" doc:"Also the webhook-id header. Deduplicate on it."`
	Type      string          `json:"type"`
	Timestamp time.Time       `json:"timestamp" doc:"When it happened."`
	Test      bool            `json:"test,omitempty" doc:"It is a sample that an operator asked for. Nothing happened."`
	Truncated bool            `json:"truncated,omitempty" doc:"The largest fields of data were left out, to stay under 20 kB."`
	Data      json.RawMessage `json:"data" doc:"Its schema is under the type's name in this document's webhooks."`
}

// FeedPage is part of the feed.
type FeedPage struct {
	Data       []Event `json:"data" nullable:"false"`
	NextCursor string  `json:"next_cursor" doc:"Where to resume. It is given at the end of the feed too."`
	HasMore    bool    `json:"has_more" doc:"Ask again at once. With a type filter, even an empty page may have more."`
}

// filterSpan is how many positions one filtered read goes over, so that asking
// for a rare type never costs a pass over all history.
const filterSpan = 100_000

// Feed returns the events after the request's cursor, oldest first, among them
// all that were committed before the call. No types means every type.
func Feed(ctx context.Context, db *postgres.DB, box *secrets.Box, types []string, request page.Request) (FeedPage, error) {
	from, err := parseCursor(request)
	if err != nil {
		return FeedPage{}, err
	}
	if types, err = parseTypes("type", types); err != nil {
		return FeedPage{}, err
	}
	if err := place(ctx, db, db.Clock.Now()); err != nil {
		return FeedPage{}, err
	}
	result := FeedPage{Data: []Event{}}
	err = db.Keyed(ctx, func(tx *postgres.Tx) error {
		queries := store.New(tx)
		from, err := from.present(ctx, queries)
		if err != nil {
			return err
		}
		after := from.position
		bounds, err := queries.FeedBounds(ctx)
		switch {
		case err != nil:
			return err
		case request.Cursor == "":
			after = bounds.Pruned
		case after < 0 || after > bounds.Head:
			return page.ErrCursor
		}
		rows, reached, err := readFeed(ctx, tx, after, bounds.Head, types, request.Fetch()-1)
		if err != nil {
			return err
		}
		for _, row := range rows {
			event, err := eventFromFeed(row).opened(box)
			if err != nil {
				return err
			}
			result.Data = append(result.Data, event)
		}
		result.NextCursor, result.HasMore = cursor{reached, from.era}.String(), reached < bounds.Head

		// Afterwards, because pruning may have overtaken the read.
		if bounds, err = queries.FeedBounds(ctx); err == nil && after < bounds.Pruned && request.Cursor != "" {
			return fault.Refused("cursor_expired",
				"%d events after this cursor have been pruned; leave the cursor out to start from the oldest that is kept", bounds.Pruned-after)
		}
		return err
	})
	return result, err
}

// Get returns one event.
func Get(ctx context.Context, q postgres.Querier, box *secrets.Box, eventID id.Event) (Event, error) {
	event, err := getStored(ctx, q, eventID)
	if err != nil {
		return Event{}, err
	}
	return event.opened(box)
}

func getStored(ctx context.Context, q postgres.Querier, eventID id.Event) (Event, error) {
	row, err := store.New(q).EventGet(ctx, string(eventID))
	return Event{ID: eventID, Type: row.Type, Timestamp: row.CreatedAt, Truncated: row.Truncated, Data: row.Data},
		postgres.OrNotFound(err, "event", eventID)
}

// place gives positions to the events that have been committed. A transaction
// that is still open is simply not seen, so it delays nobody and is never skipped.
func place(ctx context.Context, q postgres.Querier, wall time.Time) error {
	if err := store.New(q).FeedPlace(ctx, wall); err != nil {
		return fmt.Errorf("place new events in the feed: %w", err)
	}
	return nil
}

// readFeed returns up to limit events above after and up to end, and the
// position that it reached.
func readFeed(ctx context.Context, tx *postgres.Tx, after, end int64, types []string, limit int) ([]store.FeedReadRow, int64, error) {
	span := int64(limit)
	if len(types) > 0 {
		span = filterSpan
	}
	reached := min(after+span, end)
	if reached <= after {
		return nil, after, nil
	}
	rows, err := store.New(tx).FeedRead(ctx, store.FeedReadParams{After: after, Through: reached, Types: types, RowLimit: limit})
	if len(rows) == limit {
		reached = rows[limit-1].Position
	}
	return rows, reached, err
}

func eventFromFeed(row store.FeedReadRow) Event {
	return Event{ID: id.Event(row.ID), Type: row.Type, Timestamp: row.CreatedAt, Truncated: row.Truncated, Data: row.Data}
}
