package tabular

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Read reads a CSV or XLSX file, told apart by its content, and returns the
// wanted columns. A file with any error gives no table, but an invalid-input
// fault that lists the first problems by line.
func Read(r io.Reader, columns []Column, opts Options) (*Table, error) {
	notation, err := newNotation(opts)
	if err != nil {
		return nil, err
	}
	sources, err := openSources(r, opts)
	if err != nil {
		return nil, err
	}
	head, err := findHeader(sources, columns)
	if err != nil {
		return nil, err
	}
	l := loader{header: head, table: &Table{columns: columns, notation: notation}}
	if err := l.load(); err != nil {
		return nil, err
	}
	// Values are judged only now, as the last row may settle how to read the first.
	l.check()
	if err := l.problems.Err(); err != nil {
		return nil, err
	}
	return l.table, nil
}

func openSources(r io.Reader, opts Options) ([]source, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the file: %w", err)
	case len(data) > MaxFileBytes:
		return nil, tooLarge("the file is larger than the limit of %d MiB; split it", MaxFileBytes>>20)
	case len(data) == 0:
		return nil, badFile("the file is empty")
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return xlsxSources(data, opts.Sheet)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, badFile("the file is an old XLS workbook or has a password; save it as XLSX or CSV without one")
	}
	return csvSources(data, opts.Encoding)
}

// loader fills a table from the rows below a header.
type loader struct {
	header   header
	table    *Table
	problems Problems

	firstRowFields int
	totalsLines    []int // of the rows labelled as totals, ascending
}

func (l *loader) load() error {
	rows := 0
	for rec, err := range l.header.source.records {
		if err != nil {
			return err
		}
		if rec.line <= l.header.line || rec.blank() {
			continue
		}
		if rows++; rows > MaxRows {
			return tooLarge("the file has more than the limit of %d rows; split it", MaxRows)
		}
		// A workbook can repeat one long text in every cell at almost no cost.
		if l.table.text.Len() > 2*MaxFileBytes {
			return tooLarge("the file holds more than the limit of %d MiB of text; split it", 2*MaxFileBytes>>20)
		}
		if rows == 1 {
			l.firstRowFields = len(rec.fields)
		}
		switch {
		case rec.damage != "":
			l.problems.Addf(rec.line, "%s", rec.damage)
		case l.header.source.sheet == "" && l.shifted(rec):
			l.problems.Addf(rec.line, "has %d fields where the header has %d; put quotes around a value that holds the delimiter, such as a decimal comma",
				len(rec.fields), l.header.width)
		default:
			l.add(rec)
		}
	}
	return nil
}

// shifted reports whether a CSV row has more fields than it should. Empty ones
// at the end pass only where they are clearly the file's habit.
func (l *loader) shifted(rec record) bool {
	if len(rec.fields) <= l.header.width {
		return false
	}
	if slices.ContainsFunc(rec.fields[l.header.width:], field.filled) {
		return true
	}
	if len(rec.fields) <= l.header.fields {
		return false
	}
	for i, position := range l.header.positions {
		whole := strings.TrimPrefix(rec.at(position).text, "-")
		if as := l.table.columns[i].Type; (as == TypeAmount || as == TypePercent) && isDigits(whole) && isDigits(rec.at(position+1).text) {
			return true
		}
	}
	return len(rec.fields) != l.firstRowFields
}

// add stores a row's wanted fields and takes them as evidence of the notation.
func (l *loader) add(rec record) {
	t := l.table
	if labelledTotals(rec) {
		l.totalsLines = append(l.totalsLines, rec.line)
	}
	t.lines = append(t.lines, rec.line)
	for i, column := range t.columns {
		f := rec.at(l.header.positions[i])
		f.text = f.text[:min(len(f.text), MaxCellBytes+1)] // enough for check to refuse it
		switch {
		case !f.filled():
		case column.Type.numeric() && f.kind == textField:
			if spelled, err := spellAmount(withoutPercentSign(f.text)); err == nil {
				t.notation.decimalMark.observe(spelled.digits.valid, rec.line, f.text)
			}
		case column.Type == TypeDate || column.Type == TypeTime:
			if f.kind == numberField {
				f.text = serialDate(f.text, l.header.source.date1904)
			}
			if spelled, err := spellTime(f.text); err == nil {
				t.notation.dateOrder.observe(spelled.days.valid, rec.line, f.text)
			}
		}
		t.append(f)
	}
}
