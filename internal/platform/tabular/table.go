package tabular

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/clock"
)

// Table is a file that was read without error.
type Table struct {
	columns  []Column
	notation *notation
	lines    []int

	// Fields lie end to end, row by row, and are parsed when asked for. That
	// takes a fraction of the memory of parsed values.
	text  strings.Builder
	ends  []int
	kinds []fieldKind
}

func (t *Table) append(f field) {
	t.text.WriteString(f.text)
	t.ends = append(t.ends, t.text.Len())
	t.kinds = append(t.kinds, f.kind)
}

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.lines) }

// Rows yields the rows in the file's order, as often as it is called.
func (t *Table) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for index := range t.Len() {
			if !yield(Row{t, index}) {
				return
			}
		}
	}
}

// Row is a row of a table. Its methods take a column's declared name, and panic
// if no such column of that type was declared. An empty cell, which a required
// column never has, gives the zero value; Has tells it from a real zero.
type Row struct {
	table *Table
	index int
}

// Line returns the row's line in a CSV file, or its row number in a sheet.
func (r Row) Line() int { return r.table.lines[r.index] }

// Has reports whether the row has a value in the column.
func (r Row) Has(column string) bool { return r.at(r.table.position(column)).filled() }

// Text returns text without surrounding space.
func (r Row) Text(column string) string { return value(r, column, TypeText, textOf) }

// Amount returns an amount exactly as written. Whether its currency allows that
// many decimal places is for the caller to check.
func (r Row) Amount(column string) decimal.Decimal {
	return value(r, column, TypeAmount, r.table.notation.amount)
}

// Sign returns the currency sign or code written beside an amount. Callers
// should refuse one that does not fit the row's currency.
func (r Row) Sign(column string) Sign { return signOf(r.field(column, TypeAmount)) }

// Integer returns a whole number.
func (r Row) Integer(column string) int64 {
	return value(r, column, TypeInteger, r.table.notation.integer)
}

// Percent returns a percentage: 21 for 21%.
func (r Row) Percent(column string) decimal.Decimal {
	return value(r, column, TypePercent, r.table.notation.percent)
}

// Bool returns a truth value.
func (r Row) Bool(column string) bool { return value(r, column, TypeBool, boolOf) }

// Date returns a date. A moment falls on the date that it has in the options'
// location, unless it is written as a midnight: that is how programs export a date.
func (r Row) Date(column string) clock.Date {
	t := value(r, column, TypeDate, r.table.notation.time)
	if t.IsZero() {
		return clock.Date{}
	}
	if written := clock.NewDate(t.Date()); t.Equal(written.Start(t.Location())) {
		return written
	}
	return clock.DateOf(t, r.table.notation.location)
}

// Time returns a moment in UTC. A date alone stands for its midnight.
func (r Row) Time(column string) time.Time {
	return value(r, column, TypeTime, r.table.notation.time).UTC()
}

func value[T any](r Row, column string, as Type, parse func(field) (T, error)) T {
	var v T
	if f := r.field(column, as); f.filled() {
		v, _ = parse(f) // Read has checked every field.
	}
	return v
}

func (r Row) field(column string, as Type) field {
	position := r.table.position(column)
	if r.table.columns[position].Type != as {
		panic(fmt.Sprintf("tabular: column %q was declared with another type", column))
	}
	return r.at(position)
}

func (r Row) at(position int) field {
	t := r.table
	i, start := r.index*len(t.columns)+position, 0
	if i > 0 {
		start = t.ends[i-1]
	}
	return field{t.text.String()[start:t.ends[i]], t.kinds[i]}
}

func (t *Table) position(column string) int {
	position := slices.IndexFunc(t.columns, func(c Column) bool { return c.Name == column })
	if position < 0 {
		panic(fmt.Sprintf("tabular: column %q was not declared", column))
	}
	return position
}
