package httpapi_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
)

func TestABadBodyIsRefusedByName(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	const good = `"external_id":"x","currency":"EUR"`
	for body, field := range map[string]string{
		`{` + good + `}`:                                                 "name",
		`{` + good + `,"name":" "}`:                                      "name",
		`{` + good + `,"name":"a\u0000b"}`:                               "name",
		`{` + good + `,"name":"a` + "\xff" + `"}`:                        "name",
		`{` + good + `,"name":"a","name":"b"}`:                           "name",
		`{` + good + `,"name":"a","Tax_Rate":"1"}`:                       "Tax_Rate",
		`{` + good + `,"name":"a","tax_rate":21}`:                        "tax_rate",
		`{` + good + `,"name":"a","tax_rate":"101"}`:                     "tax_rate",
		`{` + good + `,"name":"a","tax_rate":1e999999999}`:               "tax_rate",
		`{` + good + `,"name":"a","tax_rate":"1e999999999"}`:             "tax_rate",
		`{"external_id":"x","name":"a","currency":"EURO"}`:               "currency",
		`{` + good + `,"name":"a"} {}`:                                   "body",
		`{` + good + `,"name":` + strings.Repeat("[", 100_000) + `}`:     "body",
		`{` + good + `,"name":[` + strings.Repeat("0,", 100_000) + `0]}`: "body",
		`name=a`: "body",
	} {
		w.Post("/v1/customers", body).WantProblem(400, "invalid_request").Has("field", field)
	}
	for _, body := range []string{"", "null", "[]", `"text"`} {
		w.Post("/v1/customers", body).WantProblem(400, "invalid_request")
	}
	w.Post("/v1/customers", `{"name":"`+strings.Repeat("a", 1<<20)+`"}`).WantProblem(413, "body_too_large")
	w.Get("/v1/customers").Has("data.#", "0", "next_cursor", "")
}

func TestABadQueryIsNeverTakenForNoFilter(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	for path, field := range map[string]string{
		"/v1/orders?idempotencykey=abc12345": "idempotencykey",
		"/v1/orders?idempotency_key=":        "idempotency_key",
		"/v1/orders?idempotency_key=a;b":     "query",
		"/v1/orders?customer_id=%00":         "query",
		"/v1/orders?state=done":              "state",
		"/v1/orders?limit=0":                 "limit",
		"/v1/orders?limit=99999999999999999": "limit",
		"/v1/orders?cursor=AA":               "cursor",
		"/v1/orders/ord_%ff":                 "path",
		"/v1/orders/ord_x?wait=soon":         "wait",
	} {
		w.Get(path).WantProblem(400, "invalid_request").Has("field", field)
	}
	w.Get("/v1/orders/ord_x").WantProblem(404, "not_found")
	w.Get("/v2/orders").WantProblem(404, "not_found")
	w.Do(http.MethodDelete, "/v1/orders", nil).WantProblem(405, "method_not_allowed")
}

func TestAListPagesThroughEverythingOnce(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("84.00")
	var placed, listed []string
	for i := range 7 {
		placed = append([]string{w.Order(customer, "com", "name"+strconv.Itoa(i)).Accepted()}, placed...)
	}
	for cursor, more := "", true; more; more = cursor != "" {
		reply := w.Get("/v1/orders?state=queued&limit=3&customer_id=" + customer + "&cursor=" + cursor).Want(200)
		listed, cursor = append(listed, reply.List("data.#.id")...), reply.Text("next_cursor")
	}
	require.Equal(t, placed, listed)
}

func TestABadProductIsRefusedByName(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	const prices = `"prices":[{"currency":"EUR","purchase":"1.00","renewal":"1.00"}]`
	for body, field := range map[string]string{
		`{"kind":"domain","supplier":"acme","period":"year",` + prices + `}`:                                                           "tld",
		`{"kind":"domain","supplier":"acme","period":"month","tld":"com",` + prices + `}`:                                              "period",
		`{"kind":"domain","supplier":"nobody","period":"year","tld":"com",` + prices + `}`:                                             "supplier",
		`{"kind":"number","supplier":"acme","period":"month","country":"UK",` + prices + `}`:                                           "country",
		`{"kind":"licence","supplier":"acme","period":"year",` + prices + `}`:                                                          "kind",
		`{"kind":"domain","supplier":"acme","period":"year","tld":"com","prices":[{"currency":"JPY","purchase":"1.5","renewal":"1"}]}`: "prices[0].purchase",
	} {
		w.Do(http.MethodPut, "/v1/products/com", body).WantProblem(400, "invalid_request").Has("field", field)
	}
	w.Get("/v1/products/com").Has("prices.0.purchase", "12.00")
}
