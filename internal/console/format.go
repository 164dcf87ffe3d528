package console

import (
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// functions are what templates may call. Those that take any accept the many
// named string types.
func (s *server) functions() template.FuncMap {
	return template.FuncMap{
		"money":  formatMoney,
		"amount": money.New,
		"count":  func(n any) string { return grouped(fmt.Sprint(n)) },
		"date":   formatDate,
		"time":   func(t time.Time) string { return t.In(s.DB.Zone).Format("2 Jan 2006, 15:04") },
		"second": func(t time.Time) string { return t.In(s.DB.Zone).Format("2 Jan 2006, 15:04:05") },
		"ago":    func(wall time.Time) string { return span(s.DB.Clock.Now().Sub(wall)) + " ago" },
		"words":  func(code any) string { return words(fmt.Sprint(code)) },
		"tone":   func(state any) string { return tones[fmt.Sprint(state)] },
		"path":   func(thing any) string { return pathOf(fmt.Sprint(thing)) },
		"scope":  func(scope pauses.Scope) string { return capital(scopeName(scope)) },
		"escape": func(segment any) string { return url.PathEscape(fmt.Sprint(segment)) },
	}
}

// tones colours the states. Any other is grey.
var tones = map[string]string{
	"fulfilled": "good", "active": "good", "resolved": "good", "cleared": "good", "on_sale": "good", "running": "good",
	"no_trouble": "good", "holds": "good", "enabled": "good", "delivered": "good", "paid": "good", "succeeded": "good",
	"queued": "busy", "sending": "busy", "pending": "busy", "creating": "busy", "processing": "busy",
	"in_doubt": "warn", "open": "warn", "past_due": "warn", "paused": "warn", "overdue": "warn", "undecided": "warn",
	"failed": "bad", "suspended": "bad", "frozen": "bad", "in_debt": "bad", "not_answering": "bad", "turning_us_away": "bad",
	"broken": "bad", "failing": "bad", "disabled": "bad",
}

var sections = map[string]string{"ord": "/orders/", "cus": "/customers/", "svc": "/services/", "dis": "/discrepancies/", "top": "/top-ups/"}

// pathOf returns the page of the thing with the given id, or "" if it is not an id.
func pathOf[ID ~string](thing ID) string {
	prefix, rest, _ := strings.Cut(string(thing), "_")
	if section := sections[prefix]; section != "" && rest != "" && !strings.ContainsAny(rest, " :/") {
		return section + url.PathEscape(string(thing))
	}
	return ""
}

func formatMoney(m money.Money) string { return grouped(m.Text()) + " " + string(m.Currency) }

// grouped sets a plain decimal for reading: "-1234.50" becomes "−1,234.50".
func grouped(number string) string {
	number, negative := strings.CutPrefix(number, "-")
	whole, _, _ := strings.Cut(number, ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	if negative {
		return "−" + number
	}
	return number
}

func formatDate(date clock.Date) string { return date.Start(time.UTC).Format("2 Jan 2006") }

// span rounds a duration down to one unit.
func span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "<1 min"
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h", d/time.Hour)
	default:
		return fmt.Sprintf("%d days", d/(24*time.Hour))
	}
}

var separators = strings.NewReplacer("_", " ", "-", " ")

// words turns a code into a label: "in_doubt" becomes "In doubt".
func words(code string) string { return capital(separators.Replace(code)) }

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence turns a fault's message into one.
func sentence(message string) string { return capital(strings.TrimSuffix(message, ".")) + "." }
