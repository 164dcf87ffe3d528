package tabular

import (
	"fmt"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

const maxProblemsShown = 20

// Problems collects what is wrong with a file's rows, so that a user can mend
// several at once. Callers use it for their own checks. The zero value is ready.
type Problems struct {
	shown []string
	count int
}

// Addf records a problem on a line.
func (p *Problems) Addf(line int, format string, args ...any) {
	p.count++
	if len(p.shown) < maxProblemsShown {
		p.shown = append(p.shown, fmt.Sprintf("line %d: ", line)+fmt.Sprintf(format, args...))
	}
}

// Err returns an error with one line for each of the first problems, or nil.
func (p *Problems) Err() error {
	if p.count == 0 {
		return nil
	}
	lines := slices.Clone(p.shown)
	if more := p.count - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return badFile("%s", strings.Join(lines, "\n"))
}

func badFile(format string, args ...any) error {
	return fault.Invalid("file", format, args...)
}

func tooLarge(format string, args ...any) error {
	return fault.New(fault.KindTooLarge, "file_too_large", format, args...)
}

// quote shows the start of a value in a message.
func quote(text string) string {
	return fmt.Sprintf("%.60q", text)
}
