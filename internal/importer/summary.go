package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// Summary is what a file holds, and what importing it added, or would add.
type Summary struct {
	Totals  []Total // by currency
	Overdue int     // the new services that wait for an operator
}

// Total is the control total of one currency: of balances, or of services' own prices.
type Total struct {
	Currency money.Currency
	Rows     int
	New      int         // the rows that no earlier import had
	Sum      money.Money // of all the rows
	Debt     money.Money // the part of Sum that is below zero
	Added    money.Money // the part of Sum that is new
}

// New returns how many rows no earlier import had.
func (s *Summary) New() (rows int) {
	for _, total := range s.Totals {
		rows += total.New
	}
	return rows
}

func (s *Summary) String() string {
	parts := make([]string, len(s.Totals))
	for i, total := range s.Totals {
		parts[i] = fmt.Sprintf("%d of %d rows new, for %s", total.New, total.Rows, total.Added)
	}
	return strings.Join(parts, "; ")
}

func (s *Summary) count(amount money.Money, isNew bool) {
	in := amount.Currency
	i, found := slices.BinarySearchFunc(s.Totals, in, func(t Total, in money.Currency) int { return cmp.Compare(t.Currency, in) })
	if !found {
		s.Totals = slices.Insert(s.Totals, i, Total{Currency: in, Sum: money.Zero(in), Debt: money.Zero(in), Added: money.Zero(in)})
	}
	total := &s.Totals[i]
	total.Rows, total.Sum = total.Rows+1, total.Sum.Add(amount)
	if amount.IsNegative() {
		total.Debt = total.Debt.Add(amount)
	}
	if isNew {
		total.New, total.Added = total.New+1, total.Added.Add(amount)
	}
}

// ParseExpected reads totals like "EUR=80.00".
func ParseExpected(texts []string) ([]money.Money, error) {
	const field = "expect"
	expected := make([]money.Money, len(texts))
	for i, text := range texts {
		code, sum, paired := strings.Cut(text, "=")
		if !paired {
			return nil, fault.Invalid(field, "%.40q is not a total like EUR=80.00", text)
		}
		currency, err := money.ParseCurrency(field, code)
		if err != nil {
			return nil, err
		}
		if expected[i], err = money.Parse(field, sum, currency); err != nil {
			return nil, err
		}
	}
	return expected, nil
}

// match refuses a file whose totals are not the expected ones, if any are.
func (s *Summary) match(expected []money.Money) error {
	if len(expected) == 0 {
		return nil
	}
	var differences []string
	sums := map[money.Currency]money.Money{}
	for _, total := range s.Totals {
		sums[total.Currency] = total.Sum
		if !slices.ContainsFunc(expected, func(m money.Money) bool { return m.Currency == total.Currency }) {
			differences = append(differences, fmt.Sprintf("the file totals %s, and no %s was expected", total.Sum, total.Currency))
		}
	}
	for _, want := range expected {
		if sum := money.Zero(want.Currency).Add(sums[want.Currency]); sum.Cmp(want) != 0 {
			differences = append(differences, fmt.Sprintf("the file totals %s, not the expected %s", sum, want))
		}
	}
	if len(differences) > 0 {
		return fault.Refused("totals_differ", "%s", strings.Join(differences, "\n"))
	}
	return nil
}
