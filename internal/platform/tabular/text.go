package tabular

import (
	"errors"
	"regexp"
	"strings"
)

// A spreadsheet runs a CSV field that starts with one of these. Where it splits
// on semicolons or tabs instead of commas, a field also starts after those and
// after a line break, whatever our quoting says.
const formulaStarts, fieldEnds = "=+-@", ";\t\r\n"

var guarded = regexp.MustCompile(`(^|[;\t\r\n])'([ '"]*[=+\-@])`)

// guardFormula puts an apostrophe wherever a formula could start.
func guardFormula(text string) string {
	for start := 0; ; {
		if field := strings.TrimLeft(text[start:], ` '"`); field != "" && strings.IndexByte(formulaStarts, field[0]) >= 0 {
			text = text[:start] + "'" + text[start:]
		}
		length := strings.IndexAny(text[start:], fieldEnds)
		if length < 0 {
			return text
		}
		start += length + 1
	}
}

// unguardFormula undoes guardFormula, and the ="00123" with which other
// programs make a spreadsheet keep leading zeros.
func unguardFormula(text string) string {
	if len(text) > 2 && strings.HasPrefix(text, `="`) && strings.IndexByte(text[2:], '"') == len(text)-3 {
		return text[2 : len(text)-1]
	}
	if !strings.Contains(text, "'") {
		return text
	}
	return guarded.ReplaceAllString(text, "$1$2")
}

func textOf(f field) (string, error) {
	switch f.kind {
	case numberField:
		if isDigits(f.text) && len(f.text) <= floatDigits {
			return f.text, nil // with any leading zeros that its format shows
		}
		number, err := spreadsheetNumber(f.text)
		return number.String(), err
	case percentField:
		return "", errPercentage
	case dateField:
		return "", errors.New("was turned into a date by the spreadsheet; enter it as text")
	case textField, brokenField:
	}
	if isScientific(f.text) {
		return "", errScientific
	}
	return f.text, nil
}

func boolOf(f field) (bool, error) {
	switch strings.ToLower(f.text) {
	case "true", "t", "yes", "y", "1", "on", "wahr", "ja", "vrai", "oui":
		return true, nil
	case "false", "f", "no", "n", "0", "off", "falsch", "nein", "faux", "non":
		return false, nil
	}
	return false, errors.New("is neither true nor false")
}
