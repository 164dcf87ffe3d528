package inventory

import (
	"context"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/inventory/internal/store"
	"github.com/holdfast/holdfast/internal/services"
)

// missingHold is the billing hold of a service that its supplier does not list.
const missingHold = string(Missing)

// swapHold changes the billing hold of those of the services that have the
// given one, so a hold that is there for another reason is left alone.
func swapHold(ctx context.Context, tx *postgres.Tx, ids []id.Service, from, to string) error {
	locked, err := services.Lock(ctx, tx, ids...)
	if err != nil {
		return err
	}
	var changed []services.Service
	for _, service := range locked {
		if service.BillingHold == from && service.State != services.Ended {
			service.BillingHold = to
			changed = append(changed, service)
		}
	}
	return services.Save(ctx, tx, changed...)
}

// liftHolds lets the services that are listed again be billed.
func (r *run) liftHolds(ctx context.Context) error {
	return postgres.Drain(func() (lifted int64, err error) {
		err = r.whole(ctx, func(tx *postgres.Tx, queries *store.Queries) error {
			ids, err := queries.ServiceGetReappeared(ctx, store.ServiceGetReappearedParams{Supplier: r.Supplier, Run: r.number, RowLimit: batchSize})
			if err != nil {
				return err
			}
			lifted = int64(len(ids))
			return swapHold(ctx, tx, ids, missingHold, "")
		})
		return lifted, err
	})
}
