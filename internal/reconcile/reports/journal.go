package reports

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/wallet"
)

var journal = Report{
	Name:        "journal",
	Description: "Every ledger transaction of a period, for the accountant: account, net, tax, cost and service dates.",
	Params:      []Param{{Kind: ParamPeriod}, {Kind: ParamCustomer}},
	Columns: slices.Concat(
		columns(tabular.TypeTime, "posted_at"),
		columns(tabular.TypeText, "transaction_id", "kind", "account", "currency"),
		columns(tabular.TypeAmount, "net", "tax", "total", "cost"),
		columns(tabular.TypeText, "cost_currency"),
		columns(tabular.TypeDate, "service_from", "service_to"),
		columns(tabular.TypeText, "description", "reference", "order_id", "sku", "supplier", "customer_id", "external_id", "name")),
	Rows: journalRows,
}

// Costs come from the ledger, where a late one is dated when it was learnt. The
// ledger has no entry for a cost of zero, which only the order tells from none.
const journalQuery = `
SELECT t.posted_at, 'txn_' || t.id, t.kind, coalesce(e.account, ''), t.currency, -t.amount, -t.tax,
       coalesce(e.cost, CASE WHEN t.kind = 'charge' AND o.cost = 0 THEN 0 END),
       coalesce(e.cost_currency, CASE WHEN t.kind = 'charge' AND o.cost = 0 THEN o.cost_currency END),
       o.period_start, o.period_end - 1, t.description, t.reference, coalesce(t.order_id, ''), coalesce(o.sku, ''), coalesce(o.supplier, ''),
       c.id, c.external_id, ` + nameAtEnd + `
FROM ledger_transactions t
JOIN customers c ON c.id = t.customer_id
LEFT JOIN orders o ON o.id = t.order_id
CROSS JOIN LATERAL (
    SELECT coalesce(min(account) FILTER (WHERE account IN ('revenue', 'adjustments', 'opening_balances', 'gateway_fees')),
                    min(account) FILTER (WHERE account IN ('cash', 'supplier_cost'))) AS account,
           -sum(amount) FILTER (WHERE account IN ('supplier_cost', 'gateway_fees')) AS cost,
           min(currency) FILTER (WHERE account IN ('supplier_cost', 'gateway_fees')) AS cost_currency
    FROM ledger_entries WHERE transaction_id = t.id) e
WHERE t.posted_at >= @start AND t.posted_at < @end AND (@customer::text IS NULL OR t.customer_id = @customer)
ORDER BY t.posted_at, t.id`

func journalRows(ctx context.Context, run *Run) error {
	type line struct {
		PostedAt                      time.Time
		ID                            string
		Kind                          wallet.Kind
		Account                       string
		Currency                      money.Currency
		Total, Tax                    decimal.Decimal
		Cost                          decimal.NullDecimal
		CostCurrency                  money.Currency
		From, To                      clock.Date
		Description, Reference, Order string
		SKU, Supplier                 string
		Customer, ExternalID, Name    string
	}
	revenue, tax := Totals{}, Totals{}
	args := pgx.NamedArgs{"start": run.Period.Start, "end": run.Period.End, "customer": run.Customer.ID}
	err := Each(ctx, run, journalQuery, args, func(l line) error {
		net := l.Total.Sub(l.Tax)
		if l.Kind == wallet.Charge || l.Kind == wallet.Refund {
			revenue.Add(money.New(net, l.Currency))
		}
		tax.Add(money.New(l.Tax, l.Currency))
		return run.Row(run.Time(l.PostedAt), text(l.ID), text(l.Kind), text(l.Account), text(l.Currency),
			amount(net, l.Currency), amount(l.Tax, l.Currency), amount(l.Total, l.Currency),
			amountIfKnown(l.Cost, l.CostCurrency), text(l.CostCurrency), tabular.Date(l.From), tabular.Date(l.To),
			text(l.Description), text(l.Reference), text(l.Order), text(l.SKU), text(l.Supplier),
			text(l.Customer), text(l.ExternalID), text(l.Name))
	})
	run.Note("Revenue, less refunds: %s.", revenue)
	run.Note("Tax: %s.", tax)
	return err
}
