package pauses

import (
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/pauses/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// Recovery stops accepting, sending, renewing and charging after a restore from
// a backup. End refuses it.
const Recovery Scope = "recovery"

// ReplayWindow is how long a like request is taken for the original of an order or refund that was recovered.
const ReplayWindow = 7 * 24 * time.Hour

// ErrRecovering answers whatever Recovery stops. It is not stored under an idempotency key.
var ErrRecovering = fault.New(fault.KindUnavailable, "recovering", "the books are being recovered from a backup; send the same request again later, with the same key")

var errNotResumable = fault.Refused("recovery_unfinished", "this pause ends only with `api recover finish`, once its findings are cleared")

// RefuseInRecovery returns ErrRecovering while that pause stands.
func RefuseInRecovery(ctx context.Context, q postgres.Querier) error {
	recovering, err := Any(ctx, q, Recovery)
	if recovering {
		return ErrRecovering
	}
	return err
}

// EndRecovery is for package recovery, which checks and audits it.
func EndRecovery(ctx context.Context, tx *postgres.Tx) error {
	_, err := store.New(tx).PauseDelete(ctx, string(Recovery))
	return err
}
