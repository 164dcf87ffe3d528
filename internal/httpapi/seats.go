package httpapi

import (
	"context"
	"net/http"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/idempotency"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

func (s *server) seatRoutes() {
	handle[onID[id.Service, orders.SeatChange], orders.Order](s,
		route{method: http.MethodPost, path: "/v1/services/{id}/seats", id: "changeSeats", summary: "Set a licence's total of seats, now or from its renewal", needs: access.Sell, status: http.StatusAccepted, movesMoney: true},
		func(ctx context.Context, c *call, in *onID[id.Service, orders.SeatChange]) idempotency.Answer {
			in.Body.IdempotencyKey = c.request.Key
			return commit(ctx, s, c, func(tx *postgres.Tx) (orders.Order, error) { return s.Orders.ChangeSeats(ctx, tx, in.ID, in.Body) })
		})

	type previewSeats struct {
		ID       id.Service `path:"id" maxLength:"64"`
		Quantity int        `query:"quantity" required:"true" minimum:"1" doc:"The new total."`
	}
	read(s, route{path: "/v1/services/{id}/seats/preview", id: "previewSeats", summary: "Price a seat change, and say when it would take effect"},
		func(ctx context.Context, in *previewSeats) (preview orders.SeatPreview, err error) {
			err = s.DB.Snapshot(ctx, func(tx *postgres.Tx) (err error) {
				preview, err = s.Orders.PreviewSeats(ctx, tx, in.ID, in.Quantity)
				return err
			})
			return preview, err
		})
}
