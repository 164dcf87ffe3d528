package console

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/console/figures"
	"github.com/holdfast/holdfast/internal/console/internal/store"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/jobs"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/probes"
)

// mostCounted bounds the overview's counts of orders, which an outage can make large.
const mostCounted = 1000

type overviewPage struct {
	Limit     int
	Totals    []store.DiscrepancyTotalsRow
	Open      int64               // discrepancies
	Urgent    []store.Discrepancy // the oldest, and the largest in each currency
	Stopped   []store.OrderListNeedingConsentRow
	InDoubt   int
	Pauses    []pauses.Pause
	Books     figures.BookCheck
	Suppliers []supplierHealth
	Jobs      []jobHealth
	Charts    []chart
}

func (s *server) overviewPages() {
	s.page("/", access.Read, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		p, err := s.loadOverview(ctx, tx, r)
		return show("overview", "Overview", p), err
	})
	s.page("/books", access.Read, func(ctx context.Context, tx *postgres.Tx, _ *request) (view, error) {
		check, err := figures.LastBookCheck(ctx, tx)
		return show("books", "The books", check), err
	})
}

func (s *server) loadOverview(ctx context.Context, tx *postgres.Tx, r *request) (p overviewPage, err error) {
	p.Limit = mostCounted
	queries := store.New(tx)
	if err := queries.PreferIndexes(ctx); err != nil {
		return p, err
	}
	if p.Totals, err = queries.DiscrepancyTotals(ctx); err != nil {
		return p, err
	}
	var currencies []string
	for _, total := range p.Totals {
		p.Open, currencies = p.Open+total.Open, append(currencies, string(total.Currency))
	}
	if p.Urgent, err = queries.DiscrepancyListUrgent(ctx, currencies); err != nil {
		return p, err
	}
	if p.Stopped, err = queries.OrderListNeedingConsent(ctx); err != nil {
		return p, err
	}
	if p.InDoubt, err = queries.OrderCount(ctx, store.OrderCountParams{State: string(orders.InDoubt), RowLimit: mostCounted}); err != nil {
		return p, err
	}
	if p.Pauses, err = pauses.List(ctx, tx); err != nil {
		return p, err
	}
	if p.Books, err = figures.LastBookCheck(ctx, tx); err != nil {
		return p, err
	}
	if p.Suppliers, err = s.supplierHealth(ctx, tx); err != nil {
		return p, err
	}
	if p.Jobs, err = s.jobHealth(ctx, tx); err != nil {
		return p, err
	}
	p.Charts, err = loadCharts(ctx, tx, r)
	return p, err
}

type supplierHealth struct {
	Name, State string
	store.SupplierLoadRow
	Probe    probes.Probe
	Forecast bool // one has been made
	Needs    []figures.Need
}

// Shortfall returns how far the balance falls short of the coming renewals, if it is known to.
func (h supplierHealth) Shortfall() *money.Money {
	for _, need := range h.Needs {
		if balance := h.Probe.Balance; balance != nil && balance.Currency == need.Currency && balance.Amount.LessThan(need.Amount) {
			return new(money.New(need.Amount.Sub(balance.Amount), need.Currency))
		}
	}
	return nil
}

// supplierHealth judges each supplier by its open orders and its last probe, so every instance shows the same.
func (s *server) supplierHealth(ctx context.Context, tx *postgres.Tx) (all []supplierHealth, err error) {
	probed, err := probes.Latest(ctx, tx)
	if err != nil {
		return nil, err
	}
	needs, forecast, err := figures.LastForecast(ctx, tx)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(s.Orders.Suppliers)) {
		load, err := store.New(tx).SupplierLoad(ctx, store.SupplierLoadParams{Supplier: name, Scopes: id.Strings(pauses.Sends(name)), RowLimit: mostCounted})
		if err != nil {
			return nil, err
		}
		health := supplierHealth{Name: name, State: "no_trouble", SupplierLoadRow: load, Forecast: forecast}
		health.Needs = slices.DeleteFunc(slices.Clone(needs), func(need figures.Need) bool { return need.Supplier != name })
		if at := slices.IndexFunc(probed, func(probe probes.Probe) bool { return probe.Supplier == name }); at >= 0 {
			health.Probe = probed[at]
		}
		switch {
		case load.Paused:
			health.State = "paused"
		case load.Refusing:
			health.State = "turning_us_away"
		case load.Unanswered > 0, health.Probe.Failure != "":
			health.State = "not_answering"
		}
		all = append(all, health)
	}
	return all, nil
}

type jobHealth struct {
	jobs.LastRun
	State string
}

func (s *server) jobHealth(ctx context.Context, tx *postgres.Tx) ([]jobHealth, error) {
	const leeway = 5 * time.Minute
	runs, err := jobs.LastRuns(ctx, tx)
	all := make([]jobHealth, len(s.Jobs))
	for i, job := range s.Jobs {
		health := jobHealth{LastRun: jobs.LastRun{Name: job.Name}, State: "succeeded"}
		if at := slices.IndexFunc(runs, func(run jobs.LastRun) bool { return run.Name == job.Name }); at >= 0 {
			health.LastRun = runs[at]
		}
		switch now := s.DB.Clock.Now(); {
		case health.Failure != "":
			health.State = "failed"
		case health.StartedAt.IsZero():
			health.State = "not_run_yet"
		case now.Sub(health.StartedAt) > 2*job.Every+leeway:
			health.State = "overdue"
		case health.SucceededAt.Before(health.StartedAt):
			health.State = "running"
		}
		all[i] = health
	}
	slices.SortFunc(all, func(a, b jobHealth) int { return cmp.Compare(a.Name, b.Name) })
	return all, err
}
