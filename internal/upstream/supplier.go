// Package upstream is the contract between Holdfast and its suppliers. An
// adapter reports what it saw, and package orders decides what follows.
//
// Every adapter must pass the suite in package suppliertest.
package upstream

import (
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// Supplier places orders with one upstream. It keeps no state that matters:
// any instance may make any call. Its calls return no errors, because every
// failure is an Outcome, and choosing which is the adapter's main job.
type Supplier interface {
	// Check refuses, with a fault, what this supplier can never do. It runs
	// before money is held, inside a transaction, so it makes no call. Key and
	// Baseline are not set yet.
	Check(Request) error

	// Traits says how the supplier behaves for one action.
	Traits(catalog.Kind, catalog.Action) Traits

	// Inspect reads the subject as it stands before anything is sent, and spends
	// nothing. It is called for every domain renewal, and where Traits.Baseline
	// asks. Outcomes: Seen, Absent, Refused, Deferred, Unavailable, Unknown.
	Inspect(context.Context, Request) Result

	// Send makes at most one call that can spend money, and never retries it.
	// Free calls may come before it, and if one fails the outcome is not Unknown,
	// as nothing was spent. Outcomes: all but Seen and Absent.
	Send(context.Context, Request) Result

	// LookUp learns what became of every earlier Send for this Reference. It
	// spends nothing, but may make free, repeatable calls that finish the order,
	// such as setting name servers, unless it is Delivered. Outcomes: Fulfilled,
	// Pending, Failed, Absent, Unfinished, Conflict, Unavailable, Unknown.
	LookUp(context.Context, Request) Result
}

// Traits is what may be assumed of a supplier for one action.
type Traits struct {
	// KeyLifetime is how long a repeat under the same Key is harmless. Zero
	// means that keys are not honoured.
	KeyLifetime time.Duration
	// SettleWindow is how long after an attempt's deadline it may still take
	// effect, or still be missing from a look-up.
	SettleWindow time.Duration
	// AbsenceConclusive means that Absent, after the window, proves that
	// nothing happened, so the order may be sent afresh.
	AbsenceConclusive bool
	// Baseline asks for Inspect before the first Send. The supplier's records do
	// not carry our reference, so evidence is a change from what Inspect saw.
	Baseline bool
}

// Request is one action at a supplier. It is fixed when the order is accepted,
// save for the last group of fields, and an adapter builds the same bytes from
// it each time.
type Request struct {
	Reference id.Order
	Customer  id.Customer // for suppliers that keep an account per customer
	Action    catalog.Action
	Kind      catalog.Kind
	SKU       string // the supplier's
	Name      string // lower-case ASCII domain, or E.164 number
	Period    catalog.Period
	Periods   int
	Quantity  int // the total that should result
	Details   catalog.Details

	// MaxCost is the most that the whole order may cost; above it the outcome is
	// Refused with CodePriceChanged. Unless the product names a ceiling it is our
	// own net price, in the customer's currency. Where it cannot be compared
	// with the cost, only a name at the supplier's ordinary price may be bought.
	// It is nil for an action that costs nothing, and does not stop a renewal
	// that the supplier charges for anyway.
	MaxCost *money.Cost

	// What we hold, for an action on a service.
	ResourceID      string
	CurrentQuantity int
	CurrentExpiry   time.Time // the end of the term that is paid for

	Key             string    // the idempotency key for this attempt
	Baseline        *Resource // what Inspect saw; nil if Absent or not asked
	SupplierOrderID string    // from an earlier Result, if any gave one
	FirstSentAt     time.Time // wall time; zero until the first Send is claimed
	// Delivered means that the order is fulfilled, and is looked up only in case
	// it was bought twice. A write now could undo a later order.
	Delivered bool
}

// Resource is a thing that the reseller holds at a supplier.
type Resource struct {
	ID        string    `json:"id"` // stable for the resource's life; the adapter's choice
	Name      string    `json:"name"`
	Quantity  int       `json:"quantity,omitzero"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	Reference id.Order  `json:"reference,omitzero"` // the order that bought it, if the supplier keeps that
	// AutoRenews, in an inventory, means that the supplier will begin another term
	// by itself, where it should do so only for a renewal of ours.
	AutoRenews bool `json:"-"`
	// Memo is whatever else the adapter wants in a baseline. It is never shown.
	Memo string `json:"memo,omitzero"`
}

// Terms is how a supplier's services of one kind live on after purchase. The
// zero Terms fit a supplier that renews only when told to.
type Terms struct {
	// RenewsItself means that the supplier goes on charging until it is stopped.
	RenewsItself bool
	// CutOff is how long before a term ends the next one must be ordered or
	// stopped, because it commits the reseller. A renewal sent by then stays
	// Pending until the new term shows.
	CutOff time.Duration
	// FixedTerm means that seats cannot be reduced, nor the service released,
	// before the term ends.
	FixedTerm bool
}

// Termed is a Supplier whose Terms are not the zero ones.
type Termed interface {
	Terms(catalog.Kind) Terms
}
