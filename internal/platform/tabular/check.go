package tabular

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

var totalsLabel = regexp.MustCompile(`^(?i:(?:grand |sub-? ?)?totals?|sum|summe|gesamt|gesamtsumme|totaal|totale)(?: \(?[A-Z]{3}\)?)? ?:?$`)

// labelledTotals reports whether a row that is not blank starts with a word for "total".
func labelledTotals(rec record) bool {
	return totalsLabel.MatchString(rec.fields[slices.IndexFunc(rec.fields, field.filled)].text)
}

// check records every value that cannot be read, and deals with totals rows.
func (l *loader) check() {
	t := l.table
	for row := range t.Rows() {
		errs := row.errors()
		_, labelled := slices.BinarySearch(l.totalsLines, row.Line())
		last := row.index == t.Len()-1
		switch {
		case labelled && last && len(errs) > 0 && l.problems.count == 0 && row.sumsRowsAbove():
			// It cannot be data, and it adds up: leaving it out loses nothing.
			t.lines = t.lines[:row.index]
		case labelled && (last || len(errs) > 0):
			l.problems.Addf(row.Line(), "looks like a totals row; delete it, or if it is data, complete it and move it up")
		default:
			for _, err := range errs {
				l.problems.Addf(row.Line(), "%v", err)
			}
		}
	}
}

func (r Row) errors() []error {
	var errs []error
	for i, column := range r.table.columns {
		f := r.at(i)
		if !f.filled() {
			if column.Presence == Required {
				errs = append(errs, fmt.Errorf("%s is empty", column.Name))
			}
		} else if err := r.table.notation.check(f, column.Type); err != nil {
			errs = append(errs, fmt.Errorf("%s %s %w", column.Name, quote(f.text), err))
		}
	}
	return errs
}

func (n *notation) check(f field, as Type) (err error) {
	switch {
	case f.kind == brokenField:
		return errors.New("is a formula that failed or has no saved result; recalculate the workbook and save it again")
	case len(f.text) > MaxCellBytes:
		return fmt.Errorf("is longer than the limit of %d bytes", MaxCellBytes)
	case strings.Contains(f.text, "\x00"):
		return errors.New("has a NUL byte")
	}
	switch as {
	case TypeText:
		_, err = textOf(f)
	case TypeAmount:
		_, err = n.amount(f)
	case TypeInteger:
		_, err = n.integer(f)
	case TypePercent:
		_, err = n.percent(f)
	case TypeDate, TypeTime:
		_, err = n.time(f)
	case TypeBool:
		_, err = boolOf(f)
	}
	return err
}

// sumsRowsAbove reports whether the row has amounts, each the sum of its column.
func (r Row) sumsRowsAbove() bool {
	found := false
	for i, column := range r.table.columns {
		if column.Type != TypeAmount || !r.at(i).filled() {
			continue
		}
		sum := decimal.Zero
		for index := range r.index {
			sum = sum.Add(Row{r.table, index}.Amount(column.Name))
		}
		if stated, err := r.table.notation.amount(r.at(i)); err != nil || !stated.Equal(sum) {
			return false
		}
		found = true
	}
	return found
}
