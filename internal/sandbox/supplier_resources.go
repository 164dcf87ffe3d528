package sandbox

import (
	"cmp"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
)

// Resource is a domain, number or licence in the reseller's account.
type Resource struct {
	ID        string         `json:"id"`
	Kind      catalog.Kind   `json:"kind"`
	Name      string         `json:"name"`
	Quantity  int            `json:"quantity"`
	ExpiresAt time.Time      `json:"expires_at,omitzero"`
	Reference id.Order       `json:"reference,omitzero"`
	Period    catalog.Period `json:"-"`

	Suspended       bool     `json:"-"`
	RenewalStopped  bool     `json:"-"`
	TransferLock    bool     `json:"-"`
	NameServers     []string `json:"-"`
	RegistrantEmail string   `json:"-"`
}

type holding struct {
	Resource
	billingDay int
	gone       bool
}

// subject is what can be held only once.
type subject struct {
	kind catalog.Kind
	name string
}

// find returns the live resource that a request acts on, or nil.
func (s *Supplier) find(b *orderBody) *holding {
	if b.ResourceID == "" || b.Action.Acquires() {
		return s.bySubject[b.subject()]
	}
	return s.byID[b.ResourceID]
}

// obstacle says why a request cannot be carried out, or nothing.
func (s *Supplier) obstacle(b *orderBody, fault Fault) string {
	held := s.find(b)
	switch {
	case fault.has(Refused), b.Action.Acquires() && (held != nil || s.claimed[b.subject()]):
		return b.Name + " is not available"
	case b.Action.Acquires(), b.Action == catalog.Release:
		return "" // what has gone already is as good as released
	case held == nil:
		return b.Name + " is not in this account"
	case b.Action == catalog.Renew && !s.options.NoExpiryGuard && held.renewedSince(b.CurrentExpiry):
		return b.Name + " has been renewed already, and expires on " + held.ExpiresAt.Format(time.DateOnly)
	}
	return ""
}

// The two sides may differ by a time zone, or by the days that an order was
// pending. Only half a period or more is a renewal.
func (h *holding) renewedSince(expiry time.Time) bool {
	const halfMonth = 14 * 24 * time.Hour
	return !expiry.IsZero() && h.ExpiresAt.Sub(expiry) >= time.Duration(h.Period.Months())*halfMonth
}

// apply carries out a request that meets no obstacle.
func (s *Supplier) apply(b *orderBody, now time.Time) Resource {
	held := s.find(b)
	switch b.Action {
	case catalog.Purchase, catalog.Transfer:
		held = s.add(Resource{Kind: b.Kind, Name: b.Name, Quantity: b.Quantity, ExpiresAt: now, Reference: b.Reference, Period: b.Period})
		held.extend(b.Periods)
		held.update(b)
	case catalog.Renew:
		held.Quantity, held.RenewalStopped = b.Quantity, false
		held.extend(b.Periods)
	case catalog.SetQuantity:
		held.Quantity = b.Quantity
	case catalog.Suspend, catalog.Resume:
		held.Suspended = b.Action == catalog.Suspend
	case catalog.Update:
		held.update(b)
	case catalog.TransferOut:
		held.TransferLock = false
	case catalog.StopRenewal:
		held.RenewalStopped = true
	case catalog.Release:
		if held == nil {
			return Resource{ID: b.ResourceID, Kind: b.Kind, Name: b.Name}
		}
		s.remove(held)
	}
	return held.Resource
}

func (h *holding) extend(periods int) {
	from := clock.DateOf(h.ExpiresAt, time.UTC)
	h.ExpiresAt = h.ExpiresAt.AddDate(0, 0, from.DaysUntil(h.Period.After(from, periods, h.billingDay)))
}

func (h *holding) update(b *orderBody) {
	h.RegistrantEmail = cmp.Or(b.Details.Registrant.Email, h.RegistrantEmail)
	if b.Details.NameServers != nil {
		h.NameServers = b.Details.NameServers
	}
	if b.Details.TransferLock != nil {
		h.TransferLock = *b.Details.TransferLock
	}
}

func (s *Supplier) add(r Resource) *holding {
	if r.ID == "" {
		r.ID = s.newID("res")
	}
	r.ExpiresAt = r.ExpiresAt.UTC().Truncate(time.Second)
	held := &holding{Resource: r, billingDay: r.ExpiresAt.Day()}
	s.resources = append(s.resources, held)
	s.byID[r.ID], s.bySubject[subject{r.Kind, r.Name}] = held, held
	return held
}

func (s *Supplier) remove(held *holding) {
	held.gone = true
	delete(s.byID, held.ID)
	delete(s.bySubject, subject{held.Kind, held.Name})
}

// AddResource puts a resource into the account with no order, charge or webhook,
// in place of any of that kind and name. Only Kind and Name are required: by
// default it is one seat that expires a period from now.
func (s *Supplier) AddResource(r Resource) Resource {
	now := s.lock()
	defer s.mu.Unlock()
	if earlier := s.bySubject[subject{r.Kind, r.Name}]; earlier != nil {
		s.remove(earlier)
	}
	r.Quantity, r.Period = cmp.Or(r.Quantity, 1), cmp.Or(r.Period, usualPeriod(r.Kind))
	if !r.ExpiresAt.IsZero() {
		return s.add(r).Resource
	}
	r.ExpiresAt = now
	held := s.add(r)
	held.extend(1)
	return held.Resource
}

// RemoveResource takes a resource away with no order or webhook, and reports
// whether there was one.
func (s *Supplier) RemoveResource(kind catalog.Kind, name string) bool {
	return s.alter(kind, name, func(held *holding, _ time.Time) { s.remove(held) })
}

// RenewResource renews a resource and charges for it, with no order or webhook,
// and reports whether there was one.
func (s *Supplier) RenewResource(kind catalog.Kind, name string, periods int) bool {
	return s.alter(kind, name, func(held *holding, now time.Time) {
		renewal := &orderBody{Action: catalog.Renew, Kind: kind, Name: name, Period: held.Period, Periods: periods, Quantity: held.Quantity}
		s.charge(Charge{Name: name, Action: catalog.Renew, Amount: s.price(renewal, magicFault(name), now)}, now)
		held.extend(periods)
	})
}

// SetQuantity changes a licence's seats with no order, charge or webhook, and
// reports whether there was one.
func (s *Supplier) SetQuantity(name string, quantity int) bool {
	return s.alter(catalog.Licence, name, func(held *holding, _ time.Time) { held.Quantity = quantity })
}

// Resource returns a live resource.
func (s *Supplier) Resource(kind catalog.Kind, name string) (r Resource, found bool) {
	found = s.alter(kind, name, func(held *holding, _ time.Time) { r = held.Resource })
	return r, found
}

func (s *Supplier) alter(kind catalog.Kind, name string, change func(*holding, time.Time)) bool {
	now := s.lock()
	defer s.mu.Unlock()
	held := s.bySubject[subject{kind, name}]
	if held != nil {
		change(held, now)
	}
	return held != nil
}

// Resources returns the live resources, oldest first.
func (s *Supplier) Resources() []Resource {
	s.mu.Lock()
	defer s.mu.Unlock()
	var live []Resource
	for _, held := range s.resources {
		if !held.gone {
			live = append(live, held.Resource)
		}
	}
	return live
}
