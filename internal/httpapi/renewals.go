package httpapi

import (
	"context"
	"net/http"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/idempotency"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/renewals"
	"github.com/holdfast/holdfast/internal/services"
)

// AutoRenewal is the body that turns automatic renewal on or off.
type AutoRenewal struct {
	AutoRenew bool `json:"auto_renew"`
	OptionalReason
}

// OwnPrice is the body that gives a service a price of its own.
type OwnPrice struct {
	Price *string `json:"price" nullable:"true" doc:"Net, per period and seat. Null returns it to the product's price."`
	Reason
}

// HoldLifting is the body that ends a billing hold.
type HoldLifting struct {
	PaidThrough string `json:"paid_through" format:"date" doc:"The service's own, to bill every period since; or a later date, to bill from then."`
	Reason
}

func (s *server) renewalRoutes() {
	handle[onID[id.Service, renewals.NewRenewal], orders.Order](s,
		route{method: http.MethodPost, path: "/v1/services/{id}/renewals", id: "renewService", summary: "Pay for more periods now", needs: access.Sell, status: http.StatusAccepted, movesMoney: true},
		func(ctx context.Context, c *call, in *onID[id.Service, renewals.NewRenewal]) idempotency.Answer {
			in.Body.IdempotencyKey = c.request.Key
			return commit(ctx, s, c, func(tx *postgres.Tx) (orders.Order, error) { return s.Renewals.Renew(ctx, tx, in.ID, in.Body) })
		})

	handle[onID[id.Service, *OptionalReason], orders.Order](s,
		route{method: http.MethodPost, path: "/v1/services/{id}/release", id: "releaseService", summary: "Give a service up now, for good", needs: access.Sell, status: http.StatusAccepted},
		func(ctx context.Context, c *call, in *onID[id.Service, *OptionalReason]) idempotency.Answer {
			return commit(ctx, s, c, func(tx *postgres.Tx) (orders.Order, error) {
				return s.Renewals.Release(ctx, tx, c.caller.Because(in.Body.Reason), in.ID, c.request.Key)
			})
		})

	write(s, route{path: "/v1/services/{id}/cancel", id: "cancelService", summary: "End a service when its paid period does", needs: access.Sell},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Service, *OptionalReason]) (services.Service, error) {
			return s.Renewals.Cancel(ctx, tx, caller.Because(in.Body.Reason), in.ID)
		})

	write(s, route{path: "/v1/services/{id}/auto-renew", id: "setAutoRenew", summary: "Turn automatic renewal on or off, and withdraw any cancellation", needs: access.Sell},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Service, AutoRenewal]) (services.Service, error) {
			return s.Renewals.SetAutoRenew(ctx, tx, caller.Because(in.Body.Reason), in.ID, in.Body.AutoRenew)
		})

	write(s, route{path: "/v1/services/{id}/price", id: "setServicePrice", summary: "Give a service its own renewal price", needs: access.Correct},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Service, OwnPrice]) (services.Service, error) {
			return s.Renewals.SetPrice(ctx, tx, caller.Because(in.Body.Reason.Reason), in.ID, in.Body.Price)
		})

	write(s, route{path: "/v1/services/{id}/lift-hold", id: "liftBillingHold", summary: "Start billing a service that waits for an operator", needs: access.Correct, movesMoney: true},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Service, HoldLifting]) (services.Service, error) {
			return s.Renewals.LiftHold(ctx, tx, caller.Because(in.Body.Reason.Reason), in.ID, in.Body.PaidThrough)
		})

	type listUpcoming struct {
		page.Request
		renewals.Horizon
	}
	read(s, route{path: "/v1/renewals", id: "listUpcomingRenewals", summary: "Preview the automatic renewals of the next days"},
		func(ctx context.Context, in *listUpcoming) (found page.Page[renewals.UpcomingRenewal], err error) {
			err = s.DB.Snapshot(ctx, func(tx *postgres.Tx) error {
				found, err = s.Renewals.List(ctx, tx, in.Horizon, in.Request)
				return err
			})
			return found, err
		})

	read(s, route{path: "/v1/renewals/totals", id: "sumUpcomingRenewals", summary: "Sum the automatic renewals of the next days, by currency"},
		func(ctx context.Context, in *renewals.Horizon) (totals page.Page[renewals.RenewalTotal], err error) {
			err = s.DB.Snapshot(ctx, func(tx *postgres.Tx) error {
				totals.Data, err = s.Renewals.Totals(ctx, tx, *in)
				return err
			})
			return totals, err
		})
}
