package app

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/console"
	"github.com/holdfast/holdfast/internal/console/figures"
	"github.com/holdfast/holdfast/internal/metrics"
	"github.com/holdfast/holdfast/internal/platform/jobs"
)

// DefaultConsoleListen is the private listener's address unless console_listen gives one.
const DefaultConsoleListen = "127.0.0.1:8081"

// ListenPrivate opens the private listener at console_listen, or else at
// fallback. If that one is taken, as by a second instance on this host, it warns
// and returns nil: an address that nobody chose must not stop orders.
func (a *App) ListenPrivate(ctx context.Context, fallback string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(a.Settings.ConsoleListen, fallback))
	switch {
	case err == nil:
		a.Log.Info("serving the console", "address", listener.Addr().String())
		return listener, nil
	case a.Settings.ConsoleListen == "":
		a.Log.Warn("going on without the console; set console_listen to a free address", "error", err)
		return nil, nil
	default:
		return nil, fmt.Errorf("console_listen: %w", err)
	}
}

// Private returns the private listener's handler.
func (a *App) Private() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", console.New(console.Options{
		DB: a.DB, Box: a.Box, Log: a.Log,
		Orders: a.Orders, Reports: a.Reports, Matcher: a.Matcher, Renewals: a.Renewals,
		Endpoints: a.Endpoints, Payments: a.Payments, Jobs: a.Jobs(),
	}))
	mux.Handle("GET /metrics", metrics.Handler(a.Counters, metrics.Gauges{
		DB: a.DB, Suppliers: a.Suppliers, Renewals: a.Renewals, Jobs: a.Jobs(), Log: a.Log,
	}))
	return mux
}

func (a *App) consoleJobs() []jobs.Job {
	return []jobs.Job{
		{Name: "check_books", Every: time.Hour, Run: func(ctx context.Context) error { return figures.CheckBooks(ctx, a.DB) }},
		{Name: "forecast_renewals", Every: time.Hour, Run: func(ctx context.Context) error { return figures.Forecast(ctx, a.DB, a.Reports) }},
		{Name: "count_daily_figures", Every: time.Minute, Run: func(ctx context.Context) error { return figures.Count(ctx, a.DB) }},
		{Name: "prune_sessions", Every: time.Hour, Run: func(ctx context.Context) error { return access.PruneSessions(ctx, a.DB) }},
	}
}
