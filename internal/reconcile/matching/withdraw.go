package matching

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/matching/internal/store"
)

const wasWithdrawn = "Its statement was withdrawn."

// Withdrawal says what withdrawing a statement removed.
type Withdrawal struct {
	Lines int `json:"lines"`
}

// Withdraw takes back an upload that was a mistake, or that has been reissued:
// the lines that it added, the amounts that it revised, the fees that it posted
// and the discrepancies that it raised.
func Withdraw(ctx context.Context, tx *postgres.Tx, by access.Decision, upstream string, statementID int64) (Withdrawal, error) {
	if err := by.RequireReason(); err != nil {
		return Withdrawal{}, err
	}
	p, err := begin(ctx, tx, upstream, false)
	if err != nil {
		return Withdrawal{}, err
	}
	statement, err := p.queries.StatementGetUploaded(ctx, store.StatementGetUploadedParams{ID: statementID, Upstream: upstream, ClosedThrough: p.ClosedThrough})
	if err != nil {
		return Withdrawal{}, postgres.OrNotFound(err, "uploaded statement", strconv.FormatInt(statementID, 10))
	}
	if statement.Final {
		return Withdrawal{}, fault.Refused("period_closed", "a period has been closed with this statement in it; upload lines that correct it instead")
	}
	p.gateway = statement.Gateway

	lines, err := p.queries.StatementWithdraw(ctx, store.StatementWithdrawParams{ID: statementID, Upstream: upstream})
	if err != nil {
		return Withdrawal{}, err
	}
	restored, err := p.undoRevisions(ctx, statementID)
	if err != nil {
		return Withdrawal{}, err
	}
	var topics []discrepancies.Topic
	var unpaired []int64
	// Other lines may have been explained by these.
	reopen := store.LineReopenParams{Upstream: upstream, Names: restored, ReviewUntil: tx.Now.Add(reviewFor)}
	for _, l := range lines {
		reopen.Names = append(reopen.Names, l.Name)
		if l.TransactionID != 0 {
			unpaired = append(unpaired, l.TransactionID)
		}
		if l.Alarm != "" {
			topics = append(topics, lineTopic(discrepancies.Kind(l.Alarm), l.ID, money.New(l.Latest, l.Currency)))
		}
	}
	if err := discrepancies.Clear(ctx, tx, wasWithdrawn, topics...); err != nil {
		return Withdrawal{}, err
	}
	if err := p.queries.LineReopen(ctx, reopen); err != nil {
		return Withdrawal{}, err
	}
	if err := p.review(ctx); err != nil {
		return Withdrawal{}, err
	}
	if err := p.reviewNotBilled(ctx, statement, unpaired); err != nil {
		return Withdrawal{}, err
	}
	if err := p.undoFees(ctx, statementID); err != nil {
		return Withdrawal{}, err
	}
	return Withdrawal{Lines: len(lines)}, access.Audit(ctx, tx, by, "statement.withdraw", fmt.Sprint(upstream, " ", statementID))
}

// reviewNotBilled leaves a charge raised as not billed only if it is due on a statement that remains.
func (p *pass) reviewNotBilled(ctx context.Context, withdrawn store.StatementGetUploadedRow, unpaired []int64) error {
	subjects, err := p.queries.DiscrepancyGetNoLongerDue(ctx, store.DiscrepancyGetNoLongerDueParams{
		Upstream: p.upstream, Kind: string(alarms[NotBilled]), Due: withdrawn.Due, RecordedAt: withdrawn.RecordedAt,
	})
	if err != nil {
		return err
	}
	topics := make([]discrepancies.Topic, len(subjects))
	for i, subject := range subjects {
		topics[i] = discrepancies.Topic{Kind: alarms[NotBilled], Subject: subject}
	}
	if err := discrepancies.Clear(ctx, p.tx, wasWithdrawn, topics...); err != nil {
		return err
	}
	for batch := range slices.Chunk(unpaired, batchSize) {
		charges, err := p.queries.ChargeGetStillDue(ctx, store.ChargeGetStillDueParams{Gateway: p.gateway, Upstream: p.upstream, TransactionIds: batch})
		if err != nil {
			return err
		}
		if err := raiseNotBilled(ctx, p, charges); err != nil {
			return err
		}
	}
	return nil
}
