package orders

import (
	"context"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/idempotency"
	"github.com/holdfast/holdfast/internal/orders/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
)

// Get returns one order.
func Get(ctx context.Context, q postgres.Querier, orderID id.Order) (Order, error) {
	found, err := GetAll(ctx, q, []id.Order{orderID})
	if err == nil && len(found) == 0 {
		err = fault.NotFound("order", orderID)
	}
	return found[orderID], err
}

// GetAll returns those of the orders that exist.
func GetAll(ctx context.Context, q postgres.Querier, ids []id.Order) (map[id.Order]Order, error) {
	rows, err := store.New(q).OrderGet(ctx, id.Strings(ids))
	found := make(map[id.Order]Order, len(rows))
	for _, row := range rows {
		found[row.ID] = orderFromRow(row)
	}
	return found, err
}

// Open returns the open orders on the given names.
func Open(ctx context.Context, q postgres.Querier, names []string) (map[services.Subject]Order, error) {
	rows, err := store.New(q).OrderGetOpen(ctx, names)
	found := make(map[services.Subject]Order, len(rows))
	for _, row := range rows {
		order := orderFromRow(row)
		found[order.Subject()] = order
	}
	return found, err
}

// Filter narrows a list. Empty fields match everything.
type Filter struct {
	IdempotencyKey string      `query:"idempotency_key" doc:"The order that this client made under this key."`
	Customer       id.Customer `query:"customer_id"`
	Service        id.Service  `query:"service_id"`
	State          State       `query:"state" enum:"queued,sending,pending,in_doubt,fulfilled,failed,cancelled"`
	Name           string      `query:"name" maxLength:"300"`

	Client id.Client // whose IdempotencyKey it is
}

// List returns orders, newest first.
func List(ctx context.Context, q postgres.Querier, filter Filter, request page.Request) (page.Page[Order], error) {
	none := page.Page[Order]{Data: []Order{}}
	before, err := request.Before()
	if err != nil {
		return none, err
	}
	query := store.OrderListParams{
		Before: before, OfCustomer: string(filter.Customer), OfService: string(filter.Service), State: string(filter.State),
		Names: catalog.Spellings(filter.Name), RowLimit: request.Fetch(),
	}
	if filter.IdempotencyKey != "" {
		made, err := idempotency.Orders(ctx, q, filter.IdempotencyKey)
		if query.OnlyOrder = string(made[filter.Client]); err != nil || query.OnlyOrder == "" {
			return none, err
		}
	}
	if filter.Service != "" && filter.Name == "" { // its orders are indexed by its name
		service, err := services.Get(ctx, q, filter.Service)
		if err != nil {
			return none, err
		}
		query.Names = []string{service.Name}
	}
	rows, err := store.New(q).OrderList(ctx, query)
	return page.Of(request, rows, orderFromRow, func(order Order) string { return string(order.ID) }), err
}
