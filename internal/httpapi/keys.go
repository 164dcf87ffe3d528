package httpapi

import (
	"context"
	"net/http"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// NewKey is the body of a request for an API key.
type NewKey struct {
	Client string      `json:"client" doc:"Keys of one client share its idempotency keys."`
	Role   access.Role `json:"role" enum:"viewer,storefront,finance,admin"`
	OptionalReason
}

func (s *server) keyRoutes() {
	write(s, route{path: "/v1/keys", id: "createKey", summary: "Make an API key", needs: access.Administer, status: http.StatusCreated, secret: true},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *withBody[NewKey]) (access.APIKey, error) {
			return access.CreateKey(ctx, tx, caller.Because(in.Body.Reason), in.Body.Client, in.Body.Role)
		})

	read(s, route{path: "/v1/keys", id: "listKeys", summary: "List API keys, oldest first", needs: access.Administer},
		func(ctx context.Context, in *page.Request) (page.Page[access.APIKey], error) {
			return access.ListKeys(ctx, s.DB, *in)
		})

	write(s, route{path: "/v1/keys/{id}/revoke", id: "revokeKey", summary: "End an API key at once", needs: access.Administer},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Key, *OptionalReason]) (access.APIKey, error) {
			return access.RevokeKey(ctx, tx, caller.Because(in.Body.Reason), in.ID)
		})
}
