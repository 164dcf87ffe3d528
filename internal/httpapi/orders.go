package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/idempotency"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

const maxWait = time.Minute

// Reason is the body of a manual action.
type Reason struct {
	Reason string `json:"reason" maxLength:"1000" doc:"Why. It goes in the audit log."`
}

// OptionalReason is the body of an action that needs no explaining.
type OptionalReason struct {
	Reason string `json:"reason,omitempty" maxLength:"1000"`
}

// OrderRuling is the body of an operator's resolution.
type OrderRuling struct {
	orders.Resolution
	Reason
}

func (s *server) orderRoutes() {
	accepting := postgres.BatchWrites(s.DB, func(o incomingOrder) string { return string(o.Customer) }, s.acceptOrders)
	handle[withBody[orders.NewOrder], orders.Order](s,
		route{method: http.MethodPost, path: "/v1/orders", id: "createOrder", summary: "Hold the money and queue a purchase or transfer", needs: access.Sell, status: http.StatusAccepted, movesMoney: true},
		func(ctx context.Context, c *call, in *withBody[orders.NewOrder]) idempotency.Answer {
			in.Body.IdempotencyKey = c.request.Key
			answer, err := accepting.Do(ctx, incomingOrder{in.Body, c})
			if err != nil {
				return idempotency.Answer{Err: err}
			}
			return answer
		})

	type listOrders struct {
		page.Request
		orders.Filter
	}
	handle[listOrders, page.Page[orders.Order]](s,
		route{method: http.MethodGet, path: "/v1/orders", id: "listOrders", summary: "List orders, newest first", needs: access.Read},
		func(ctx context.Context, c *call, in *listOrders) idempotency.Answer {
			in.Client = c.caller.Client
			return c.answer(orders.List(ctx, s.DB, in.Filter, in.Request))
		})

	read(s, route{path: "/v1/orders/{id}", id: "getOrder", summary: "Read an order, or wait for it to end"}, s.awaitOrder)

	type readTimeline struct {
		page.Request
		ID id.Order `path:"id" maxLength:"64"`
	}
	read(s, route{path: "/v1/orders/{id}/timeline", id: "getOrderTimeline", summary: "List every attempt, observation and decision, oldest first"},
		func(ctx context.Context, in *readTimeline) (page.Page[orders.Step], error) {
			return orders.Timeline(ctx, s.DB, in.ID, in.Request)
		})

	write(s, route{path: "/v1/orders/{id}/cancel", id: "cancelOrder", summary: "Cancel an order that was never sent", needs: access.Sell},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Order, *OptionalReason]) (orders.Order, error) {
			return s.Orders.Cancel(ctx, tx, caller.Because(in.Body.Reason), in.ID)
		})

	write(s, route{path: "/v1/orders/{id}/reread", id: "rereadOrder", summary: "Have the supplier asked about an order now", needs: access.Correct},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Order, *OptionalReason]) (orders.Order, error) {
			return s.Orders.Reread(ctx, tx, caller.Because(in.Body.Reason), in.ID)
		})

	write(s, route{path: "/v1/orders/{id}/resolve", id: "resolveOrder", summary: "Settle an order on an operator's word", needs: access.Correct, movesMoney: true},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Order, OrderRuling]) (orders.Order, error) {
			return s.Orders.Resolve(ctx, tx, caller.Because(in.Body.Reason.Reason), in.ID, in.Body.Resolution)
		})

	write(s, route{path: "/v1/orders/{id}/consent", id: "consentToRetry", summary: "Allow automatic attempts after an order that failed but may have been sent", needs: access.Correct},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Order, Reason]) (orders.Order, error) {
			return s.Orders.Consent(ctx, tx, caller.Because(in.Body.Reason), in.ID)
		})
}

type incomingOrder struct {
	orders.NewOrder
	call *call
}

// acceptOrders commits the keys, orders, holds and responses of the requests
// that were waiting together.
func (s *server) acceptOrders(ctx context.Context, tx *postgres.Tx, incoming []incomingOrder) ([]idempotency.Answer, error) {
	requests := make([]idempotency.Request, len(incoming))
	for i, order := range incoming {
		requests[i] = order.call.request
	}
	return idempotency.Run(ctx, tx, s.Box, requests, func(fresh []int) ([]idempotency.Answer, error) {
		wanted := make([]orders.NewOrder, len(fresh))
		for n, i := range fresh {
			wanted[n] = incoming[i].NewOrder
		}
		placed, err := s.Orders.Accept(ctx, tx, wanted)
		answers := make([]idempotency.Answer, len(placed))
		for n, result := range placed {
			answers[n] = incoming[fresh[n]].call.answer(result.Order, result.Err)
		}
		return answers, err
	})
}

type awaitOrder struct {
	ID   id.Order `path:"id" maxLength:"64"`
	Wait string   `query:"wait" default:"0s" doc:"Hold the reply until the order is final, for up to this long. A minute at most." example:"10s"`
}

func (s *server) awaitOrder(ctx context.Context, in *awaitOrder) (orders.Order, error) {
	wait, err := time.ParseDuration(in.Wait)
	if err != nil || wait < 0 {
		return orders.Order{}, fault.Invalid("wait", "must be a duration like 10s")
	}
	enough, cancel := context.WithTimeout(s.Stopping, min(wait, maxWait))
	defer cancel()
	return s.Orders.Await(ctx, in.ID, enough.Done())
}
