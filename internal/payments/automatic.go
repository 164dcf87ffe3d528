package payments

import (
	"context"
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

// TopUpLow starts an automatic top-up for each wallet that is below its threshold.
func (e *Engine) TopUpLow(ctx context.Context) error { return e.topUpAll(ctx, false) }

// TopUpAhead also starts one for each wallet that cannot pay for its coming renewals.
func (e *Engine) TopUpAhead(ctx context.Context) error { return e.topUpAll(ctx, true) }

// topUpAll carries on past a customer that fails, and returns the last failure.
func (e *Engine) topUpAll(ctx context.Context, forRenewals bool) (failure error) {
	if recovering, err := pauses.Any(ctx, e.DB, pauses.Recovery); err != nil || recovering {
		return err // a wallet may look low only because its top-up is lost
	}
	now, err := e.DB.Now(ctx)
	if err != nil {
		return err
	}
	for after := ""; ; {
		customers, err := store.New(e.DB).RuleListCandidates(ctx, store.RuleListCandidatesParams{After: after, Now: now, ForRenewals: forRenewals})
		if err != nil {
			return err
		}
		if len(customers) == 0 {
			return failure
		}
		for _, customer := range customers {
			if err := e.DB.Tx(ctx, func(tx *postgres.Tx) error { return e.topUp(ctx, tx, customer) }); err != nil {
				failure = fmt.Errorf("top up %s: %w", customer, err)
			}
			after = string(customer)
		}
	}
}

func (e *Engine) topUp(ctx context.Context, tx *postgres.Tx, customer id.Customer) error {
	queries := store.New(tx)
	rule, err := queries.RuleLock(ctx, customer)
	if postgres.IsNoRows(err) {
		return nil
	}
	if err != nil || rule.StoppedBecause != "" || postgres.Time(rule.PausedUntil).After(tx.Now) {
		return err
	}
	dayAgo := tx.Now.Add(-24 * time.Hour)
	if e.Unlisted(rule.Gateway) { // a charge that a restore lost may have used up the limit
		if inDoubt, err := queries.RecoveryInDoubtSince(ctx, dayAgo); err != nil || inDoubt {
			return err
		}
	}
	// Before the wallet is read, so that a top-up which ends meanwhile is seen as
	// either open or credited.
	earlier, err := queries.TopUpSumAutomatic(ctx, store.TopUpSumAutomaticParams{CustomerID: customer, Since: dayAgo})
	allowed := rule.DailyLimit.Sub(earlier.Total)
	if err != nil || earlier.Open || allowed.LessThan(rule.Amount) {
		return err
	}
	short, err := e.shortfall(ctx, tx, rule)
	if err != nil || !short.IsPositive() {
		return err
	}

	link, err := e.gateway(rule.Gateway)
	if err != nil {
		return err
	}
	amount := decimal.Min(decimal.Max(rule.Amount, short), allowed)
	if link.Adapter.Check(money.New(amount, rule.Currency)) != nil { // finer or larger than the gateway takes
		amount = rule.Amount
	}
	method, err := queries.TopUpGetSavedMethod(ctx, store.TopUpGetSavedMethodParams{CustomerID: customer, Gateway: rule.Gateway})
	if err != nil {
		return err
	}
	_, err = e.insert(ctx, tx, store.TopUpInsertParams{
		CustomerID: customer, Gateway: rule.Gateway, Amount: amount, Currency: rule.Currency, Automatic: true, Method: method,
	})
	return err
}

// shortfall returns how much less the wallet has than its rule wants.
func (e *Engine) shortfall(ctx context.Context, tx *postgres.Tx, rule store.AutoTopUp) (decimal.Decimal, error) {
	// The wallet first: a renewal that is placed in between then counts too little, never twice.
	purse, err := wallet.Get(ctx, tx, rule.CustomerID)
	if err != nil || purse.Frozen {
		return decimal.Zero, err
	}
	wanted := rule.Threshold.Decimal
	if rule.DaysAhead > 0 {
		coming, err := e.Renewals(ctx, tx, rule.CustomerID, rule.DaysAhead)
		if err != nil {
			return decimal.Zero, err
		}
		wanted = decimal.Max(wanted, coming.Amount)
	}
	if wanted.IsZero() { // debt alone is no reason that the customer agreed to
		return decimal.Zero, nil
	}
	return wanted.Sub(purse.Available.Amount), nil
}
