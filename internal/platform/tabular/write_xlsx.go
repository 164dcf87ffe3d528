package tabular

import (
	"archive/zip"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

var xlsxWidths = [...]float64{TypeText: 30, TypeAmount: 16, TypeInteger: 10, TypeDate: 12, TypeTime: 20, TypeBool: 8}

type xlsxEncoder struct {
	out     io.Writer
	title   string
	columns []Column

	file    *excelize.File
	bold    int
	styles  map[string]int // by number format
	stream  *excelize.StreamWriter
	sheets  int
	line    int // the last one written on this sheet
	maxLine int
}

func startXLSX(w io.Writer, title string, columns []Column) (encoder, error) {
	e := &xlsxEncoder{
		out: w, title: title, columns: columns,
		file: excelize.NewFile(), styles: map[string]int{}, maxLine: excelize.TotalRows,
	}
	var err error
	if e.bold, err = e.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}}); err != nil {
		return nil, err
	}
	return e, e.startDataSheet()
}

func (e *xlsxEncoder) startSheet(name string) (err error) {
	if e.stream != nil {
		if err := e.stream.Flush(); err != nil {
			return err
		}
	}
	if _, err := e.file.NewSheet(name); err != nil {
		return err
	}
	e.line = 0
	e.stream, err = e.file.NewStreamWriter(name)
	return err
}

// startDataSheet starts a sheet with the title and headings frozen at its top.
func (e *xlsxEncoder) startDataSheet() error {
	e.sheets++
	if err := e.startSheet("Sheet" + strconv.Itoa(e.sheets)); err != nil {
		return err
	}
	var top [][]any
	if e.title != "" {
		top = append(top, []any{excelize.Cell{StyleID: e.bold, Value: e.title}})
	}
	names := make([]any, len(e.columns))
	for i, column := range e.columns {
		names[i] = excelize.Cell{StyleID: e.bold, Value: column.Name}
		if err := e.stream.SetColWidth(i+1, i+1, max(xlsxWidths[column.Type], float64(len(column.Name)+2))); err != nil {
			return err
		}
	}
	top = append(top, names)
	frozen := &excelize.Panes{Freeze: true, YSplit: len(top), TopLeftCell: "A" + strconv.Itoa(len(top)+1), ActivePane: "bottomLeft"}
	if err := e.stream.SetPanes(frozen); err != nil {
		return err
	}
	for _, values := range top {
		if err := e.append(values...); err != nil {
			return err
		}
	}
	return nil
}

func (e *xlsxEncoder) append(values ...any) error {
	e.line++
	return e.stream.SetRow("A"+strconv.Itoa(e.line), values)
}

func (e *xlsxEncoder) row(cells []Cell) error {
	if e.line >= e.maxLine {
		if err := e.startDataSheet(); err != nil {
			return err
		}
	}
	values := make([]any, len(cells))
	for i, cell := range cells {
		if cell.text == "" {
			continue
		}
		value, format := xlsxValue(cell)
		style, err := e.style(format)
		if err != nil {
			return err
		}
		values[i] = excelize.Cell{StyleID: style, Value: value}
	}
	return e.append(values...)
}

// xlsxValue returns a cell's value and number format.
func xlsxValue(cell Cell) (value any, format string) {
	switch cell.of {
	case TypeAmount, TypeInteger:
		// A float gives back 15 digits exactly. A longer number stays text.
		digits := strings.TrimLeft(strings.Replace(cell.text, ".", "", 1), "-0")
		if number, err := strconv.ParseFloat(cell.text, 64); err == nil && len(digits) <= floatDigits {
			return number, strings.TrimSuffix("#,##0."+strings.Repeat("0", int(max(cell.digits, 0))), ".")
		}
	case TypeDate:
		return cell.moment, "yyyy-mm-dd"
	case TypeTime:
		return cell.moment, "yyyy-mm-dd hh:mm:ss"
	case TypeBool:
		return cell.text == "true", "General"
	case TypeText:
	}
	// The text format keeps it from becoming a formula even when it is edited.
	return cell.text, "@"
}

func (e *xlsxEncoder) style(format string) (int, error) {
	if style, ok := e.styles[format]; ok {
		return style, nil
	}
	style, err := e.file.NewStyle(&excelize.Style{CustomNumFmt: new(format)})
	if err != nil {
		return 0, fmt.Errorf("add number format %q: %w", format, err)
	}
	e.styles[format] = style
	return style, nil
}

func (e *xlsxEncoder) finish(notes []string) error {
	// Notes get their own sheet, so that sorting and summing meet only rows.
	if len(notes) > 0 {
		if err := e.startSheet("Notes"); err != nil {
			return err
		}
	}
	for _, note := range notes {
		if err := e.append(note); err != nil {
			return err
		}
	}
	if err := e.stream.Flush(); err != nil {
		return err
	}
	// Left to itself, excelize gathers the whole archive in memory first.
	e.file.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(e.out) })
	return e.file.Write(io.Discard)
}

// Close removes the temporary files of sheets too large for memory.
func (e *xlsxEncoder) Close() error { return e.file.Close() }
