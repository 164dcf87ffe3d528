package matching

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
)

var classes = id.Strings([]Class{Matched, AmountDiffers, Duplicated, UnknownToUs, NotBilled, NextPeriod})

// Reports returns the match, line by line and summed by class.
func Reports() []reports.Report {
	scope := []reports.Param{{Kind: reports.ParamUpstream, Required: true}, {Kind: reports.ParamPeriod}}
	return []reports.Report{{
		Name:        "match",
		Description: "An upstream's statement against our books, line by line, with the customer's charge and the service.",
		Params:      append(slices.Clone(scope), reports.Param{Kind: reports.ParamOnly, Choices: classes}),
		Columns: []tabular.Column{
			{Name: "class"}, {Name: "name"}, {Name: "reference"}, {Name: "currency"},
			{Name: "ours", Type: tabular.TypeAmount}, {Name: "theirs", Type: tabular.TypeAmount}, {Name: "difference", Type: tabular.TypeAmount},
			{Name: "posted_at", Type: tabular.TypeTime}, {Name: "stated_at", Type: tabular.TypeTime},
			{Name: "customer_id"}, {Name: "customer_amount", Type: tabular.TypeAmount}, {Name: "customer_currency"},
			{Name: "service_id"}, {Name: "live", Type: tabular.TypeBool}, {Name: "note"},
		},
		Rows: lineRows,
	}, {
		Name:        "match-summary",
		Description: "How the classes of the match explain the difference between an upstream's total and ours.",
		Params:      scope,
		Columns: []tabular.Column{
			{Name: "currency"}, {Name: "class"}, {Name: "lines", Type: tabular.TypeInteger},
			{Name: "ours", Type: tabular.TypeAmount}, {Name: "theirs", Type: tabular.TypeAmount}, {Name: "difference", Type: tabular.TypeAmount},
		},
		Rows: summaryRows,
	}}
}

// matchQuery has each of the period's charges and lines exactly once, which is
// why the classes add up. A period that is closed sees no pairing made since.
const matchQuery = `
WITH ours AS (
    SELECT c.*, l.id AS line_id, l.amount AS billed, l.currency AS billed_in, l.charged_at AS billed_at,
           coalesce(c.amount, l.cost) AS cost, -- the ledger has no entry for a cost of zero
           l.booked_at >= @since AND l.booked_at < @until AS billed_here
    FROM our_charges c
    LEFT JOIN statement_lines l ON l.transaction_id = c.transaction_id AND l.paired_after < @until
    WHERE c.gateway = @gateway AND c.upstream = @upstream AND c.posted_at >= @since AND c.posted_at < @until
), theirs AS NOT MATERIALIZED (
    SELECT * FROM statement_lines WHERE upstream = @upstream AND booked_at >= @since AND booked_at < @until
), sides AS (
    SELECT CASE WHEN line_id IS NULL THEN 'not_billed' WHEN NOT billed_here THEN 'next_period'
                WHEN billed = cost THEN 'matched' ELSE 'amount_differs' END AS class,
           name, reference, coalesce(currency, billed_in) AS currency, cost AS ours, CASE WHEN billed_here THEN billed END AS theirs,
           posted_at, billed_at, customer_id, charged, charged_in, service_id, transaction_id, line_id,
           CASE WHEN cost IS NULL THEN 'the supplier gave the order no cost' ELSE '' END AS note
    FROM ours WHERE amount IS NOT NULL OR billed_here
    UNION ALL
    SELECT CASE WHEN l.paired_after < @until THEN 'next_period' ELSE l.class END,
           l.name, l.reference, l.currency, NULL, l.amount, c.posted_at, l.charged_at,
           c.customer_id, CASE WHEN l.paired_after < @until THEN c.charged END, c.charged_in, c.service_id, NULL, l.id,
           CASE WHEN l.corrects IS NOT NULL THEN 'a change to a line of a closed period'
                WHEN l.booked_at > l.charged_at THEN 'it came after its period was closed' ELSE '' END
    FROM theirs l
    LEFT JOIN LATERAL (SELECT * FROM our_charges o
                       WHERE o.gateway = @gateway AND o.transaction_id = CASE WHEN l.paired_after < @until THEN l.transaction_id ELSE l.repeats END
                       LIMIT 1) c ON true
    WHERE NOT EXISTS (SELECT FROM ledger_transactions t
                      WHERE t.id = l.transaction_id AND l.paired_after < @until AND t.posted_at >= @since AND t.posted_at < @until)
)`

// byLines and byTotals finish matchQuery. Daily totals pair with nothing, so they agree or differ as a whole.
const (
	byLines  = matchQuery + `, match AS (SELECT class AS verdict, note AS remark, * FROM sides)`
	byTotals = matchQuery + `, match AS (
    SELECT CASE WHEN sum(coalesce(theirs, 0) - coalesce(ours, 0)) OVER (PARTITION BY currency) = 0
                THEN 'matched' ELSE 'amount_differs' END AS verdict,
           'compared in total: the supplier names nothing' AS remark, *
    FROM sides)`
)

// The service is shown as it stood at the period's end, which no later event changes.
const linesQuery = `
SELECT m.verdict, m.name, m.reference, m.currency, m.ours, m.theirs, m.posted_at, m.billed_at,
       coalesce(m.customer_id, n.customer_id, ''), m.charged, m.charged_in, coalesce(s.id, n.id, ''),
       coalesce(s.ended_at, n.ended_at, 'infinity') >= @until, m.remark, @gateway::boolean
FROM match m
LEFT JOIN services s ON s.id = m.service_id
LEFT JOIN LATERAL (SELECT * FROM services v
                   WHERE m.customer_id IS NULL AND v.name = m.name AND v.supplier = @upstream AND v.created_at < @until
                   ORDER BY v.id DESC LIMIT 1) n ON true
WHERE @only::text IN ('', m.verdict)
ORDER BY m.currency, array_position(@classes::text[], m.verdict), coalesce(m.posted_at, m.billed_at), m.transaction_id, m.line_id`

// The classes are summed first, as a roll-up of all the rows would sort them.
const summaryQuery = `
SELECT currency, coalesce(verdict, 'total'), sum(lines)::bigint, coalesce(sum(ours), 0), coalesce(sum(theirs), 0)
FROM (SELECT currency, verdict, count(*) AS lines, sum(ours) AS ours, sum(theirs) AS theirs FROM match GROUP BY 1, 2) classes
GROUP BY currency, ROLLUP (verdict)
ORDER BY currency, array_position(@classes::text[], verdict)`

// matchFor returns the match that suits the run's upstream, and its arguments.
func matchFor(ctx context.Context, run *reports.Run) (string, pgx.NamedArgs, error) {
	args := pgx.NamedArgs{"upstream": run.Upstream, "since": run.Period.Start, "until": run.Period.End, "only": run.Only, "classes": classes}
	// What is stored decides, as an upstream's history outlives its settings.
	var gateway *bool
	var dayTotals bool
	err := run.Tx.QueryRow(ctx, `
		SELECT coalesce((SELECT gateway FROM statements WHERE upstream = @upstream ORDER BY id LIMIT 1),
		                (SELECT false FROM products WHERE supplier = @upstream LIMIT 1),
		                (SELECT true FROM our_charges WHERE gateway AND upstream = @upstream LIMIT 1)),
		       coalesce((SELECT day_total FROM statement_lines WHERE upstream = @upstream AND booked_at >= @since AND booked_at < @until
		                 ORDER BY booked_at LIMIT 1), false)`, args).Scan(&gateway, &dayTotals)
	args["gateway"] = gateway
	if err == nil && gateway == nil {
		err = fault.New(fault.KindNotFound, "not_found", "nothing is on record for an upstream named %.40q", run.Upstream)
	}
	if dayTotals {
		return byTotals, args, err
	}
	return byLines, args, err
}

func lineRows(ctx context.Context, run *reports.Run) error {
	type row struct {
		Class              Class
		Name, Reference    string
		Currency           money.Currency
		Ours, Theirs       decimal.NullDecimal
		PostedAt, StatedAt *time.Time
		Customer           string
		Charged            decimal.NullDecimal
		ChargedIn          money.Currency
		Service            string
		Live               bool
		Note               string
		Gateway            bool
	}
	amount := func(value decimal.NullDecimal, in money.Currency) tabular.Cell {
		if !value.Valid {
			return tabular.Empty()
		}
		return tabular.Money(money.New(value.Decimal, in))
	}
	query, args, err := matchFor(ctx, run)
	if err != nil {
		return err
	}
	difference := reports.Totals{}
	err = reports.Each(ctx, run, query+linesQuery, args, func(r row) error {
		differs := money.New(r.Theirs.Decimal.Sub(r.Ours.Decimal), r.Currency)
		difference.Add(differs)
		if r.Note == "" && r.Class == UnknownToUs && !r.Gateway && differs.IsPositive() {
			r.Note = "unbilled cost: no customer was charged"
		}
		live := tabular.Empty()
		if r.Service != "" || r.Name != "" && r.Customer == "" && !r.Gateway {
			live = tabular.Bool(r.Live && r.Service != "")
		}
		return run.Row(tabular.Text(string(r.Class)), tabular.Text(r.Name), tabular.Text(r.Reference), tabular.Text(string(r.Currency)),
			amount(r.Ours, r.Currency), amount(r.Theirs, r.Currency), tabular.Money(differs),
			run.Time(postgres.Time(r.PostedAt)), run.Time(postgres.Time(r.StatedAt)),
			tabular.Text(r.Customer), amount(r.Charged, r.ChargedIn), tabular.Text(string(r.ChargedIn)),
			tabular.Text(r.Service), live, tabular.Text(r.Note))
	})
	run.Note("Theirs less ours: %s.", difference)
	return err
}

func summaryRows(ctx context.Context, run *reports.Run) error {
	type row struct {
		Currency     money.Currency
		Class        string
		Lines        int64
		Ours, Theirs decimal.Decimal
	}
	query, args, err := matchFor(ctx, run)
	if err != nil {
		return err
	}
	return reports.Each(ctx, run, query+summaryQuery, args, func(r row) error {
		ours, theirs := money.New(r.Ours, r.Currency), money.New(r.Theirs, r.Currency)
		return run.Row(tabular.Text(string(r.Currency)), tabular.Text(r.Class), tabular.Integer(r.Lines),
			tabular.Money(ours), tabular.Money(theirs), tabular.Money(theirs.Sub(ours)))
	})
}
