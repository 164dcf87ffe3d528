// Package webhooks takes upstreams' notices: verify, record once, make a
// re-read due. With every notice lost, everything still finishes by polling.
package webhooks

import (
	"context"
	"errors"
	"time"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/webhooks/internal/store"
)

// Source is one upstream's side of the path.
type Source struct {
	// Verify returns what a request prompts, or upstream.ErrUnverified.
	Verify          func(context.Context, upstream.Inbound) ([]Prompt, error)
	Acknowledgement upstream.Acknowledgement
}

// Prompt is what one verified notice sets in motion.
type Prompt struct {
	// ID makes a repeat do nothing. Receipts are pruned in time, so Apply must
	// also be harmless to repeat.
	ID    string
	Apply func(context.Context, *postgres.Tx) error
}

// Receiver takes the notices of every configured upstream.
type Receiver struct {
	DB      *postgres.DB
	Sources map[string]Source
}

var errUnverified = fault.New(fault.KindUnauthenticated, "invalid_signature", "the notice could not be verified")

// Receive verifies a request and commits what it prompts. Only then may it be acknowledged.
func (r *Receiver) Receive(ctx context.Context, from string, request upstream.Inbound) (upstream.Acknowledgement, error) {
	source, known := r.Sources[from]
	if !known {
		return upstream.Acknowledgement{}, fault.NotFound("upstream", postgres.Text(from, 64))
	}
	request.Now = r.DB.Clock.Now()
	prompts, err := source.Verify(ctx, request)
	if errors.Is(err, upstream.ErrUnverified) {
		err = errUnverified
	}
	if err != nil || len(prompts) == 0 {
		return source.Acknowledgement, err
	}
	return source.Acknowledgement, r.DB.Tx(ctx, func(tx *postgres.Tx) error {
		for _, prompt := range prompts {
			added, err := store.New(tx).ReceiptInsert(ctx, store.ReceiptInsertParams{
				Upstream: from, NoticeID: postgres.Text(prompt.ID, 1000), ReceivedAt: request.Now,
			})
			if err == nil && added > 0 {
				err = prompt.Apply(ctx, tx)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// receiptLifetime outlasts every upstream's retries and manual resends.
const receiptLifetime = 45 * 24 * time.Hour

// Prune deletes old receipts.
func (r *Receiver) Prune(ctx context.Context) error {
	return postgres.Drain(func() (int64, error) {
		return store.New(r.DB).ReceiptPrune(ctx, r.DB.Clock.Now().Add(-receiptLifetime))
	})
}
