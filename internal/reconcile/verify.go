package reconcile

import (
	"context"
	"fmt"
	"slices"

	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/internal/verify"
	"github.com/holdfast/holdfast/internal/wallet"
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

// Invariant is something that the stored rows must always show.
type Invariant struct {
	Name     string
	Breaches func(context.Context, postgres.Querier) ([]Breach, error)
}

// Invariants returns everything that Verify checks.
func Invariants() []Invariant { return slices.Clone(invariants) }

func holds[Row ~struct{ Subject, Problem string }](name string, query func(*verify.Queries, context.Context) ([]Row, error)) Invariant {
	return Invariant{name, func(ctx context.Context, q postgres.Querier) ([]Breach, error) {
		rows, err := query(verify.New(q), ctx)
		breaches := make([]Breach, len(rows))
		for i, row := range rows {
			breaches[i] = Breach(row)
		}
		return breaches, err
	}}
}

// The slowest come first, so that both connections finish together.
var invariants = []Invariant{
	holds("every ledger transaction sums to zero in each currency", (*verify.Queries).UnbalancedTransactions),
	holds("each ledger transaction's entries agree with it", (*verify.Queries).WrongEntries),
	holds("each order's hold, debit and timeline follow from its state", (*verify.Queries).WrongOrders),
	holds("each service agrees with its orders, which acquired it once and paid for each period once", (*verify.Queries).WrongServices),
	holds("each running balance follows from the one before", (*verify.Queries).BrokenChains),
	holds("each wallet's balance is the sum of its ledger", (*verify.Queries).WrongBalances),
	holds("each wallet's held amount is the sum of its open holds", (*verify.Queries).WrongHeld),
	holds("all of a customer's money is in their wallet's currency", (*verify.Queries).WrongOwners),
	holds("every hold is for something", (*verify.Queries).StrayHolds),
	holds("each paid top-up has its credit, and each refund of one its hold", (*verify.Queries).WrongTopUpMoney),
	holds("refunds never exceed their charge", given(string(wallet.Charge), (*verify.Queries).OverdrawnOriginals)),
	holds("reversals and payouts never exceed their credit", given(string(wallet.Credit), (*verify.Queries).OverdrawnOriginals)),
	holds("every open top-up, pending refund and live service will be looked at again", (*verify.Queries).ForgottenWork),
	holds("the event feed has lost nothing", (*verify.Queries).LostEvents),
	holds("idempotency keys answer with real orders", (*verify.Queries).StrayKeys),
	holds("every reference leads to a row", (*verify.Queries).DanglingReferences),
	holds("nothing was posted into a closed period", (*verify.Queries).PostingsIntoClosedPeriods),
	holds("the database's guards are in place", given(guards, (*verify.Queries).MissingGuards)),
}

// given fixes a query's argument.
func given[Arg, Rows any](arg Arg, query func(*verify.Queries, context.Context, Arg) (Rows, error)) func(*verify.Queries, context.Context) (Rows, error) {
	return func(q *verify.Queries, ctx context.Context) (Rows, error) { return query(q, ctx, arg) }
}

// guards are the triggers and unique indexes that the promises rest on.
var guards = []string{
	"ledger_transactions.append_only", "ledger_entries.append_only", "audit_log.append_only",
	"order_steps.append_only", "closings.append_only", "former_names.append_only", "imported_rows.append_only",
	"ledger_entries.balanced", "wallets.no_overspend",
	"closings.close_books", "ledger_transactions.open_period", "holds.open_period", "holds.resolved_in_open_period", "customers.keep_former_name",
	"ledger_transactions.ledger_reference", "idempotency_keys.idempotency_keys_pkey",
	"orders.orders_one_open", "orders.orders_one_renewal", "services.services_by_name",
	"top_ups.top_ups_one_automatic", "top_up_refunds.top_up_refunds_one_pending",
}

// Verify recomputes every invariant from the stored rows, in one snapshot.
func Verify(ctx context.Context, db *postgres.DB) ([]Check, error) {
	checks := make([]Check, len(invariants))
	waiting := make(chan int, len(invariants))
	for i := range invariants {
		waiting <- i
	}
	close(waiting)
	return checks, db.SharedSnapshot(ctx, func(ctx context.Context, tx *postgres.Tx) error {
		if err := verify.New(tx).PlanForWholeTables(ctx); err != nil {
			return err
		}
		for i := range waiting {
			invariant := invariants[i]
			breaches, err := invariant.Breaches(ctx, tx)
			if err != nil {
				return fmt.Errorf("check that %s: %w", invariant.Name, err)
			}
			checks[i] = Check{Invariant: invariant.Name, Breaches: breaches}
		}
		return nil
	})
}
