package payments

import (
	"context"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// Reread has the gateway asked about a top-up now.
func (e *Engine) Reread(ctx context.Context, tx *postgres.Tx, by access.Decision, topUp TopUpID) (TopUp, error) {
	err := e.change(ctx, tx, topUp, func(c *change) error {
		if _, err := e.gateway(c.Gateway); err != nil {
			return err
		}
		c.prompt(e.DB.Clock.Now())
		return access.Audit(ctx, tx, by, "top_up.reread", topUp)
	})
	if err != nil {
		return TopUp{}, err
	}
	return e.Get(ctx, tx, topUp)
}

// Ruling is what an operator saw in the gateway's dashboard.
type Ruling struct {
	Outcome   string `json:"outcome" enum:"succeeded,failed"`
	GatewayID string `json:"gateway_id,omitempty" maxLength:"150" doc:"The gateway's id for the payment or refund, if it succeeded. It keeps a late notice from counting again."`
}

// Resolve ends, on an operator's word, a top-up's pending refund or else the top-up
// itself. Whatever the gateway reports later is still applied.
func (e *Engine) Resolve(ctx context.Context, tx *postgres.Tx, by access.Decision, topUpID TopUpID, ruling Ruling) (TopUp, error) {
	if err := by.RequireReason(); err != nil {
		return TopUp{}, err
	}
	row, err := store.New(tx).TopUpGet(ctx, string(topUpID))
	if err != nil {
		return TopUp{}, postgres.OrNotFound(err, "top-up", topUpID)
	}
	gatewayID := strings.TrimSpace(ruling.GatewayID)
	_, readable := e.Gateways[row.Gateway].Adapter.(Historian)
	switch {
	case ruling.Outcome == "failed":
		err = e.change(ctx, tx, topUpID, func(c *change) error { return c.ruleFailed(ctx) })
	case ruling.Outcome != "succeeded":
		err = fault.Invalid("outcome", "must be succeeded or failed")
	case readable:
		err = fault.Refused("gateway_can_be_read", "%s itself shows what succeeded: have the top-up read again", row.Gateway)
	case gatewayID == "":
		err = fault.Invalid("gateway_id", "is needed for what succeeded")
	default:
		if err = store.New(tx).PaymentLock(ctx, LedgerReference(row.Gateway, gatewayID)); err == nil {
			err = e.change(ctx, tx, topUpID, func(c *change) error { return c.ruleSucceeded(ctx, gatewayID) })
		}
	}
	if err != nil {
		return TopUp{}, err
	}
	if err := access.Audit(ctx, tx, by, "top_up.resolve", topUpID); err != nil {
		return TopUp{}, err
	}
	return e.Get(ctx, tx, topUpID)
}

var errNothingOpen = fault.Refused("nothing_to_resolve", "this top-up has ended, and has no pending refund")

func (c *change) ruleFailed(ctx context.Context) error {
	const why = "an operator found that it did not happen"
	if pending := c.pendingRefund(); pending != nil {
		return c.endRefund(ctx, pending, RefundFailed, why)
	}
	switch {
	case c.unfinished():
		c.fail("abandoned", why)
	case c.busy() && c.engine.DB.Clock.Now().Sub(c.WaitingSince) > stalledAfter: // a read that keeps failing
		c.PromptsRead = c.Prompts
	default:
		return errNothingOpen
	}
	return nil
}

func (c *change) ruleSucceeded(ctx context.Context, gatewayID string) error {
	fact := Fact{Kind: Payment, ID: gatewayID, Payment: gatewayID, Amount: c.amount(), Note: "entered by an operator"}
	taken := fault.Refused("reference_conflict", "%s is already on record for something else", gatewayID)
	endedRefund := func(r store.TopUpRefund) bool { return r.Handle == gatewayID && RefundState(r.State) != RefundPending }
	switch pending := c.pendingRefund(); {
	case pending == nil && c.in(Paid):
		return errNothingOpen
	case gatewayID == c.Payment, gatewayID == c.Handle && !c.Automatic, slices.ContainsFunc(c.refunds, endedRefund):
		return taken
	case pending != nil && pending.Handle != "" && pending.Handle != gatewayID:
		return fault.Invalid("gateway_id", "the gateway knows this refund as %s", pending.Handle)
	case pending != nil:
		pending.Handle = gatewayID
		fact.Kind, fact.Payment, fact.Amount = Refunded, c.Payment, money.New(pending.Amount, c.Currency)
	}
	if err := c.keep(ctx, storable(fact)); err != nil {
		return err
	}
	if err := c.apply(ctx); err != nil {
		return err
	}
	if !c.in(Paid) || c.pendingRefund() != nil {
		return taken
	}
	return nil
}
