package orders

import (
	"cmp"
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/orders/internal/store"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/upstream"
)

// DoubtAll treats every open order as maybe sent, after a restore from a backup,
// and returns how many there are. It ends the claims that the backup caught.
func (e *Engine) DoubtAll(ctx context.Context, tx *postgres.Tx, by access.Decision) (int, error) {
	rows, err := store.New(tx).OrderLockOpen(ctx)
	if err != nil {
		return 0, err
	}
	records, err := recordsFromRows(rows)
	if err != nil {
		return 0, err
	}
	s := &settlement{engine: e, tx: tx, now: e.DB.Clock.Now()}
	for _, r := range records {
		r.progress.restore(r.State == Queued, s.now, e.Suppliers[r.Supplier].Settings.Timeout)
		s.schedule(r, 0)
		if r.State == Queued || r.State == Sending {
			if err := s.move(r, InDoubt, nil, nil); err != nil {
				return 0, err
			}
		}
		s.note(r, Step{Kind: StepDecision, Code: "restored", Message: "Restored from a backup. It may have been sent since, under any key.", Actor: by.Actor})
	}
	return len(records), s.save(ctx)
}

// restore allows for every attempt that can have been made since the backup.
func (p *progress) restore(queued bool, now time.Time, timeout time.Duration) {
	if queued {
		p.Unsent, p.Uninspected = true, p.Call == inspect
	}
	p.FirstSentAt = cmp.Or(p.FirstSentAt, p.Since)
	// Later attempts may have gone under keys that are lost, so a repeat under
	// ours is no longer harmless, and more than one round is unaccounted for.
	p.KeySentAt, p.Resends, p.Refusal = time.Time{}, 0, nil
	p.Rounds = max(p.Rounds, p.Finishes+2)
	// The last of them may be on its way even now.
	p.DoubtUntil = now.Add(timeout)
	p.Call, p.Since, p.Tries, p.Misses = read, now, 0, 0
}

// weigh discounts a look-up that rests on a baseline which the backup lacks.
func (p *progress) weigh(result upstream.Result, rules rules) upstream.Result {
	if p.Uninspected && rules.Baseline && (result.Outcome == upstream.Fulfilled || result.Outcome == upstream.Unfinished) {
		result.Outcome = upstream.Conflict
	}
	return result
}

// requeue begins again with an order that was queued in the backup, and has
// proved never to have been acted on. It can be cancelled once more.
func (r *record) requeue(rules rules) verdict {
	r.progress = progress{Call: firstCall(r.Order, rules.Traits), Since: rules.now, Key: r.progress.Key, Raised: r.progress.Raised}
	return verdict{state: Queued}
}
