package main

import (
	"fmt"
	"slices"
	"time"
)

const megabyte = 1e6

func say(format string, args ...any) { fmt.Printf(format+"\n", args...) }

// show prints a figure that has no target.
func show(name string, value float64, unit string) { say("%s", figure(name, value, unit)) }

// atMost prints a figure beside the most that it should be.
func atMost(name string, value, target float64, unit string) {
	say("%-88s at most %g: %s", figure(name, value, unit), target, verdict(value <= target))
}

// atLeast prints a ratio beside the least that it should be.
func atLeast(name string, ratio, target float64) {
	say("%-88s at least %g: %s", figure(name, ratio, "x"), target, verdict(ratio >= target))
}

func figure(name string, value float64, unit string) string {
	digits := 2
	if value >= 100 || value == float64(int(value)) {
		digits = 0
	}
	return fmt.Sprintf("%-62s %9.*f %s", name, digits, value, unit)
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// quantile returns the value that the given share of values is at or below.
func quantile[T float64 | time.Duration](values []T, share float64) T {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[min(int(share*float64(len(sorted))), len(sorted)-1)]
}

func median[T float64 | time.Duration](values []T) T { return quantile(values, 0.5) }
