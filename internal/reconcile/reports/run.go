package reports

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
)

// Run is one reading of a report. Only the fields for its Params are set.
type Run struct {
	Tx *postgres.Tx // a read-only snapshot

	Period   Period
	At       time.Time // what happened before this counts
	Customer customers.Customer
	Upstream string
	Days     int
	Only     string

	sink  Sink
	notes []string
}

// Row writes one cell for each of the report's columns.
func (r *Run) Row(cells ...tabular.Cell) error { return r.sink.Row(cells...) }

// Note adds a line below the rows, such as a total. CSV leaves notes out.
func (r *Run) Note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// Time is a cell that shows a moment in the business time zone.
func (r *Run) Time(t time.Time) tabular.Cell { return tabular.Time(t.In(r.Tx.Zone)) }

// Each streams a query, calling visit with each row. Row's exported fields take
// the columns in order. No other query can run until it returns.
func Each[Row any](ctx context.Context, run *Run, query string, args pgx.NamedArgs, visit func(Row) error) error {
	rows, err := run.Tx.Query(ctx, query, args)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		row, err := pgx.RowToStructByPos[Row](rows)
		if err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Totals sums money, keeping each currency apart.
type Totals map[money.Currency]money.Money

// Add counts an amount towards its currency's total.
func (t Totals) Add(amount money.Money) {
	if amount.Currency != "" {
		t[amount.Currency] = t[amount.Currency].Add(amount)
	}
}

// String lists the totals: "12.00 EUR, 300 JPY".
func (t Totals) String() string {
	if len(t) == 0 {
		return "nothing"
	}
	var texts []string
	for _, currency := range slices.Sorted(maps.Keys(t)) {
		texts = append(texts, t[currency].String())
	}
	return strings.Join(texts, ", ")
}

func text[T ~string](value T) tabular.Cell { return tabular.Text(string(value)) }

func columns(of tabular.Type, names ...string) []tabular.Column {
	all := make([]tabular.Column, len(names))
	for i, name := range names {
		all[i] = tabular.Column{Name: name, Type: of}
	}
	return all
}
