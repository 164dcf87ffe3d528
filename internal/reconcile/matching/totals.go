package matching

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/reconcile/matching/internal/store"
)

// A supplier that lists daily totals reckons its days in UTC, and dates each at its last second.

// supplierDayStart returns when the supplier begins the date that we have at a moment.
func supplierDayStart(at time.Time, zone *time.Location) time.Time {
	return clock.DateOf(at, zone).Start(time.UTC)
}

// onItsDate moves a total back where our day ends before the supplier's, so that it has the same date in both zones.
func onItsDate(at time.Time, zone *time.Location) time.Time {
	return earliest(at, clock.DateOf(at, time.UTC).AddDays(1).Start(zone).Add(-time.Second))
}

// compareTotals is for a supplier whose lines name nothing. Its days drift from
// ours, so only the sums of each month that ended in the span are compared.
func (p *pass) compareTotals(ctx context.Context, due span) error {
	zone, kind := p.tx.Zone, alarms[AmountDiffers]
	open, err := p.queries.DiscrepancyGetOpen(ctx, store.DiscrepancyGetOpenParams{Upstream: p.upstream, Kind: string(kind)})
	if err != nil {
		return err
	}
	for month := clock.DateOf(due.from, zone).AddMonths(0, 1); ; month = month.AddMonths(1, 1) {
		next := month.AddMonths(1, 1)
		ask := store.TotalCompareParams{
			Upstream: p.upstream, Since: month.Start(zone), Until: next.Start(zone), TheirSince: month.Start(time.UTC), TheirUntil: next.Start(time.UTC),
		}
		if ask.Until.After(due.to) || ask.TheirUntil.After(p.tx.Now) {
			return nil
		}
		differing, err := p.queries.TotalCompare(ctx, ask)
		if err != nil {
			return err
		}
		findings := make([]discrepancies.Finding, len(differing))
		for i, total := range differing {
			findings[i] = p.totalFinding(month, total)
		}
		// Going by what is open also clears a month that has nothing left on either side.
		var agreed []discrepancies.Topic
		for _, subject := range open {
			differs := slices.ContainsFunc(findings, func(f discrepancies.Finding) bool { return f.Subject == subject })
			if !differs && strings.HasPrefix(subject, p.totalSubject(month, "")) {
				agreed = append(agreed, discrepancies.Topic{Kind: kind, Subject: subject})
			}
		}
		if err := discrepancies.Clear(ctx, p.tx, "The month's totals now agree.", agreed...); err != nil {
			return err
		}
		if err := discrepancies.Raise(ctx, p.tx, findings...); err != nil {
			return err
		}
	}
}
