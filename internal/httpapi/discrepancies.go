package httpapi

import (
	"context"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// NewNote is the body of a note on a discrepancy.
type NewNote struct {
	Note string `json:"note" minLength:"1" maxLength:"1000"`
}

func (s *server) discrepancyRoutes() {
	type listDiscrepancies struct {
		page.Request
		discrepancies.Filter
	}
	read(s, route{path: "/v1/discrepancies", id: "listDiscrepancies", summary: "List discrepancies, oldest first"},
		func(ctx context.Context, in *listDiscrepancies) (page.Page[discrepancies.Discrepancy], error) {
			return discrepancies.List(ctx, s.DB, in.Filter, in.Request)
		})

	read(s, route{path: "/v1/discrepancies/{id}", id: "getDiscrepancy", summary: "Read a discrepancy, with its notes"},
		func(ctx context.Context, in *byID[id.Discrepancy]) (discrepancies.Discrepancy, error) {
			return discrepancies.Get(ctx, s.DB, in.ID)
		})

	write(s, route{path: "/v1/discrepancies/{id}/notes", id: "noteDiscrepancy", summary: "Add a note", needs: access.Correct},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Discrepancy, NewNote]) (discrepancies.Discrepancy, error) {
			return discrepancies.AddNote(ctx, tx, caller.Because(in.Body.Note), in.ID)
		})

	write(s, route{path: "/v1/discrepancies/{id}/resolve", id: "resolveDiscrepancy", summary: "Close a discrepancy with an explanation; no money moves", needs: access.Correct},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Discrepancy, Reason]) (discrepancies.Discrepancy, error) {
			return discrepancies.Resolve(ctx, tx, caller.Because(in.Body.Reason), in.ID)
		})
}
