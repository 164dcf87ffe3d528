package renewals

import (
	"context"

	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// Draft locks a service and prices its next periods, for a renewal that the
// supplier has already made.
func (r *Renewer) Draft(ctx context.Context, tx *postgres.Tx, service id.Service, periods int) (orders.Draft, error) {
	t, err := r.lock(ctx, tx, service)
	if err != nil {
		return orders.Draft{}, err
	}
	if err := t.product.CheckPeriods(periods); err != nil {
		return orders.Draft{}, err
	}
	return t.renewal(periods)
}
