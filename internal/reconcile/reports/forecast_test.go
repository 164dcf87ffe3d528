package reports_test

import (
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/reconcile/probes"
	"github.com/holdfast/holdfast/internal/sandbox"
)

func TestTheForecastShowsWhoAndWhatWillRunShort(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	funded, short := w.Customer("100.00"), w.Customer("22.00")
	w.Buy(funded, "gb", "+442079460001")
	w.Buy(funded, "com", "next-year.com")
	w.Buy(short, "mail", "example.org", fields{"quantity": 3})
	const columns = "due_on renewals needed available shortfall"

	require.Equal(t, []string{"2027-02-04 2 13.00 - -"}, lines(report(w, "forecast?days=31&only=supplier"), columns), "an unknown balance is not zero")
	w.Supplier.SetBalance(decimal.NewFromInt(10))
	w.RunJob("probe_suppliers")
	require.Equal(t, []string{
		"renewal 2027-02-04 1 3.00 - -", "renewal 2027-03-04 1 3.00 - -",
		"renewal 2027-02-04 1 18.00 - -", "renewal 2027-03-04 1 18.00 - -",
		"customer 2027-02-04 2 36.00 4.00 32.00",
		"supplier 2027-02-04 4 26.00 10.00 16.00",
	}, lines(report(w, "forecast?days=60"), "line "+columns))
	require.Equal(t, []string{short}, lines(report(w, "forecast?days=60&only=customer"), "customer_id"))
	require.Equal(t, []string{"supplier 0.00 10.00"}, lines(report(w, "forecast"), "line needed available"))
}

func TestOrdersThatWaitForTheSuppliersBalanceAreInWhatItNeeds(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("100.00")
	w.Buy(customer, "com", "first.com")
	w.Buy(customer, "gb", "+442079460001")
	w.Supplier.SetBalance(decimal.Zero)
	w.RunJob("probe_suppliers")
	w.Supplier.Script("", "", sandbox.NoBalance, sandbox.NoBalance)
	w.RenewOn("2027-02-04")
	w.Order(customer, "com", "second.com", fields{"periods": 2}).Accepted()
	w.Step()

	require.Len(t, w.Get("/v1/orders?state=queued").List("data.#.id"), 2)
	require.Equal(t, []string{"supplier 2027-02-04 2 17.00 0.00 17.00"},
		lines(report(w, "forecast?days=7"), "line due_on renewals needed available shortfall"))
}

func TestAFailedProbeKeepsTheLastBalance(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	probe := func() probes.Probe {
		w.RunJob("probe_suppliers")
		latest, err := probes.Latest(t.Context(), w.DB)
		require.NoError(t, err)
		require.Len(t, latest, 1)
		return latest[0]
	}
	w.Supplier.SetBalance(decimal.NewFromInt(10))
	require.Empty(t, probe().Failure)

	w.Supplier.SetHealth(sandbox.Down)
	failed := probe()
	require.NotEmpty(t, failed.Failure)
	require.Equal(t, "10.00 EUR", failed.Balance.String())
}

func TestASupplierThatTellsNoCostIsNotForecastAsFree(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{Supplier: sandbox.SupplierOptions{Minimal: true}})
	w.Buy(w.Customer("10.00"), "gb", "+442079460001")
	w.RunJob("probe_suppliers")
	require.Equal(t, []string{"1 - -"}, lines(report(w, "forecast?days=31&only=supplier"), "renewals needed available"))
}
