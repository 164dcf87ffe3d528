package tabular

import (
	"encoding/xml"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

var errStopped = errors.New("no more rows are wanted")

// records streams the rows of the sheet held in a part.
func (b *workbook) records(part string) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		var rec record
		err := b.walk(part, func(decoder *xml.Decoder, element xml.StartElement) error {
			switch element.Name.Local {
			case "row":
				if !yield(rec, nil) {
					return errStopped
				}
				rec = record{line: max(rec.line+1, atoi(attribute(element, "r"))), fields: rec.fields[:0]}
			case "c":
				return b.appendCell(&rec, decoder, element)
			}
			return nil
		})
		switch {
		case err == nil:
			yield(rec, nil)
		case !errors.Is(err, errStopped):
			yield(record{}, damaged(err))
		}
	}
}

func (b *workbook) appendCell(rec *record, decoder *xml.Decoder, element xml.StartElement) error {
	column := len(rec.fields) + 1
	if name := attribute(element, "r"); name != "" {
		var err error
		if column, _, err = excelize.CellNameToCoordinates(name); err != nil {
			return err
		}
	}
	if column <= len(rec.fields) || column > excelize.MaxColumns {
		return fmt.Errorf("the cells of row %d are out of order", rec.line)
	}
	cellType, style := attribute(element, "t"), atoi(attribute(element, "s"))
	text, hasFormula, err := elementText(decoder)
	if err != nil {
		return err
	}

	f := field{text: text}
	switch {
	case text == "" && hasFormula && cellType != "str":
		f = field{"=", brokenField}
	case text == "":
	case cellType == "s":
		index, err := strconv.Atoi(text)
		if err != nil || index < 0 || index >= len(b.strings) {
			return fmt.Errorf("row %d refers to text that is missing", rec.line)
		}
		f.text = b.strings[index]
	case cellType == "e":
		f.kind = brokenField
	case cellType == "b":
		f.text = strconv.FormatBool(text == "1" || text == "true")
	case cellType == "d":
		f.kind = dateField
	case cellType == "" || cellType == "n":
		f = b.number(text, style)
	}
	rec.fields = append(rec.fields, make([]field, column-len(rec.fields))...)
	rec.fields[column-1] = f
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}

// elementText consumes a cell or a shared string and returns its value: the
// runs of rich text joined, without the formula and the phonetic hints.
func elementText(decoder *xml.Decoder) (text string, hasFormula bool, err error) {
	var value strings.Builder
	inValue := false
	for depth := 1; depth > 0; {
		token, err := decoder.Token()
		if err != nil {
			return "", false, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			if name == "rPh" {
				if err := decoder.Skip(); err != nil {
					return "", false, err
				}
				continue
			}
			depth++
			inValue, hasFormula = name == "v" || name == "t", hasFormula || name == "f"
		case xml.EndElement:
			depth--
			inValue = false
		case xml.CharData:
			if inValue {
				value.Write(token)
			}
		}
	}
	return trim(unescapeXLSX(value.String())), hasFormula, nil
}

// xlsxEscape is how a workbook holds a character that XML cannot: _x000D_.
var xlsxEscape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescapeXLSX(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return xlsxEscape.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16) // The pattern checked it.
		return string(rune(code))
	})
}

// numberFormat is what a cell's format says about the meaning of its number.
type numberFormat struct {
	date, percent bool
	width         int // digits shown by a format such as 00000, which ids rely on
}

// formatLiterals are the parts of a format code that say nothing of the number.
var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)|[A-Z]{3} | [A-Z]{3}\b`)

func (b *workbook) loadFormats(part string) error {
	var styles struct {
		Custom []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			FormatID int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := b.decodePart(part, &styles); err != nil {
		return err
	}
	custom := map[int]numberFormat{}
	for _, format := range styles.Custom {
		if strings.Trim(format.Code, "0") == "" {
			custom[format.ID] = numberFormat{width: min(len(format.Code), floatDigits)}
		} else {
			code := formatLiterals.ReplaceAllString(format.Code, "")
			custom[format.ID] = numberFormat{date: strings.ContainsAny(code, "dmyDMY"), percent: strings.Contains(code, "%")}
		}
	}
	for _, cell := range styles.Cells {
		id := cell.FormatID
		format, ok := custom[id]
		if !ok { // The built-in formats, East Asian dates included.
			format.percent = id == 9 || id == 10
			format.date = 14 <= id && id <= 22 || 27 <= id && id <= 36 || 45 <= id && id <= 47 || 50 <= id && id <= 58
		}
		b.formats = append(b.formats, format)
	}
	return nil
}

func (b *workbook) number(text string, style int) field {
	var format numberFormat
	if 0 <= style && style < len(b.formats) {
		format = b.formats[style]
	}
	if format.date {
		return field{serialDate(text, b.date1904), dateField}
	}
	if format.percent {
		return field{text, percentField}
	}
	if len(text) < format.width && isDigits(text) {
		text = strings.Repeat("0", format.width-len(text)) + text
	}
	return field{text, numberField}
}

// serialDate spells a workbook's count of days in ISO 8601. A number that is no
// plausible date, such as a year or a bare time of day, comes back as it was.
func serialDate(text string, date1904 bool) string {
	const earliest, latest = 20_000, 2_958_466 // 1954 and the end of 9999
	serial, err := strconv.ParseFloat(text, 64)
	if plausible := err == nil && earliest <= serial && serial < latest; !plausible {
		return text
	}
	date, err := excelize.ExcelDateToTime(serial, date1904)
	if err != nil {
		return text
	}
	return date.Round(time.Second).Format(time.DateTime)
}
