package tabular

import (
	"bufio"
	"encoding/csv"
	"io"
)

type csvEncoder struct {
	out    *csv.Writer
	fields []string
}

func startCSV(w io.Writer, _ string, columns []Column) (encoder, error) {
	e := &csvEncoder{out: csv.NewWriter(bufio.NewWriterSize(w, writeBuffer)), fields: make([]string, len(columns))}
	return e, e.row(headings(columns))
}

func (e *csvEncoder) row(cells []Cell) error {
	for i, cell := range cells {
		e.fields[i] = cell.text
		if cell.of == TypeText {
			e.fields[i] = guardFormula(cell.text)
		}
	}
	return e.out.Write(e.fields)
}

func (e *csvEncoder) finish([]string) error {
	e.out.Flush()
	return e.out.Error()
}
