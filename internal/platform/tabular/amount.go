package tabular

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"
	"golang.org/x/text/width"
)

const (
	markPoint = iota
	markComma
)

const (
	maxAmountBytes = 64
	// A spreadsheet holds a number as a binary float, good for this many digits.
	floatDigits = 15
	// Subtraction leaves noise in earlier digits (100.1-100 is 0.0999999999999943),
	// so a spreadsheet's number is also cut to more places than any currency has.
	floatPlaces = 8
)

var (
	errNotNumber  = errors.New("is not a number")
	errPercentage = errors.New("is formatted as a percentage, so the cell shows a hundred times what it holds; change its format")
	errScientific = errors.New("is in scientific notation, so digits may have been lost; export the column as text")
	errTooPrecise = errors.New("has more digits than a spreadsheet keeps in a number, so some may have been lost; export the column as text")
)

var numberPunctuation = strings.NewReplacer(
	"\u2212", "-", "\u2013", "-", "\u2010", "-", "\u2011", "-", // minus sign, en dash, hyphens
	"\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2019", "'",
)

var (
	smallScientific     = regexp.MustCompile(`^-?\d([.,]\d+)?[Ee]-\d\d?$`)
	endsInLetterAndStop = regexp.MustCompile(`\pL\.$`)
)

// spelledAmount is an amount taken apart, before the decimal mark is known.
type spelledAmount struct {
	digits   readings[string] // as plain decimals
	negative bool
	sign     Sign
}

func (n *notation) amount(f field) (decimal.Decimal, error) {
	switch f.kind {
	case numberField:
		return spreadsheetNumber(f.text)
	case percentField:
		return decimal.Zero, errPercentage
	case dateField:
		return decimal.Zero, errors.New("is formatted as a date, not as a number")
	case textField, brokenField:
	}
	spelled, err := spellAmount(f.text)
	if err != nil {
		return decimal.Zero, err
	}
	digits, err := settle(&n.decimalMark, spelled.digits)
	if err != nil {
		return decimal.Zero, err
	}
	if spelled.negative {
		digits = "-" + digits
	}
	return decimal.NewFromString(digits)
}

func (n *notation) integer(f field) (int64, error) {
	amount, err := n.amount(f)
	if err != nil {
		return 0, err
	}
	if !amount.IsInteger() || signOf(f) != "" {
		return 0, errors.New("is not a whole number")
	}
	if !amount.BigInt().IsInt64() {
		return 0, errors.New("is too large")
	}
	return amount.IntPart(), nil
}

// percent reads 21 and 21% alike.
func (n *notation) percent(f field) (decimal.Decimal, error) {
	if f.kind == percentField {
		fraction, err := spreadsheetNumber(f.text)
		return fraction.Shift(2), err
	}
	f.text = withoutPercentSign(f.text)
	if signOf(f) != "" {
		return decimal.Zero, errors.New("is an amount of money, not a percentage")
	}
	return n.amount(f)
}

func withoutPercentSign(text string) string { return trim(strings.TrimSuffix(text, "%")) }

func signOf(f field) Sign {
	if f.kind != textField {
		return ""
	}
	spelled, _ := spellAmount(f.text) // What is no amount has no sign.
	return spelled.sign
}

// spreadsheetNumber recovers the decimal that a numeric cell stands for.
func spreadsheetNumber(text string) (decimal.Decimal, error) {
	stored, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(stored) {
		return decimal.Zero, errNotNumber
	}
	if math.Abs(stored) >= math.Pow10(floatDigits) {
		return decimal.Zero, errTooPrecise
	}
	number, err := decimal.NewFromString(strconv.FormatFloat(stored, 'g', floatDigits, 64))
	if number.Exponent() < -floatPlaces {
		return decimal.NewFromString(number.Round(floatPlaces).String())
	}
	return number, err
}

func spellAmount(text string) (spelledAmount, error) {
	var a spelledAmount
	if len(text) > maxAmountBytes {
		return a, errNotNumber
	}
	if isScientific(text) || smallScientific.MatchString(text) {
		return spellScientific(text)
	}
	text = numberPunctuation.Replace(width.Fold.String(text))
	start, end := strings.IndexFunc(text, isDigit), strings.LastIndexFunc(text, isDigit)+1
	if start < 0 {
		return a, errNotNumber
	}
	// A mark before the first digit belongs to the number ("$.50") unless it
	// ends an abbreviation ("Fr.50").
	switch before := text[:start]; {
	case dottedSigns[strings.ToUpper(strings.TrimLeft(before, "(+- "))]:
	case endsInLetterAndStop.MatchString(before):
		return a, errors.New("has a full stop that may end the currency or start the number; put a space after it, or a 0 before it")
	case strings.HasSuffix(before, ",") || strings.HasSuffix(before, "."):
		start--
	}
	if !a.readAffixes(text[:start], text[end:]) {
		return a, errNotNumber
	}
	for choice, mark := range [...]string{markPoint: ".", markComma: ","} {
		if digits, ok := plainDecimal(text[start:end], mark); ok {
			a.digits.add(choice, digits)
		}
	}
	if a.digits.valid == 0 {
		return a, errNotNumber
	}
	return a, nil
}

// spellScientific accepts an exponent only if the digits still reach the cents.
// A spreadsheet's 1.23457E+11 has lost the rest.
func spellScientific(text string) (spelledAmount, error) {
	var a spelledAmount
	number, err := decimal.NewFromString(strings.Replace(text, ",", ".", 1))
	if err != nil || number.Exponent() > -2 {
		return a, errScientific
	}
	a.digits.add(markPoint, number.String())
	a.digits.add(markComma, number.String())
	return a, nil
}

// readAffixes reads what surrounds the digits: at most one way of saying plus
// or minus, and at most one currency sign.
func (a *spelledAmount) readAffixes(before, after string) bool {
	if before == "" && after == "" {
		return true
	}
	around := before + after
	opened, minuses := strings.Count(before, "("), strings.Count(around, "-")
	if opened != strings.Count(after, ")") || strings.Contains(before, ")") || strings.Contains(after, "(") ||
		opened+minuses+strings.Count(around, "+") > 1 {
		return false
	}
	a.negative = opened+minuses == 1

	prefix, suffix := strings.Trim(before, "()+- "), strings.Trim(after, "()+- ")
	if prefix != "" && suffix != "" {
		// "$12.00 USD": the code is the more exact of the two.
		a.sign = Sign(suffix)
		return slices.Contains(Sign(prefix).currencies(), suffix)
	}
	// A lone letter after a number is more often a multiplier (12K) than a currency.
	if len(suffix) == 1 && unicode.IsLetter(rune(suffix[0])) {
		return false
	}
	a.sign = Sign(prefix + suffix)
	return a.sign == "" || a.sign.known()
}

// plainDecimal rewrites a number that uses the given decimal mark with a point
// and no thousands separators.
func plainDecimal(number, mark string) (string, bool) {
	whole, fraction, hasFraction := strings.Cut(number, mark)
	if hasFraction && !isDigits(fraction) {
		return "", false
	}
	if at := strings.IndexAny(whole, "., '"); at >= 0 {
		groups := strings.Split(whole, whole[at:at+1])
		if !wellGrouped(groups) {
			return "", false
		}
		whole = strings.Join(groups, "")
	}
	if whole != "" && !isDigits(whole) {
		return "", false
	}
	if !hasFraction {
		return whole, true
	}
	if whole == "" {
		whole = "0"
	}
	return whole + "." + fraction, true
}

// wellGrouped accepts thousands (1,234,567) and Indian lakhs (12,34,567).
func wellGrouped(groups []string) bool {
	first, middle, last := groups[0], groups[1:len(groups)-1], groups[len(groups)-1]
	size := 3
	if len(middle) > 0 && len(middle[0]) == 2 {
		size = 2
	}
	for _, group := range middle {
		if len(group) != size {
			return false
		}
	}
	return first != "" && first[0] != '0' && len(first) <= size && len(last) == 3
}

// isScientific recognises what a spreadsheet makes of a long number: 1.23457E+15.
func isScientific(text string) bool {
	at := strings.IndexByte(text, '+')
	if at < 2 || text[at-1] != 'E' && text[at-1] != 'e' {
		return false
	}
	return isDigits(text[at+1:]) && strings.Trim(text[:at-1], "-0123456789.,") == ""
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isDigit(r) })
}
