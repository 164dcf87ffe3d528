package clock

import (
	"math/rand/v2"
	"time"
)

// Backoff returns the pause after the given number of fruitless tries: first,
// doubled for each earlier one, up to ceiling.
func Backoff(first, ceiling time.Duration, tries int) time.Duration {
	pause := first
	for ; tries > 1 && pause < ceiling; tries-- {
		pause *= 2
	}
	return max(first, min(pause, ceiling))
}

// Jitter lengthens a pause by up to a fifth, so that work which failed together
// does not return together.
func Jitter(pause time.Duration) time.Duration {
	return pause + rand.N(max(pause, 0)/5+1) //nolint:gosec // spreading load needs no secrecy
}
