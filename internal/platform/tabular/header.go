package tabular

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// headerSearchRows is how many rows that hold anything are tried as the header.
const headerSearchRows = 50

// header is a row taken as the headings of the wanted columns.
type header struct {
	source    source
	line      int
	positions []int // of each wanted column, or -1
	fields    int   // in the row, with empty ones at its end
	width     int   // up to the last heading
	matched   int
	missing   []string
	doubled   []string
}

func (h header) complete() bool { return h.matched > 0 && len(h.missing) == 0 }

func (h header) beats(other header) bool {
	if h.complete() != other.complete() {
		return h.complete()
	}
	return h.matched > other.matched
}

// findHeader picks the source, and the row in it, that names the columns.
func findHeader(sources []source, columns []Column) (header, error) {
	byHeading := map[string]int{}
	for i, column := range columns {
		for _, heading := range append([]string{column.Name}, column.Aliases...) {
			byHeading[headingKey(heading)] = i
		}
	}
	var best header
	var sheets []string
	for _, src := range sources {
		h, err := bestHeader(src, columns, byHeading)
		if err != nil {
			return header{}, err
		}
		if h.complete() && src.sheet != "" {
			sheets = append(sheets, src.sheet)
		}
		if h.beats(best) {
			best = h
		}
	}
	switch {
	case len(sheets) > 1:
		return header{}, fault.Invalid("sheet", "sheets %s all have the columns; set the sheet option to one of them", strings.Join(sheets, ", "))
	case best.matched == 0:
		return header{}, badFile("the file has no header row; it needs one that names the columns %s",
			strings.Join(matchHeader(record{}, columns, byHeading).missing, ", "))
	}
	var problems Problems
	for _, name := range best.missing {
		problems.Addf(best.line, "the header has no column %s", name)
	}
	for _, detail := range best.doubled {
		problems.Addf(best.line, "the header has column %s; remove or rename one", detail)
	}
	return best, problems.Err()
}

// bestHeader returns the first row with every needed column, or the nearest miss.
func bestHeader(src source, columns []Column, byHeading map[string]int) (header, error) {
	var best header
	tried := 0
	for rec, err := range src.records {
		if err != nil {
			return header{}, err
		}
		if rec.blank() {
			continue
		}
		if h := matchHeader(rec, columns, byHeading); h.beats(best) {
			best = h
		}
		if tried++; best.complete() || tried == headerSearchRows {
			break
		}
	}
	best.source = src
	return best, nil
}

func matchHeader(rec record, columns []Column, byHeading map[string]int) header {
	h := header{line: rec.line, fields: len(rec.fields), positions: slices.Repeat([]int{-1}, len(columns))}
	for position, f := range rec.fields {
		if !f.filled() {
			continue
		}
		h.width = position + 1
		i, ok := byHeading[headingKey(f.text)]
		switch {
		case !ok || rec.damage != "":
		case h.positions[i] >= 0:
			h.doubled = append(h.doubled, fmt.Sprintf("%q twice, as %s and %s", columns[i].Name, quote(rec.at(h.positions[i]).text), quote(f.text)))
		default:
			h.positions[i] = position
			h.matched++
		}
	}
	for i, column := range columns {
		if h.positions[i] < 0 && column.Presence != Optional {
			h.missing = append(h.missing, quote(column.Name))
		}
	}
	return h
}

// headingKey makes "External ID", "externalId" and "external_id" the same.
func headingKey(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}
