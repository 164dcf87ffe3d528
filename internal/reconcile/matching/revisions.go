package matching

import (
	"context"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/reconcile/matching/internal/store"
)

// undoRevisions gives each line that a withdrawn statement revised the last
// amount that any other gave it. It returns the names of the lines that changed.
func (p *pass) undoRevisions(ctx context.Context, statementID int64) (names []string, err error) {
	lines, err := p.queries.RevisionWithdraw(ctx, statementID)
	if err != nil {
		return nil, err
	}
	var stale []discrepancies.Topic
	restored := store.LineReviseParams{StatementID: statementID, ClosedThrough: p.ClosedThrough, ReviewUntil: p.tx.Now.Add(reviewFor)}
	for _, l := range lines {
		if l.Restored.Equal(l.Latest) {
			continue
		}
		if l.Alarm != "" {
			stale = append(stale, lineTopic(discrepancies.Kind(l.Alarm), l.ID, money.New(l.Latest, l.Currency)))
		}
		names = append(names, l.Name)
		restored.Ids = append(restored.Ids, l.ID)
		restored.AdapterIds = append(restored.AdapterIds, l.AdapterID)
		restored.Amounts = append(restored.Amounts, l.Restored)
		restored.ChargedAt = append(restored.ChargedAt, l.ChargedAt)
	}
	if err := p.queries.LineRevise(ctx, restored); err != nil {
		return nil, err
	}
	return names, discrepancies.Clear(ctx, p.tx, wasWithdrawn, stale...)
}
