package httpapi

import (
	"context"
	"net/http"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

// byID is the input of a route that names one thing.
type byID[ID ~string] struct {
	ID ID `path:"id" maxLength:"64"`
}

// onID is the input of a route that does something to one thing.
type onID[ID ~string, Body any] struct {
	ID   ID `path:"id" maxLength:"64"`
	Body Body
}

// withBody is the input of a route that takes only a body.
type withBody[Body any] struct{ Body Body }

func (s *server) customerRoutes() {
	write(s, route{path: "/v1/customers", id: "createCustomer", summary: "Create a customer, with an empty wallet", needs: access.Sell, status: http.StatusCreated},
		func(ctx context.Context, tx *postgres.Tx, _ access.Caller, in *withBody[customers.NewCustomer]) (customers.Customer, error) {
			customer, err := in.Body.Parse()
			if err != nil {
				return customer, err
			}
			enrolled := []customers.Customer{customer}
			err = wallet.Enrol(ctx, tx, enrolled)
			return enrolled[0], err
		})

	type listCustomers struct {
		page.Request
		ExternalID string `query:"external_id"`
	}
	read(s, route{path: "/v1/customers", id: "listCustomers", summary: "List customers, newest first"},
		func(ctx context.Context, in *listCustomers) (page.Page[customers.Customer], error) {
			return customers.List(ctx, s.DB, in.ExternalID, in.Request)
		})

	read(s, route{path: "/v1/customers/{id}", id: "getCustomer", summary: "Read a customer"},
		func(ctx context.Context, in *byID[id.Customer]) (customers.Customer, error) {
			return customers.Get(ctx, s.DB, in.ID)
		})

	write(s, route{method: http.MethodPatch, path: "/v1/customers/{id}", id: "updateCustomer", summary: "Change a customer's name or tax rate", needs: access.Sell},
		func(ctx context.Context, tx *postgres.Tx, _ access.Caller, in *onID[id.Customer, customers.CustomerChange]) (customers.Customer, error) {
			return customers.Update(ctx, tx, in.ID, in.Body)
		})

	read(s, route{path: "/v1/customers/{id}/wallet", id: "getWallet", summary: "Read a customer's wallet"},
		func(ctx context.Context, in *byID[id.Customer]) (wallet.Wallet, error) {
			return wallet.Get(ctx, s.DB, in.ID)
		})

	write(s, route{path: "/v1/customers/{id}/credits", id: "createCredit", summary: "Record money received elsewhere", needs: access.Credit, status: http.StatusCreated, movesMoney: true},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Customer, wallet.NewCredit]) (wallet.Transaction, error) {
			return wallet.Receive(ctx, tx, caller.Actor, in.ID, in.Body)
		})

	type readStatement struct {
		page.Request
		ID    id.Customer      `path:"id" maxLength:"64"`
		First wallet.Direction `query:"first" enum:"oldest,newest" default:"oldest"`
	}
	read(s, route{path: "/v1/customers/{id}/statement", id: "getStatement", summary: "List what changed the balance, with the balance after each line"},
		func(ctx context.Context, in *readStatement) (page.Page[wallet.Transaction], error) {
			return wallet.Statement(ctx, s.DB, in.ID, in.First, in.Request)
		})
}
