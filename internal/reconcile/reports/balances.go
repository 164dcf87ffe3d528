package reports

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/tabular"
)

var balances = Report{
	Name:        "balances",
	Description: "Each customer's balance, held and available money, now or at any earlier moment.",
	Params:      []Param{{Kind: ParamAt}, {Kind: ParamCustomer}, {Kind: ParamOnly, Choices: []string{"debts"}}},
	Columns: slices.Concat(
		columns(tabular.TypeText, "customer_id", "external_id", "name", "currency"),
		columns(tabular.TypeAmount, "balance", "held", "available")),
	Rows: balanceRows,
}

var balanceQuery = `
SELECT w.id, w.external_id, w.name, w.currency, coalesce(w.balance, 0), coalesce(h.amount, 0)
FROM (SELECT c.id, c.external_id, ` + nameAtEnd + ` AS name, c.currency, c.created_at, ` + balanceBefore("@end") + ` AS balance
      FROM customers c WHERE @customer::text IS NULL OR c.id = @customer ORDER BY c.id OFFSET 0) w
LEFT JOIN ` + heldAtEnd + ` h ON h.customer_id = w.id
WHERE (w.created_at < @end OR w.balance IS NOT NULL) AND (NOT @debts::boolean OR w.balance < 0)
ORDER BY w.id`

func balanceRows(ctx context.Context, run *Run) error {
	type account struct {
		ID, ExternalID, Name string
		Currency             money.Currency
		Balance, Held        decimal.Decimal
	}
	total, held, debts := Totals{}, Totals{}, Totals{}
	args := pgx.NamedArgs{"end": run.At, "customer": run.Customer.ID, "debts": run.Only == "debts"}
	err := Each(ctx, run, balanceQuery, args, func(a account) error {
		total.Add(money.New(a.Balance, a.Currency))
		if a.Held.IsPositive() {
			held.Add(money.New(a.Held, a.Currency))
		}
		if a.Balance.IsNegative() {
			debts.Add(money.New(a.Balance.Neg(), a.Currency))
		}
		return run.Row(text(a.ID), text(a.ExternalID), text(a.Name), text(a.Currency),
			amount(a.Balance, a.Currency), amount(a.Held, a.Currency), amount(a.Balance.Sub(a.Held), a.Currency))
	})
	run.Note("Total: %s.", total)
	run.Note("Held: %s.", held)
	run.Note("Debts: %s.", debts)
	return err
}
