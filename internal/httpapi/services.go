package httpapi

import (
	"context"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/services"
)

func (s *server) serviceRoutes() {
	type listServices struct {
		page.Request
		services.Filter
	}
	read(s, route{path: "/v1/services", id: "listServices", summary: "List services, newest first"},
		func(ctx context.Context, in *listServices) (page.Page[services.Service], error) {
			return services.List(ctx, s.DB, in.Filter, in.Request)
		})

	read(s, route{path: "/v1/services/{id}", id: "getService", summary: "Read a service"},
		func(ctx context.Context, in *byID[id.Service]) (services.Service, error) {
			return services.Get(ctx, s.DB, in.ID)
		})
}
