package httpapi

import (
	"context"
	"net/http"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/idempotency"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

func (s *server) catalogRoutes() {
	type putProduct struct {
		SKU  string `path:"sku"`
		Body catalog.ProductDefinition
	}
	write(s, route{method: http.MethodPut, path: "/v1/products/{sku}", id: "putProduct", summary: "Create a product, or replace its prices", needs: access.Administer},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *putProduct) (catalog.Product, error) {
			return s.Orders.PutProduct(ctx, tx, caller.Because(""), in.SKU, in.Body)
		})

	read(s, route{path: "/v1/products", id: "listProducts", summary: "List products, by SKU"},
		func(ctx context.Context, in *page.Request) (page.Page[catalog.Product], error) {
			return catalog.List(ctx, s.DB, *in)
		})

	type getProduct struct {
		SKU string `path:"sku" maxLength:"64"`
	}
	read(s, route{path: "/v1/products/{sku}", id: "getProduct", summary: "Read a product"},
		func(ctx context.Context, in *getProduct) (catalog.Product, error) {
			return catalog.Get(ctx, s.DB, in.SKU)
		})

	type search struct {
		SKU   string `path:"sku" maxLength:"64"`
		Name  string `query:"name" maxLength:"300" doc:"A domain, or digits that a number should contain."`
		Limit int    `query:"limit" minimum:"1" maximum:"100" default:"20"`
	}
	read(s, route{path: "/v1/products/{sku}/availability", id: "searchProduct", summary: "Ask the supplier what can be had"},
		func(ctx context.Context, in *search) (page.Page[orders.Availability], error) {
			found, err := s.Orders.Search(ctx, in.SKU, in.Name, in.Limit)
			return page.Page[orders.Availability]{Data: found}, err
		})

	handle[withBody[catalog.Item], catalog.Quote](s,
		route{method: http.MethodPost, path: "/v1/quotes", id: "createQuote", summary: "Fix a price for fifteen minutes", needs: access.Sell, status: http.StatusCreated},
		func(ctx context.Context, c *call, in *withBody[catalog.Item]) idempotency.Answer {
			// The supplier is asked outside the transaction. A replay ignores its answer.
			quote, err := s.Orders.Appraise(ctx, in.Body)
			return commit(ctx, s, c, func(tx *postgres.Tx) (catalog.Quote, error) {
				if err != nil {
					return quote, err
				}
				return catalog.SaveQuote(ctx, tx, quote)
			})
		})
}
