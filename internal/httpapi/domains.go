package httpapi

import (
	"context"
	"net/http"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/idempotency"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/services/domains"
)

// DomainUpdate is the body of a change to a domain's settings.
type DomainUpdate struct {
	Details catalog.Details `json:"details" doc:"Each setting that is given replaces the present one."`
}

func (s *server) domainRoutes() {
	read(s, route{path: "/v1/services/{id}/domain", id: "getDomain", summary: "Read a domain's registrant, name servers, attributes and lock"},
		func(ctx context.Context, in *byID[id.Service]) (domains.Domain, error) {
			return domains.Get(ctx, s.DB, s.Box, in.ID)
		})

	handle[onID[id.Service, DomainUpdate], orders.Order](s,
		route{method: http.MethodPost, path: "/v1/services/{id}/updates", id: "updateDomain", summary: "Order a change to a domain's settings", needs: access.Sell, status: http.StatusAccepted},
		func(ctx context.Context, c *call, in *onID[id.Service, DomainUpdate]) idempotency.Answer {
			return commit(ctx, s, c, func(tx *postgres.Tx) (orders.Order, error) {
				return s.Orders.UpdateDomain(ctx, tx, c.caller.Because(""), c.request.Key, in.ID, in.Body.Details)
			})
		})

	handle[onID[id.Service, *OptionalReason], orders.Order](s,
		route{method: http.MethodPost, path: "/v1/services/{id}/transfer-out", id: "transferDomainOut", summary: "Unlock a domain for another registrar, and stop renewing it", needs: access.Sell, status: http.StatusAccepted},
		func(ctx context.Context, c *call, in *onID[id.Service, *OptionalReason]) idempotency.Answer {
			return commit(ctx, s, c, func(tx *postgres.Tx) (orders.Order, error) {
				return s.Orders.TransferOut(ctx, tx, c.caller.Because(in.Body.Reason), c.request.Key, in.ID)
			})
		})

	write(s, route{path: "/v1/services/{id}/end", id: "endDepartedService", summary: "End a service that has left the supplier, with no call to it", needs: access.Correct},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Service, Reason]) (services.Service, error) {
			return s.Orders.EndDeparted(ctx, tx, caller.Because(in.Body.Reason), in.ID)
		})
}
