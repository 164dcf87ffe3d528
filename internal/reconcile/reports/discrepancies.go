package reports

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
)

var discrepancyList = Report{
	Name:        "discrepancies",
	Description: "Open differences between our books and an upstream's, oldest first, with the money at risk, the evidence and the next step.",
	Params:      []Param{{Kind: ParamUpstream}, {Kind: ParamCustomer}, {Kind: ParamOnly, Choices: []string{"open", "cleared", "resolved"}}},
	Columns: slices.Concat(
		columns(tabular.TypeText, "id", "kind"),
		columns(tabular.TypeTime, "raised_at"),
		columns(tabular.TypeInteger, "age_hours"),
		columns(tabular.TypeAmount, "at_risk"),
		columns(tabular.TypeText, "currency", "upstream", "summary", "next_step", "evidence", "latest_note", "customer_id", "order_id", "service_id", "state"),
		columns(tabular.TypeTime, "closed_at"),
		columns(tabular.TypeText, "closed_by", "reason")),
	Rows: discrepancyRows,
}

const discrepancyQuery = `
SELECT d.id, d.kind, d.raised_at, d.at_risk, d.currency, d.upstream, d.summary, d.next_step,
       coalesce((SELECT string_agg(key || ': ' || value, '; ' ORDER BY key) FROM jsonb_each_text(d.evidence)), ''),
       coalesce((SELECT n.actor || ': ' || n.note FROM discrepancy_notes n WHERE n.discrepancy_id = d.id ORDER BY n.id DESC LIMIT 1), ''),
       coalesce(d.customer_id, ''), coalesce(d.order_id, ''), coalesce(d.service_id, ''), d.closed_at, d.closed_by, d.reason
FROM discrepancies d
WHERE d.state = @state AND @upstream::text IN ('', d.upstream) AND (@customer::text IS NULL OR d.customer_id = @customer)
ORDER BY d.raised_at, d.currency, abs(d.at_risk) DESC, d.id`

func discrepancyRows(ctx context.Context, run *Run) error {
	type discrepancy struct {
		ID, Kind                                    string
		RaisedAt                                    time.Time
		AtRisk                                      decimal.Decimal
		Currency                                    money.Currency
		Upstream, Summary, NextStep, Evidence, Note string
		Customer, Order, Service                    string
		ClosedAt                                    *time.Time
		ClosedBy, Reason                            string
	}
	state, count, atRisk := cmp.Or(run.Only, "open"), 0, Totals{}
	args := pgx.NamedArgs{"state": state, "upstream": run.Upstream, "customer": run.Customer.ID}
	err := Each(ctx, run, discrepancyQuery, args, func(d discrepancy) error {
		count++
		atRisk.Add(money.New(d.AtRisk.Abs(), d.Currency)) // one risk does not make up for another
		closedAt := postgres.Time(d.ClosedAt)
		return run.Row(text(d.ID), text(d.Kind), run.Time(d.RaisedAt), hoursBetween(d.RaisedAt, cmp.Or(closedAt, run.Tx.Now)),
			amountIfKnown(decimal.NullDecimal{Decimal: d.AtRisk, Valid: d.Currency != ""}, d.Currency), text(d.Currency),
			text(d.Upstream), text(d.Summary), text(d.NextStep), text(d.Evidence), text(d.Note),
			text(d.Customer), text(d.Order), text(d.Service), text(state), run.Time(closedAt), text(d.ClosedBy), text(d.Reason))
	})
	run.Note("Discrepancies %s: %d, with %s at risk.", state, count, atRisk)
	return err
}
