package reports

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/tabular"
)

var inDoubt = Report{
	Name:        "in-doubt",
	Description: "Orders that a supplier may or may not have carried out, oldest first, with the money held, the evidence and the next step.",
	Params:      []Param{{Kind: ParamUpstream}, {Kind: ParamCustomer}},
	Columns: slices.Concat(
		columns(tabular.TypeText, "order_id"),
		columns(tabular.TypeTime, "since"),
		columns(tabular.TypeInteger, "age_hours"),
		columns(tabular.TypeAmount, "at_risk"),
		columns(tabular.TypeText, "currency", "customer_id", "supplier", "action", "name"),
		columns(tabular.TypeInteger, "attempts"),
		columns(tabular.TypeText, "evidence", "next_step")),
	Rows: inDoubtRows,
}

const inDoubtQuery = `
SELECT o.id, coalesce(o.doubted_at, o.created_at) AS since, o.net + o.tax AS at_risk, o.currency, o.customer_id, o.supplier, o.action, o.name,
       (SELECT count(*) FROM order_steps s WHERE s.order_id = o.id AND s.kind = 'attempt'),
       coalesce((SELECT concat_ws(': ', s.kind || ' ' || s.outcome, nullif(s.code, ''), nullif(s.message, ''))
                 FROM order_steps s WHERE s.order_id = o.id AND s.outcome <> '' ORDER BY s.id DESC LIMIT 1), ''),
       coalesce((SELECT d.next_step FROM discrepancies d
                 WHERE d.order_id = o.id AND d.state = 'open' ORDER BY d.kind = 'order_unresolved' DESC, d.id DESC LIMIT 1), '')
FROM orders o
WHERE o.state = 'in_doubt' AND @upstream::text IN ('', o.supplier) AND (@customer::text IS NULL OR o.customer_id = @customer)
ORDER BY since, at_risk DESC, o.id`

func inDoubtRows(ctx context.Context, run *Run) error {
	type order struct {
		ID                               string
		Since                            time.Time
		AtRisk                           decimal.Decimal
		Currency                         money.Currency
		Customer, Supplier, Action, Name string
		Attempts                         int64
		Evidence, NextStep               string
	}
	count, held := 0, Totals{}
	err := Each(ctx, run, inDoubtQuery, pgx.NamedArgs{"upstream": run.Upstream, "customer": run.Customer.ID}, func(o order) error {
		atRisk := money.New(o.AtRisk, o.Currency)
		count++
		held.Add(atRisk)
		return run.Row(text(o.ID), run.Time(o.Since), hoursBetween(o.Since, run.Tx.Now), tabular.Money(atRisk), text(o.Currency),
			text(o.Customer), text(o.Supplier), text(o.Action), text(o.Name), tabular.Integer(o.Attempts),
			text(cmp.Or(o.Evidence, "no reply was recorded")),
			text(cmp.Or(o.NextStep, "Wait: it is being looked up again. Do not order it a second time.")))
	})
	run.Note("In doubt: %d, holding %s.", count, held)
	return err
}

func hoursBetween(from, to time.Time) tabular.Cell {
	return tabular.Integer(int64(max(0, to.Sub(from)) / time.Hour))
}
