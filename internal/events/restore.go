package events

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/events/internal/store"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// Restored begins a new era of the feed, after a restore from a backup. The
// positions above its head were given out before, to events that are now lost.
func Restored(ctx context.Context, tx *postgres.Tx, wall time.Time) error {
	return store.New(tx).FeedRestore(ctx, wall.UnixMicro())
}

// cursor is a position in the feed. Its era is zero until the first restore.
type cursor struct{ position, era int64 }

func parseCursor(request page.Request) (c cursor, err error) {
	key, err := request.After()
	if err != nil || key == "" {
		return c, err
	}
	position, era, restored := strings.Cut(key, ".")
	if c.position, err = strconv.ParseInt(position, 10, 64); err == nil && restored {
		c.era, err = strconv.ParseInt(era, 10, 64)
	}
	if err != nil {
		return c, page.ErrCursor
	}
	return c, nil
}

func (c cursor) String() string {
	key := strconv.FormatInt(c.position, 10)
	if c.era != 0 {
		key += "." + strconv.FormatInt(c.era, 10)
	}
	return page.Cursor(key)
}

// present brings a cursor into the present era. One that ran past a backup goes
// back to where that backup ends, so it skips nothing that has happened since.
func (c cursor) present(ctx context.Context, queries *store.Queries) (cursor, error) {
	now, err := queries.FeedEra(ctx, store.FeedEraParams{Position: c.position, SinceEra: c.era})
	if err == nil && c.era > now.Era {
		err = page.ErrCursor // the database was restored, and no recovery has begun
	}
	return cursor{position: now.Position, era: now.Era}, err
}
