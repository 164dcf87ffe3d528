package clock_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/platform/clock"
)

func TestTheBillingDayReturnsAfterAShortMonth(t *testing.T) {
	t.Parallel()
	date := clock.NewDate(2027, time.December, 31)
	for _, want := range []string{"2028-01-31", "2028-02-29", "2028-03-31", "2028-04-30"} {
		date = date.AddMonths(1, 31)
		require.Equal(t, want, date.String())
	}
	leap := clock.NewDate(2028, time.February, 29)
	require.Equal(t, "2029-02-28", leap.AddMonths(12, 29).String())
	require.Equal(t, "2032-02-29", leap.AddMonths(12, 29).AddMonths(36, 29).String())
}

func TestADayWithNoMidnightStillStartsOnThatDay(t *testing.T) {
	t.Parallel()
	santiago, err := time.LoadLocation("America/Santiago")
	require.NoError(t, err)
	day := clock.NewDate(2024, time.September, 8)
	start := day.Start(santiago)
	require.Equal(t, day, clock.DateOf(start, santiago))
	require.Equal(t, day.AddDays(-1), clock.DateOf(start.Add(-time.Second), santiago))
}

func TestBackoffDoublesUpToItsCeiling(t *testing.T) {
	t.Parallel()
	for tries, want := range map[int]time.Duration{1: time.Second, 3: 4 * time.Second, 7: time.Minute, 1 << 40: time.Minute} {
		require.Equal(t, want, clock.Backoff(time.Second, time.Minute, tries))
	}
}
