package payments

import (
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// recoveringPause is how long a call that a recovery forbids is put off.
const recoveringPause = 10 * time.Second

// DoubtAll counts one more send for every open top-up and refund, after a restore
// from a backup, so that no later refusal is taken for proof that nothing
// happened. Each keeps its one key, which makes a repeat harmless while it lives.
func DoubtAll(ctx context.Context, tx *postgres.Tx, wall time.Time) error {
	return store.New(tx).TopUpDoubtAll(ctx, wall)
}

// putOff delays a due top-up that has nothing to read yet, and reports whether it
// did. During a recovery gateways are only read.
func (r *record) putOff(rules rules) bool {
	unreadable := r.Handle == "" && call(r.NextCall) != read
	if unreadable {
		r.DueAt = new(rules.now.Add(recoveringPause))
	}
	return unreadable
}
