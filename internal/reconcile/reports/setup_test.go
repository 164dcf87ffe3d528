package reports_test

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

type fields = apptest.JSON

func report(w *apptest.World, query string) apptest.Response {
	w.T.Helper()
	return w.Get("/v1/reports/" + query).Want(http.StatusOK)
}

// lines returns the named columns of each row, with a dash for an empty cell.
func lines(r apptest.Response, columns string) []string {
	var all []string
	for _, row := range gjson.Get(r.Body, "data").Array() {
		var cells []string
		for column := range strings.FieldsSeq(columns) {
			cell := row.Get(column)
			if cell.Type == gjson.Null {
				cell = gjson.Parse(`"-"`)
			}
			cells = append(cells, cell.String())
		}
		all = append(all, strings.Join(cells, " "))
	}
	return all
}

func refund(w *apptest.World, order string) {
	w.T.Helper()
	w.Post("/v1/orders/"+order+"/refunds", fields{"reference": rand.Text(), "reason": "goodwill"}).Want(http.StatusCreated)
}

func eur(t testing.TB, amount string) money.Money {
	t.Helper()
	parsed, err := money.Parse("amount", amount, "EUR")
	require.NoError(t, err)
	return parsed
}

func post(tx *postgres.Tx, w *apptest.World, customer string, posting wallet.Posting) error {
	posting.Customer, posting.Reference = id.Customer(customer), rand.Text()
	book, err := wallet.Lock(w.T.Context(), tx, posting.Customer)
	if err != nil {
		return err
	}
	book.Post(posting)
	return book.Save(w.T.Context())
}

func mustPost(w *apptest.World, customer string, posting wallet.Posting) {
	w.T.Helper()
	require.NoError(w.T, w.DB.Tx(w.T.Context(), func(tx *postgres.Tx) error { return post(tx, w, customer, posting) }))
}
