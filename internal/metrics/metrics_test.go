package metrics_test

import (
	"net/http/httptest"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/sandbox"
)

func TestMetricsShowTroubleAndServeEveryAlert(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	private := httptest.NewServer(w.App.Private())
	t.Cleanup(private.Close)
	customer := w.Customer("50.00")
	w.Buy(customer, "gb", "+442079460001")
	w.RunJob("probe_suppliers")
	w.RunJob("check_books")
	_, err := w.DB.Exec(t.Context(), "INSERT INTO job_runs VALUES ('check_books', $1, $1) ON CONFLICT DO NOTHING", apptest.Start)
	require.NoError(t, err)

	w.Supplier.SetHealth(sandbox.Down)
	w.Order(customer, "com", "example.com").Accepted()
	w.Pass(2 * time.Hour)
	w.Post("/v1/pauses/renewals", apptest.JSON{"reason": "A drill."})
	scrape := func() string { return apptest.NewClient(t, private.URL, "").Get("/metrics").Want(200).Body }

	text := scrape()
	for _, line := range []string{
		`holdfast_database_up 1`,
		`holdfast_money_in_doubt{currency="EUR",supplier="acme"} 12`,
		`holdfast_oldest_in_doubt_seconds{currency="EUR",supplier="acme"} 7200`,
		`holdfast_open_discrepancies{kind="order_stalled"} 1`,
		`holdfast_job_age_seconds{job_name="check_books"} 7200`,
		`holdfast_supplier_balance{currency="EUR",supplier="acme"} 999999`,
		`holdfast_upstream_calls_total{outcome="fulfilled",upstream="acme"} 1`,
		`holdfast_http_request_seconds_count{route="/v1/orders",status="202"} 2`,
		`holdfast_broken_invariants 0`,
		`holdfast_renewal_delay_seconds 0`,
	} {
		require.Contains(t, text, "\n"+line+"\n")
	}
	w.Get("/metrics").Want(404)

	rules, err := os.ReadFile("../../deploy/alerts.yml")
	require.NoError(t, err)
	runbook, err := os.ReadFile("../../docs/runbook.md")
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`holdfast_\w+`).FindAllString(string(rules), -1) {
		require.Regexp(t, "\n"+name+"[ {]", text)
	}
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(string(rules), -1) {
		require.Contains(t, string(runbook), "`"+alert[1]+"`")
	}

	w.MoveTo("2027-02-07") // three days and a half after the number fell due
	require.Contains(t, scrape(), "\nholdfast_renewal_delay_seconds 302400\n")
}
