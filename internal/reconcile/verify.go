package reconcile

import (
	"context"
	"fmt"

	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/internal/verify"
)

// Breach is a row that breaks an invariant.
type Breach struct {
	Subject string `json:"subject"`
	Problem string `json:"problem"`
}

// Check is one invariant, with up to a hundred of the rows that break it.
type Check struct {
	Invariant string   `json:"invariant"`
	Breaches  []Breach `json:"breaches"`
}

type invariant struct {
	name string
	find func(*verify.Queries, context.Context) ([]Breach, error)
}

func holds[Row ~struct{ Subject, Problem string }](name string, query func(*verify.Queries, context.Context) ([]Row, error)) invariant {
	return invariant{name, func(q *verify.Queries, ctx context.Context) ([]Breach, error) {
		rows, err := query(q, ctx)
		breaches := make([]Breach, len(rows))
		for i, row := range rows {
			breaches[i] = Breach(row)
		}
		return breaches, err
	}}
}

var invariants = []invariant{
	holds("every ledger transaction sums to zero in each currency", (*verify.Queries).UnbalancedTransactions),
	holds("each wallet's balance is the sum of its ledger", (*verify.Queries).WrongBalances),
	holds("each wallet's held amount is the sum of its open holds", (*verify.Queries).WrongHeld),
	holds("each order's hold and debit follow from its state", (*verify.Queries).WrongOrderMoney),
}

// Verify recomputes every invariant from the stored rows, in one snapshot.
func Verify(ctx context.Context, db *postgres.DB) ([]Check, error) {
	checks := make([]Check, len(invariants))
	return checks, db.Snapshot(ctx, func(tx *postgres.Tx) error {
		for i, invariant := range invariants {
			breaches, err := invariant.find(verify.New(tx), ctx)
			if err != nil {
				return fmt.Errorf("check that %s: %w", invariant.name, err)
			}
			checks[i] = Check{Invariant: invariant.name, Breaches: breaches}
		}
		return nil
	})
}
