package figures

import (
	"context"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
)

// Need is what the next 30 days' renewals will cost at a supplier, in one
// currency. It is stored as JSON.
type Need struct {
	Supplier string          `json:"supplier"`
	Renewals int64           `json:"renewals"`
	Amount   decimal.Decimal `json:"amount"`
	Currency money.Currency  `json:"currency"` // empty if no order has shown what they cost
}

// Forecast stores the suppliers' lines of the forecast report.
func Forecast(ctx context.Context, db *postgres.DB, library *reports.Library) error {
	return keep(ctx, db, "forecast", func() ([]Need, error) {
		var sink needs
		err := library.Run(ctx, "forecast", reports.Values{"only": "supplier", "days": "30"}, &sink)
		return sink.all, err
	})
}

// LastForecast returns what Forecast last stored, and whether it ever has.
func LastForecast(ctx context.Context, q postgres.Querier) (all []Need, made bool, err error) {
	all, at, err := last[[]Need](ctx, q, "forecast")
	return all, !at.IsZero(), err
}

// needs is a reports.Sink.
type needs struct {
	columns []tabular.Column
	all     []Need
}

func (n *needs) Start(_ string, columns []tabular.Column) error {
	n.columns = columns
	return nil
}

func (n *needs) Row(cells ...tabular.Cell) error {
	text := func(name string) string {
		return cells[slices.IndexFunc(n.columns, func(column tabular.Column) bool { return column.Name == name })].String()
	}
	number := func(name string) decimal.Decimal {
		value, _ := decimal.NewFromString(text(name)) // an empty cell is zero
		return value
	}
	if renewals := number("renewals").IntPart(); renewals > 0 {
		n.all = append(n.all, Need{Supplier: text("supplier"), Renewals: renewals, Amount: number("needed"), Currency: money.Currency(text("currency"))})
	}
	return nil
}

func (*needs) Finish(...string) error { return nil }
