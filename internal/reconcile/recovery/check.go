package recovery

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/recovery/internal/store"
	"github.com/holdfast/holdfast/internal/upstream"
)

// overlap allows for a dump that took a while, and for clocks that differ. What
// is listed from before the backup is known, so it raises nothing.
const overlap = time.Hour

// check is one pass over every upstream.
type check struct {
	*Recoverer
	Recovery
	from, to time.Time
}

// Check lists every upstream, raises what the books lack, and clears what they
// no longer do. It changes nothing upstream, and may be run any number of times.
func (r *Recoverer) Check(ctx context.Context) (Recovery, error) {
	began := r.DB.Clock.Now()
	current, err := Get(ctx, r.DB)
	if err != nil {
		return current, err
	}
	now, err := r.DB.Now(ctx) // a sandbox dates its charges ahead of the wall clock
	if err != nil {
		return current, err
	}
	c := &check{Recoverer: r, Recovery: current, from: current.BackupAt.Add(-overlap), to: now.Add(overlap)}
	for name, link := range r.Orders.Suppliers {
		if err := c.supplier(ctx, name, link.Adapter); err != nil {
			return current, fmt.Errorf("check %s: %w", name, err)
		}
	}
	for name, link := range r.Payments.Gateways {
		if err := c.report(ctx, name, "payments", c.payments(ctx, name, link.Adapter)); err != nil {
			return current, fmt.Errorf("check %s: %w", name, err)
		}
	}
	if err := store.New(r.DB).RecoveryChecked(ctx, began); err != nil {
		return current, err
	}
	return Get(ctx, r.DB)
}

// supplier needs a history or an inventory. Charges alone are too late to be relied on.
func (c *check) supplier(ctx context.Context, name string, adapter upstream.Supplier) error {
	history := c.history(ctx, name, adapter)
	noHistory := errors.Is(history, upstream.ErrUnsupported)

	compared, held := c.Inventory.Compare(ctx, name)
	switch {
	case !noHistory && fault.Code(held) == "not_supported":
		held = nil
	case noHistory && held == nil && compared.Postponed > 0:
		held = fmt.Errorf("%d differences wait for an open or recent order on the same name", compared.Postponed)
	}
	return errors.Join(
		c.report(ctx, name, "orders", ifSupported(history)),
		c.report(ctx, name, "inventory", held),
		c.report(ctx, name, "charges", ifSupported(c.charges(ctx, name, adapter))))
}

func ifSupported(err error) error {
	if errors.Is(err, upstream.ErrUnsupported) {
		return nil
	}
	return err
}

// report makes a listing's failure a finding: it proves nothing about what it left out.
func (c *check) report(ctx context.Context, name, listing string, failure error) error {
	return c.record(ctx, c.unlistedFinding(name, listing, failure), failure == nil)
}

func (c *check) record(ctx context.Context, finding discrepancies.Finding, explained bool) error {
	return c.DB.Tx(ctx, func(tx *postgres.Tx) error {
		if explained {
			return discrepancies.Clear(ctx, tx, "A later check explained it.", finding.Topic)
		}
		return discrepancies.Raise(ctx, tx, finding)
	})
}

func each[T any](listing iter.Seq2[T, error], judge func(T) error) error {
	for item, err := range listing {
		if err == nil {
			err = judge(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// history leaves the orders that we know to their own re-reads.
func (c *check) history(ctx context.Context, name string, adapter upstream.Supplier) error {
	historian, lists := adapter.(upstream.Historian)
	if !lists {
		return upstream.ErrUnsupported
	}
	return each(historian.Orders(ctx, c.from), func(past upstream.PastOrder) error {
		known, err := orders.GetAll(ctx, c.DB, []id.Order{id.Order(text(past.Reference))})
		if err != nil || len(known) > 0 {
			return err
		}
		return c.record(ctx, orderFinding(name, past), past.Outcome == upstream.Failed)
	})
}

func (c *check) charges(ctx context.Context, name string, adapter upstream.Supplier) error {
	biller, lists := adapter.(upstream.Biller)
	if !lists {
		return upstream.ErrUnsupported
	}
	return each(biller.Charges(ctx, c.from, c.to), func(charge upstream.Charge) error {
		if charge.Name == "" || !charge.Amount.IsPositive() { // no order of ours is a total, or a refund
			return nil
		}
		explained, err := store.New(c.DB).ChargeExplained(ctx, store.ChargeExplainedParams{
			Supplier: name, Reference: text(charge.Reference), Name: text(charge.Name), Since: c.from.Add(-overlap),
		})
		if err != nil {
			return err
		}
		return c.record(ctx, chargeFinding(name, charge), explained)
	})
}

func (c *check) payments(ctx context.Context, name string, adapter payments.Gateway) error {
	settler, lists := adapter.(payments.Settler)
	if !lists {
		return errors.New("this gateway has no listing")
	}
	// First, because of two findings of one payment the first stands, and these say more.
	if lister, lists := adapter.(payments.Lister); lists {
		// A bank debit can arrive days after it began, and its movement names no top-up.
		oldest, err := store.New(c.DB).OldestOpenTopUp(ctx, store.OldestOpenTopUpParams{Gateway: name, At: c.BackupAt})
		if err != nil {
			return err
		}
		if err := each(lister.PaymentsSince(ctx, oldest.Add(-overlap)), func(begun payments.Begun) error { return c.begun(ctx, name, begun) }); err != nil {
			return err
		}
		// Before the movements, so that a refund which is made meanwhile is in one listing or the other.
		if err := each(lister.UnmovedRefundsSince(ctx, c.from), func(refund payments.UnmovedRefund) error { return c.unmoved(ctx, name, refund) }); err != nil {
			return err
		}
	}
	return each(settler.Movements(ctx, c.from, c.to), func(moved payments.Movement) error {
		if moved.Kind == payments.Fee {
			return nil
		}
		known, err := c.known(ctx, name, moved)
		if err != nil {
			return err
		}
		return c.record(ctx, paymentFinding(name, moved), known)
	})
}

// begun leaves a debit that is under way to its top-up, if that can be read.
func (c *check) begun(ctx context.Context, name string, begun payments.Begun) (err error) {
	explained := true
	switch begun.Stage {
	case payments.StageComplete:
		explained, err = c.known(ctx, name, movementOf(begun))
	case payments.StageProcessing:
		explained, err = store.New(c.DB).TopUpReadable(ctx, text(begun.TopUp))
	default:
	}
	if err != nil {
		return err
	}
	return c.record(ctx, begunFinding(name, begun), explained)
}

// unmoved leaves a refund that the backup has to its top-up's re-reads.
func (c *check) unmoved(ctx context.Context, name string, refund payments.UnmovedRefund) error {
	followed, err := store.New(c.DB).RefundKnown(ctx, text(refund.Reference))
	if err != nil {
		return err
	}
	entered, err := c.known(ctx, name, refund.Movement)
	if err != nil {
		return err
	}
	return c.record(ctx, paymentFinding(name, refund.Movement), refund.Failed || followed || entered)
}

func (c *check) known(ctx context.Context, name string, moved payments.Movement) (bool, error) {
	return store.New(c.DB).MovementKnown(ctx, store.MovementKnownParams{
		Gateway: name, GatewayID: text(moved.ID), Kind: string(moved.Kind),
		Reference: payments.LedgerReference(name, text(moved.ID)), Incoming: moved.Gross.IsPositive(),
	})
}
