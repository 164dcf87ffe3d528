package console

import (
	"context"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
)

type servicePage struct {
	services.Service
	Owner  customers.Customer
	Orders owned[orders.Order]
}

func ownerOfService(service services.Service) id.Customer { return service.Customer }

func (s *server) servicePages() {
	s.page("/services", access.Read, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		list, err := services.List(ctx, tx, services.Filter{Customer: id.Customer(r.query("customer"))}, r.page())
		if err != nil {
			return view{}, err
		}
		shown, err := withOwners(ctx, tx, list, ownerOfService)
		return show("services", "Services", shown), err
	})

	s.page("/services/{id}", access.Read, func(ctx context.Context, tx *postgres.Tx, r *request) (_ view, err error) {
		var p servicePage
		if p.Service, err = services.Get(ctx, tx, named[id.Service](r)); err != nil {
			return view{}, err
		}
		if p.Owner, err = customers.Get(ctx, tx, p.Customer); err != nil {
			return view{}, err
		}
		p.Orders.Page, err = orders.List(ctx, tx, orders.Filter{Service: p.ID}, r.page())
		return show("service", p.Name, p), err
	})
}
