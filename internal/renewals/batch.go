package renewals

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/renewals/internal/store"
	"github.com/holdfast/holdfast/internal/services"
)

// reviewAll reviews locked services, and writes what follows as sets.
func (r *Renewer) reviewAll(ctx context.Context, tx *postgres.Tx, locked []services.Service) error {
	loaded, err := r.load(ctx, tx, locked)
	if err != nil {
		return fmt.Errorf("load services for review: %w", err)
	}
	reviews := make([]*review, len(loaded))
	for i, term := range loaded {
		reviews[i] = newReview(term, tx.Now)
	}
	// Place serves drafts in turn, so what is lost soonest gets the money.
	slices.SortFunc(reviews, func(a, b *review) int { return cmp.Or(b.LostOn.DaysUntil(a.LostOn), cmp.Compare(a.ID, b.ID)) })

	if err := r.place(ctx, tx, reviews); err != nil {
		return err
	}
	if err := r.checkFunds(ctx, tx, reviews); err != nil {
		return err
	}
	return saveReviews(ctx, tx, reviews)
}

// place lets each review decide, and decide again for as long as its order is
// refused. That ends, because a review asks for each action once.
func (r *Renewer) place(ctx context.Context, tx *postgres.Tx, undecided []*review) error {
	for len(undecided) > 0 {
		var (
			ordering []*review
			drafts   []orders.Draft
		)
		for _, v := range undecided {
			if v.decide(); v.draft != nil {
				ordering, drafts = append(ordering, v), append(drafts, *v.draft)
			}
		}
		placed, err := r.Orders.Place(ctx, tx, drafts)
		if err != nil {
			return fmt.Errorf("place automatic orders: %w", err)
		}
		undecided = nil
		for i, v := range ordering {
			if placed[i].Err != nil {
				v.refused(placed[i].Err)
				undecided = append(undecided, v)
			}
		}
	}
	return nil
}

// checkFunds warns of the renewals that a wallet will not stretch to. It counts
// all that the customer has coming, as each may be affordable alone.
func (r *Renewer) checkFunds(ctx context.Context, tx *postgres.Tx, reviews []*review) error {
	var payers []id.Customer
	for _, v := range reviews {
		if v.nearlyDue {
			payers = append(payers, v.Customer)
		}
	}
	if len(payers) == 0 {
		return nil
	}
	through := tx.Today().AddDays(r.Settings.WarningDays)
	rows, err := store.New(tx).FundsGet(ctx, store.FundsGetParams{
		CustomerIds: id.Strings(payers), OthersThrough: through, DomainsThrough: through.AddDays(r.Settings.DomainLeadDays),
	})
	if err != nil {
		return fmt.Errorf("read wallets: %w", err)
	}
	funds := make(map[id.Customer]store.FundsGetRow, len(rows))
	for _, row := range rows {
		funds[row.CustomerID] = row
	}
	for _, v := range reviews {
		if row := funds[v.Customer]; v.nearlyDue {
			v.weigh(money.New(row.Available, v.Currency), money.New(row.Coming, v.Currency))
		}
	}
	return nil
}

func saveReviews(ctx context.Context, tx *postgres.Tx, reviews []*review) error {
	var (
		changed  []services.Service
		notices  []events.Draft
		findings []discrepancies.Finding
		over     []discrepancies.Topic
	)
	for _, v := range reviews {
		v.finish()
		changed, notices = append(changed, v.Service), append(notices, v.notices...)
		findings, over = append(findings, v.findings...), append(over, v.over...)
	}
	if err := services.Save(ctx, tx, changed...); err != nil {
		return fmt.Errorf("update services: %w", err)
	}
	if err := discrepancies.Raise(ctx, tx, findings...); err != nil {
		return fmt.Errorf("raise discrepancies: %w", err)
	}
	if err := discrepancies.Clear(ctx, tx, "The service ended.", over...); err != nil {
		return fmt.Errorf("clear discrepancies: %w", err)
	}
	return events.Record(ctx, tx, notices...)
}
