// Package figures keeps what the overview shows but could not compute in time:
// daily totals, the last check of the books and the last forecast. Jobs write
// them, so nothing is added to an order's path.
package figures

import (
	"context"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/console/internal/store"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// The charts of orders, by the day on which they were placed. The charts of
// money are named by their currency.
const (
	ByKind    = "kind"
	ByOutcome = "outcome"
)

// Point is one series on one day.
type Point struct {
	Day    clock.Date
	Series string
}

// Daily is one chart's values.
type Daily map[Point]decimal.Decimal

// Since returns every chart's values from a day on.
func Since(ctx context.Context, q postgres.Querier, first clock.Date) (map[string]Daily, error) {
	rows, err := store.New(q).FigureList(ctx, first)
	charts := map[string]Daily{}
	for _, row := range rows {
		if charts[row.Chart] == nil {
			charts[row.Chart] = Daily{}
		}
		charts[row.Chart][Point{row.Day, row.Series}] = row.Value
	}
	return charts, err
}

const rowsAtOnce = 20_000

// Count adds new orders and ledger transactions to the daily totals, reading each once.
//
// Rows do not commit in the order of their ids. So a run counts only up to the
// highest id that the run before it saw: whatever was then in flight has landed.
// Runs must therefore be further apart than a transaction lasts, unless nothing
// else is writing.
func Count(ctx context.Context, db *postgres.DB) error {
	return postgres.Drain(func() (counted int64, err error) {
		err = db.Tx(ctx, func(tx *postgres.Tx) error {
			queries, zone := store.New(tx), tx.Zone.String()
			if err := queries.PreferIndexes(ctx); err != nil {
				return err
			}
			// Under this lock, runs that overlap count nothing twice.
			at, err := queries.FigureProgressLock(ctx)
			if err != nil {
				return err
			}
			orders, err := queries.FigureCountOrders(ctx, store.FigureCountOrdersParams{Zone: zone, After: at.OrdersCounted, Horizon: at.OrdersHorizon, RowLimit: rowsAtOnce})
			if err != nil {
				return err
			}
			postings, err := queries.FigureCountLedger(ctx, store.FigureCountLedgerParams{Zone: zone, After: at.LedgerCounted, Horizon: at.LedgerHorizon, RowLimit: rowsAtOnce})
			if counted = orders + postings; err != nil || counted > 0 {
				return err
			}
			if err := queries.FigureCountFinished(ctx, zone); err != nil {
				return err
			}
			return queries.FigureMoveHorizon(ctx)
		})
		return counted, err
	})
}
