package inventory

import (
	"context"
	"errors"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/inventory/internal/store"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	slackDays = 3  // between an expiry and the date paid through: zones, and a day's delay
	driftDays = 15 // the most that a supplier's own dates may run short of ours
)

// conclude acts on a listing that is staged whole.
func (r *run) conclude(ctx context.Context) error {
	if err := store.New(r.DB).ItemAnalyze(ctx); err != nil {
		return err
	}
	err := r.whole(ctx, func(tx *postgres.Tx, queries *store.Queries) error {
		return queries.DifferenceFind(ctx, store.DifferenceFindParams{
			Run: r.number, Supplier: r.Supplier, Zone: tx.Zone.String(), SlackDays: slackDays, DriftDays: driftDays,
		})
	})
	if err != nil {
		return err
	}

	next := store.DifferenceListParams{Run: r.number, Supplier: r.Supplier, Since: r.since, DriftDays: driftDays, RowLimit: batchSize}
	for {
		differences, err := store.New(r.DB).DifferenceList(ctx, next)
		if err != nil {
			return err
		}
		if len(differences) == 0 {
			break
		}
		if err := r.raise(ctx, differences); err != nil {
			return err
		}
		last := differences[len(differences)-1]
		next.AfterKind, next.AfterSubject = last.Kind, last.Subject
	}
	if err := r.liftHolds(ctx); err != nil {
		return err
	}
	return r.clear(ctx)
}

// whole is a step that reasons from what the staged rows lack.
func (r *run) whole(ctx context.Context, work func(*postgres.Tx, *store.Queries) error) error {
	return r.step(ctx, func(tx *postgres.Tx, queries *store.Queries) error {
		staged, err := queries.ItemCount(ctx, r.number)
		if err != nil {
			return err
		}
		if staged != r.Listed {
			return errors.New("the database restarted and lost the staged listing")
		}
		return work(tx, queries)
	})
}

func (r *run) raise(ctx context.Context, differences []store.DifferenceListRow) error {
	var findings []discrepancies.Finding
	var missing []id.Service
	for _, d := range differences {
		if d.InFlux {
			r.Postponed++
			continue
		}
		late, err := r.boughtLate(ctx, d)
		if err != nil {
			return err
		}
		if late {
			r.Differences[discrepancies.BoughtAfterRelease]++
			continue
		}
		r.Differences[discrepancies.Kind(d.Kind)]++
		if d.Resolved { // a person has dealt with it, and may have lifted the hold
			continue
		}
		findings = append(findings, finding(r.Supplier, d))
		if discrepancies.Kind(d.Kind) == Missing {
			missing = append(missing, d.ServiceID)
		}
	}
	return r.step(ctx, func(tx *postgres.Tx, _ *store.Queries) error {
		if err := swapHold(ctx, tx, missing, "", missingHold); err != nil {
			return err
		}
		return discrepancies.Raise(ctx, tx, findings...)
	})
}

// boughtLate hands a difference over to the failed order that accounts for it, if one does.
func (r *run) boughtLate(ctx context.Context, d store.DifferenceListRow) (bool, error) {
	if d.Suspect == "" {
		return false, nil
	}
	found := upstream.Resource{ID: d.ResourceID, Name: d.Name, Quantity: d.TheirQuantity, Reference: id.Order(d.Reference)}
	if !d.ExpiresOn.IsZero() {
		found.ExpiresAt = d.ExpiresOn.Start(r.DB.Zone)
	}
	if late, err := r.Orders.FoundLate(ctx, id.Order(d.Suspect), found); err != nil || !late {
		return false, err
	}
	return true, store.New(r.DB).DifferenceDelete(ctx, store.DifferenceDeleteParams{Run: r.number, Kind: d.Kind, Subject: d.Subject})
}

// clear closes the discrepancies that this listing does not bear out.
func (r *run) clear(ctx context.Context) error {
	return postgres.Drain(func() (cleared int64, err error) {
		err = r.whole(ctx, func(tx *postgres.Tx, queries *store.Queries) error {
			rows, err := queries.DiscrepancyGetExplained(ctx, store.DiscrepancyGetExplainedParams{
				Supplier: r.Supplier, Kinds: id.Strings([]discrepancies.Kind{Missing, Unknown, ExpiryDiffers, SeatsDiffer, RenewsUnasked}),
				Run: r.number, RowLimit: 10 * batchSize,
			})
			if err != nil {
				return err
			}
			topics := make([]discrepancies.Topic, len(rows))
			for i, row := range rows {
				topics[i] = discrepancies.Topic{Kind: discrepancies.Kind(row.Kind), Subject: row.Subject}
			}
			cleared, r.Cleared = int64(len(topics)), r.Cleared+len(topics)
			return discrepancies.Clear(ctx, tx, "A later inventory does not show this difference.", topics...)
		})
		return cleared, err
	})
}
