package main

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
)

// listings gives a stub an inventory and charges that agree with acme's seeded
// services and latest orders, and a search that finds nothing.
type listings struct {
	inventory, charges pages
	billing            atomic.Bool // until it is set, there is no route for charges
}

// pages is a listing, as JSON arrays of a thousand items.
type pages []string

func listingsOf(ctx context.Context, database string, charges int) (l *listings, err error) {
	const paged = `SELECT array_agg(items) FROM (SELECT json_agg(item)::text AS items
		FROM (SELECT item, row_number() OVER () / 1000 AS page FROM (%s) listed) numbered GROUP BY page) pages`
	l = &listings{}
	l.inventory, err = queryOne[[]string](ctx, database, fmt.Sprintf(paged, `
		SELECT json_build_object('id', resource_id, 'name', name, 'quantity', quantity, 'expires_at', expires_at) AS item
		FROM services WHERE supplier = 'acme' AND state <> 'ended'`))
	if err != nil {
		return nil, err
	}
	l.charges, err = queryOne[[]string](ctx, database, fmt.Sprintf(paged, `
		SELECT json_build_object('id', supplier_order_id, 'reference', id, 'name', name, 'at', created_at,
			'amount', json_build_object('amount', cost::text, 'currency', cost_currency)) AS item
		FROM orders WHERE supplier = 'acme' AND cost IS NOT NULL ORDER BY id DESC LIMIT $1`), charges)
	return l, err
}

func (l *listings) wrap(next http.Handler) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("/", next)
	routes.HandleFunc("GET /v1/search", emptyList)
	routes.Handle("GET /v1/inventory", l.inventory)
	routes.HandleFunc("GET /v1/charges", func(w http.ResponseWriter, r *http.Request) {
		if l.billing.Load() {
			l.charges.ServeHTTP(w, r)
		} else {
			http.NotFound(w, r)
		}
	})
	return routes
}

func (p pages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page, _ := strconv.Atoi(r.URL.Query().Get("cursor"))
	if page+1 < len(p) {
		fmt.Fprintf(w, `{"data":%s,"next_cursor":"%d"}`, p[page], page+1)
	} else {
		fmt.Fprintf(w, `{"data":%s}`, p[page])
	}
}
