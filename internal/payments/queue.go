package payments

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/upstream"
)

// settleGrace is how long after a call's deadline its worker has to record it,
// before another takes the top-up over.
const settleGrace = 5 * time.Second

// Queue is one gateway's due top-ups, with their refunds.
type Queue struct {
	engine *Engine
	link   upstream.Link[Gateway]
	woken  chan struct{}
}

// Woken signals when this instance has made a top-up due.
func (q *Queue) Woken() <-chan struct{} { return q.woken }

func (q *Queue) wake() {
	select {
	case q.woken <- struct{}{}:
	default:
	}
}

func (q *Queue) rules() rules {
	_, confirms := q.link.Adapter.(Confirmer)
	return rules{keyLifetime: q.link.Adapter.KeyLifetime(), confirms: confirms, interval: q.engine.Interval, now: q.engine.DB.Clock.Now()}
}

// Claim takes up to limit due top-ups, and commits each attempt before any byte
// leaves. A task that is dropped is taken over when its claim lapses.
func (q *Queue) Claim(ctx context.Context, limit int) ([]upstream.Task, error) {
	var tasks []upstream.Task
	err := q.engine.DB.Keyed(ctx, func(tx *postgres.Tx) error {
		rules, queries := q.rules(), store.New(tx)
		deadline := rules.now.Add(q.link.Settings.Timeout)
		lapses := deadline.Add(settleGrace)
		rows, err := queries.TopUpLockDue(ctx, store.TopUpLockDueParams{Gateway: q.link.Name, Now: rules.now, RowLimit: limit})
		if err != nil || len(rows) == 0 {
			return err
		}
		recovering, err := pauses.Any(ctx, tx, pauses.Recovery)
		if err != nil {
			return err
		}
		for _, row := range rows {
			r := record{TopUp: row}
			if r.refunds, err = queries.RefundList(ctx, []string{r.ID}); err != nil {
				return err
			}
			made := read
			if !recovering {
				made = r.begin(rules)
			} else if r.putOff(rules) {
				if err := r.write(ctx, queries); err != nil {
					return err
				}
				continue
			}
			r.Attempt, r.ClaimedUntil, r.DueAt = r.Attempt+1, &lapses, &lapses
			if err := r.write(ctx, queries); err != nil {
				return err
			}
			tasks = append(tasks, func(ctx context.Context) upstream.Result { return q.advance(ctx, r, made, deadline) })
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("claim top-ups for %s: %w", q.link.Name, err)
	}
	return tasks, nil
}

// advance makes a claimed call, outside any transaction, and records it. It
// outlives ctx: cutting a call short would only put it in doubt.
func (q *Queue) advance(ctx context.Context, claimed record, made call, deadline time.Time) upstream.Result {
	ctx = context.WithoutCancel(ctx)
	report := q.call(ctx, claimed, made, deadline)
	incomplete := report.Handle == "" || made == start && !claimed.Automatic && report.PageURL == ""
	if report.Outcome == upstream.Seen && (made == start || made == refund) && report.Stage != StageDeclined && incomplete {
		report = Report{Result: upstream.Unknown.Because("unreadable_reply", "the reply lacks an id or a page")}
	}
	for _, text := range []*string{&report.Code, &report.Message, &report.Handle} {
		*text = postgres.Text(*text, 500)
	}
	if report.Outcome != upstream.Seen {
		q.engine.Log.Warn("a gateway call failed", "gateway", q.link.Name, "top_up", claimed.ID, "call", made, "error", report.Err())
	}
	if err := q.engine.DB.Tx(ctx, func(tx *postgres.Tx) error { return q.settle(ctx, tx, claimed, made, report) }); err != nil {
		q.engine.Log.Error("could not record a gateway's answer; it will be asked again", "top_up", claimed.ID, "error", err)
	}
	return report.Result
}

func (q *Queue) call(ctx context.Context, r record, made call, deadline time.Time) (report Report) {
	defer func() {
		if cause := recover(); cause != nil {
			q.engine.Log.Error("adapter panicked", "top_up", r.ID, "cause", cause, "stack", string(debug.Stack()))
			report = Report{Result: upstream.Unknown.Because("internal_error", "the adapter failed; see the log")}
		}
	}()
	ctx, stop := context.WithTimeout(ctx, deadline.Sub(q.engine.DB.Clock.Now()))
	defer stop()

	request := Request{
		Reference: TopUpID(r.ID), Customer: r.CustomerID, Key: r.GatewayKey, Amount: r.amount(), ReturnURL: r.ReturnUrl,
		ExpiresAt: r.AskedAt.Add(pageLifetime), SaveMethod: r.SaveMethod, Handle: r.Handle,
	}
	if r.Automatic {
		request.Method = r.Method
	}
	gateway := q.link.Adapter
	switch confirmer, _ := gateway.(Confirmer); {
	case made == start:
		return gateway.Start(ctx, request)
	case made == refund:
		pending := r.pendingRefund()
		return gateway.Refund(ctx, RefundRequest{
			Reference: RefundID(pending.ID), Key: pending.GatewayKey, Payment: r.Payment, Amount: money.New(pending.Amount, r.Currency),
		})
	case r.Handle == "": // there is nothing to ask about
		return Saw(StageProcessing, "")
	case made == confirm:
		return confirmer.Confirm(ctx, request)
	case made == cancel:
		return confirmer.Cancel(ctx, request)
	default:
		return gateway.Read(ctx, request)
	}
}

// settle records a report and all that follows from it.
func (q *Queue) settle(ctx context.Context, tx *postgres.Tx, claimed record, made call, report Report) error {
	return q.engine.learn(ctx, tx, q.link.Name, TopUpID(claimed.ID), report.Facts, func(c *change) error {
		if c.Attempt != claimed.Attempt { // facts stay true, but the rest is for whoever took over
			return nil
		}
		rules := q.rules()
		if made == read && report.Outcome == upstream.Seen {
			c.PromptsRead = claimed.Prompts
		}
		if failure := c.decide(made, report, rules); failure != "" {
			if err := c.endRefund(ctx, c.pendingRefund(), RefundFailed, failure); err != nil {
				return err
			}
		}
		// The reply may be what ties the refund to a notice that came before it.
		if made == refund {
			if err := c.apply(ctx); err != nil {
				return err
			}
		}
		c.ClaimedUntil, c.DueAt = nil, new(rules.now.Add(c.pause(made, report, rules)))
		if c.Prompts > claimed.Prompts {
			c.hurry(rules.now)
		}
		c.reportStalls(report, rules)
		return nil
	})
}
