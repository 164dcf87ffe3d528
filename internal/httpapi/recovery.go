package httpapi

import (
	"context"
	"net/http"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/idempotency"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/recovery"
)

// AdoptionWithReason is the body that adopts a recovery's finding.
type AdoptionWithReason struct {
	recovery.Adoption
	Reason
}

func (s *server) recoveryRoutes() {
	read(s, route{path: "/v1/recovery", id: "getRecovery", summary: "Read the recovery from a backup that is under way"},
		func(ctx context.Context, _ *struct{}) (recovery.Recovery, error) { return recovery.Get(ctx, s.DB) })

	type listFindings struct{ page.Request }
	read(s, route{path: "/v1/recovery/findings", id: "listRecoveryFindings", summary: "List what must be cleared before the recovery can finish"},
		func(ctx context.Context, in *listFindings) (page.Page[discrepancies.Discrepancy], error) {
			return recovery.Findings(ctx, s.DB, in.Request)
		})

	handle[struct{}, recovery.Recovery](s,
		route{method: http.MethodPost, path: "/v1/recovery/check", id: "checkRecovery", summary: "List every upstream again", needs: access.Correct},
		func(ctx context.Context, c *call, _ *struct{}) idempotency.Answer {
			return c.answer(s.Recovery.Check(ctx))
		})

	write(s, route{path: "/v1/recovery/findings/{id}/adopt", id: "adoptFinding", summary: "Enter what an upstream holds in a customer's books; nothing is sent", needs: access.Correct, movesMoney: true},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Discrepancy, AdoptionWithReason]) (discrepancies.Discrepancy, error) {
			return s.Recovery.Adopt(ctx, tx, caller.Because(in.Body.Reason.Reason), in.ID, in.Body.Adoption)
		})

	write(s, route{path: "/v1/recovery/finish", id: "finishRecovery", summary: "Resume selling, once no finding is left", needs: access.Correct},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *withBody[Reason]) (recovery.Recovery, error) {
			return s.Recovery.Finish(ctx, tx, caller.Because(in.Body.Reason))
		})
}
