package apptest

import (
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/platform/jobs"
)

// Step claims what is due at each upstream, runs it, and returns how many calls that was.
func (w *World) Step() int {
	w.T.Helper()
	calls, err := w.App.Step(w.T.Context())
	require.NoError(w.T, err)
	return calls
}

// Settle steps until nothing is due at this moment.
func (w *World) Settle() {
	w.T.Helper()
	for steps := 0; w.Step() > 0; steps++ {
		require.Less(w.T, steps, 1000, "work keeps falling due with no time passing")
	}
}

// Pass lets time go by in growing strides, and settles what falls due after each.
func (w *World) Pass(span time.Duration) {
	w.T.Helper()
	w.Settle()
	for stride := 2 * time.Second; span > 0; stride *= 2 {
		w.Clock.Advance(min(stride, span))
		span -= stride
		w.Settle()
	}
}

// RunJob runs one scheduled job, once.
func (w *World) RunJob(name string) {
	w.T.Helper()
	all := w.App.Jobs()
	i := slices.IndexFunc(all, func(job jobs.Job) bool { return job.Name == name })
	require.GreaterOrEqual(w.T, i, 0, "there is no job %q", name)
	require.NoError(w.T, all[i].Run(w.T.Context()))
}

// MoveTo sets the sandbox clock to noon on a date, such as "2027-03-01". Wall time stays.
func (c *Client) MoveTo(date string) {
	c.T.Helper()
	c.Post("/v1/sandbox/clock", JSON{"now": date + "T12:00:00Z"}).Want(200)
}
