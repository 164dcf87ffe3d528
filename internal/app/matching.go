package app

import (
	"github.com/holdfast/holdfast/internal/platform/jobs"
	"github.com/holdfast/holdfast/internal/reconcile/inventory"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
)

// wireMatching sets up the two comparisons with upstreams: of what they hold, and of what they state.
func (a *App) wireMatching() {
	a.Inventory = &inventory.Comparer{DB: a.DB, Suppliers: a.Suppliers, Orders: a.Orders}
	a.Matcher = &matching.Matcher{DB: a.DB, Settings: a.Settings.Matching, Sources: map[string]matching.Source{}}
	for name, link := range a.Suppliers {
		a.Matcher.Sources[name] = matching.Supplier(link.Adapter)
	}
	for name, link := range a.Gateways {
		a.Matcher.Sources[name] = matching.Gateway(link)
	}
}

func (a *App) matchingJobs() []jobs.Job {
	return append(a.Inventory.Jobs(a.Settings.Inventory), a.Matcher.Jobs()...)
}
