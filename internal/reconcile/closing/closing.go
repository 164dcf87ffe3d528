// Package closing closes the books. Nothing is dated inside a closed period
// afterwards, so its reports never change, and corrections post to the open one.
package closing

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/closing/internal/store"
)

// Closing says that the books are closed through a day. It is never undone.
type Closing struct {
	Through  clock.Date   `json:"through" format:"date" doc:"The last closed day, in the business time zone."`
	End      time.Time    `json:"open_from" doc:"The first moment after it."`
	ClosedAt time.Time    `json:"closed_at"`
	Actor    access.Actor `json:"closed_by"`
}

func fromRow(row store.Closing, zone *time.Location) Closing {
	return Closing{
		Through: clock.DateOf(row.ClosedThrough, zone).AddDays(-1), End: row.ClosedThrough,
		ClosedAt: row.ClosedAt, Actor: access.Actor(row.Actor),
	}
}

// Close closes everything up to the end of period, which is a month such as
// 2027-03 or a day such as 2027-03-31. Closing the latest period again changes
// nothing. Postings wait until tx ends, so do nothing else in it.
func Close(ctx context.Context, tx *postgres.Tx, by access.Decision, period string) (Closing, error) {
	through, err := lastDay(period)
	if err != nil {
		return Closing{}, err
	}
	end := through.AddDays(1).Start(tx.Zone)
	if end.After(tx.Now) {
		return Closing{}, fault.Refused("period_not_ended", "%s has not ended: it is %s in %s", period, tx.Today(), tx.Zone)
	}

	// The table's trigger takes the locks.
	queries := store.New(tx)
	added, err := queries.ClosingInsert(ctx, store.ClosingInsertParams{ClosedThrough: end, ClosedAt: tx.Now, Actor: string(by.Actor)})
	if postgres.IsUnavailable(err) {
		return Closing{}, fault.Busy("books_in_use", "a long transaction, such as an import, is writing to the books; close them once it has ended")
	}
	if err != nil {
		return Closing{}, fmt.Errorf("close the books: %w", err)
	}
	row, err := queries.ClosingLatest(ctx)
	latest := fromRow(row, tx.Zone)
	switch {
	case err != nil:
		return Closing{}, err
	case latest.End.After(end):
		return Closing{}, fault.Refused("already_closed", "the books are already closed through %s", latest.Through)
	case added == 0:
		return latest, nil
	}
	return latest, access.Audit(ctx, tx, by, "period.close", through.String())
}

func lastDay(period string) (clock.Date, error) {
	day, err := clock.ParseDate(period)
	if err != nil {
		day, err = clock.ParseDate(period + "-01")
		day = day.AddMonths(0, 31)
	}
	if err != nil || day.Before(clock.NewDate(1970, time.February, 1)) {
		return day, fault.Invalid("period", "%.40q is neither a month like 2027-03 nor a day like 2027-03-31", period)
	}
	return day, nil
}

// List returns the closings, latest first.
func List(ctx context.Context, db *postgres.DB, request page.Request) (page.Page[Closing], error) {
	before, err := request.AfterNumber()
	if err != nil {
		return page.Page[Closing]{}, err
	}
	rows, err := store.New(db).ClosingList(ctx, store.ClosingListParams{Before: before, RowLimit: request.Fetch()})
	return page.Of(request, rows, func(row store.Closing) Closing { return fromRow(row, db.Zone) },
		func(c Closing) string { return strconv.FormatInt(c.End.Unix(), 10) }), err
}
