package orders

import (
	"context"
	"fmt"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/orders/internal/store"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
)

// LockAllNames is LockNames for more names than PostgreSQL has locks, and
// returns the purchases and transfers that are open. Every new one waits until
// tx ends, so take it last, just before the commit.
func LockAllNames(ctx context.Context, tx *postgres.Tx) (map[services.Subject]id.Order, error) {
	queries := store.New(tx)
	if err := queries.NameLockAll(ctx); err != nil {
		return nil, fmt.Errorf("lock all names: %w", err)
	}
	rows, err := queries.OrderGetOpenAcquisitions(ctx)
	open := make(map[services.Subject]id.Order, len(rows))
	for _, row := range rows {
		open[services.Subject{Kind: catalog.Kind(row.Kind), Name: row.Name}] = row.ID
	}
	return open, err
}
