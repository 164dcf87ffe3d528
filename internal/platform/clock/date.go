package clock

import (
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// Date is a day on the calendar, with no time or zone. Dates compare with ==.
// The zero Date means none, and is NULL in the database.
type Date struct {
	midnight time.Time // in UTC
}

// NewDate returns the given day, normalised as time.Date does.
func NewDate(year int, month time.Month, day int) Date {
	return Date{time.Date(year, month, day, 0, 0, 0, 0, time.UTC)}
}

// DateOf returns the day on which t falls in zone.
func DateOf(t time.Time, zone *time.Location) Date { return NewDate(t.In(zone).Date()) }

// ParseDate reads a date like 2027-03-01.
func ParseDate(text string) (Date, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return Date{}, fmt.Errorf("%.40q is not a date like 2027-03-01", text)
	}
	return NewDate(t.Date()), nil
}

// Day returns the day of the month.
func (d Date) Day() int { return d.midnight.Day() }

// IsZero reports whether d is no date.
func (d Date) IsZero() bool { return d.midnight.IsZero() }

// Before reports whether d is earlier than other.
func (d Date) Before(other Date) bool { return d.midnight.Before(other.midnight) }

// After reports whether d is later than other.
func (d Date) After(other Date) bool { return d.midnight.After(other.midnight) }

// AddDays returns the date n days later.
func (d Date) AddDays(n int) Date { return Date{d.midnight.AddDate(0, 0, n)} }

// AddMonths returns the anchor day of the month n months later, or that month's
// last day if it is too short. Passing the same anchor each time brings a
// billing day of the 31st back after February.
func (d Date) AddMonths(n, anchor int) Date {
	year, month := d.midnight.Year(), d.midnight.Month()+time.Month(n)
	return NewDate(year, month, min(anchor, NewDate(year, month+1, 0).Day()))
}

// DaysUntil returns the number of days from d to other.
func (d Date) DaysUntil(other Date) int {
	const secondsPerDay = 24 * 60 * 60
	return int((other.midnight.Unix() - d.midnight.Unix()) / secondsPerDay)
}

// Start returns the moment at which the day begins in zone.
func (d Date) Start(zone *time.Location) time.Time {
	year, month, day := d.midnight.Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if start.Day() != day { // the clocks went forward at midnight
		_, start = start.ZoneBounds()
	}
	return start.UTC()
}

func (d Date) String() string { return d.midnight.Format(time.DateOnly) }

// MarshalText implements encoding.TextMarshaler.
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Date) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDate(string(text))
	return err
}

// ScanDate implements pgtype.DateScanner.
func (d *Date) ScanDate(stored pgtype.Date) error {
	*d = Date{}
	if stored.Valid {
		*d = NewDate(stored.Time.Date())
	}
	return nil
}

// DateValue implements pgtype.DateValuer.
func (d Date) DateValue() (pgtype.Date, error) {
	return pgtype.Date{Time: d.midnight, Valid: !d.IsZero()}, nil
}
