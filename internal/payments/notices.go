package payments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

const maxGatewayID = 150

// Notify takes in a verified notice. Repeating it is harmless.
func (e *Engine) Notify(ctx context.Context, tx *postgres.Tx, gateway string, notice Notice) error {
	reference, payment := string(notice.TopUp), notice.Payment
	if len(notice.Facts) > 0 {
		fact := notice.Facts[0] // a notice's facts are all about one payment
		reference, payment = cmp.Or(reference, fact.Reference), cmp.Or(payment, fact.Payment, fact.ID)
	}
	payment = postgres.Text(payment, maxGatewayID)
	queries := store.New(tx)
	if payment != "" {
		if err := queries.PaymentLock(ctx, LedgerReference(gateway, payment)); err != nil {
			return err
		}
	}
	topUp, err := queries.TopUpIdentify(ctx, store.TopUpIdentifyParams{Gateway: gateway, Reference: postgres.Text(reference, maxGatewayID), Payment: payment})
	if postgres.IsNoRows(err) {
		return unclaimed(ctx, tx, gateway, notice)
	}
	if err != nil {
		return err
	}
	return e.learn(ctx, tx, gateway, TopUpID(topUp), notice.Facts, func(c *change) error {
		if len(notice.Facts) == 0 {
			c.prompt(e.DB.Clock.Now())
		}
		// A read finds only the payment behind the top-up's handle.
		if notice.Claimed.IsPositive() && (c.Handle == "" || c.in(Paid) && c.Payment != notice.Payment) {
			c.findings = append(c.findings, claimFinding(gateway, notice))
		}
		return nil
	})
}

// unclaimed keeps the facts that belong to no top-up, since their payment may
// still turn up, and reports the money in them.
func unclaimed(ctx context.Context, tx *postgres.Tx, gateway string, notice Notice) error {
	facts, findings := sift(gateway, notice.Facts)
	for _, fact := range facts {
		if fact.Kind == SavedMethod || fact.Kind == Decline {
			continue
		}
		fact.Payment = cmp.Or(fact.Payment, fact.ID) // which is the payment's on some of Adyen's notices
		added, err := insertFact(ctx, tx, gateway, "", fact)
		if err != nil {
			return err
		}
		if added && fact.Kind.moves() {
			findings = append(findings, unknownFinding(gateway, fact))
		}
	}
	if notice.Claimed.IsPositive() {
		findings = append(findings, claimFinding(gateway, notice))
	}
	return discrepancies.Raise(ctx, tx, findings...)
}

// learn stores a top-up's facts and applies them, and then lets more be done.
func (e *Engine) learn(ctx context.Context, tx *postgres.Tx, gateway string, topUp TopUpID, reported []Fact, then func(*change) error) error {
	facts, foreign := sift(gateway, reported)
	for _, fact := range facts {
		if fact.Kind == Payment {
			if err := store.New(tx).PaymentLock(ctx, LedgerReference(gateway, fact.ID)); err != nil {
				return err
			}
		}
	}
	return e.change(ctx, tx, topUp, func(c *change) error {
		c.findings = foreign
		for _, fact := range facts {
			if err := c.keep(ctx, fact); err != nil {
				return err
			}
		}
		if len(facts) > 0 {
			if err := c.apply(ctx); err != nil {
				return err
			}
		}
		return then(c)
	})
}

func (c *change) keep(ctx context.Context, fact Fact) error {
	if fact.Kind == SavedMethod {
		if c.SaveMethod && c.Method == "" { // only with the customer's consent
			c.Method, c.newMethod = fact.ID, true
		}
		return nil
	}
	if _, err := insertFact(ctx, c.tx, c.Gateway, c.ID, fact); err != nil || fact.Kind != Payment {
		return err
	}
	early, err := c.queries.FactAdopt(ctx, store.FactAdoptParams{OfTopUp: c.ID, Gateway: c.Gateway, Payment: fact.ID})
	for _, adopted := range early {
		c.explained = append(c.explained, factTopic(PaymentUnknown, c.Gateway, Kind(adopted.Kind), adopted.GatewayID))
	}
	return err
}

func insertFact(ctx context.Context, tx *postgres.Tx, gateway, topUp string, fact Fact) (added bool, err error) {
	rows, err := store.New(tx).FactInsert(ctx, store.FactInsertParams{
		Gateway: gateway, Kind: string(fact.Kind), GatewayID: fact.ID, Amount: fact.Amount.Amount, Currency: fact.Amount.Currency,
		Payment: fact.Payment, Reference: fact.Reference, Note: fact.Note, RecordedAt: tx.Now, OfTopUp: topUp,
	})
	return rows > 0, err
}

// sift parts the facts that may be kept from those that are only reported.
func sift(gateway string, reported []Fact) (facts []Fact, foreign []discrepancies.Finding) {
	for _, fact := range reported {
		fact = storable(fact)
		moves := fact.Kind.moves()
		if fact.ID == "" || moves && fact.Amount.IsNegative() {
			fact.Foreign = "it has no id, or a negative amount"
		}
		switch {
		case fact.Foreign == "":
			facts = append(facts, fact)
		case moves:
			foreign = append(foreign, foreignFinding(gateway, fact))
		}
	}
	return facts, foreign
}

// storable keeps stray bytes from failing a notice, which would hold up all the others.
func storable(fact Fact) Fact {
	for _, text := range []*string{&fact.ID, &fact.Payment, &fact.Reference, &fact.Note, &fact.Foreign} {
		*text = postgres.Text(*text, maxGatewayID)
	}
	fact.Amount.Currency = money.Currency(postgres.Text(string(fact.Amount.Currency), 3))
	return fact
}

// historyOverlap allows for clocks that differ, and for notices that are listed late.
const historyOverlap = 5 * time.Minute

// CatchUp goes through each gateway's own list of notices. It is how a refund or a
// dispute on an old top-up is found when its webhook was lost.
func (e *Engine) CatchUp(ctx context.Context) error {
	var failures []error
	for name, link := range e.Gateways {
		if historian, ok := link.Adapter.(Historian); ok {
			if err := e.catchUp(ctx, name, historian); err != nil {
				failures = append(failures, fmt.Errorf("read the notices of %s: %w", name, err))
			}
		}
	}
	return errors.Join(failures...)
}

func (e *Engine) catchUp(ctx context.Context, gateway string, historian Historian) error {
	now := e.DB.Clock.Now()
	through, err := store.New(e.DB).CursorGet(ctx, gateway)
	if postgres.IsNoRows(err) { // it has had no top-up
		return nil
	}
	if err != nil {
		return err
	}
	for notice, err := range historian.NoticesSince(ctx, through.Add(-historyOverlap)) {
		if err != nil {
			return err
		}
		if err := e.DB.Tx(ctx, func(tx *postgres.Tx) error { return e.Notify(ctx, tx, gateway, notice) }); err != nil {
			return err
		}
	}
	return e.DB.Tx(ctx, func(tx *postgres.Tx) error {
		if reach := now.Add(-historian.History()); through.Before(reach) {
			if err := discrepancies.Raise(ctx, tx, gapFinding(gateway, through, reach)); err != nil {
				return err
			}
		}
		return store.New(tx).CursorAdvance(ctx, store.CursorAdvanceParams{Gateway: gateway, ReadThrough: now})
	})
}
