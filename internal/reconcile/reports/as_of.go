package reports

import (
	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/tabular"
)

// These fragments say how things stood at a moment, for the customer c. They
// read only what can no longer change once that moment's period is closed.

// balanceBefore is null if the ledger has nothing earlier. It is one step in an
// index, however long the history.
func balanceBefore(moment string) string {
	return `(SELECT b.balance FROM ledger_transactions b WHERE b.customer_id = c.id AND b.posted_at < ` + moment + `
	         ORDER BY b.posted_at DESC, b.id DESC LIMIT 1)`
}

const nameAtEnd = `coalesce((SELECT f.name FROM former_names f WHERE f.customer_id = c.id AND f.closed_through >= @end
                             ORDER BY f.closed_through LIMIT 1), c.name)`

// heldAtEnd has a row for each customer with something held.
const heldAtEnd = `(SELECT customer_id, sum(amount) AS amount FROM holds
                    WHERE created_at < @end AND (resolved_at IS NULL OR resolved_at >= @end) GROUP BY customer_id)`

func amount(value decimal.Decimal, in money.Currency) tabular.Cell {
	return tabular.Amount(value, in.Digits())
}

// amountIfKnown leaves an unknown amount empty, because it is not zero.
func amountIfKnown(value decimal.NullDecimal, in money.Currency) tabular.Cell {
	if !value.Valid {
		return tabular.Empty()
	}
	return amount(value.Decimal, in)
}
