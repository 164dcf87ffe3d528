package upstream

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// A Supplier implements as many of the interfaces in this file as its upstream
// allows, and sells without any. A listing that breaks off ends with an error,
// and then proves nothing about what it left out. Each request that they make
// is bounded by the supplier's timeout.

// ErrUnsupported is the answer when the upstream turns out not to offer a call.
var ErrUnsupported = errors.New("the supplier does not offer this")

// Searcher finds names that can be bought.
type Searcher interface {
	Search(context.Context, Query) ([]Offer, error)
}

// Query asks about one domain, or for numbers in a country.
type Query struct {
	Kind    catalog.Kind
	SKU     string
	Text    string // a normalised domain, or digits that a number should contain
	Country string
	Limit   int
}

// Offer is what a supplier says of one name. It reserves nothing.
type Offer struct {
	Name      string
	Available bool
	Premium   bool
	Cost      *money.Cost // for one period and seat when searching, for the whole request when pricing
	Requires  []string    // the fields of catalog.Details that an order must bring
}

// TooDear reports whether the offer is above a ceiling. A premium name is,
// unless its cost can be compared and is not.
func (o Offer) TooDear(ceiling *money.Cost) bool {
	alike := o.Cost != nil && ceiling != nil && o.Cost.Currency == ceiling.Currency
	return o.Cost.Exceeds(ceiling) || o.Premium && !alike
}

// Pricer says what a request would cost, and whether it could be had.
type Pricer interface {
	Price(context.Context, Request) (Offer, error)
}

// Inventory lists every live resource in the reseller's account.
type Inventory interface {
	Resources(context.Context) iter.Seq2[Resource, error]
}

// Biller lists what the supplier charged the reseller from one moment up to another.
type Biller interface {
	Charges(ctx context.Context, from, to time.Time) iter.Seq2[Charge, error]
}

// Charge is one line of a supplier's statement.
type Charge struct {
	ID        string   // stable, and unique among the supplier's lines
	Reference id.Order // if the supplier keeps it
	Name      string   // empty on a line that totals many resources
	Action    catalog.Action
	Amount    money.Cost // negative for a refund
	At        time.Time
}

// Historian lists the orders that the supplier took since a moment.
type Historian interface {
	Orders(ctx context.Context, since time.Time) iter.Seq2[PastOrder, error]
}

// PastOrder is an order in a supplier's own records.
type PastOrder struct {
	Result
	Reference id.Order
	Action    catalog.Action
	Name      string
	At        time.Time
}

// Balancer tells what the reseller has on account.
type Balancer interface {
	Balance(context.Context) (money.Cost, error)
}

// Inbox lists the text messages received on the reseller's numbers since a
// moment. It may return earlier ones too.
type Inbox interface {
	Messages(ctx context.Context, since time.Time) iter.Seq2[Message, error]
}

// Message is a received SMS.
type Message struct {
	ID         string
	From, To   string
	Body       string
	ReceivedAt time.Time // zero if the supplier did not say
}

// Prober tries the credentials with calls that change nothing. Its error tells
// an operator what is wrong.
type Prober interface {
	Probe(context.Context) error
}
