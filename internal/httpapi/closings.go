package httpapi

import (
	"context"
	"net/http"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/closing"
)

// NewClosing is the body of a request to close a period.
type NewClosing struct {
	Period string `json:"period" doc:"A month, or a last day such as 2027-03-31. Everything before it is closed too." example:"2027-03"`
	Reason string `json:"reason,omitempty" maxLength:"1000" doc:"For the audit log."`
}

func (s *server) closingRoutes() {
	read(s, route{path: "/v1/closings", id: "listClosings", summary: "List the closed periods, latest first"},
		func(ctx context.Context, in *page.Request) (page.Page[closing.Closing], error) {
			return closing.List(ctx, s.DB, *in)
		})

	write(s, route{path: "/v1/closings", id: "closePeriod", summary: "Close a period that has ended, for good", needs: access.Correct, status: http.StatusCreated},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *struct{ Body NewClosing }) (closing.Closing, error) {
			return closing.Close(ctx, tx, caller.Because(in.Body.Reason), in.Body.Period)
		})
}
