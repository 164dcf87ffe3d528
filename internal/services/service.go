// Package services holds what customers own as the result of orders.
package services

import (
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// State is where a service is in its life.
type State string

// The states. Ended is final.
const (
	Active    State = "active"
	PastDue   State = "past_due"
	Suspended State = "suspended"
	Ended     State = "ended"
)

// Service is a domain, number or licence that a customer owns.
type Service struct {
	ID                id.Service     `json:"id"`
	Customer          id.Customer    `json:"customer_id"`
	Kind              catalog.Kind   `json:"kind" enum:"domain,number,licence"`
	Name              string         `json:"name"`
	SKU               string         `json:"sku"`
	Supplier          string         `json:"supplier"`
	ResourceID        string         `json:"resource_id" doc:"The supplier's id for it."`
	State             State          `json:"state" enum:"active,past_due,suspended,ended"`
	Quantity          int            `json:"quantity"`
	ScheduledQuantity int            `json:"scheduled_quantity,omitempty" doc:"The seats from the next renewal, if they are to change."`
	Currency          money.Currency `json:"currency"`
	Price             money.Money    `json:"price,omitzero" doc:"Its own renewal price, in place of the product's: net, per period and seat."`
	Period            catalog.Period `json:"period" enum:"year,month"`
	BillingDay        int            `json:"billing_day" doc:"Periods start on this day of the month, or on the last day of a shorter one."`
	PaidThrough       clock.Date     `json:"paid_through" format:"date" doc:"The date on which the next unpaid period starts."`
	AutoRenew         bool           `json:"auto_renew"`
	ExpiresAt         time.Time      `json:"expires_at,omitzero" doc:"The end of the term, as the supplier last reported it."`
	CreatedAt         time.Time      `json:"created_at"`
	EndedAt           time.Time      `json:"ended_at,omitzero"`

	CancelAtPeriodEnd bool        `json:"cancel_at_period_end" doc:"It ends on paid_through, and a number is then released."`
	BillingHold       string      `json:"billing_hold,omitempty" doc:"Why it is neither billed nor suspended until an operator lifts the hold."`
	WaitingFor        string      `json:"waiting_for,omitempty" doc:"The code that refused its last automatic order, such as insufficient_funds or no_price."`
	AmountDue         money.Money `json:"amount_due,omitzero" doc:"The total of the renewal that the wallet could not pay."`
	GraceUntil        clock.Date  `json:"grace_until,omitzero" format:"date" doc:"The day on which it is suspended, if still unpaid."`
	EndsOn            clock.Date  `json:"ends_on,omitzero" format:"date" doc:"The day on which it is given up, if still unpaid."`
	NextAttemptAt     time.Time   `json:"next_attempt_at,omitzero" doc:"When an automatic order that failed is tried again."`

	Standing Standing `json:"-"`
	// LostOn ranks it among the services that wait for the same money.
	LostOn clock.Date `json:"-"`
	// ReviewAt is when package renewals next looks at it. It is written and never
	// read back, and zero means at once: so whoever changes a service has it reviewed.
	ReviewAt time.Time `json:"-"`
}

// Subject is what an order or a service is about. One subject has at most one
// open order and at most one live service.
type Subject struct {
	Kind catalog.Kind
	Name string
}

// Subject returns what the service is.
func (s Service) Subject() Subject { return Subject{s.Kind, s.Name} }
