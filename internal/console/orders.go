package console

import (
	"context"
	"slices"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/console/internal/store"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

func (s *server) orderPages() {
	s.page("/orders", access.Read, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		filter := orders.Filter{State: orders.State(r.query("state")), Customer: id.Customer(r.query("customer")), Service: id.Service(r.query("service"))}
		list, err := listOrders(ctx, tx, filter, r.page())
		return show("orders", "Orders", list), err
	})
	s.page("/orders/{id}", access.Read, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		order, err := loadOrder(ctx, tx, r, named[id.Order](r))
		return show("order", order.Describe(), order), err
	})
}

// owned is a page of things with the names of the customers whose they are.
type owned[T any] struct {
	page.Page[T]
	Owners map[id.Customer]customers.Customer // nil leaves the column out
}

func withOwners[T any](ctx context.Context, tx *postgres.Tx, list page.Page[T], owner func(T) id.Customer) (owned[T], error) {
	ids := make([]id.Customer, len(list.Data))
	for i, item := range list.Data {
		ids[i] = owner(item)
	}
	owners, err := customers.GetAll(ctx, tx, ids)
	return owned[T]{list, owners}, err
}

func ownerOfOrder(order orders.Order) id.Customer { return order.Customer }

func listOrders(ctx context.Context, tx *postgres.Tx, filter orders.Filter, request page.Request) (owned[orders.Order], error) {
	list, err := orders.List(ctx, tx, filter, request)
	if err != nil {
		return owned[orders.Order]{}, err
	}
	return withOwners(ctx, tx, list, ownerOfOrder)
}

type orderPage struct {
	orders.Order
	Owner         customers.Customer
	Charged       money.Money
	Refunded      money.Money
	Paused        bool // its supplier is
	Discrepancies []discrepancies.Discrepancy
	Actions       []link
	Timeline      []moment
	Omitted       int // steps left out of a long timeline
}

// moment is one line of the timeline.
type moment struct {
	At      time.Time
	Sort    string // picks its marker
	What    string
	Detail  string
	Actor   access.Actor
	Amount  *money.Money
	State   orders.State // if the order came to it here
	Path    string
	Repeats int // further times in a row that the same happened
	Until   time.Time
}

func loadOrder(ctx context.Context, tx *postgres.Tx, r *request, orderID id.Order) (p orderPage, err error) {
	if p.Order, err = orders.Get(ctx, tx, orderID); err != nil {
		return p, err
	}
	if p.Owner, err = customers.Get(ctx, tx, p.Customer); err != nil {
		return p, err
	}
	if p.Paused, err = pauses.Any(ctx, tx, pauses.Sends(p.Supplier)...); err != nil {
		return p, err
	}
	raised, err := discrepancies.List(ctx, tx, discrepancies.Filter{Order: orderID}, page.Request{})
	if err != nil {
		return p, err
	}
	p.Discrepancies = raised.Data

	p.Timeline = []moment{{At: p.CreatedAt, Sort: "money", What: "Order accepted", Detail: "Nothing to pay."}}
	if p.Total.IsPositive() {
		p.Timeline[0].Detail = formatMoney(p.Total) + " of the wallet was put on hold."
	}
	if err := p.addSteps(ctx, tx); err != nil {
		return p, err
	}
	if err := p.addMoney(ctx, tx); err != nil {
		return p, err
	}
	for _, d := range p.Discrepancies {
		p.Timeline = append(p.Timeline, moment{At: d.RaisedAt, Sort: "alarm", What: "Discrepancy raised", Detail: d.Summary, Path: pathOf(d.ID)})
	}
	// What shares a transaction shares a time, and keeps the order given above.
	slices.SortStableFunc(p.Timeline, func(a, b moment) int { return a.At.Compare(b.At) })
	p.Actions = p.actions(r.operator.Role)
	return p, nil
}

var stepWords = map[orders.StepKind]string{
	orders.StepInspection: "Checked at the supplier", orders.StepAttempt: "Sent to the supplier", orders.StepReply: "Reply",
	orders.StepLookUp: "Read again", orders.StepWebhook: "Webhook received", orders.StepDecision: "Decision",
}

// stepsAtEachEnd bounds a timeline: an order that is pending for weeks is read thousands of times.
const stepsAtEachEnd = 150

func (p *orderPage) addSteps(ctx context.Context, tx *postgres.Tx) error {
	runs, err := store.New(tx).StepRuns(ctx, p.ID)
	if len(runs) > 2*stepsAtEachEnd {
		p.Omitted = len(runs) - 2*stepsAtEachEnd
		runs = slices.Delete(runs, stepsAtEachEnd, len(runs)-stepsAtEachEnd)
	}
	state := orders.Queued
	for _, run := range runs {
		kind := orders.StepKind(run.Kind)
		step := moment{
			At: run.FirstAt, Until: run.LastAt, Repeats: run.Times - 1, Sort: run.Kind,
			What: stepWords[kind], Detail: run.Message, Actor: access.Actor(run.Actor),
		}
		switch {
		case kind == orders.StepDecision:
			step.What += ": " + separators.Replace(run.Code)
		case run.Outcome != "" && run.Code != "":
			step.What += ": " + run.Outcome + " (" + run.Code + ")"
		case run.Outcome != "":
			step.What += ": " + run.Outcome
		}
		if orders.State(run.State) != state {
			state = orders.State(run.State)
			step.State = state
		}
		p.Timeline = append(p.Timeline, step)
	}
	return err
}

func (p *orderPage) addMoney(ctx context.Context, tx *postgres.Tx) error {
	if p.State.Final() && p.State != orders.Fulfilled && p.Total.IsPositive() {
		p.Timeline = append(p.Timeline, moment{At: p.FinishedAt, Sort: "money", What: "Hold released", Detail: formatMoney(p.Total) + " became available again."})
	}
	p.Charged, p.Refunded = money.Zero(p.Currency), money.Zero(p.Currency)
	posted, err := wallet.ByOrder(ctx, tx, p.ID)
	for _, t := range posted {
		if t.Kind == wallet.Charge {
			p.Charged = p.Charged.Sub(t.Amount)
		} else {
			p.Refunded = p.Refunded.Add(t.Amount)
		}
		p.Timeline = append(p.Timeline, moment{
			At: t.PostedAt, Sort: "money", What: words(string(t.Kind)), Amount: &t.Amount,
			Detail: t.Description + ". Balance afterwards: " + formatMoney(t.Balance) + ".",
		})
	}
	return err
}

// actions returns what the role may do to the order as it stands.
func (p orderPage) actions(role access.Role) (links []link) {
	waiting, late := p.State == orders.Pending || p.State == orders.InDoubt, p.Late == orders.LateUndecided
	for _, action := range []struct {
		applies     bool
		needs       access.Permission
		label, path string
	}{
		{waiting || p.NeedsConsent && !late, access.Correct, "Read again", "reread"},
		{waiting, access.Correct, "Mark fulfilled", "fulfil"},
		{waiting, access.Correct, "Fail and release", "fail"},
		{late, access.Correct, "Charge", "charge"},
		{late, access.Correct, "Write off", "write-off"},
		{p.NeedsConsent && !late, access.Correct, "Allow new attempts", "consent"},
		{p.State == orders.Queued, access.Sell, "Cancel order", "cancel"},
		{p.Charged.Cmp(p.Refunded) > 0, access.Correct, "Refund", "refund"},
	} {
		if action.applies && role.May(action.needs) {
			links = append(links, link{Label: action.label, Path: pathOf(p.ID) + "/" + action.path})
		}
	}
	return links
}
