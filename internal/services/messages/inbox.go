package messages

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/services/messages/internal/store"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	batchSize = 200
	// overlap is how late a message may appear in a supplier's listing, clock skew included.
	overlap = 15 * time.Minute
	// firstReach is how far back a supplier's first listing goes.
	firstReach = 24 * time.Hour

	longestID      = 300    // bytes
	longestAddress = 100    // bytes
	longestBody    = 40_000 // characters: more than the 255 parts that an SMS can have
)

// Inbox takes messages from suppliers. Any number of them may share a database.
type Inbox struct {
	DB        *postgres.DB
	Box       *secrets.Box
	Suppliers upstream.Suppliers
}

// Receive stores those of a supplier's messages that are new, and announces each
// to its holder.
func (i *Inbox) Receive(ctx context.Context, tx *postgres.Tx, supplier string, received ...upstream.Message) error {
	rows := store.MessageInsertParams{Supplier: supplier}
	ids := make(map[string]MessageID, len(received))
	for _, m := range slices.SortedStableFunc(slices.Values(received), func(a, b upstream.Message) int { return a.ReceivedAt.Compare(b.ReceivedAt) }) {
		ids[m.ID] = id.New[MessageID]() // so that they list in order of arrival
	}
	// In one order, so that two listings cannot wait on each other's rows.
	for _, m := range slices.SortedFunc(slices.Values(received), func(a, b upstream.Message) int { return strings.Compare(a.ID, b.ID) }) {
		at, err := i.arrival(ctx, tx, m)
		if err != nil {
			return err
		}
		plain, err := json.Marshal(Text{From: postgres.Text(m.From, longestAddress), Body: m.Body}.upTo(longestBody))
		if err != nil {
			return err
		}
		rows.Ids = append(rows.Ids, string(ids[m.ID]))
		rows.SupplierIds = append(rows.SupplierIds, postgres.Text(m.ID, longestID))
		rows.Numbers = append(rows.Numbers, postgres.Text(m.To, longestAddress))
		rows.Sealed = append(rows.Sealed, i.Box.Seal(string(ids[m.ID]), plain))
		rows.ReceivedAt = append(rows.ReceivedAt, at)
		rows.Dated = append(rows.Dated, !m.ReceivedAt.IsZero())
	}
	added, err := store.New(tx).MessageInsert(ctx, rows)
	if err != nil {
		return fmt.Errorf("store messages: %w", err)
	}
	slices.SortFunc(added, func(a, b store.Message) int { return strings.Compare(a.ID, b.ID) })
	return i.assign(ctx, tx, added)
}

// arrival returns when a message arrived, in business time, as services are dated.
func (i *Inbox) arrival(ctx context.Context, tx *postgres.Tx, m upstream.Message) (time.Time, error) {
	at, err := i.DB.BusinessTimeOf(ctx, tx, m.ReceivedAt)
	if m.ReceivedAt.IsZero() || at.After(tx.Now) {
		at = tx.Now
	}
	return at, err
}

// Poll finds the messages whose webhooks were lost. One supplier's trouble does
// not keep the others from being read.
func (i *Inbox) Poll(ctx context.Context) error {
	failures := make(chan error, len(i.Suppliers))
	var polling sync.WaitGroup
	for name, link := range i.Suppliers {
		if source, ok := link.Adapter.(upstream.Inbox); ok {
			polling.Go(func() {
				if err := i.poll(ctx, name, source); err != nil && !errors.Is(err, upstream.ErrUnsupported) {
					failures <- fmt.Errorf("list messages at %s: %w", name, err)
				}
			})
		}
	}
	polling.Wait()
	close(failures)
	var all error
	for err := range failures {
		all = errors.Join(all, err)
	}
	return all
}

// poll keeps what a broken listing gave, but moves the cursor only after a whole
// one: suppliers list in no promised order. The cursor is wall time, which is
// never later than a supplier's own, even if that follows a sandbox's clock.
func (i *Inbox) poll(ctx context.Context, supplier string, source upstream.Inbox) error {
	queries, began := store.New(i.DB), i.DB.Clock.Now()
	if sells, err := queries.SupplierSellsNumbers(ctx, supplier); err != nil || !sells {
		return err
	}
	cursor, err := queries.CursorEnsure(ctx, store.CursorEnsureParams{Supplier: supplier, First: began.Add(-firstReach)})
	if err != nil {
		return err
	}
	var batch []upstream.Message
	flush := func() error {
		if len(batch) == 0 {
			return nil
		}
		defer func() { batch = batch[:0] }()
		return i.DB.Keyed(ctx, func(tx *postgres.Tx) error { return i.Receive(ctx, tx, supplier, batch...) })
	}
	for m, err := range source.Messages(ctx, cursor.Add(-overlap)) {
		if err != nil {
			return errors.Join(err, flush())
		}
		if batch = append(batch, m); len(batch) == batchSize {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if err := flush(); err != nil {
		return err
	}
	return queries.CursorAdvance(ctx, store.CursorAdvanceParams{Supplier: supplier, ListedThrough: began})
}
