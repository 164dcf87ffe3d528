package renewals

import (
	"context"
	"fmt"
	"time"

	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/renewals/internal/store"
	"github.com/holdfast/holdfast/internal/services"
)

const (
	// stuckAfter tells a full queue that is not moving from one that is merely busy.
	stuckAfter = time.Minute
	// noticeAfter is how long a review may be held up before its notices go
	// without it, and so how often they are looked at again.
	noticeAfter = time.Hour
)

// Tend is the scheduled part of renewals, and so what shows an operator that
// they run. It sweeps once, and sends the notices of the services whose reviews
// wait for a supplier that is paused or down.
func (r *Renewer) Tend(ctx context.Context) error {
	if _, err := r.Sweep(ctx); err != nil {
		return err
	}
	held, err := r.heldSuppliers(ctx)
	if err != nil {
		return err
	}
	for _, supplier := range held {
		overdue := func(tx *postgres.Tx) ([]services.Service, error) {
			return services.LockDue(ctx, tx, supplier, tx.Now.Add(-noticeAfter), maxBatch)
		}
		err := postgres.Drain(func() (int64, error) {
			count, err := r.reviewBatch(ctx, overdue, r.noticeAll)
			return int64(count), err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// heldSuppliers returns those that sweeps pass over, and will for some time.
func (r *Renewer) heldSuppliers(ctx context.Context) ([]string, error) {
	db := r.Orders.DB
	open, held, err := r.suppliers(ctx)
	if err != nil {
		return nil, err
	}
	for _, supplier := range open {
		stuck, err := store.New(db).BacklogStuck(ctx, store.BacklogStuckParams{Supplier: supplier, Since: db.Clock.Now().Add(-stuckAfter)})
		if err != nil {
			return nil, fmt.Errorf("read the queue of %s: %w", supplier, err)
		}
		if stuck {
			held = append(held, supplier)
		}
	}
	return held, nil
}

// noticeAll is reviewAll with only the reminders and warnings. It orders
// nothing, starts no deadline, and leaves each review due.
func (r *Renewer) noticeAll(ctx context.Context, tx *postgres.Tx, locked []services.Service) error {
	loaded, err := r.load(ctx, tx, locked)
	if err != nil {
		return fmt.Errorf("load services for their notices: %w", err)
	}
	reviews := make([]*review, len(loaded))
	for i, term := range loaded {
		v := &review{term: term, now: tx.Now, today: tx.Today()}
		if reviews[i] = v; v.State != services.Ended && v.BillingHold == "" {
			v.nearlyDue = v.AutoRenew && v.open.ID == "" && v.WaitingFor == "" && v.timeToWarn()
			v.remind()
		}
	}
	if err := r.checkFunds(ctx, tx, reviews); err != nil {
		return err
	}
	return saveReviews(ctx, tx, reviews)
}
