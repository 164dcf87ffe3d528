package figures

import (
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile"
)

// BookCheck is the stored result of checking every invariant.
type BookCheck struct {
	At     time.Time // wall time; zero if there has been none
	Checks []reconcile.Check
}

// Broken returns how many invariants do not hold.
func (b BookCheck) Broken() (count int) {
	for _, check := range b.Checks {
		if len(check.Breaches) > 0 {
			count++
		}
	}
	return count
}

// CheckBooks does what `api verify` does, and stores the result.
func CheckBooks(ctx context.Context, db *postgres.DB) error {
	return keep(ctx, db, "books", func() ([]reconcile.Check, error) { return reconcile.Verify(ctx, db) })
}

// LastBookCheck returns what CheckBooks last stored.
func LastBookCheck(ctx context.Context, q postgres.Querier) (BookCheck, error) {
	checks, at, err := last[[]reconcile.Check](ctx, q, "books")
	return BookCheck{At: at, Checks: checks}, err
}
