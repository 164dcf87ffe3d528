package app

import (
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
	"github.com/holdfast/holdfast/internal/renewals"
)

// Reports returns every report, for a command that has no secret key. They read
// the database alone: the settings only tell the forecast when renewals fall due.
func Reports(db *postgres.DB, settings Settings) (*reports.Library, error) {
	suppliers, err := ConnectSuppliers(settings, db.Clock)
	if err != nil {
		return nil, err
	}
	return library(db, &renewals.Renewer{Settings: settings.Renewals, Orders: orders.New(orders.Options{DB: db, Suppliers: suppliers})}), nil
}

func library(db *postgres.DB, renewer *renewals.Renewer) *reports.Library {
	return reports.NewLibrary(db, append([]reports.Report{reports.Forecast(renewer)}, matching.Reports()...)...)
}
