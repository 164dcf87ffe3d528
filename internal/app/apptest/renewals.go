package apptest

import "github.com/stretchr/testify/require"

// Renew reviews services and settles their orders, until nothing is due at this moment.
func (w *World) Renew() {
	w.T.Helper()
	for rounds := 0; ; rounds++ {
		reviewed, err := w.App.Renewals.Sweep(w.T.Context())
		require.NoError(w.T, err)
		if w.Step()+reviewed == 0 {
			return
		}
		require.Less(w.T, rounds, 1000, "services keep falling due with no time passing")
	}
}

// RenewOn moves the sandbox clock to each date in turn, and does what is due then.
func (w *World) RenewOn(dates ...string) {
	w.T.Helper()
	for _, date := range dates {
		w.MoveTo(date)
		w.Renew()
	}
}
