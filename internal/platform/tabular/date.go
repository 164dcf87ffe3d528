package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/holdfast/holdfast/internal/platform/clock"
)

const (
	orderDMY = iota
	orderMDY
	orderYMD
)

const maxDateBytes = 64

var errNotDate = errors.New("is not a date; write it as YYYY-MM-DD")

// timeOfDay matches the time and zone that may follow a date.
var timeOfDay = regexp.MustCompile(`^(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([ap]m)? ?(z|utc|gmt)? ?(?:([+-])(\d\d)(?::?(\d\d))?)?(?: utc)?$`)

var dateSpacing = strings.NewReplacer("\u00a0", " ", "\u202f", " ")

// day is a date of the calendar, comparable and free of any zone.
type day struct{ year, month, day int }

func (d day) String() string { return fmt.Sprintf("%04d-%02d-%02d", d.year, d.month, d.day) }

func (d day) at(sinceMidnight time.Duration, zone *time.Location) time.Time {
	// Whole seconds go in as wall-clock time, which holds on the days that clocks change.
	return time.Date(d.year, time.Month(d.month), d.day, 0, 0, int(sinceMidnight/time.Second), int(sinceMidnight%time.Second), zone)
}

// spelledTime is a date or time taken apart, before the date order is known.
type spelledTime struct {
	days          readings[day]
	sinceMidnight time.Duration
	zone          *time.Location // nil if none was written
}

// time reads a date or a time. The result is in the zone that it was written
// in, so that its date is the one written.
func (n *notation) time(f field) (time.Time, error) {
	spelled, err := spellTime(f.text)
	if err != nil {
		return time.Time{}, err
	}
	date, err := settle(&n.dateOrder, spelled.days)
	if err != nil {
		return time.Time{}, err
	}
	zone := cmp.Or(spelled.zone, n.location)
	if t := date.at(spelled.sinceMidnight, zone); t.Day() == date.day {
		return t, nil
	}
	// The clocks went forward at midnight, past this time.
	return clock.NewDate(date.year, time.Month(date.month), date.day).Start(zone).In(zone), nil
}

func spellTime(text string) (spelledTime, error) {
	var t spelledTime
	if len(text) > maxDateBytes {
		return t, errNotDate
	}
	text = strings.ToLower(dateSpacing.Replace(text))
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		date := strings.TrimRightFunc(text[:colon], isDigit)
		if !t.readTimeOfDay(text[len(date):]) {
			return t, errors.New("has a time that cannot be read; write it as 14:30:00, with an offset such as +01:00 if it needs a zone")
		}
		text = strings.TrimSuffix(strings.TrimSuffix(date, "t"), " at ")
	}
	if t.days = spellDay(dateParts(text)); t.days.valid == 0 {
		return t, errNotDate
	}
	return t, nil
}

func (t *spelledTime) readTimeOfDay(text string) bool {
	m := timeOfDay.FindStringSubmatch(text)
	if m == nil {
		return false
	}
	hour, minute, second, nanos := atoi(m[1]), atoi(m[2]), atoi(m[3]), atoi((m[4] + "000000000")[:9])
	half, utc, offsetSign, offsetHours, offsetMinutes := m[5], m[6], m[7], atoi(m[8]), atoi(m[9])
	if hour > 23 || minute > 59 || second > 59 || half != "" && hour > 12 || offsetHours > 14 || offsetMinutes > 59 {
		return false
	}
	switch half {
	case "am":
		hour %= 12
	case "pm":
		hour = hour%12 + 12
	}
	t.sinceMidnight = time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(nanos)
	offset := offsetHours*3600 + offsetMinutes*60
	switch {
	case offsetSign == "+":
		t.zone = time.FixedZone("", offset)
	case offsetSign == "-":
		t.zone = time.FixedZone("", -offset)
	case utc != "":
		t.zone = time.UTC
	}
	return true
}

// dateParts splits a date into its numbers and its month's name, without the
// weekday and ordinal endings.
func dateParts(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-/.,年月日", r) })
	if len(words) == 4 && isWeekday(words[0]) {
		words = words[1:]
	}
	if len(words) == 1 && len(words[0]) == len("20060102") {
		return []string{words[0][:4], words[0][4:6], words[0][6:]}
	}
	for i, word := range words {
		if number := strings.TrimRight(word, "stndrh"); len(word)-len(number) == 2 && isDigits(number) {
			words[i] = number
		}
	}
	return words
}

func spellDay(parts []string) readings[day] {
	var r readings[day]
	if len(parts) != 3 {
		return r
	}
	a, b, c := parts[0], parts[1], parts[2]
	var date day
	var ok bool
	switch {
	case len(a) == 4 && isDigits(a):
		date, ok = calendarDay(a, b, c)
	case !isDigits(a):
		date, ok = calendarDay(c, a, b)
	case !isDigits(b):
		date, ok = calendarDay(c, b, a)
	default:
		for order, ymd := range [...][3]string{orderDMY: {c, b, a}, orderMDY: {c, a, b}, orderYMD: {a, b, c}} {
			if date, ok := calendarDay(ymd[0], ymd[1], ymd[2]); ok {
				r.add(order, date)
			}
		}
	}
	if ok {
		// The spelling shows its own order, so it is no evidence for the others.
		for order := range r.values {
			r.add(order, date)
		}
	}
	return r
}

func calendarDay(year, month, dayOfMonth string) (day, bool) {
	if !isDigits(year) || len(year) != 2 && len(year) != 4 || !isDigits(dayOfMonth) || len(dayOfMonth) > 2 {
		return day{}, false
	}
	d := day{atoi(year), monthNumber(month), atoi(dayOfMonth)}
	if len(year) == 2 {
		d.year = 1970 + (d.year+30)%100 // 1970 to 2069
	}
	y, m, dd := d.at(0, time.UTC).Date()
	return d, d.year >= 1900 && d == day{y, int(m), dd}
}

// monthNumber reads a month's number or English name. It is 0 for anything else.
func monthNumber(text string) int {
	if len(text) <= 2 && isDigits(text) {
		return atoi(text)
	}
	for month := time.January; month <= time.December; month++ {
		if abbreviates(text, month.String()) {
			return int(month)
		}
	}
	return 0
}

func isWeekday(text string) bool {
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		if abbreviates(text, weekday.String()) {
			return true
		}
	}
	return false
}

func abbreviates(text, name string) bool {
	return len(text) >= 3 && len(text) <= len(name) && strings.EqualFold(text, name[:len(text)])
}

// atoi reads digits that are already checked. No digits are zero.
func atoi(digits string) int {
	if digits == "" {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	return n
}
