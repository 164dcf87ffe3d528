package app

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/jobs"
	"github.com/holdfast/holdfast/internal/reconcile"
	"github.com/holdfast/holdfast/internal/reconcile/probes"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Pollers returns one poller for each upstream.
func (a *App) Pollers() []reconcile.Poller {
	var pollers []reconcile.Poller
	add := func(name string, queue reconcile.Queue, settings upstream.Settings) {
		pollers = append(pollers, reconcile.Poller{
			Name: name, Queue: a.Counters.Calls(name, queue), Settings: settings, Interval: a.Settings.Reconcile.Interval, Log: a.Log,
		})
	}
	for name, queue := range a.Payments.Queues() {
		add(name, queue, a.Gateways[name].Settings)
	}
	for name, queue := range a.Orders.Queues() {
		add(name, queue, a.Suppliers[name].Settings)
	}
	return pollers
}

// Step does one round of the pollers' work, for a caller that drives the clock
// itself. It returns how many calls that was, once they have all been settled.
func (a *App) Step(ctx context.Context) (calls int, err error) {
	var running sync.WaitGroup
	defer running.Wait()
	for _, poller := range a.Pollers() {
		tasks, err := poller.Queue.Claim(ctx, poller.Settings.Concurrency)
		if err != nil {
			return calls, err
		}
		for _, task := range tasks {
			running.Go(func() { task(ctx) })
		}
		calls += len(tasks)
	}
	return calls, nil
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
	if err != nil && ctx.Err() == nil { // only a warning rests on it
		a.Log.Error("could not look for orders at suppliers that are not configured", "error", err)
	}
	for _, supplier := range unserved {
		a.Log.Error("orders are open at a supplier that is not configured here; they wait until it is", "supplier", supplier)
	}
	if unserved, err = a.Payments.Unserved(ctx); err != nil && ctx.Err() == nil {
		a.Log.Error("could not look for top-ups at gateways that are not configured", "error", err)
	}
	for _, gateway := range unserved {
		a.Log.Error("top-ups need a gateway that is not configured here; they wait until it is", "gateway", gateway)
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
