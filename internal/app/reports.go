package app

import (
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
)

// Reports returns every report. They need nothing but the database. Another
// package's reports are further arguments to NewLibrary.
func Reports(db *postgres.DB) *reports.Library {
	return reports.NewLibrary(db, matching.Reports()...)
}
