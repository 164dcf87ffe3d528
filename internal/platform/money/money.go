// Package money is exact decimal amounts in ISO 4217 currencies.
package money

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/bojanz/currency"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// Currency is an upper-case ISO 4217 code.
type Currency string

// ParseCurrency accepts an ISO 4217 code in either case.
func ParseCurrency(field, code string) (Currency, error) {
	upper := strings.ToUpper(code)
	if _, known := currency.GetDigits(upper); !known || upper == "" {
		return "", fault.Invalid(field, "%q is not an ISO 4217 currency code", code)
	}
	return Currency(upper), nil
}

// Digits returns the currency's decimal places: 2 for EUR, 0 for JPY.
func (c Currency) Digits() int32 {
	digits, _ := currency.GetDigits(string(c))
	return int32(digits)
}

// ScanText implements pgtype.TextScanner, so that an outer join may leave it empty.
func (c *Currency) ScanText(text pgtype.Text) error {
	*c = Currency(text.String)
	return nil
}

// Money is an amount in a currency. In JSON it is the amount alone, as a string
// with the currency's digits: the document names the currency once, beside it.
type Money struct {
	Amount   decimal.Decimal
	Currency Currency
}

// New returns amount in the given currency, unrounded.
func New(amount decimal.Decimal, in Currency) Money { return Money{Amount: amount, Currency: in} }

// Zero returns nothing of the given currency.
func Zero(in Currency) Money { return Money{Currency: in} }

// No exponents and a bounded length: "1e999999999" must not become a number.
var plainDecimal = regexp.MustCompile(`^-?[0-9]{1,15}(\.[0-9]{1,12})?$`)

// ParseDecimal reads a plain decimal such as "12.50" or "-3".
func ParseDecimal(field, text string) (decimal.Decimal, error) {
	if !plainDecimal.MatchString(text) {
		return decimal.Decimal{}, fault.Invalid(field,
			`%.40q is not a decimal like "12.50", with at most 15 digits before the point and 12 after`, text)
	}
	return decimal.RequireFromString(text), nil
}

// Parse reads an amount of either sign that the currency can hold exactly.
func Parse(field, text string, in Currency) (Money, error) {
	amount, err := ParseDecimal(field, text)
	if err != nil {
		return Money{}, err
	}
	if -amount.Exponent() > in.Digits() {
		return Money{}, fault.Invalid(field, "%s has too many decimal places: %s has %d", text, in, in.Digits())
	}
	return New(amount, in), nil
}

// ParsePositive is Parse for an amount that must be above zero.
func ParsePositive(field, text string, in Currency) (Money, error) {
	parsed, err := Parse(field, text, in)
	if err == nil && !parsed.IsPositive() {
		return Money{}, fault.Invalid(field, "must be more than zero, not %s", text)
	}
	return parsed, err
}

// Add returns m + other.
func (m Money) Add(other Money) Money { return New(m.Amount.Add(other.Amount), m.shared(other)) }

// Sub returns m - other.
func (m Money) Sub(other Money) Money { return New(m.Amount.Sub(other.Amount), m.shared(other)) }

// Neg returns -m.
func (m Money) Neg() Money { return New(m.Amount.Neg(), m.Currency) }

// Times returns m multiplied by a count.
func (m Money) Times(n int) Money {
	if n == 1 { // as most counts are, and decimals allocate
		return m
	}
	return New(m.Amount.Mul(decimal.NewFromInt(int64(n))), m.Currency)
}

// Share returns m * part / whole, rounded half up, once, to the currency's digits.
func (m Money) Share(part, whole decimal.Decimal) Money {
	return New(m.Amount.Mul(part).DivRound(whole, m.Currency.Digits()), m.Currency)
}

var hundred = decimal.NewFromInt(100)

// Percent returns rate per cent of m, rounded half up.
func (m Money) Percent(rate decimal.Decimal) Money { return m.Share(rate, hundred) }

// Cmp returns -1, 0 or 1 as m is less than, equal to or more than other.
func (m Money) Cmp(other Money) int {
	m.shared(other)
	return m.Amount.Cmp(other.Amount)
}

// IsZero reports whether the amount is zero.
func (m Money) IsZero() bool { return m.Amount.IsZero() }

// IsPositive reports whether the amount is above zero.
func (m Money) IsPositive() bool { return m.Amount.IsPositive() }

// IsNegative reports whether the amount is below zero.
func (m Money) IsNegative() bool { return m.Amount.IsNegative() }

// Fits reports whether the currency's digits hold the amount exactly.
func (m Money) Fits() bool { return m.Amount.Equal(m.Amount.Truncate(m.Currency.Digits())) }

// Text returns the amount with the currency's digits, or more where it has
// them, as a supplier's cost may: it never rounds.
func (m Money) Text() string {
	if !m.Fits() {
		return m.Amount.String()
	}
	return m.Amount.StringFixed(m.Currency.Digits())
}

// String returns the amount and its currency, for people: "12.50 EUR".
func (m Money) String() string { return m.Text() + " " + string(m.Currency) }

// MarshalText implements encoding.TextMarshaler.
func (m Money) MarshalText() ([]byte, error) { return []byte(m.Text()), nil }

// UnmarshalText reads the amount and leaves the currency to the caller.
func (m *Money) UnmarshalText(text []byte) (err error) {
	m.Amount, err = ParseDecimal("amount", string(text))
	return err
}

// shared returns the currency of both. Input is checked at the edges, so a
// mismatch here is a bug, and a panic is better than a wrong sum. The zero
// Money goes with any currency.
func (m Money) shared(other Money) Currency {
	switch {
	case m.Currency == other.Currency, other.Currency == "" && other.IsZero():
		return m.Currency
	case m.Currency == "" && m.IsZero():
		return other.Currency
	}
	panic(fmt.Sprintf("money: cannot combine %s with %s", m, other))
}
