package metrics

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/holdfast/holdfast/internal/console/figures"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/metrics/internal/store"
	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/platform/jobs"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/probes"
	"github.com/holdfast/holdfast/internal/renewals"
	"github.com/holdfast/holdfast/internal/upstream"
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("holdfast_"+name, help, labels, nil)
}

var (
	databaseUp        = gauge("database_up", "1 if every gauge could be read.")
	ordersInDoubt     = gauge("orders_in_doubt", "Orders that the supplier may or may not have acted on.", "supplier", "currency")
	moneyInDoubt      = gauge("money_in_doubt", "Customers' money held for orders in doubt.", "supplier", "currency")
	oldestInDoubt     = gauge("oldest_in_doubt_seconds", "How long the oldest order has been in doubt.", "supplier", "currency")
	queueDelay        = gauge("queue_delay_seconds", "How long the oldest due order has waited to be claimed.", "supplier")
	renewalDelay      = gauge("renewal_delay_seconds", "How overdue the oldest automatic renewal is, unless for lack of money.")
	openFindings      = gauge("open_discrepancies", "Discrepancies that wait for a person or for evidence.", "kind")
	paused            = gauge("paused", "1 for each pause in force.", "scope")
	jobAge            = gauge("job_age_seconds", "Time since a job last succeeded. Centuries if it has only failed.", "job_name")
	jobInterval       = gauge("job_interval_seconds", "How often a job should run.", "job_name")
	supplierUp        = gauge("supplier_up", "1 if the supplier answered its latest probe.", "supplier")
	supplierBalance   = gauge("supplier_balance", "The reseller's balance at a supplier, when last read.", "supplier", "currency")
	undelivered       = gauge("undelivered_events", "Events that an enabled endpoint has yet to accept.")
	oldestUndelivered = gauge("oldest_undelivered_seconds", "The age of the oldest of those.")
	brokenInvariants  = gauge("broken_invariants", "How many invariants failed the latest check of the books.")
)

// Gauges reads the state of the business at each scrape.
type Gauges struct {
	DB        *postgres.DB
	Suppliers upstream.Suppliers
	Renewals  *renewals.Renewer
	Jobs      []jobs.Job
	Log       *slog.Logger
}

// Describe implements prometheus.Collector. Saying nothing keeps registration from reading the database.
func (Gauges) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector. What cannot be read is left out, never shown as zero.
func (g Gauges) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Second)
	defer cancel()
	s := scrape{Gauges: g, out: out}
	err := errors.Join(s.doubt(ctx), s.queues(ctx), s.attention(ctx), s.jobs(ctx), s.suppliers(ctx), s.renewals(ctx), s.events(ctx), s.books(ctx))
	if err != nil {
		g.Log.Error("could not read every metric", "error", err)
	}
	s.set(databaseUp, oneIf(err == nil))
}

type scrape struct {
	Gauges
	out chan<- prometheus.Metric
}

func (s scrape) set(desc *prometheus.Desc, value float64, labels ...string) {
	s.out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func (s scrape) doubt(ctx context.Context) error {
	now, err := s.DB.Now(ctx)
	if err != nil {
		return err
	}
	rows, err := store.New(s.DB).DoubtTotals(ctx)
	for _, row := range rows {
		s.set(ordersInDoubt, float64(row.Orders), row.Supplier, string(row.Currency))
		s.set(moneyInDoubt, row.Held.InexactFloat64(), row.Supplier, string(row.Currency))
		s.set(oldestInDoubt, now.Sub(row.Oldest).Seconds(), row.Supplier, string(row.Currency))
	}
	return err
}

func (s scrape) queues(ctx context.Context) error {
	rows, err := store.New(s.DB).OldestDueGet(ctx, slices.Collect(maps.Keys(s.Suppliers)))
	for _, row := range rows {
		s.set(queueDelay, max(s.DB.Clock.Now().Sub(row.DueAt), 0).Seconds(), row.Supplier)
	}
	return err
}

func (s scrape) attention(ctx context.Context) error {
	rows, err := store.New(s.DB).DiscrepancyTotals(ctx)
	if err != nil {
		return err
	}
	for _, row := range rows {
		s.set(openFindings, float64(row.Open), row.Kind)
	}
	inForce, err := pauses.List(ctx, s.DB)
	for _, pause := range inForce {
		s.set(paused, 1, string(pause.Scope))
	}
	return err
}

func (s scrape) jobs(ctx context.Context) error {
	runs, err := jobs.LastRuns(ctx, s.DB)
	for _, run := range runs {
		// A job on record that these settings do not schedule is not late.
		if i := slices.IndexFunc(s.Jobs, func(job jobs.Job) bool { return job.Name == run.Name }); i >= 0 {
			since := run.SucceededAt
			if since.IsZero() && run.Failure == "" { // its first run is under way
				since = run.StartedAt
			}
			s.set(jobAge, s.DB.Clock.Now().Sub(since).Seconds(), run.Name)
			s.set(jobInterval, s.Jobs[i].Every.Seconds(), run.Name)
		}
	}
	return err
}

func (s scrape) suppliers(ctx context.Context) error {
	latest, err := probes.Latest(ctx, s.DB)
	for _, probe := range latest {
		if _, configured := s.Suppliers[probe.Supplier]; !configured {
			continue
		}
		s.set(supplierUp, oneIf(probe.Failure == ""), probe.Supplier)
		if probe.Balance != nil {
			s.set(supplierBalance, probe.Balance.Amount.InexactFloat64(), probe.Supplier, string(probe.Balance.Currency))
		}
	}
	return err
}

func (s scrape) renewals(ctx context.Context) error {
	delay, err := s.Renewals.Delay(ctx)
	if err == nil {
		s.set(renewalDelay, delay.Seconds())
	}
	return err
}

func (s scrape) events(ctx context.Context) error {
	backlog, err := events.Undelivered(ctx, s.DB)
	if err == nil {
		s.set(undelivered, float64(backlog.Events))
		s.set(oldestUndelivered, backlog.Oldest.Seconds())
	}
	return err
}

func (s scrape) books(ctx context.Context) error {
	check, err := figures.LastBookCheck(ctx, s.DB)
	if err == nil && !check.At.IsZero() {
		s.set(brokenInvariants, float64(check.Broken()))
	}
	return err
}
