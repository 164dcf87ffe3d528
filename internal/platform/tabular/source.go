package tabular

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// source is one way to take a file as rows: a sheet of a workbook, or CSV text
// split on one delimiter. Its records can be gone through more than once.
type source struct {
	sheet    string // quoted for messages; empty for CSV
	date1904 bool   // whether date serials count from 1904
	records  iter.Seq2[record, error]
}

// record is a row of a source. Its fields are good until the next record.
type record struct {
	line   int
	fields []field
	// damage says why the row could not be split. Later rows may be sound.
	damage string
}

type fieldKind uint8

// CSV has only text. The other kinds are a workbook's cells.
const (
	textField    fieldKind = iota
	numberField            // a float, as the workbook stores it
	percentField           // a number formatted as a percentage: 0.21 is shown as 21%
	dateField              // a number formatted as a date, spelled in ISO 8601
	brokenField            // an error such as #REF!, or a formula never calculated
)

type field struct {
	text string
	kind fieldKind
}

func (f field) filled() bool { return f.text != "" }

func (r record) blank() bool {
	return r.damage == "" && !slices.ContainsFunc(r.fields, field.filled)
}

// at returns the field at a position, which is empty if the row has none there.
func (r record) at(position int) field {
	if position < 0 || position >= len(r.fields) {
		return field{}
	}
	return r.fields[position]
}

// trim removes spaces, and the invisible characters that pasting leaves behind.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}
