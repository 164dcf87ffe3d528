package tabular

import (
	"fmt"
	"io"
	"strings"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// Format is a way to write a table.
type Format string

// The formats.
const (
	Terminal Format = "table"
	CSV      Format = "csv"
	XLSX     Format = "xlsx"
	JSON     Format = "json"
)

var formats = map[Format]struct {
	contentType, extension string
	start                  func(w io.Writer, title string, columns []Column) (encoder, error)
}{
	Terminal: {"text/plain; charset=utf-8", ".txt", startTerminal},
	CSV:      {"text/csv; charset=utf-8", ".csv", startCSV},
	XLSX:     {"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ".xlsx", startXLSX},
	JSON:     {"application/json", ".json", startJSON},
}

// ParseFormat reads a format's name, in any case.
func ParseFormat(name string) (Format, error) {
	format := Format(strings.ToLower(name))
	if _, ok := formats[format]; !ok {
		return "", fault.Invalid("format", "format must be table, csv, xlsx or json, not %q", name)
	}
	return format, nil
}

// ContentType returns the format's media type.
func (f Format) ContentType() string { return formats[f].contentType }

// Extension returns the ending of a file name, with its dot.
func (f Format) Extension() string { return formats[f].extension }

const writeBuffer = 64 << 10

// encoder writes one format. One that holds resources is also an io.Closer.
type encoder interface {
	row(cells []Cell) error
	finish(notes []string) error
}

// Writer streams a table. Defer Close, write the rows, then call Finish.
type Writer struct {
	encoder encoder
	columns []Column
}

// NewWriter starts a table. The title, which may be empty, appears on the
// terminal and in XLSX.
func NewWriter(w io.Writer, format Format, title string, columns []Column) (*Writer, error) {
	format, err := ParseFormat(string(format))
	if err != nil {
		return nil, err
	}
	enc, err := formats[format].start(w, title, columns)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", format, err)
	}
	return &Writer{encoder: enc, columns: columns}, nil
}

// Row writes one cell for each column, either empty or of the column's type.
func (w *Writer) Row(cells ...Cell) error {
	if len(cells) != len(w.columns) {
		return fmt.Errorf("tabular: row has %d cells for %d columns", len(cells), len(w.columns))
	}
	for i, cell := range cells {
		if cell.text != "" && cell.of != w.columns[i].Type {
			return fmt.Errorf("tabular: cell of the wrong type in column %q", w.columns[i].Name)
		}
	}
	return w.encoder.row(cells)
}

// Finish completes the output with summary notes, such as totals. CSV, which
// holds only rows, leaves them out.
func (w *Writer) Finish(notes ...string) error { return w.encoder.finish(notes) }

// Close removes temporary files. It writes nothing, so a table that failed
// halfway is not made to look complete.
func (w *Writer) Close() error {
	if closer, ok := w.encoder.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

func headings(columns []Column) []Cell {
	cells := make([]Cell, len(columns))
	for i, column := range columns {
		cells[i] = Text(column.Name)
	}
	return cells
}
