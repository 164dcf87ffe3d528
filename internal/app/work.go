package app

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/jobs"
	"github.com/holdfast/holdfast/internal/reconcile"
	"github.com/holdfast/holdfast/internal/reconcile/probes"
)

// Pollers returns one poller for each upstream.
func (a *App) Pollers() []reconcile.Poller {
	pollers := a.gatewayPollers()
	for name, queue := range a.Orders.Queues() {
		pollers = append(pollers, reconcile.Poller{
			Name: name, Queue: queue, Settings: a.Suppliers[name].Settings, Interval: a.Settings.Reconcile.Interval, Log: a.Log,
		})
	}
	return pollers
}

// Jobs returns the scheduled work.
func (a *App) Jobs() []jobs.Job {
	return slices.Concat(a.matchingJobs(), a.paymentJobs(), a.consoleJobs(), []jobs.Job{
		{Name: "prune_quotes", Every: time.Hour, Run: func(ctx context.Context) error { return catalog.PruneQuotes(ctx, a.DB) }},

		{Name: "review_services", Every: time.Minute, Run: a.Renewals.Tend},

		{Name: "probe_suppliers", Every: probes.Interval, Run: func(ctx context.Context) error { return probes.Run(ctx, a.DB, a.Suppliers) }},

		{Name: "poll_messages", Every: 30 * time.Second, Run: a.Inbox.Poll},
		{Name: "assign_messages", Every: 5 * time.Second, Run: a.Inbox.AssignWaiting},

		{Name: "prune_events", Every: time.Hour, Run: a.pruneEvents},

		{Name: "prune_receipts", Every: time.Hour, Run: a.Receiver.Prune},
	})
}

// Work runs everything in the background until ctx ends, and then lets the
// calls under way finish.
func (a *App) Work(ctx context.Context) error {
	unserved, err := a.Orders.Unserved(ctx)
	if err != nil && ctx.Err() == nil {
		return err
	}
	for _, supplier := range unserved {
		a.Log.Error("orders are open at a supplier that is not configured here; they wait until it is", "supplier", supplier)
	}

	group, ctx := errgroup.WithContext(ctx)
	for _, poller := range a.Pollers() {
		group.Go(func() error {
			poller.Run(ctx)
			return nil
		})
	}
	group.Go(func() error {
		a.Sender.Run(ctx)
		return nil
	})
	group.Go(func() error {
		a.Renewals.Work(ctx)
		return nil
	})
	group.Go(func() error { return jobs.Work(ctx, a.DB, a.Log, a.Jobs()) })
	return group.Wait()
}
