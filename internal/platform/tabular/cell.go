package tabular

import (
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// Cell is a value to write. The zero Cell is empty, and suits any column.
type Cell struct {
	of     Type
	text   string // as CSV, JSON and the terminal spell it
	digits int32
	moment time.Time
}

// Empty is a cell with no value.
func Empty() Cell { return Cell{} }

// Text is a cell that stays text, whatever it holds.
func Text(text string) Cell { return Cell{text: text} }

// Amount is a number shown with its currency's digits after the point. An
// amount that has more keeps them: a report must not round.
func Amount(amount decimal.Decimal, digits int32) Cell {
	for !amount.Truncate(digits).Equal(amount) {
		digits++
	}
	return Cell{of: TypeAmount, text: amount.StringFixed(digits), digits: digits}
}

// Money is an amount with the digits of its currency, which it does not show.
func Money(m money.Money) Cell { return Amount(m.Amount, m.Currency.Digits()) }

// Integer is a whole number.
func Integer(n int64) Cell { return Cell{of: TypeInteger, text: strconv.FormatInt(n, 10)} }

// Bool is true or false.
func Bool(b bool) Cell { return Cell{of: TypeBool, text: strconv.FormatBool(b)} }

// Date is a calendar date. The zero date is an empty cell.
func Date(date clock.Date) Cell {
	if date.IsZero() {
		return Cell{}
	}
	return Cell{of: TypeDate, text: date.String(), moment: date.Start(time.UTC)}
}

// Time is a moment, shown to the second in t's own zone. The zero time is an
// empty cell.
func Time(t time.Time) Cell {
	if t.IsZero() {
		return Cell{}
	}
	return Cell{of: TypeTime, text: t.Format(time.RFC3339), moment: t.Truncate(time.Second)}
}

// String returns the value as CSV, JSON and the terminal spell it, unescaped.
func (c Cell) String() string { return c.text }
