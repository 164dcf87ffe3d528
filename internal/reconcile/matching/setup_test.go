package matching_test

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// shop is a World with one customer, who has 1000.00.
type shop struct {
	*apptest.World
	customer string
}

func newShop(t *testing.T, options apptest.Options) shop {
	t.Helper()
	w := apptest.New(t, options)
	return shop{w, w.Customer("1000.00")}
}

func euros(amount string) money.Cost {
	return money.Cost{Money: money.New(decimal.RequireFromString(amount), "EUR")}
}

// buy orders a domain at a moment, which costs us the given amount. It returns the service.
func (s shop) buy(at, name, cost string) string {
	s.T.Helper()
	s.Post("/v1/sandbox/clock", apptest.JSON{"now": at + ":00Z"}).Want(200)
	s.Supplier.SetCost(name, euros(cost))
	return s.Buy(s.customer, "com", name)
}

// upload sends rows of date, name and amount in EUR.
func (s shop) upload(rows ...string) apptest.Response {
	s.T.Helper()
	return s.Post("/v1/statements/acme?currency=EUR", "date,name,amount\n"+strings.Join(rows, "\n"))
}

// report returns some columns of a report, with each row's cells joined by spaces.
func (s shop) report(query string, columns ...string) []string {
	s.T.Helper()
	records, err := csv.NewReader(strings.NewReader(s.Get("/v1/reports/" + query + "&format=csv").Want(200).Body)).ReadAll()
	require.NoError(s.T, err)
	var rows []string
	for _, record := range records[1:] {
		var cells []string
		for _, column := range columns {
			cells = append(cells, record[slices.Index(records[0], column)])
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	return rows
}

func (s shop) lines(month string) []string {
	s.T.Helper()
	return s.report("match?upstream=acme&month="+month, "class", "name", "difference")
}

func (s shop) summary(month string) []string {
	s.T.Helper()
	return s.report("match-summary?upstream=acme&month="+month, "currency", "class", "ours", "theirs", "difference")
}

// wantOpen requires the open discrepancies, each as its kind and the money at risk.
func (s shop) wantOpen(want ...string) {
	s.T.Helper()
	open := s.Get("/v1/discrepancies?state=open&limit=500")
	got, amounts := open.List("data.#.kind"), open.List("data.#.at_risk")
	for i := range got {
		got[i] = strings.TrimPrefix(got[i], "statement_") + " " + amounts[i]
	}
	require.ElementsMatch(s.T, want, got)
}
