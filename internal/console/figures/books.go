package figures

import (
	"context"
	"encoding/json"
	"time"

	"github.com/holdfast/holdfast/internal/console/internal/store"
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
	began := db.Clock.Now()
	checks, err := reconcile.Verify(ctx, db)
	if err != nil {
		return err
	}
	stored, err := json.Marshal(checks)
	if err != nil {
		return err
	}
	return store.New(db).BookCheckSave(ctx, store.BookCheckSaveParams{CheckedAt: began, Checks: stored})
}

// LastBookCheck returns what CheckBooks last stored.
func LastBookCheck(ctx context.Context, q postgres.Querier) (BookCheck, error) {
	row, err := store.New(q).BookCheckGet(ctx)
	if postgres.IsNoRows(err) {
		return BookCheck{}, nil
	}
	if err != nil {
		return BookCheck{}, err
	}
	check := BookCheck{At: row.CheckedAt}
	err = json.Unmarshal(row.Checks, &check.Checks)
	return check, err
}
