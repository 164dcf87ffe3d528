package httpapi

import (
	"context"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/services/messages"
)

func (s *server) messageRoutes() {
	type listMessages struct {
		page.Request
		ID id.Service `path:"id" maxLength:"64"`
	}
	read(s, route{path: "/v1/services/{id}/messages", id: "listMessages", summary: "List the text messages that a number received, newest first"},
		func(ctx context.Context, in *listMessages) (page.Page[messages.Message], error) {
			return messages.List(ctx, s.DB, s.Box, in.ID, in.Request)
		})
}
