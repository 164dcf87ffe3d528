package httpapi

import (
	"context"
	"maps"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

func (s *server) pauseRoutes() {
	read(s, route{path: "/v1/pauses", id: "listPauses", summary: "List what is paused"},
		func(ctx context.Context, _ *struct{}) (page.Page[pauses.Pause], error) {
			all, err := pauses.List(ctx, s.DB)
			return page.Page[pauses.Pause]{Data: all}, err
		})

	type onScope struct {
		Scope pauses.Scope `path:"scope" maxLength:"100" doc:"renewals, or supplier: and a supplier's name."`
		Body  Reason
	}
	write(s, route{path: "/v1/pauses/{scope}", id: "pause", summary: "Stop sends to a supplier, or all renewals", needs: access.Administer},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onScope) (pauses.Pause, error) {
			if err := in.Scope.Check(maps.Keys(s.Orders.Suppliers)); err != nil {
				return pauses.Pause{}, err
			}
			return pauses.Begin(ctx, tx, caller.Because(in.Body.Reason), in.Scope)
		})

	write(s, route{path: "/v1/pauses/{scope}/resume", id: "endPause", summary: "End a pause", needs: access.Administer},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onScope) (pauses.Pause, error) {
			return pauses.End(ctx, tx, caller.Because(in.Body.Reason), in.Scope)
		})
}
