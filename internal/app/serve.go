package app

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sync/errgroup"
)

// Serve answers on the listeners and works in the background until ctx ends.
// Then it takes nothing new, and finishes the requests and calls under way.
// private may be nil.
func (a *App) Serve(ctx context.Context, public, private net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return ServeHTTP(ctx, public, a.API(ctx), a.Log) })
	if private != nil {
		group.Go(func() error { return ServeHTTP(ctx, private, a.Private(), a.Log) })
	}
	group.Go(func() error { return a.Work(ctx) })
	return group.Wait()
}

// Each open connection costs memory. Beyond this many, new ones wait in the kernel.
const maxConnections = 10_000

// ServeHTTP serves handler until ctx ends, with limits that shed slow clients.
func ServeHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      90 * time.Second, // longer than the longest wait
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    32 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(netutil.LimitListener(listener, maxConnections)) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if err := server.Shutdown(draining); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
