package console

import (
	"cmp"
	"context"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/console/internal/store"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

func (s *server) discrepancyPages() {
	s.page("/discrepancies", access.Read, discrepancyQueue)
	s.page("/discrepancies/{id}", access.Read, discrepancyDetail)

	s.discrepancyForm("note", discrepancies.AddNote, form{
		Title: "Add note", done: "The note was added.", About: "The discrepancy stays as it is, and no money moves.",
		Fields: []field{{Name: "reason", Label: "Note", Type: "textarea"}},
	})
	s.discrepancyForm("resolve", discrepancies.Resolve, form{
		Title: "Close as explained", done: "The discrepancy was closed.",
		About: "No money moves, and it will not be raised again. If a wallet needs correcting, do that first.",
	})
}

type discrepancyAction func(context.Context, *postgres.Tx, access.Decision, id.Discrepancy) (discrepancies.Discrepancy, error)

func (s *server) discrepancyForm(action string, act discrepancyAction, f form) {
	s.form("/discrepancies/{id}/"+action, access.Correct, func(ctx context.Context, tx *postgres.Tx, r *request) (form, error) {
		d, err := discrepancies.Get(ctx, tx, named[id.Discrepancy](r))
		f := f
		f.Back, f.subject = pathOf(d.ID), string(d.ID)
		f.Facts = []fact{{"Discrepancy", d.Summary}, {"State", words(string(d.State))}}
		f.do = func(ctx context.Context, tx *postgres.Tx, in *submission) error {
			return onlyError(act(ctx, tx, in.by, d.ID))
		}
		return f, err
	})
}

type queuePage struct {
	page.Page[store.Discrepancy]
	Totals []store.DiscrepancyTotalsRow
}

// discrepancyQueue lists the open ones oldest first, or largest first within a
// currency, and the closed ones newest first.
func discrepancyQueue(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
	queries, request := store.New(tx), r.page()
	after, err := request.After()
	if err != nil {
		return view{}, err
	}
	var rows []store.Discrepancy
	key := func(d store.Discrepancy) string { return string(d.ID) }
	switch state, currency := r.query("state"), r.query("largest"); {
	case state != "":
		rows, err = queries.DiscrepancyListClosed(ctx, store.DiscrepancyListClosedParams{State: state, Before: cmp.Or(after, "~"), RowLimit: request.Fetch()})
	case currency != "":
		amount, before, _ := strings.Cut(after, " ")
		below, unreadable := decimal.NewFromString(amount)
		if strings.ContainsAny(amount, "eE") {
			return view{}, page.ErrCursor
		}
		key = func(d store.Discrepancy) string { return d.AtRisk.String() + " " + string(d.ID) }
		rows, err = queries.DiscrepancyListLargest(ctx, store.DiscrepancyListLargestParams{
			Currency: money.Currency(currency), FromTop: unreadable != nil, Below: below, Before: before, RowLimit: request.Fetch(),
		})
	default:
		rows, err = queries.DiscrepancyListOldest(ctx, store.DiscrepancyListOldestParams{After: after, RowLimit: request.Fetch()})
	}
	if err != nil {
		return view{}, err
	}
	totals, err := queries.DiscrepancyTotals(ctx)
	list := page.Of(request, rows, func(d store.Discrepancy) store.Discrepancy { return d }, key)
	return show("discrepancies", "Discrepancies", queuePage{list, totals}), err
}

type discrepancyPage struct {
	discrepancies.Discrepancy
	Owner   customers.Customer
	About   *orderPage // if it concerns an order
	Actions []link
}

func discrepancyDetail(ctx context.Context, tx *postgres.Tx, r *request) (_ view, err error) {
	var p discrepancyPage
	if p.Discrepancy, err = discrepancies.Get(ctx, tx, named[id.Discrepancy](r)); err != nil {
		return view{}, err
	}
	if p.Customer != "" {
		if p.Owner, err = customers.Get(ctx, tx, p.Customer); err != nil {
			return view{}, err
		}
	}
	open := p.State == discrepancies.Open
	if p.Order != "" {
		order, err := loadOrder(ctx, tx, r, p.Order)
		if err != nil {
			return view{}, err
		}
		if p.About = &order; open {
			p.Actions = order.Actions
		}
	}
	if r.operator.Role.May(access.Correct) {
		if open && p.Kind != discrepancies.OrderUnresolved && p.Kind != discrepancies.BoughtAfterRelease {
			p.Actions = append(p.Actions, link{Label: "Close as explained", Path: pathOf(p.ID) + "/resolve"})
		}
		p.Actions = append(p.Actions, link{Label: "Add note", Path: pathOf(p.ID) + "/note"})
	}
	return show("discrepancy", words(string(p.Kind)), p), nil
}
