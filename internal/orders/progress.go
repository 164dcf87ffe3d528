package orders

import (
	"crypto/rand"
	"time"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
)

// call is which of the supplier's methods a claim is for.
type call string

const (
	inspect call = "inspect"
	send    call = "send"
	read    call = "read"
)

// progress is what an order remembers between calls. It is stored as JSON, so
// its tags are a stored format. Its times are wall time.
type progress struct {
	Call  call      `json:"call,omitzero"` // of the present claim, or else the next
	Since time.Time `json:"since,omitzero"`

	Key      string             `json:"key,omitzero"`
	Baseline *upstream.Resource `json:"baseline,omitzero"`

	FirstSentAt time.Time `json:"first_sent_at,omitzero"`
	Deadline    time.Time `json:"deadline,omitzero"` // of the latest send

	// Rounds counts the keys under which the supplier may have acted. While it
	// is zero the order was surely never acted on.
	Rounds     int       `json:"rounds,omitzero"`
	KeySentAt  time.Time `json:"key_sent_at,omitzero"` // zero unless Key is one of those
	Resends    int       `json:"resends,omitzero"`     // under Key
	DoubtUntil time.Time `json:"doubt_until,omitzero"` // the deadline of the last send that may have acted

	// ReadOnly forbids starting over: the supplier has shown that it has the
	// order, or something that contradicts us.
	ReadOnly bool `json:"read_only,omitzero"`
	// Finishes counts the sends made to complete an order that was Unfinished.
	Finishes int `json:"finishes,omitzero"`
	// Refusal answered a resend. It becomes the failure if the earlier attempts
	// prove to have bought nothing.
	Refusal *Failure `json:"refusal,omitzero"`

	// Unsent marks an order that was still queued in the backup that it was
	// restored from, and Uninspected one that had no baseline yet.
	Unsent      bool `json:"unsent,omitzero"`
	Uninspected bool `json:"uninspected,omitzero"`

	Tries  int `json:"tries,omitzero"`  // calls that settled nothing, for back-off
	Misses int `json:"misses,omitzero"` // calls in a row that got no answer

	// Unapplied is why a domain came without the name servers or lock that were asked for.
	Unapplied string `json:"unapplied,omitzero"`

	WatchUntil time.Time             `json:"watch_until,omitzero"` // a final order is read until then
	Found      *upstream.Resource    `json:"found,omitzero"`       // what a failed order turned out to have bought
	Raised     []discrepancies.Topic `json:"raised,omitzero"`      // to close when the order ends
}

func (p *progress) newKey() {
	p.Key, p.KeySentAt, p.Resends = rand.Text(), time.Time{}, 0
}

// sought is the part of the supplier's request that the order does not show. It
// is fixed when the order is accepted, and stored as JSON.
type sought struct {
	SKU             string      `json:"sku"`
	MaxCost         *money.Cost `json:"max_cost,omitzero"`
	ResourceID      string      `json:"resource_id,omitzero"`
	CurrentQuantity int         `json:"current_quantity,omitzero"`
	CurrentExpiry   time.Time   `json:"current_expiry,omitzero"`

	PeriodNets []decimal.Decimal `json:"period_nets,omitzero"` // not sent: fewer seats are credited from it
}
