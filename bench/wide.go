package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/holdfast/bench/seed"
)

type wideCommand struct {
	Top    int `default:"0" help:"Besides the flagged rows, print only this many. Zero prints all."`
	Passes int `default:"1" help:"Survey both databases this many times, in turn, and print the medians."`
}

// target is what is asked of one piece of work.
type target struct {
	within time.Duration // zero for no limit
	growth float64       // the most that ten times the data may multiply its time by
}

var (
	// A request reads a few rows, so its time should not follow the history.
	request       = target{100 * time.Millisecond, 3}
	statementPage = target{20 * time.Millisecond, 3}
	chore         = target{0, 3}

	// These read or write a share of all the rows.
	summary   = target{3 * time.Second, 10}
	fileRun   = target{10 * time.Second, 10}
	verifying = target{30 * time.Second, 10}
	wholesale = target{0, 10}
)

const (
	commandMemory = 200                   // megabytes
	noise         = 10 * time.Millisecond // a smaller difference is not called growth
)

// timing is one piece of work on one database.
type timing struct {
	name string
	target
	took time.Duration
	peak float64 // megabytes, of a command
}

// Run surveys a database of a tenth of the size and then the whole one.
func (c wideCommand) Run(ctx context.Context, l *lab) error {
	var small, large survey // all the passes together
	for range max(c.Passes, 1) {
		if err := small.add(l.survey(ctx, seed.Size{Orders: l.History / 10, Customers: l.Customers / 10})); err != nil {
			return err
		}
		if err := large.add(l.survey(ctx, seed.Size{Orders: l.History, Customers: l.Customers})); err != nil {
			return err
		}
	}
	c.print(medians(small.timings), medians(large.timings))
	for _, reason := range large.untimed {
		say("not timed: %s", reason)
	}
	atMost("the server's peak memory", large.serverPeak, commandMemory, "MB")
	return errors.Join(append(small.failures, large.failures...)...)
}

func (s *survey) add(pass *survey, err error) error {
	if err == nil {
		s.timings, s.failures = append(s.timings, pass.timings...), append(s.failures, pass.failures...)
		s.untimed, s.serverPeak = pass.untimed, max(s.serverPeak, pass.serverPeak)
	}
	return err
}

// medians returns one timing for each name: the median time, and the most memory.
func medians(timings []timing) []timing {
	var merged []timing
	times := map[string][]time.Duration{}
	peaks := map[string]float64{}
	for _, t := range timings {
		if times[t.name] == nil {
			merged = append(merged, t)
		}
		times[t.name], peaks[t.name] = append(times[t.name], t.took), max(peaks[t.name], t.peak)
	}
	for i, t := range merged {
		merged[i].took, merged[i].peak = median(times[t.name]), peaks[t.name]
	}
	return merged
}

// print lists what is flagged first, and within each part the slowest first.
func (c wideCommand) print(small, large []timing) {
	tenths := map[string]time.Duration{}
	for _, t := range small {
		tenths[t.name] = t.took
	}
	slices.SortFunc(large, func(a, b timing) int { return cmp.Compare(b.took, a.took) })
	var flagged, others []string
	for _, t := range large {
		tenth, flags := tenths[t.name], t.flags(tenths[t.name])
		row := fmt.Sprintf("%10.1f %10s %6s %8s %5s  %-14s %s", milliseconds(t.took), orBlank("%.1f", milliseconds(tenth)),
			orBlank("%.1f", t.ratioTo(tenth)), orBlank("%.0f", milliseconds(t.within)), orBlank("%.0f", t.peak), flags, t.name)
		if flags != "" {
			flagged = append(flagged, row)
		} else if c.Top == 0 || len(others) < c.Top {
			others = append(others, row)
		}
	}
	say("%10s %10s %6s %8s %5s", "ms", "a tenth", "ratio", "target", "MB")
	say("%s", strings.Join(append(flagged, others...), "\n"))
	atMost(fmt.Sprintf("flagged, of %d timed", len(large)), float64(len(flagged)), 0, "")
}

// ratioTo returns zero if the smaller database had no such work, such as a second page.
func (t timing) ratioTo(tenth time.Duration) float64 {
	if tenth == 0 {
		return 0
	}
	return float64(t.took) / float64(tenth)
}

func (t timing) flags(tenth time.Duration) string {
	var flags []string
	if t.within > 0 && t.took > t.within || t.peak > commandMemory {
		flags = append(flags, "MISSED")
	}
	if t.ratioTo(tenth) > t.growth && t.took-tenth > noise {
		flags = append(flags, "GROWS")
	}
	return strings.Join(flags, " ")
}

func orBlank(format string, value float64) string {
	if value == 0 {
		return ""
	}
	return fmt.Sprintf(format, value)
}
