package renewals_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func numbers(first, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("+44207946%04d", first+i)
	}
	return names
}

func TestALongPreviewPricesEachServiceByItsOwnTerms(t *testing.T) {
	w := start(t, nil)
	w.PutProduct("gb-gold", "10.00", body{"kind": "number", "period": "month", "country": "GB"})
	plain, taxed := w.Customer("1.00"), w.Customer("1.00", body{"tax_rate": "20"})
	w.adopt(plain, "gb", "2027-01-20", "", numbers(0, 150)...)
	legacy := w.adopt(taxed, "gb", "2027-01-20", "", numbers(150, 250)...)[100]
	w.adopt(taxed, "gb-gold", "2027-02-20", "", numbers(400, 10)...)
	_, err := w.DB.Exec(t.Context(), "UPDATE services SET price = 1 WHERE id = $1", legacy)
	require.NoError(t, err)

	// Twice 150 at 3.00; twice 249 at 3.00 and one at 1.00, taxed; once 10 at 10.00, taxed.
	w.Get("/v1/renewals/totals?days=50").Has("data.0.renewals", "810", "data.0.net", "2496.00", "data.0.tax", "319.20")
	w.Get("/v1/renewals/totals?days=50&customer_id="+plain).Has("data.0.renewals", "300", "data.0.total", "900.00")
}

func TestALargeRunWaitsForItsCallsToEnd(t *testing.T) {
	w := start(t, nil)
	w.adopt(w.Customer("3000.00"), "gb", "2027-01-04", "", numbers(0, 600)...)
	placed := func() (count int) {
		require.NoError(t, w.DB.QueryRow(t.Context(), "SELECT count(*) FROM orders").Scan(&count))
		return count
	}
	w.sweep()
	calls, err := w.App.Orders.Queues()["acme"].Claim(t.Context(), 600)
	require.NoError(t, err)
	require.Len(t, calls, 512)
	w.sweep()
	require.Equal(t, 512, placed())

	for _, call := range calls[:300] {
		call(t.Context())
	}
	w.Renew()
	require.Equal(t, 600, placed())
}
