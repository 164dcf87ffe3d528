package payments

import (
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// record is a locked top-up with its refunds. Its methods change it in memory.
type record struct {
	store.TopUp
	refunds []store.TopUpRefund
}

func (r *record) amount() money.Money { return money.New(r.Amount, r.Currency) }

func (r *record) in(state State) bool { return State(r.State) == state }

func (r *record) unfinished() bool { return r.in(Creating) || r.in(Open) || r.in(Processing) }

// pendingRefund returns the refund whose money is held, if there is one.
func (r *record) pendingRefund() *store.TopUpRefund {
	for i := range r.refunds {
		if RefundState(r.refunds[i].State) == RefundPending {
			return &r.refunds[i]
		}
	}
	return nil
}

// busy reports whether the gateway has anything left to tell or to be told.
func (r *record) busy() bool {
	return r.unfinished() || r.pendingRefund() != nil || r.Prompts > r.PromptsRead
}

// fail ends a top-up that has not ended already.
func (r *record) fail(code, message string) {
	if r.unfinished() {
		r.State, r.FailureCode, r.FailureMessage = string(Failed), code, message
	}
}

// hurry makes the next call due, once any that is under way has ended.
func (r *record) hurry(now time.Time) {
	r.DueAt = &now
	if postgres.Time(r.ClaimedUntil).After(now) {
		r.DueAt = r.ClaimedUntil
	}
}

// prompt has the gateway read until a read that began after this moment succeeds.
func (r *record) prompt(now time.Time) {
	if !r.busy() {
		r.WaitingSince = now
	}
	r.Prompts++
	r.hurry(now)
}

func (r *record) write(ctx context.Context, queries *store.Queries) error {
	for _, refund := range r.refunds {
		err := queries.RefundUpdate(ctx, store.RefundUpdateParams{ID: refund.ID, State: refund.State, Failure: refund.Failure, Handle: refund.Handle, Sends: refund.Sends})
		if err != nil {
			return err
		}
	}
	return queries.TopUpUpdate(ctx, store.TopUpUpdateParams{
		ID: r.ID, Method: r.Method, State: r.State, FailureCode: r.FailureCode, FailureMessage: r.FailureMessage, Handle: r.Handle,
		PageUrl: r.PageUrl, Payment: r.Payment, FinishedAt: r.FinishedAt, NextCall: r.NextCall, Sends: r.Sends, Attempt: r.Attempt,
		Prompts: r.Prompts, PromptsRead: r.PromptsRead, WaitingSince: r.WaitingSince, ClaimedUntil: r.ClaimedUntil, DueAt: r.DueAt,
	})
}

// change is one transaction's work on one top-up. Locks are taken in the order
// payment, top-up, wallet, automatic top-up rule.
type change struct {
	record
	engine  *Engine
	tx      *postgres.Tx
	queries *store.Queries

	was         State
	chargedBack bool // in this change
	disputed    bool // ever
	newMethod   bool
	findings    []discrepancies.Finding
	explained   []discrepancies.Topic
	announce    []events.Draft
}

// change locks a top-up, lets work change it, and saves that with all that follows from it.
func (e *Engine) change(ctx context.Context, tx *postgres.Tx, topUp TopUpID, work func(*change) error) (err error) {
	c := &change{engine: e, tx: tx, queries: store.New(tx)}
	if c.TopUp, err = c.queries.TopUpLock(ctx, string(topUp)); err != nil {
		return postgres.OrNotFound(err, "top-up", topUp)
	}
	if c.refunds, err = c.queries.RefundList(ctx, []string{c.ID}); err != nil {
		return err
	}
	c.was = State(c.State)
	if err := work(c); err != nil {
		return err
	}
	return c.save(ctx)
}

func (c *change) save(ctx context.Context) error {
	if event, announced := stateEvents[State(c.State)]; announced && !c.in(c.was) {
		c.FinishedAt = &c.tx.Now
		c.announce = append(c.announce, event.With(c.engine.view(c.TopUp)))
	}
	if !c.busy() {
		c.DueAt = nil
		c.explained = append(c.explained, c.stalledTopic())
	} else if !postgres.Time(c.DueAt).After(c.engine.DB.Clock.Now()) {
		c.engine.wakeAfter(c.tx, c.Gateway)
	}
	if err := c.write(ctx, c.queries); err != nil {
		return err
	}
	if err := c.updateRule(ctx); err != nil {
		return err
	}
	if err := discrepancies.Raise(ctx, c.tx, c.findings...); err != nil {
		return err
	}
	if err := discrepancies.Clear(ctx, c.tx, "settled with top-up "+c.ID, c.explained...); err != nil {
		return err
	}
	return events.Record(ctx, c.tx, c.announce...)
}
