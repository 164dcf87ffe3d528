package tabular

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// The limits on a file that is read.
const (
	MaxFileBytes     = 64 << 20
	MaxUnzippedBytes = 256 << 20
	MaxRows          = 1_000_000
	MaxCellBytes     = 4096
)

// Options settle what a file leaves open. The strings are the user's own input
// and are checked by [Read]; empty means "take it from the file".
type Options struct {
	// DecimalMark is "point" or "comma".
	DecimalMark string
	// DateOrder is "dmy", "mdy" or "ymd".
	DateOrder string
	// Encoding names the encoding of a CSV file that has no byte-order mark,
	// such as "windows-1252". The default is UTF-8.
	Encoding string
	// Sheet names the sheet of a workbook.
	Sheet string
	// Location is the zone of times that carry no offset. The default is UTC.
	Location *time.Location
}

// notation is how one file spells its numbers and dates.
type notation struct {
	decimalMark convention
	dateOrder   convention
	location    *time.Location
}

func newNotation(opts Options) (*notation, error) {
	n := &notation{
		decimalMark: convention{option: "decimal_mark", choices: []string{markPoint: "point", markComma: "comma"}},
		dateOrder:   convention{option: "date_order", choices: []string{orderDMY: "dmy", orderMDY: "mdy", orderYMD: "ymd"}},
		location:    cmp.Or(opts.Location, time.UTC),
	}
	if err := n.decimalMark.choose(opts.DecimalMark); err != nil {
		return nil, err
	}
	if err := n.dateOrder.choose(opts.DateOrder); err != nil {
		return nil, err
	}
	return n, nil
}

// choose applies the user's option, which outranks any evidence in the file.
func (c *convention) choose(name string) error {
	c.open = 1<<len(c.choices) - 1
	if name == "" {
		return nil
	}
	choice := slices.Index(c.choices, strings.ToLower(name))
	if choice < 0 {
		return fault.Invalid(c.option, "%s must be %s, not %q", c.option, c.list(c.open), name)
	}
	c.open, c.reason = 1<<choice, "the "+c.option+" option"
	return nil
}
