package renewals

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/renewals/internal/store"
	"github.com/holdfast/holdfast/internal/services"
)

// locker finds some services and locks them.
type locker func(*postgres.Tx) ([]services.Service, error)

// reviewer is what is done with them.
type reviewer func(context.Context, *postgres.Tx, []services.Service) error

// reviewBatch reviews services together, and returns how many. If that fails it
// takes them one by one, so that a bad one holds up no other.
func (r *Renewer) reviewBatch(ctx context.Context, lock locker, review reviewer) (int, error) {
	var locked []services.Service
	err := r.Orders.DB.Keyed(ctx, func(tx *postgres.Tx) (err error) {
		if locked, err = lock(tx); err != nil || len(locked) == 0 {
			return err
		}
		return review(ctx, tx, locked)
	})
	switch {
	case err == nil:
		return len(locked), nil
	case len(locked) == 0, postgres.IsUnavailable(err), ctx.Err() != nil:
		return 0, err
	case len(locked) == 1:
		return 1, r.setAside(ctx, locked[0].ID, err)
	}
	for i, service := range locked {
		alone := func(tx *postgres.Tx) ([]services.Service, error) {
			service, err := services.LockOne(ctx, tx, service.ID)
			return []services.Service{service}, err
		}
		if _, err := r.reviewBatch(ctx, alone, review); err != nil {
			return i, err
		}
	}
	return len(locked), nil
}

// setAside puts a service that cannot be reviewed before an operator, and out of
// the way until tomorrow.
func (r *Renewer) setAside(ctx context.Context, serviceID id.Service, cause error) error {
	r.Orders.Log.Error("could not review a service", "service", serviceID, "error", cause)
	return r.Orders.DB.Tx(ctx, func(tx *postgres.Tx) error {
		t, err := r.lock(ctx, tx, serviceID)
		if err != nil {
			return err
		}
		v := newReview(t, tx.Now)
		v.block(catalog.Renew, fault.Refused("internal_error", "its review failed, and the log says why"))
		return saveReviews(ctx, tx, []*review{v})
	})
}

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
	for _, v := range reviews {
		v.finish()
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
