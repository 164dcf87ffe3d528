package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/holdfast/holdfast/internal/platform/page"
)

// timeReads times every GET route of the OpenAPI document, so a new route is
// either timed or listed as not timed.
func (s *survey) timeReads(ctx context.Context) error {
	document, err := s.call(ctx, http.MethodGet, "/openapi.json", "")
	for route, item := range gjson.GetBytes(document, "paths").Map() {
		if !item.Get("get").Exists() || route == "/v1/reports/{name}" { // timeReports knows each one's parameters
			continue
		}
		if strings.HasPrefix(route, "/v1/recovery") {
			s.untimed = append(s.untimed, "GET "+route+": no recovery is under way")
			continue
		}
		paths := s.pathsFor(route)
		if len(paths) == 0 {
			s.untimed = append(s.untimed, "GET "+route+": there is no row to ask for")
		}
		parameters := item.Get(`get.parameters.#(in=="query")#`)
		required, filters := s.queriesFor(route, parameters.Array())
		for _, path := range paths {
			for _, filter := range filters {
				address := withQuery(path, required, filter)
				s.timeGet(ctx, address, address, readTarget(path))
				if whole := slices.Contains([]string{"", "first=newest", "customer_id=" + busiest}, filter); whole && parameters.Get(`#(name=="cursor")`).Exists() {
					s.timeLastPage(ctx, address, readTarget(path))
				}
			}
		}
	}
	for _, path := range []string{"/healthz", "/readyz", "/openapi.json"} {
		s.timeGet(ctx, path, path, request)
	}
	return err
}

func readTarget(path string) target {
	switch {
	case strings.HasSuffix(path, "/statement"):
		return statementPage
	case path == "/v1/renewals/totals":
		return summary
	default:
		return request
	}
}

func (s *survey) timeGet(ctx context.Context, name, address string, wanted target) {
	s.time("GET "+name, wanted, func() error {
		return s.download(ctx, address)
	})
}

// pathsFor fills in a route's parameters.
func (s *survey) pathsFor(route string) []string {
	route = strings.NewReplacer("{sku}", s.sample("sku"), "{event_id}", s.sample("event")).Replace(route)
	if !strings.Contains(route, "{") {
		return []string{route}
	}
	for _, rows := range []struct {
		prefix string
		ids    []string
	}{
		{"/v1/customers/", []string{busiest, typical}},
		{"/v1/orders/", []string{s.sample("order")}},
		{"/v1/services/{id}/messages", []string{s.sample("number")}},
		{"/v1/services/{id}/seats", []string{s.sample("licence")}},
		{"/v1/services/", []string{s.sample("domain")}},
		{"/v1/discrepancies/", []string{s.sample("discrepancy")}},
		{"/v1/top-ups/", []string{s.sample("top_up")}},
		{"/v1/events/", []string{s.sample("event")}},
		{"/v1/webhook-endpoints/", []string{s.sample("endpoint")}},
	} {
		if strings.HasPrefix(route, rows.prefix) && rows.ids[0] != "" {
			for i, id := range rows.ids {
				rows.ids[i] = strings.Replace(route, "{id}", id, 1)
			}
			return rows.ids
		}
	}
	return nil
}

// queriesFor returns what a route must be given, and the filters to try: none,
// each alone, and each choice together with the busiest customer.
func (s *survey) queriesFor(route string, parameters []gjson.Result) (required string, filters []string) {
	values := map[string][]string{
		"customer_id": {busiest, typical}, "order_id": {s.sample("order")}, "service_id": {s.sample("number")},
		"external_id": {s.sample("external_id")}, "idempotency_key": {s.sample("key")}, "name": {s.sample("name")},
		"upstream": {s.sample("supplier")}, "kind": {"order_unresolved"}, "type": {"order.fulfilled", "order.in_doubt"},
		"gateway_id": {"unknown"}, "days": {"1", "366"}, "quantity": {"9"}, "wait": {"1s"}, "limit": nil, "cursor": nil,
	}
	if route == "/v1/services/imported" {
		values["external_id"] = []string{s.sample("imported")}
	}
	filters = []string{""}
	var choices []string
	for _, parameter := range parameters {
		name := parameter.Get("name").Str
		tried, known := values[name]
		switch enum := parameter.Get("schema.enum").Array(); {
		case len(enum) > 0:
			for _, choice := range enum {
				choices = append(choices, name+"="+choice.Str)
			}
		case !known:
			s.untimed = append(s.untimed, fmt.Sprintf("GET %s: there is no value to try for %s", route, name))
		case parameter.Get("required").Bool(), strings.HasSuffix(route, "/availability") && name == "name":
			required = strings.TrimPrefix(required+"&"+name+"="+tried[0], "&")
		default:
			for _, value := range tried {
				filters = append(filters, name+"="+value)
			}
		}
	}
	byCustomer := slices.Contains(filters, "customer_id="+busiest)
	for _, choice := range choices {
		if filters = append(filters, choice); byCustomer {
			filters = append(filters, "customer_id="+busiest+"&"+choice)
		}
	}
	return required, filters
}

// withQuery adds the parts of a query that are not empty.
func withQuery(address string, parts ...string) string {
	for _, part := range parts {
		switch {
		case part == "":
		case strings.Contains(address, "?"):
			address += "&" + part
		default:
			address += "?" + part
		}
	}
	return address
}

// timeLastPage follows a list's cursors to its end, and times the page there.
func (s *survey) timeLastPage(ctx context.Context, address string, wanted target) {
	var cursor string
	for start := time.Now(); ; {
		reply, err := s.call(ctx, http.MethodGet, withQuery(address, fmt.Sprint("limit=", page.MaxLimit), "cursor="+url.QueryEscape(cursor)), "")
		if err == nil && time.Since(start) > 5*time.Minute {
			err = context.DeadlineExceeded
		}
		if err != nil {
			s.fail("GET "+address+", paging to the end", err)
			return
		}
		next := gjson.GetManyBytes(reply, "next_cursor", "has_more")
		if next[0].Str == "" || next[1].Exists() && !next[1].Bool() {
			break
		}
		cursor = next[0].Str
	}
	if cursor != "" {
		s.lastPages[address] = cursor
		s.timeGet(ctx, address+", last page", withQuery(address, "cursor="+cursor), wanted)
	}
}

// timeWrites times the main writes, on the busiest customer where they take one.
func (s *survey) timeWrites(ctx context.Context) error {
	customer, licence := "/v1/customers/"+busiest, "/v1/services/"+s.sample("licence")
	const correction = `"reference":"UNIQUE","reason":"Benchmark"}`
	for _, w := range []struct{ method, path, body string }{
		{http.MethodPost, "/v1/customers", `{"external_id":"UNIQUE","name":"Example Ltd","currency":"EUR"}`},
		{http.MethodPatch, customer, `{"name":"UNIQUE"}`},
		{http.MethodPost, customer + "/credits", `{"amount":"1000.00","currency":"EUR","reference":"UNIQUE"}`},
		{http.MethodPost, customer + "/charges", `{"amount":"1.00","currency":"EUR",` + correction},
		{http.MethodPost, customer + "/adjustments", `{"amount":"1.00","currency":"EUR",` + correction},
		{http.MethodPost, customer + "/payouts", `{"amount":"1.00","currency":"EUR",` + correction},
		{http.MethodPut, customer + "/wallet/threshold", `{"amount":"5.00"}`},
		{http.MethodPost, customer + "/top-ups", `{"amount":"50.00","currency":"EUR"}`},
		{http.MethodPost, "/v1/quotes", purchase(busiest, "com")},
		{http.MethodPost, "/v1/orders", `{"customer_id":"` + busiest + `","sku":"com","name":"UNIQUE.com"}`},
		{http.MethodPost, "/v1/orders/" + s.sample("order") + "/refunds", `{"amount":"0.10",` + correction},
		{http.MethodPost, licence + "/auto-renew", `{"auto_renew":true}`},
		{http.MethodPut, "/v1/products/seed-net", `{"kind":"domain","period":"year","tld":"net","supplier":"acme","prices":[
			{"currency":"EUR","purchase":"15.00","renewal":"15.00"},{"currency":"USD","purchase":"16.00","renewal":"16.00"},
			{"currency":"JPY","purchase":"2400","renewal":"2400"}]}`},
	} {
		s.time(w.method+" "+w.path, request, func() error {
			_, err := s.call(ctx, w.method, w.path, strings.ReplaceAll(w.body, "UNIQUE", rand.Text()))
			return err
		})
	}
	s.time("a purchase, until fulfilled", request, func() error { return s.buy(ctx, busiest) })
	s.timeServiceOrder(ctx, "a seat change", licence, "/seats", func(service gjson.Result) string {
		seats := service.Get("quantity").Int()
		return fmt.Sprintf(`{"quantity":%d,"current_quantity":%d}`, seats+1, seats)
	})
	s.timeServiceOrder(ctx, "a renewal", licence, "/renewals", func(service gjson.Result) string {
		return `{"periods":1,"paid_through":` + service.Get("paid_through").Raw + `}`
	})
	return s.awaitOrders(ctx, "stub")
}

// timeServiceOrder times reading a service, ordering a change to it, and waiting for that.
func (s *survey) timeServiceOrder(ctx context.Context, name, service, action string, body func(service gjson.Result) string) {
	s.time(name+", until fulfilled", request, func() error {
		seen, err := s.call(ctx, http.MethodGet, service, "")
		if err != nil {
			return err
		}
		order, err := s.create(ctx, service+action, body(gjson.ParseBytes(seen)))
		if err != nil {
			return err
		}
		return s.await(ctx, order)
	})
}
