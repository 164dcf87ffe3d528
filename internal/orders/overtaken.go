package orders

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/orders/internal/store"
	"github.com/holdfast/holdfast/internal/upstream"
)

// attribute keeps a later order's work from being taken for a failed one's late
// success. That can happen where the only evidence is a change to the service,
// such as a moved expiry, and the same action has been ordered again.
func (s *settlement) attribute(ctx context.Context, r *record, result upstream.Result) (upstream.Result, error) {
	own := result.SupplierOrderID != "" || result.Resource != nil && result.Resource.Reference == r.ID
	if r.State != Failed || result.Outcome != upstream.Fulfilled || r.Action.Acquires() || own {
		return result, nil
	}
	repeats, err := store.New(s.tx).OrderListRepeats(ctx, store.OrderListRepeatsParams{
		Name: r.Name, ServiceID: r.Service, Action: string(r.Action), After: r.ID,
	})
	switch {
	case err != nil:
		return result, fmt.Errorf("find the orders after %s: %w", r.ID, err)
	case slices.Contains(repeats, string(Fulfilled)):
		r.progress.WatchUntil = time.Time{} // no read could tell the two apart
		return upstream.Absent.Because("overtaken", "the change at the supplier is accounted for by a later order"), nil
	case len(repeats) > 0:
		return upstream.Unknown.Because("overtaken", "the change at the supplier may be the work of a later order, which is still open"), nil
	}
	return result, nil
}

// waiveConsent stops failed renewals from holding back the next period, once
// another order has paid for theirs.
func (s *settlement) waiveConsent(ctx context.Context) error {
	var paid []string
	for _, r := range s.changed {
		if r.Action == catalog.Renew && r.State == Fulfilled && !r.Automatic { // an automatic one had consent
			paid = append(paid, string(r.ID))
		}
	}
	if len(paid) == 0 {
		return nil
	}
	return store.New(s.tx).OrderWaiveConsent(ctx, paid)
}
