package payments

import (
	"cmp"
	"context"

	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

// Adopt gives a payment that a backup lacks its top-up, and credits it if it is
// complete. Nothing is sent: the top-up is read from then on, like any other. It is
// refused with reference_conflict or top_up_open.
func (e *Engine) Adopt(ctx context.Context, tx *postgres.Tx, gateway string, customer id.Customer, found Begun) error {
	link, err := e.gateway(gateway)
	if err != nil {
		return err
	}
	queries := store.New(tx)
	if err := queries.PaymentLock(ctx, LedgerReference(gateway, found.ID)); err != nil {
		return err
	}
	// The backup may have the top-up, from before the gateway answered.
	topUp, err := queries.TopUpIdentify(ctx, store.TopUpIdentifyParams{Gateway: gateway, Reference: string(found.TopUp), Payment: found.ID})
	lost := postgres.IsNoRows(err)
	if lost {
		topUp, err = e.insertLost(ctx, tx, gateway, customer, found)
	}
	if err != nil {
		return err
	}
	var paid []Fact
	if found.Stage == StageComplete {
		paid = []Fact{{Kind: Payment, ID: found.ID, Payment: found.ID, Amount: found.Amount}}
	}
	return e.learn(ctx, tx, gateway, TopUpID(topUp), paid, func(c *change) error {
		if err := c.checkAdopted(ctx, customer, found); err != nil {
			return err
		}
		if lost {
			c.was = Processing // so that its payment is announced
		}
		if !e.Unlisted(link.Name) && c.Handle == "" {
			c.Handle, c.NextCall = found.ID, string(read)
		}
		c.prompt(e.DB.Clock.Now()) // for its fee, refunds and disputes
		return nil
	})
}

func (e *Engine) insertLost(ctx context.Context, tx *postgres.Tx, gateway string, customer id.Customer, found Begun) (string, error) {
	now := e.DB.Clock.Now()
	began := cmp.Or(found.At, now)
	row := store.TopUpInsertLostParams{
		ID: string(found.TopUp), CustomerID: customer, Gateway: gateway, Amount: found.Amount.Amount, Currency: found.Amount.Currency,
		Automatic: found.Automatic, State: string(Processing), AskedAt: began,
		CreatedAt: tx.Now.Add(began.Sub(now)), // the daily limit counts from when it was charged
	}
	if !found.TopUp.WellFormed() {
		row.ID = string(id.New[TopUpID]())
	}
	if found.Stage == StageComplete {
		row.State, row.Payment, row.FinishedAt = string(Paid), found.ID, &tx.Now
	}
	queries := store.New(tx)
	switch added, err := queries.TopUpInsertLost(ctx, row); {
	case err != nil:
		return "", err
	case added == 0:
		return "", fault.Refused("top_up_open", "this customer has another automatic top-up open; have it read again, or resolve it, first")
	}
	return row.ID, queries.CursorStart(ctx, store.CursorStartParams{Gateway: gateway, ReadThrough: now})
}

// checkAdopted refuses a payment that the books already have as something else.
func (c *change) checkAdopted(ctx context.Context, customer id.Customer, found Begun) error {
	if c.CustomerID != customer {
		return fault.Refused("reference_conflict", "this payment is for top-up %s of %s", c.ID, c.CustomerID)
	}
	reference := LedgerReference(c.Gateway, found.ID)
	credits, err := wallet.ByReference(ctx, c.tx, wallet.Credit, reference)
	if credit, exists := credits[reference]; exists && (credit.Customer != customer || !credit.Amount.Amount.Equal(c.Amount)) {
		return fault.Refused("reference_conflict", "this payment has been credited to %s since, as %s", credit.Customer, credit.Amount)
	}
	return err
}
