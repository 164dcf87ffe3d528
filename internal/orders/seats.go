package orders

import (
	"context"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
)

// ScheduleQuantity is the action of an order that sets the seats for the next
// renewal. It is fulfilled as it is accepted, and never reaches a supplier.
const ScheduleQuantity catalog.Action = "schedule_quantity"

var seatsScheduledEvent = events.Define[services.Service]("licence.seats_scheduled",
	"Fewer seats were scheduled for the next renewal, or that schedule was changed or withdrawn.")

// SeatChange asks for a new total of seats.
type SeatChange struct {
	Quantity        int     `json:"quantity" minimum:"1" doc:"The new total. The present total withdraws a scheduled reduction."`
	CurrentQuantity int     `json:"current_quantity" minimum:"1" doc:"The total that the caller last saw."`
	MaxTotal        *string `json:"max_total,omitempty" doc:"Refuse with price_changed if the total, tax included, is above this."`

	IdempotencyKey string `json:"-"`
}

// SeatPreview is what a seat change would do if it were asked for today.
type SeatPreview struct {
	Service         id.Service     `json:"service_id"`
	Quantity        int            `json:"quantity"`
	CurrentQuantity int            `json:"current_quantity"`
	Scheduled       bool           `json:"scheduled" doc:"It waits for the renewal, and no money moves."`
	EffectiveOn     clock.Date     `json:"effective_on" format:"date"`
	PaidThrough     clock.Date     `json:"paid_through" format:"date"`
	Currency        money.Currency `json:"currency"`
	Net             money.Money    `json:"net"`
	Tax             money.Money    `json:"tax"`
	Total           money.Money    `json:"total" doc:"What more seats cost."`
	Credit          money.Money    `json:"credit" doc:"What fewer seats give back, tax included."`
}

// PreviewSeats prices a seat change, and changes nothing.
func (e *Engine) PreviewSeats(ctx context.Context, tx *postgres.Tx, serviceID id.Service, quantity int) (SeatPreview, error) {
	service, err := services.Get(ctx, tx, serviceID)
	if err != nil {
		return SeatPreview{}, err
	}
	product, err := licenceProduct(ctx, tx, service, quantity)
	if err != nil {
		return SeatPreview{}, err
	}
	draft, term, err := e.draftSeats(ctx, tx, service, product, quantity)
	if err != nil {
		return SeatPreview{}, err
	}
	preview := SeatPreview{
		Service: service.ID, Quantity: quantity, CurrentQuantity: service.Quantity, PaidThrough: service.PaidThrough,
		Scheduled: draft.Action == ScheduleQuantity, EffectiveOn: draft.PeriodStart,
		Currency: service.Currency, Net: draft.Net, Tax: draft.Tax, Total: draft.Net.Add(draft.Tax), Credit: money.Zero(service.Currency),
	}
	if preview.Scheduled {
		preview.EffectiveOn = service.PaidThrough
	} else if quantity < service.Quantity {
		credits, err := term.credits(ctx, tx, service.Quantity-quantity, Order{})
		if err != nil {
			return SeatPreview{}, err
		}
		for _, credit := range credits {
			preview.Credit = preview.Credit.Add(credit.Amount)
		}
	}
	return preview, nil
}

// ChangeSeats places an order for a licence's new total. A reduction that has
// to wait for the renewal gives a ScheduleQuantity order instead.
func (e *Engine) ChangeSeats(ctx context.Context, tx *postgres.Tx, serviceID id.Service, change SeatChange) (Order, error) {
	service, err := services.LockOne(ctx, tx, serviceID)
	if err != nil {
		return Order{}, err
	}
	original, err := Replayed(ctx, tx, service, change.IdempotencyKey, func(o Order) bool {
		return o.Action == catalog.SetQuantity && o.Quantity == change.Quantity && change.Quantity != change.CurrentQuantity
	})
	if err != nil || original.ID != "" {
		return original, err
	}
	limit, err := ParseMaxTotal(change.MaxTotal, service.Currency)
	if err != nil {
		return Order{}, err
	}
	product, err := licenceProduct(ctx, tx, service, change.Quantity)
	if err != nil {
		return Order{}, err
	}
	// The open order comes first. Until it ends nobody knows whether the caller's
	// total is stale, and that refusal would be stored under the key.
	open, err := Open(ctx, tx, []string{service.Name})
	if err != nil {
		return Order{}, err
	}
	if other, busy := open[service.Subject()]; busy {
		return Order{}, other.InTheWay()
	}
	if change.CurrentQuantity != service.Quantity {
		return Order{}, fault.Refused("quantity_changed", "the licence has %d seat(s), not %d", service.Quantity, change.CurrentQuantity)
	}

	draft, _, err := e.draftSeats(ctx, tx, service, product, change.Quantity)
	if err != nil {
		return Order{}, err
	}
	draft.IdempotencyKey = change.IdempotencyKey
	if draft.Action == ScheduleQuantity {
		return e.scheduleSeats(ctx, tx, draft)
	}
	if err := limit.Check(draft.Net.Add(draft.Tax)); err != nil {
		return Order{}, err
	}
	return e.PlaceOne(ctx, tx, draft)
}

// licenceProduct returns the product of a service that can have that many seats.
func licenceProduct(ctx context.Context, q postgres.Querier, service services.Service, quantity int) (catalog.Product, error) {
	product, err := catalog.Get(ctx, q, service.SKU)
	switch {
	case err != nil:
		return product, err
	case service.Kind != catalog.Licence:
		return product, fault.Invalid("id", "is a %s, and only a licence has seats", service.Kind)
	case service.State == services.Ended:
		return product, fault.Refused("service_ended", "service %s has ended", service.ID)
	}
	return product, product.CheckQuantity(quantity)
}

// draftSeats decides when a change takes effect, and prices it.
func (e *Engine) draftSeats(ctx context.Context, tx *postgres.Tx, service services.Service, product catalog.Product, quantity int) (Draft, paidTerm, error) {
	today := tx.Today()
	term, err := loadTerm(ctx, tx, service, service.Quantity, today, "")
	if err != nil {
		return Draft{}, term, err
	}
	running := service.State == services.Active && len(term.periods) > 0
	reducible := running && term.periods[0].start.DaysUntil(today) < product.ReductionDays &&
		!e.Suppliers.TermsFor(service.Supplier, service.Kind).FixedTerm

	draft := On(service, product, catalog.SetQuantity)
	draft.Quantity, draft.PeriodStart, draft.PeriodEnd = quantity, today, service.PaidThrough
	switch {
	case quantity == service.Quantity && service.ScheduledQuantity == 0:
		err = fault.Refused("no_change", "the licence already has %d seat(s), and no reduction is scheduled", quantity)
	case quantity == service.Quantity, quantity < service.Quantity && !reducible:
		draft.Action, draft.PeriodStart, draft.PeriodEnd = ScheduleQuantity, clock.Date{}, clock.Date{}
	case quantity < service.Quantity: // free now, and credited once it is confirmed
	case len(term.periods) == 0:
		err = fault.Refused("renewal_due", "the licence is paid only until %s; add seats once it is renewed", service.PaidThrough)
	case service.State == services.Suspended:
		err = fault.Refused("service_suspended", "the licence is suspended; add seats once it is resumed")
	default:
		err = priceSeats(ctx, tx, &draft, term)
	}
	return draft, term, err
}

// priceSeats fills in what added seats cost, at today's price.
func priceSeats(ctx context.Context, q postgres.Querier, draft *Draft, term paidTerm) error {
	service := draft.Service
	customer, err := customers.Get(ctx, q, service.Customer)
	if err != nil {
		return err
	}
	price := catalog.Price{Purchase: service.Price, Renewal: service.Price}
	if service.Price.IsZero() {
		if price, err = draft.Product.PriceIn(service.Currency); err != nil {
			return err
		}
	}
	nets, unprorated := term.priceIncrease(draft.Quantity, price)
	for _, net := range nets {
		draft.Net = draft.Net.Add(net)
	}
	draft.PeriodNets, draft.Tax = nets, customer.Tax(draft.Net)
	// A supplier prorates in its own way, or not at all.
	draft.MaxCost = draft.Product.Ceiling(len(nets), draft.Quantity-service.Quantity, unprorated)
	return nil
}

// scheduleSeats sets the seats that the renewal will order, and keeps an order
// as the record of who asked for them.
func (e *Engine) scheduleSeats(ctx context.Context, tx *postgres.Tx, draft Draft) (Order, error) {
	service := *draft.Service
	service.ScheduledQuantity = draft.Quantity
	if draft.Quantity == service.Quantity {
		service.ScheduledQuantity = 0
	}
	r := draft.record(tx)
	s := &settlement{engine: e, tx: tx, now: e.DB.Clock.Now(), changedServices: []services.Service{service}}
	if err := insertRecords(ctx, tx, []*record{r}, s.now); err != nil {
		return Order{}, err
	}
	r.State, r.FinishedAt = Fulfilled, tx.Now
	s.events = append(s.events, stateEvents[Fulfilled].With(r.Order), seatsScheduledEvent.With(service))
	s.note(r, Step{Kind: StepDecision, Code: "scheduled", Message: "For the renewal of " + service.PaidThrough.String() + ". Nothing was sent."})
	return r.Order, s.save(ctx)
}
