package orders

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/orders/internal/store"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/upstream"
)

// settleGrace is how long after a call's deadline its worker has to settle,
// before another takes the order over.
const settleGrace = 5 * time.Second

// Queue is one supplier's due orders: first sends and re-reads alike.
type Queue struct {
	engine *Engine
	link   upstream.Link[upstream.Supplier]
	woken  chan struct{}
}

// Woken signals when this instance has made an order due.
func (q *Queue) Woken() <-chan struct{} { return q.woken }

func (q *Queue) wake() {
	select {
	case q.woken <- struct{}{}:
	default:
	}
}

// Claim takes up to limit due orders, and commits each attempt and its deadline
// before any byte leaves. That is what tells never-sent from maybe-sent after a
// crash. Each task makes one call and settles it; one that is dropped is taken
// over when its claim lapses.
func (q *Queue) Claim(ctx context.Context, limit int) ([]upstream.Task, error) {
	var tasks []upstream.Task
	err := q.engine.DB.Keyed(ctx, func(tx *postgres.Tx) error {
		now := q.engine.DB.Clock.Now()
		deadline := now.Add(q.link.Settings.Timeout)
		queries := store.New(tx)
		records, err := q.lockDue(ctx, queries, now, limit)
		if err != nil || len(records) == 0 {
			return err
		}

		claims := store.OrderClaimParams{Now: now, LapsesAt: lapsesAt(now, deadline)}
		var steps timeline
		for _, r := range records {
			interrupted := r.begin(q.engine.rules(q.link, r.Order, now))
			r.attempt++
			if r.progress.Call == send && !interrupted {
				steps.add(r.Order, Step{Kind: StepAttempt, Message: r.progress.describeSend()})
			}
			progress, err := json.Marshal(r.progress)
			if err != nil {
				return err
			}
			claims.Ids = append(claims.Ids, string(r.ID))
			claims.States = append(claims.States, string(r.State))
			claims.Progress = append(claims.Progress, progress)
			tasks = append(tasks, func(ctx context.Context) upstream.Result { return q.advance(ctx, r, interrupted, deadline) })
		}
		if err := queries.OrderClaim(ctx, claims); err != nil {
			return err
		}
		return steps.save(ctx, tx)
	})
	if err != nil {
		return nil, fmt.Errorf("claim orders for %s: %w", q.link.Name, err)
	}
	return tasks, nil
}

func (p *progress) describeSend() string {
	switch {
	case !p.KeySentAt.IsZero():
		return "again, under the same key " + p.Key
	case p.Rounds > 0:
		return "afresh, under the new key " + p.Key
	default:
		return "under key " + p.Key
	}
}

// advance makes a claimed order's call, outside any transaction, and settles it.
// It outlives ctx: cutting a call short would only put the order in doubt.
func (q *Queue) advance(ctx context.Context, r *record, interrupted bool, deadline time.Time) upstream.Result {
	ctx = context.WithoutCancel(ctx)
	var result upstream.Result
	if interrupted {
		result = upstream.Unknown.Because(upstream.CodeInterrupted, "the worker was lost during this attempt")
	} else {
		stop := q.keepClaim(ctx, r, deadline)
		result = storable(q.call(ctx, r, deadline))
		stop()
	}
	q.engine.report(ctx, observation{order: r.ID, customer: r.Customer, service: r.Service, attempt: r.attempt, result: result})
	return result
}

func (q *Queue) call(ctx context.Context, r *record, deadline time.Time) (result upstream.Result) {
	defer func() {
		if cause := recover(); cause != nil {
			q.engine.Log.Error("adapter panicked", "order", r.ID, "cause", cause, "stack", string(debug.Stack()))
			result = upstream.Unknown.Because("internal_error", "the adapter failed; see the log")
		}
	}()
	request := r.request()
	var err error
	if request.Details, err = q.engine.details(r); err != nil {
		return upstream.Deferred.Because("internal_error", "%v", err)
	}
	left := deadline.Sub(q.engine.DB.Clock.Now())
	if left <= 0 {
		return upstream.Deferred.Because("deadline_passed", "the claim ran out before the call was made")
	}
	ctx, cancel := context.WithTimeout(ctx, left)
	defer cancel()

	switch r.progress.Call {
	case inspect:
		return q.link.Adapter.Inspect(ctx, request)
	case send:
		return q.link.Adapter.Send(ctx, request)
	default:
		return q.link.Adapter.LookUp(ctx, request)
	}
}

// storable keeps a supplier's stray bytes from making a result impossible to
// record, which would leave its order open for ever.
func storable(result upstream.Result) upstream.Result {
	texts := []*string{&result.Code, &result.Message, &result.SupplierOrderID}
	if result.Resource != nil {
		result.Resource = new(*result.Resource)
		texts = append(texts, &result.Resource.ID)
		// The ends of the calendar mean "never", and may not be writable in every time zone.
		if year := result.Resource.ExpiresAt.UTC().Year(); year <= 1 || year >= 9999 {
			result.Resource.ExpiresAt = time.Time{}
		}
	}
	for _, text := range texts {
		*text = postgres.Text(*text, 500)
	}
	result.Message = strings.TrimSpace(result.Message)
	return result
}
