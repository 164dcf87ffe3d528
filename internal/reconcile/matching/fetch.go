package matching

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/jobs"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/reconcile/matching/internal/store"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
	"github.com/holdfast/holdfast/internal/upstream"
)

// longestText is the most that is kept of an id, a reference or a name.
const longestText = 300

// Supplier returns a supplier as a Source.
func Supplier(adapter upstream.Supplier) Source {
	source := Source{layout: plainLayout}
	_, source.dayTotals = adapter.(upstream.DailyBiller)
	biller, lists := adapter.(upstream.Biller)
	if !lists {
		return source
	}
	source.list = func(ctx context.Context, from, to time.Time) iter.Seq2[line, error] {
		return func(yield func(line, error) bool) {
			for c, err := range biller.Charges(ctx, from, to) {
				if !yield(line{id: c.ID, reference: string(c.Reference), name: c.Name, action: string(c.Action), amount: c.Amount.Money, at: c.At}, err) {
					return
				}
			}
		}
	}
	return source
}

// Period is a month, or a first and a last day, in the business time zone.
type Period struct {
	Month string `query:"month" doc:"The month that it covers, like 2027-03." help:"The month that it covers, like 2027-03."`
	From  string `query:"from" doc:"The first day that it covers." help:"The first day that it covers."`
	To    string `query:"to" doc:"The last day that it covers." help:"The last day that it covers."`
}

func (p Period) span(now time.Time, zone *time.Location) (span, error) {
	period, err := reports.ParsePeriod(p.Month, p.From, p.To, now, zone)
	return span{period.Start, period.End}, err
}

var errNoListing = fault.Refused("not_supported", "this upstream does not list its charges; upload its statement")

// Fetch reads a statement from an upstream's adapter, for Record. The zero
// Period carries on from the last one fetched, with an overlap. A listing that
// breaks off gives no statement.
func (m *Matcher) Fetch(ctx context.Context, name string, period Period) (*Statement, error) {
	source, err := m.source(name)
	if err != nil {
		return nil, err
	}
	if source.list == nil {
		return nil, errNoListing
	}
	now, err := m.DB.Now(ctx)
	if err != nil {
		return nil, err
	}
	s := &Statement{Source: source, upstream: name, fetched: true, zone: m.DB.Zone}
	if s.covers, err = m.window(ctx, name, period, now); err != nil {
		return nil, err
	}
	until := s.covers.to
	if source.dayTotals { // its last day may end after ours
		until = earliest(supplierDayStart(until, s.zone), now)
	}
	seen := map[string]bool{} // pages that shift repeat a line
	for l, err := range source.list(ctx, s.covers.from, until) {
		switch {
		case errors.Is(err, upstream.ErrUnsupported):
			return nil, errNoListing
		case err != nil:
			return nil, fault.New(fault.KindUnavailable, "listing_failed", "the charges of %s could not be read whole, so nothing was concluded: %v", name, err)
		case len(seen) == tabular.MaxRows:
			return nil, fault.New(fault.KindTooLarge, "too_many_lines", "%s lists more than %d lines; fetch a shorter period", name, tabular.MaxRows)
		}
		l.id, l.reference, l.name = postgres.Text(l.id, longestText), postgres.Text(l.reference, longestText), postgres.Text(l.name, longestText)
		l.at = l.at.Truncate(time.Microsecond) // as it will be stored
		if source.dayTotals {
			l.at = onItsDate(l.at, s.zone)
		}
		switch {
		case seen[l.id]:
		case source.gateway && l.amount.IsZero():
			s.feesAlone = append(s.feesAlone, l)
		default:
			s.lines = append(s.lines, l)
		}
		seen[l.id] = true
	}
	return s, nil
}

// window returns the span to ask the adapter for, which never reaches into the future.
func (m *Matcher) window(ctx context.Context, name string, period Period, now time.Time) (span, error) {
	if period != (Period{}) {
		asked, err := period.span(now, m.DB.Zone)
		if err == nil && !asked.from.Before(now) {
			err = fault.Invalid("period", "has not begun")
		}
		return span{asked.from, earliest(asked.to, now)}, err
	}
	queries := store.New(m.DB)
	fetched, err := queries.StatementGetSpan(ctx, store.StatementGetSpanParams{Upstream: name, Fetched: true})
	if err != nil || !fetched.CoversTo.IsZero() {
		return span{latest(fetched.CoversFrom, fetched.CoversTo.Add(-m.Settings.Overlap)), now}, err
	}
	// What was charged before these books began is another system's.
	books, err := queries.BooksGetBounds(ctx)
	began := now
	if !books.FirstPostedAt.IsZero() {
		began = latest(books.FirstPostedAt, now.Add(-m.Settings.Overlap))
	}
	return span{clock.DateOf(began, m.DB.Zone).Start(m.DB.Zone), now}, err
}

// Jobs returns a job for each upstream, which fetches its lines if it lists
// them, and looks again at those that the ledger may since have explained.
func (m *Matcher) Jobs() []jobs.Job {
	var all []jobs.Job
	for name, source := range m.Sources {
		all = append(all, jobs.Job{Name: "match_" + name, Every: m.Settings.Every, Run: func(ctx context.Context) error {
			statement, err := m.Fetch(ctx, name, Period{})
			if err != nil && !errors.Is(err, errNoListing) {
				return err
			}
			return m.DB.Tx(ctx, func(tx *postgres.Tx) error {
				if statement != nil {
					_, err := m.Record(ctx, tx, statement)
					return err
				}
				p, err := begin(ctx, tx, name, source.gateway)
				if err != nil {
					return err
				}
				if err := p.review(ctx); err != nil {
					return err
				}
				return p.postWaitingFees(ctx)
			})
		}})
	}
	return all
}
