package httpapi

import (
	"context"

	"github.com/holdfast/holdfast/internal/importer"
	"github.com/holdfast/holdfast/internal/services"
)

func (s *server) importedRoutes() {
	type byExternalID struct {
		ExternalID string `query:"external_id" required:"true" maxLength:"200" doc:"Its id in the previous system."`
	}
	read(s, route{path: "/v1/services/imported", id: "findImportedService", summary: "Find a service by its id in the previous system"},
		func(ctx context.Context, in *byExternalID) (services.Service, error) {
			return importer.FindService(ctx, s.DB, in.ExternalID)
		})
}
