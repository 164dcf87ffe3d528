// Package orders takes one action at a supplier to exactly one outcome.
//
// An order is accepted (Place), then claimed, called and settled as often as it
// takes. Intent is committed before each call, and what follows from a call is
// decided by the pure functions in decide.go.
package orders

import (
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/services"
)

// State is where an order stands.
type State string

// The states.
const (
	Queued    State = "queued"    // never acted on, so it can be cancelled
	Sending   State = "sending"   // its first attempt is under way
	Pending   State = "pending"   // the supplier has it
	InDoubt   State = "in_doubt"  // the supplier may have acted
	Fulfilled State = "fulfilled" // the hold was captured
	Failed    State = "failed"    // the hold was released
	Cancelled State = "cancelled" // the hold was released
)

// Final reports whether the state never changes again.
func (s State) Final() bool { return s == Fulfilled || s == Failed || s == Cancelled }

// Late is what became of an order that the supplier carried out after it had failed here.
type Late string

// What may become of it.
const (
	LateUndecided  Late = "undecided"
	LateCharged    Late = "charged"
	LateWrittenOff Late = "written_off"
)

// Failure says why an order failed.
type Failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Order is one action at a supplier, and the money for it.
type Order struct {
	ID              id.Order       `json:"id"`
	Customer        id.Customer    `json:"customer_id"`
	State           State          `json:"state" enum:"queued,sending,pending,in_doubt,fulfilled,failed,cancelled"`
	Action          catalog.Action `json:"action" enum:"purchase,transfer,renew,set_quantity,schedule_quantity,suspend,resume,release,update,transfer_out,stop_renewal"`
	Kind            catalog.Kind   `json:"kind" enum:"domain,number,licence"`
	Name            string         `json:"name"`
	SKU             string         `json:"sku"`
	Supplier        string         `json:"supplier"`
	Period          catalog.Period `json:"period" enum:"year,month"`
	Periods         int            `json:"periods"`
	Quantity        int            `json:"quantity"`
	Currency        money.Currency `json:"currency"`
	Net             money.Money    `json:"net"`
	Tax             money.Money    `json:"tax"`
	Total           money.Money    `json:"total"`
	Service         id.Service     `json:"service_id" nullable:"true"`
	Failure         *Failure       `json:"failure"`
	IdempotencyKey  string         `json:"idempotency_key,omitempty"`
	Automatic       bool           `json:"automatic,omitempty" doc:"Holdfast placed it, not a client."`
	PeriodStart     clock.Date     `json:"period_start,omitzero" format:"date" doc:"The first day that it pays for."`
	PeriodEnd       clock.Date     `json:"period_end,omitzero" format:"date" doc:"The day after the last."`
	SupplierOrderID string         `json:"supplier_order_id,omitempty"`
	Cost            *money.Cost    `json:"cost,omitempty" doc:"What the supplier charged, where it says."`
	Margin          *money.Money   `json:"margin,omitempty" doc:"Net less cost, where they are in one currency."`
	Late            Late           `json:"late,omitempty" enum:"undecided,charged,written_off" doc:"Set if the supplier carried it out after it had failed."`
	NeedsConsent    bool           `json:"needs_consent,omitempty" doc:"It failed but may have been sent, so no automatic attempt follows until an operator consents."`
	CreatedAt       time.Time      `json:"created_at"`
	DoubtedAt       time.Time      `json:"doubted_at,omitzero" doc:"When it first fell into doubt."`
	FinishedAt      time.Time      `json:"finished_at,omitzero"`
}

// Subject returns what the order is about.
func (o Order) Subject() services.Subject { return services.Subject{Kind: o.Kind, Name: o.Name} }

// Describe names the order for people: "Renewal of example.com".
func (o Order) Describe() string { return descriptions[o.Action] + " " + o.Name }

var descriptions = map[catalog.Action]string{
	catalog.Purchase: "Purchase of", catalog.Transfer: "Transfer of", catalog.Renew: "Renewal of",
	catalog.SetQuantity: "Seat change for", catalog.Suspend: "Suspension of", catalog.Resume: "Resumption of",
	catalog.Release: "Release of", catalog.Update: "Update of", catalog.TransferOut: "Transfer out of",
	catalog.StopRenewal: "Stop of renewal for", ScheduleQuantity: "Seats at renewal for",
}

func (o *Order) setCost(cost *money.Cost) {
	o.Cost, o.Margin = cost, nil
	if cost != nil && cost.Currency == o.Currency {
		o.Margin = new(o.Net.Sub(cost.Money))
	}
}

// stateEvents announces the states that a storefront acts on.
var stateEvents = map[State]events.Type[Order]{
	Pending:   events.Define[Order]("order.pending", "The supplier has the order and is working on it. The money stays held."),
	InDoubt:   events.Define[Order]("order.in_doubt", "The supplier may have acted. The money stays held until that is known; do not order again."),
	Fulfilled: events.Define[Order]("order.fulfilled", "The order was carried out and the wallet debited."),
	Failed:    events.Define[Order]("order.failed", "The order failed and its hold was released."),
	Cancelled: events.Define[Order]("order.cancelled", "The order was cancelled before it was sent, and its hold was released."),
}

var lateEvent = events.Define[Order]("order.settled_late",
	"The supplier carried out a failed order after all, and an operator has charged it or written it off.")
