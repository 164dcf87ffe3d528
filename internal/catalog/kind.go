// Package catalog is what the reseller sells: products, prices and quotes, and
// what a valid domain, phone number or licence is.
package catalog

import "github.com/holdfast/holdfast/internal/platform/clock"

// Kind is the sort of thing that a product is.
type Kind string

// The kinds of product.
const (
	Domain  Kind = "domain"
	Number  Kind = "number"
	Licence Kind = "licence"
)

// Period is the span that one price pays for.
type Period string

// The billing periods.
const (
	Year  Period = "year"
	Month Period = "month"
)

// Months returns the length of the period.
func (p Period) Months() int {
	if p == Year {
		return 12
	}
	return 1
}

// After returns the date n periods after start, on the given billing day.
func (p Period) After(start clock.Date, n, billingDay int) clock.Date {
	return start.AddMonths(n*p.Months(), billingDay)
}

// Action is what an order does at a supplier.
type Action string

// The actions. The first four may cost money.
const (
	Purchase    Action = "purchase"
	Transfer    Action = "transfer" // a domain, in from another registrar
	Renew       Action = "renew"
	SetQuantity Action = "set_quantity"
	Suspend     Action = "suspend"
	Resume      Action = "resume"
	Release     Action = "release"
	Update      Action = "update"       // a domain's registrant, name servers or lock
	TransferOut Action = "transfer_out" // unlock a domain and have its auth code sent to the registrant
	StopRenewal Action = "stop_renewal" // tell a supplier that renews by itself not to
)

// Acquires reports whether the action creates a service, rather than acting on one.
func (a Action) Acquires() bool { return a == Purchase || a == Transfer }
