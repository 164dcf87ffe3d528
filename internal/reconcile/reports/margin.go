package reports

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/tabular"
)

var margin = Report{
	Name:        "margin",
	Description: "Net revenue, cost and margin by product and supplier. Sales whose cost is unknown or in another currency are on rows of their own.",
	Params:      []Param{{Kind: ParamPeriod}, {Kind: ParamUpstream}},
	Columns: slices.Concat(
		columns(tabular.TypeText, "sku", "supplier", "currency"),
		columns(tabular.TypeInteger, "charges"),
		columns(tabular.TypeAmount, "sales", "refunds", "net", "cost"),
		columns(tabular.TypeText, "cost_currency"),
		columns(tabular.TypeAmount, "margin"),
		columns(tabular.TypeText, "basis")),
	Rows: marginRows,
}

// A refund goes on the row of its order, whose cost is fixed once it is charged.
const marginQuery = `
SELECT coalesce(o.sku, ''), coalesce(o.supplier, ''), t.currency, count(*) FILTER (WHERE t.kind = 'charge'),
       coalesce(sum(t.tax - t.amount) FILTER (WHERE t.kind = 'charge'), 0),
       coalesce(sum(t.amount - t.tax) FILTER (WHERE t.kind = 'refund'), 0),
       coalesce(-sum(e.amount), 0), coalesce(e.currency, o.cost_currency, '') AS cost_in
FROM ledger_transactions t
LEFT JOIN ledger_entries e ON e.transaction_id = t.id AND e.account = 'supplier_cost'
LEFT JOIN orders o ON o.id = t.order_id
WHERE t.posted_at >= @start AND t.posted_at < @end AND t.kind IN ('charge', 'refund', 'write_off')
  AND (@upstream::text = '' OR o.supplier = @upstream)
GROUP BY o.sku, o.supplier, t.currency, cost_in
ORDER BY 1, 2, 3, cost_in`

func marginRows(ctx context.Context, run *Run) error {
	type group struct {
		SKU, Supplier        string
		Currency             money.Currency
		Charges              int64
		Sales, Refunds, Cost decimal.Decimal
		CostCurrency         money.Currency
	}
	margins, apart := Totals{}, Totals{}
	args := pgx.NamedArgs{"start": run.Period.Start, "end": run.Period.End, "upstream": run.Upstream}
	err := Each(ctx, run, marginQuery, args, func(g group) error {
		net := money.New(g.Sales.Sub(g.Refunds), g.Currency)
		cost, earned, basis := amount(g.Cost, g.CostCurrency), tabular.Empty(), "cost_known"
		switch g.CostCurrency {
		case g.Currency:
			left := net.Sub(money.New(g.Cost, g.Currency))
			earned = tabular.Money(left)
			margins.Add(left)
		case "":
			cost, basis = tabular.Empty(), "cost_unknown"
			apart.Add(net)
		default:
			basis = "cost_in_other_currency"
			apart.Add(net)
		}
		return run.Row(text(g.SKU), text(g.Supplier), text(g.Currency), tabular.Integer(g.Charges),
			amount(g.Sales, g.Currency), amount(g.Refunds, g.Currency), tabular.Money(net), cost, text(g.CostCurrency), earned, text(basis))
	})
	run.Note("Margin: %s.", margins)
	if len(apart) > 0 {
		run.Note("Not in that margin, because the cost is unknown or in another currency: net revenue of %s.", apart)
	}
	return err
}
