package reports_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/platform/postgres/pgtest"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
)

func TestEveryReportComesInEveryFormatWithNothingToShow(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	viewer := w.As(access.Viewer)
	require.Subset(t, viewer.Get("/v1/reports").List("data.#.name"), []string{"in-doubt", "roll-forward"})
	for _, r := range w.App.Reports.All() {
		if slices.ContainsFunc(r.Params, func(p reports.Param) bool { return p.Required }) {
			continue
		}
		for _, format := range []tabular.Format{tabular.Terminal, tabular.CSV, tabular.JSON, tabular.XLSX} {
			file := viewer.Get("/v1/reports/" + r.Name + "?format=" + string(format)).Want(http.StatusOK)
			require.Equal(t, format.ContentType(), file.Header.Get("Content-Type"))
			require.Equal(t, "attachment; filename="+r.Name+format.Extension(), file.Header.Get("Content-Disposition"))
		}
	}

	for query, cause := range map[string]string{
		"statement":                               "is required for statement",
		"journal?month=2027-13":                   "is not a month",
		"journal?month=2027-03&to=2027-03-05":     "either a month",
		"journal?from=2027-03-06&to=2027-03-05":   "is after the period's last day",
		"balances?at=yesterday":                   "is neither a date",
		"balances?month=2027-03":                  "does not apply to balances",
		"discrepancies?only=some":                 "must be one of open",
		"roll-forward?customer=cus_1&format=xlsx": "does not apply",
	} {
		require.Contains(t, viewer.Get("/v1/reports/"+query).WantProblem(http.StatusBadRequest, "invalid_request").Body, cause)
	}
	viewer.Get("/v1/reports/statement?customer=nobody").WantProblem(http.StatusNotFound, "not_found")
	require.Contains(t, viewer.Get("/v1/reports/profit").WantProblem(http.StatusNotFound, "not_found").Body, "margin")
}

func TestADownloadOutlastsTheServersTimeoutAndBreaksOffWhenItFails(t *testing.T) {
	t.Parallel()
	counting := func(name string, rows int64, end error) reports.Report {
		return reports.Report{Name: name, Columns: []tabular.Column{{Name: "n", Type: tabular.TypeInteger}}, Rows: func(_ context.Context, run *reports.Run) error {
			for n := range rows {
				if err := run.Row(tabular.Integer(n)); err != nil {
					return err
				}
			}
			return end
		}}
	}
	lost := errors.New("the database went away")
	library := reports.NewLibrary(pgtest.Open(t), counting("whole", 50_000, nil), counting("midway", 50_000, lost), counting("early", 1, lost))
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if library.Download(w, r, tabular.CSV, r.URL.Path[1:], nil, slog.New(slog.DiscardHandler)) != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	server.Config.WriteTimeout = time.Nanosecond
	server.Start()
	t.Cleanup(server.Close)
	client := apptest.NewClient(t, server.URL, "")

	require.Contains(t, client.Get("/whole").Want(http.StatusOK).Body, "\n49999\n")
	require.Empty(t, client.Get("/early").Want(http.StatusInternalServerError).Body)
	_, err := client.Try(http.MethodGet, "/midway", nil)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
