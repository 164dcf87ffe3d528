// Package httpapi is the JSON API: routes, and one table from errors to
// statuses. The rules live in the packages that it calls.
package httpapi

import (
	"context"
	"log/slog"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"
	"golang.org/x/time/rate"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/reconcile/inventory"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
	"github.com/holdfast/holdfast/internal/reconcile/recovery"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
	"github.com/holdfast/holdfast/internal/renewals"
	"github.com/holdfast/holdfast/internal/webhooks"
)

// Options is what the API is made from.
type Options struct {
	DB     *postgres.DB
	Box    *secrets.Box
	Log    *slog.Logger
	Limits Limits

	// Count is told of each answered request.
	Count func(route string, status int, took time.Duration)

	// Stopping ends when shutdown begins: waits are cut short and readiness fails.
	Stopping context.Context

	Orders   *orders.Engine
	Renewals *renewals.Renewer
	Payments *payments.Engine

	Reports *reports.Library

	Inventory *inventory.Comparer
	Matcher   *matching.Matcher

	Recovery *recovery.Recoverer

	Receiver *webhooks.Receiver

	Endpoints *events.Endpoints
}

type server struct {
	Options
	api   huma.API
	keys  *access.Authenticator
	rates clientRates
}

// New returns the handler for the public listener.
func New(options Options) http.Handler {
	router := chi.NewRouter()
	s := &server{Options: options, keys: access.NewAuthenticator(options.DB)}
	s.rates.buckets = map[id.Client]*rate.Limiter{}
	router.Use(s.observe)
	router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		s.fail(w, r, fault.New(fault.KindNotFound, "not_found", "there is no such route; /openapi.json lists them"))
	})
	router.MethodNotAllowed(func(w http.ResponseWriter, _ *http.Request) {
		newProblem(http.StatusMethodNotAllowed, "method_not_allowed", "this route does not take that method").write(w)
	})
	router.Get("/healthz", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, []byte(`{"status":"ok"}`)) })
	router.Get("/readyz", s.ready)
	// Anyone can send a webhook, so those have places of their own.
	notices := router.With(s.shed(max(options.Limits.InFlight/4, 1)))
	notices.Post("/webhooks/{upstream}", s.receiveWebhook)
	notices.Post("/webhooks/{upstream}/*", s.receiveWebhook)
	s.payerRoutes(router.With(s.shed(max(options.Limits.InFlight/4, 1))))

	s.api = humachi.New(router.With(s.shed(options.Limits.InFlight)), openAPIConfig())
	for _, register := range []func(){
		s.customerRoutes,
		s.correctionRoutes,
		s.topUpRoutes,
		s.seatRoutes,
		s.catalogRoutes,
		s.orderRoutes,
		s.serviceRoutes,
		s.domainRoutes,
		s.messageRoutes,
		s.importedRoutes,
		s.renewalRoutes,
		s.discrepancyRoutes,
		s.matchingRoutes,
		s.reportRoutes,
		s.closingRoutes,
		s.eventRoutes,
		s.keyRoutes,
		s.pauseRoutes,
		s.recoveryRoutes,
		s.sandboxRoutes,
	} {
		register()
	}
	s.describeWebhooks()
	return router
}

func openAPIConfig() huma.Config {
	config := huma.DefaultConfig("Holdfast", "1")
	config.Info.Description = "One intent, one debit, one purchase. Amounts are decimal strings, and errors are RFC 9457 problem documents with a stable `code`."
	config.CreateHooks, config.DocsPath, config.SchemasPath = nil, "", ""
	config.RejectUnknownQueryParameters = true // a misspelt filter must not return everything
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"key": {Type: "http", Scheme: "bearer"}}
	config.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[money.Cost](), reflect.TypeFor[money.CostText]())
	return config
}

func (s *server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	switch {
	case s.Stopping.Err() != nil:
		s.fail(w, r, fault.New(fault.KindUnavailable, "unavailable", "shutting down"))
	case s.DB.Ping(ctx) != nil:
		s.fail(w, r, fault.New(fault.KindUnavailable, "unavailable", "the database does not answer"))
	default:
		writeJSON(w, http.StatusOK, []byte(`{"status":"ready"}`))
	}
}
