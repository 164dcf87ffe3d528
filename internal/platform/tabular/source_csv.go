package tabular

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// maxLineBytes keeps one endless row from costing many times the file's size.
const maxLineBytes = 1 << 20

// sepLine is how a file tells Excel its delimiter.
var sepLine = regexp.MustCompile(`^(?i)"?sep=([,;\t|:^~])"?\r?\n`)

// csvSources offers the text split on each delimiter it might use. The right
// one is the one under which the header appears.
func csvSources(data []byte, encodingName string) ([]source, error) {
	text, err := decode(data, encodingName)
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(text, []byte("\n")) { // Excel for Mac ends lines with CR alone.
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	if err := checkLines(text); err != nil {
		return nil, err
	}
	delimiters := ",;\t|"
	if m := sepLine.FindSubmatch(text); m != nil {
		delimiters = string(m[1])
	}
	var sources []source
	for _, delimiter := range delimiters {
		sources = append(sources, source{records: csvRecords(text, delimiter)})
	}
	return sources, nil
}

func decode(data []byte, encodingName string) ([]byte, error) {
	declared := encoding.Nop
	if encodingName != "" {
		var err error
		if declared, err = htmlindex.Get(encodingName); err != nil {
			return nil, fault.Invalid("encoding", "%q is not a known encoding; try utf-8, utf-16le or windows-1252", encodingName)
		}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(declared.NewDecoder()), data)
	if err != nil {
		return nil, badFile("the file is not valid text: %v", err)
	}
	return text, nil
}

func checkLines(text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		switch {
		case len(line) > maxLineBytes:
			return badFile("line %d: longer than the limit of %d MiB", number, maxLineBytes>>20)
		case bytes.IndexByte(line, 0) >= 0:
			return badFile("line %d: has a NUL byte, so this is not CSV text; if it is UTF-16, set the encoding option to utf-16le", number)
		case bytes.ContainsRune(line, utf8.RuneError):
			return badFile("line %d: has bytes that are not valid text; save the file as UTF-8, or set the encoding option, for example to windows-1252", number)
		}
	}
	return nil
}

func csvRecords(text []byte, delimiter rune) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		reader := newCSVReader(text, delimiter)
		var fields []field
		for {
			start := reader.InputOffset()
			values, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			var rec record
			if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
				rec.line = parseErr.StartLine
			} else {
				rec.line, _ = reader.FieldPos(0)
			}
			if errors.Is(err, csv.ErrBareQuote) {
				// A quote within a field (19" rack) is harmless. Leniency is for this
				// row only: over a whole file it lets an open quote swallow rows.
				lenient := newCSVReader(text[start:reader.InputOffset()], delimiter)
				lenient.LazyQuotes = true
				values, err = lenient.Read()
			}
			if err != nil {
				rec.damage = `a quoted field does not end with its closing quote; a quote inside one is written twice ("")`
			}
			fields = fields[:0]
			for _, value := range values {
				fields = append(fields, field{text: unguardFormula(trim(value))})
			}
			rec.fields = fields
			if !yield(rec, nil) {
				return
			}
		}
	}
}

func newCSVReader(text []byte, delimiter rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = delimiter != '\t' // which would count as space
	return reader
}
