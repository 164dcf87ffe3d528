package console

import (
	"context"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/console/internal/store"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/wallet"
)

func (s *server) customerPages() {
	s.page("/customers", access.Read, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		list, err := customers.List(ctx, tx, "", r.page())
		if err != nil {
			return view{}, err
		}
		ids := make([]string, len(list.Data))
		for i, customer := range list.Data {
			ids[i] = string(customer.ID)
		}
		rows, err := store.New(tx).CustomerSummaries(ctx, ids)
		return show("customers", "Customers", page.Page[store.CustomerSummariesRow]{Data: rows, NextCursor: list.NextCursor}), err
	})

	s.page("/customers/{id}", access.Read, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		p, err := loadCustomer(ctx, tx, named[id.Customer](r), firstFew)
		if err != nil {
			return view{}, err
		}
		if p.Services.Page, err = services.List(ctx, tx, services.Filter{Customer: p.ID}, firstFew); err != nil {
			return view{}, err
		}
		p.Orders.Page, err = orders.List(ctx, tx, orders.Filter{Customer: p.ID}, firstFew)
		return show("customer", p.Name, p), err
	})

	s.page("/customers/{id}/statement", access.Read, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		p, err := loadCustomer(ctx, tx, named[id.Customer](r), r.page())
		return show("statement", "Statement of "+p.Name, p), err
	})
}

type customerPage struct {
	customers.Customer
	Wallet    wallet.Wallet
	Statement page.Page[wallet.Transaction]
	Services  owned[services.Service]
	Orders    owned[orders.Order]
}

func loadCustomer(ctx context.Context, tx *postgres.Tx, customer id.Customer, lines page.Request) (p customerPage, err error) {
	if p.Customer, err = customers.Get(ctx, tx, customer); err != nil {
		return p, err
	}
	if p.Wallet, err = wallet.Get(ctx, tx, customer); err != nil {
		return p, err
	}
	p.Statement, err = wallet.Statement(ctx, tx, customer, wallet.NewestFirst, lines)
	return p, err
}
