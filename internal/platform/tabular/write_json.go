package tabular

import (
	"bufio"
	"encoding/json"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

type jsonEncoder struct {
	out     *bufio.Writer
	keys    [][]byte
	started bool
}

func startJSON(w io.Writer, _ string, columns []Column) (encoder, error) {
	e := &jsonEncoder{out: bufio.NewWriterSize(w, writeBuffer)}
	for _, column := range columns {
		e.keys = append(e.keys, append(appendJSONString(nil, column.Name), ':'))
	}
	_, err := e.out.WriteString(`{"data":[`)
	return e, err
}

func (e *jsonEncoder) row(cells []Cell) error {
	line := e.out.AvailableBuffer()
	if e.started {
		line = append(line, ',')
	}
	e.started = true
	line = append(line, "\n{"...)
	for i, cell := range cells {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(line, e.keys[i]...)
		switch {
		case cell.text == "":
			line = append(line, "null"...)
		case cell.of == TypeInteger || cell.of == TypeBool:
			line = append(line, cell.text...)
		default:
			line = appendJSONString(line, cell.text)
		}
	}
	_, err := e.out.Write(append(line, '}'))
	return err
}

func (e *jsonEncoder) finish(notes []string) error {
	end := []byte("\n]")
	if len(notes) > 0 {
		list, err := json.Marshal(notes)
		if err != nil {
			return err
		}
		end = append(append(end, `,"notes":`...), list...)
	}
	if _, err := e.out.Write(append(end, "}\n"...)); err != nil {
		return err
	}
	return e.out.Flush()
}

func appendJSONString(to []byte, text string) []byte {
	to, _ = jsontext.AppendQuote(to, text) // it has replaced the bad UTF-8 that it reports
	return to
}
