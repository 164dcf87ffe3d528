// Package app wires the packages into one running instance. It holds no rules.
// It stands apart from cmd/api so that tests run the same wiring.
package app

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/httpapi"
	"github.com/holdfast/holdfast/internal/metrics"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/reconcile/inventory"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
	"github.com/holdfast/holdfast/internal/renewals"
	"github.com/holdfast/holdfast/internal/services/messages"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/webhooks"
)

// App is one instance of Holdfast.
type App struct {
	Settings Settings
	DB       *postgres.DB
	Box      *secrets.Box
	Log      *slog.Logger
	Counters *metrics.Counters

	Suppliers upstream.Suppliers
	Orders    *orders.Engine
	Renewals  *renewals.Renewer

	Gateways payments.Gateways
	Payments *payments.Engine

	Reports *reports.Library

	Inventory *inventory.Comparer
	Matcher   *matching.Matcher

	Inbox    *messages.Inbox
	Receiver *webhooks.Receiver

	Endpoints *events.Endpoints
	Sender    *events.Sender
}

// New wires an instance to a migrated database. The first instance stamps its
// mode and key into the database, and a later one with others is refused.
func New(ctx context.Context, db *postgres.DB, settings Settings, key secrets.Key, log *slog.Logger) (*App, error) {
	a := &App{Settings: settings, DB: db, Log: log, Counters: metrics.NewCounters()}
	// Settings first: a start that fails on one must not have stamped anything.
	mode, err := settings.Mode()
	if err != nil {
		return nil, err
	}
	if a.Suppliers, err = ConnectSuppliers(settings, db.Clock); err != nil {
		return nil, err
	}
	if a.Gateways, err = ConnectGateways(settings, db.Clock); err != nil {
		return nil, err
	}

	if err := db.Stamp(ctx, mode); err != nil {
		return nil, err
	}
	if a.Box, err = secrets.Unlock(ctx, db, key); err != nil {
		return nil, err
	}

	a.wireEvents()

	a.Orders = orders.New(orders.Options{DB: db, Box: a.Box, Suppliers: a.Suppliers, Interval: settings.Reconcile.Interval, Log: log})
	a.Renewals = &renewals.Renewer{Settings: settings.Renewals, Orders: a.Orders}

	a.Reports = library(db, a.Renewals)

	a.Inbox = &messages.Inbox{DB: db, Box: a.Box, Suppliers: a.Suppliers}
	a.Receiver = &webhooks.Receiver{DB: db, Sources: map[string]webhooks.Source{}}
	for name, link := range a.Suppliers {
		a.Receiver.Sources[name] = webhooks.FromSupplier(link, a.Orders, a.Inbox)
	}

	a.wirePayments()
	a.wireMatching()

	return a, nil
}

// API returns the public listener's handler. stopping ends when shutdown begins.
func (a *App) API(stopping context.Context) http.Handler {
	return httpapi.New(httpapi.Options{
		DB: a.DB, Box: a.Box, Log: a.Log, Limits: a.Settings.Limits, Stopping: stopping, Count: a.Counters.Request,

		Orders:   a.Orders,
		Renewals: a.Renewals,
		Payments: a.Payments,

		Reports: a.Reports,

		Inventory: a.Inventory, Matcher: a.Matcher,

		Recovery: a.Recovery(),

		Receiver: a.Receiver,

		Endpoints: a.Endpoints,
	})
}
