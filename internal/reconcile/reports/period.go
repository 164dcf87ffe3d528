package reports

import (
	"time"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
)

// Period is a run of whole days in the business time zone.
type Period struct {
	First, Last clock.Date
	Start, End  time.Time // End is the first moment after it
}

func (p Period) String() string { return p.First.String() + " to " + p.Last.String() }

// ParsePeriod reads a month, or a first and a last day. With none of them it is
// the present month. from defaults to the start of to's month, and to to today.
func ParsePeriod(month, from, to string, now time.Time, zone *time.Location) (Period, error) {
	today := clock.DateOf(now, zone)
	var (
		p   Period
		err error
	)
	switch {
	case month != "" && from+to != "":
		return p, fault.Invalid("month", "give either a month, or from and to")
	case month != "":
		if p.First, err = clock.ParseDate(month + "-01"); err != nil {
			return p, fault.Invalid("month", "%.40q is not a month like 2027-03", month)
		}
		p.Last = p.First.AddMonths(0, 31)
	case from+to == "":
		p.First, p.Last = today.AddMonths(0, 1), today.AddMonths(0, 31)
	default:
		if p.Last, err = dateOr("to", to, today); err != nil {
			return p, err
		}
		if p.First, err = dateOr("from", from, p.Last.AddMonths(0, 1)); err != nil {
			return p, err
		}
		if p.First.After(p.Last) {
			return p, fault.Invalid("from", "%s is after the period's last day, %s", p.First, p.Last)
		}
	}
	p.Start, p.End = p.First.Start(zone), p.Last.AddDays(1).Start(zone)
	return p, nil
}

func dateOr(field, text string, standard clock.Date) (clock.Date, error) {
	if text == "" {
		return standard, nil
	}
	date, err := clock.ParseDate(text)
	if err != nil {
		return date, fault.Invalid(field, "%v", err)
	}
	return date, nil
}

// parseMoment reads a time, or a date, which stands for the end of that day.
func parseMoment(text string, zone *time.Location) (time.Time, error) {
	if date, err := clock.ParseDate(text); err == nil {
		return date.AddDays(1).Start(zone), nil
	}
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return moment, fault.Invalid("at", "%.40q is neither a date like 2027-03-31 nor a time like 2027-03-31T12:00:00Z", text)
	}
	return moment, nil
}
