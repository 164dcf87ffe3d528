package orders

import (
	"cmp"
	"context"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/upstream"
)

// FoundLate takes a resource in the supplier's inventory as evidence that a
// failed order was carried out after all. The order then waits to be charged or
// written off, under the one discrepancy that its own watch would have raised.
// It reports false if the order is not what accounts for the resource.
func (e *Engine) FoundLate(ctx context.Context, orderID id.Order, found upstream.Resource) (bool, error) {
	var failed *record
	err := e.DB.Tx(ctx, func(tx *postgres.Tx) (err error) {
		_, failed, err = e.lockOne(ctx, tx, orderID)
		return err
	})
	if err != nil {
		return false, err
	}
	queue, configured := e.queues[failed.Supplier]
	if !configured || failed.State != Failed || failed.Late != "" {
		return failed.Late == LateUndecided, nil
	}

	// The supplier's record of the order has the cost, or shows that something else bought it.
	failed.progress.Call = read
	result := storable(queue.call(ctx, failed, e.DB.Clock.Now().Add(queue.link.Settings.Timeout)))
	if result.Outcome == upstream.Failed && found.Reference != orderID {
		return false, nil
	}

	return true, e.DB.Tx(ctx, func(tx *postgres.Tx) error {
		s, r, err := e.lockOne(ctx, tx, orderID)
		if err != nil || r.Late != "" {
			return err
		}
		if result.Outcome == upstream.Fulfilled {
			r.SupplierOrderID = cmp.Or(result.SupplierOrderID, r.SupplierOrderID)
			r.setCost(result.Cost)
		}
		r.Late, r.NeedsConsent = LateUndecided, true
		r.progress.foundLate(&found)
		s.schedule(r, 0)
		finding := r.finding(boughtLate, result, tx.Today())
		finding.Evidence["in_inventory_as"] = found.ID
		s.raise(r, finding)
		s.note(r, Step{Kind: StepLookUp, Outcome: result.Outcome, Code: "found_in_inventory", Message: "the supplier's inventory has it as " + found.ID})
		return s.save(ctx)
	})
}
