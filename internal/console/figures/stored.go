package figures

import (
	"context"
	"encoding/json"
	"time"

	"github.com/holdfast/holdfast/internal/console/internal/store"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// keep computes a result and stores it under a name, unless a later one is there.
func keep[Result any](ctx context.Context, db *postgres.DB, name string, compute func() (Result, error)) error {
	began := db.Clock.Now()
	result, err := compute()
	if err != nil {
		return err
	}
	stored, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return store.New(db).ResultSave(ctx, store.ResultSaveParams{Name: name, ComputedAt: began, Result: stored})
}

// last returns what keep stored, and when. The time is zero if it never has.
func last[Result any](ctx context.Context, q postgres.Querier, name string) (result Result, at time.Time, err error) {
	row, err := store.New(q).ResultGet(ctx, name)
	if postgres.IsNoRows(err) {
		return result, at, nil
	}
	if err == nil {
		err = json.Unmarshal(row.Result, &result)
	}
	return result, row.ComputedAt, err
}
