package httpapi

import (
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// SandboxClock is business time.
type SandboxClock struct {
	Now time.Time `json:"now"`
}

func (s *server) sandboxRoutes() {
	if !s.DB.Sandbox {
		return
	}
	write(s, route{path: "/v1/sandbox/clock", id: "moveClock", summary: "Move business time forward, for every instance", needs: access.Administer},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *withBody[SandboxClock]) (SandboxClock, error) {
			to := in.Body.Now.UTC()
			if err := s.DB.MoveClock(ctx, tx, to); err != nil {
				return SandboxClock{}, err
			}
			return SandboxClock{to}, access.Audit(ctx, tx, caller.Because(""), "clock.move", to.Format(time.RFC3339))
		})

	read(s, route{path: "/v1/sandbox/clock", id: "getClock", summary: "Read business time"},
		func(ctx context.Context, _ *struct{}) (SandboxClock, error) {
			now, err := s.DB.Now(ctx)
			return SandboxClock{now}, err
		})
}
