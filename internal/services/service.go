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
}

// Subject is what an order or a service is about. One subject has at most one
// open order and at most one live service.
type Subject struct {
	Kind catalog.Kind
	Name string
}

// Subject returns what the service is.
func (s Service) Subject() Subject { return Subject{s.Kind, s.Name} }
