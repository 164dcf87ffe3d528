package reports

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/tabular"
)

var statement = Report{
	Name:        "statement",
	Description: "One customer's wallet over a period: the opening balance, each movement with the balance after it, and the closing balance.",
	Params:      []Param{{Kind: ParamCustomer, Required: true}, {Kind: ParamPeriod}},
	Columns: slices.Concat(
		columns(tabular.TypeTime, "posted_at"),
		columns(tabular.TypeText, "kind", "description"),
		columns(tabular.TypeAmount, "amount", "tax", "balance"),
		columns(tabular.TypeText, "currency", "reference", "order_id", "transaction_id")),
	Rows: statementRows,
}

var statementHeadQuery = `SELECT ` + nameAtEnd + `, coalesce(` + balanceBefore("@start") + `, 0) FROM customers c WHERE c.id = @customer`

const statementQuery = `
SELECT posted_at, kind, description, amount, tax, balance, reference, coalesce(order_id, ''), 'txn_' || id
FROM ledger_transactions
WHERE customer_id = @customer AND posted_at >= @start AND posted_at < @end AND amount <> 0
ORDER BY posted_at, id`

func statementRows(ctx context.Context, run *Run) error {
	args := pgx.NamedArgs{"customer": run.Customer.ID, "start": run.Period.Start, "end": run.Period.End}
	var (
		name     string
		balance  decimal.Decimal
		currency = run.Customer.Currency
		none     = tabular.Empty()
	)
	if err := run.Tx.QueryRow(ctx, statementHeadQuery, args).Scan(&name, &balance); err != nil {
		return err
	}
	run.Note("Statement for %s (%s).", name, run.Customer.ID)
	// The balances are rows, so that CSV has them too.
	balanceRow := func(kind, description string) error {
		return run.Row(none, text(kind), text(description), none, none, amount(balance, currency), text(currency), none, none, none)
	}
	if err := balanceRow("opening_balance", "Balance at the start of "+run.Period.First.String()); err != nil {
		return err
	}

	type line struct {
		PostedAt             time.Time
		Kind, Description    string
		Amount, Tax, Balance decimal.Decimal
		Reference, Order, ID string
	}
	err := Each(ctx, run, statementQuery, args, func(l line) error {
		balance = l.Balance
		return run.Row(run.Time(l.PostedAt), text(l.Kind), text(l.Description),
			amount(l.Amount, currency), amount(l.Tax, currency), amount(l.Balance, currency),
			text(currency), text(l.Reference), text(l.Order), text(l.ID))
	})
	if err != nil {
		return err
	}
	return balanceRow("closing_balance", "Balance at the end of "+run.Period.Last.String())
}
