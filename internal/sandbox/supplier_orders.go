package sandbox

import (
	"net/http"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// OrderState is how far the supplier has come with an order.
type OrderState string

// The states of an order.
const (
	OrderPending   OrderState = "pending"
	OrderFulfilled OrderState = "fulfilled"
	OrderFailed    OrderState = "failed"
)

// Order is the supplier's own record of an order that it took.
type Order struct {
	ID        string         `json:"id"`
	Reference id.Order       `json:"reference"`
	State     OrderState     `json:"state"`
	Action    catalog.Action `json:"action,omitzero"`
	Name      string         `json:"name,omitzero"`
	CreatedAt time.Time      `json:"created_at,omitzero"` // wall time
	Cost      *money.Cost    `json:"cost,omitzero"`
	Resource  *Resource      `json:"resource,omitzero"` // as the order left it
	Failure   *Failure       `json:"failure,omitzero"`
}

type order struct {
	Order
	body      *orderBody
	fault     Fault
	price     money.Cost
	visibleAt time.Time
}

// place acts on a request. Like many real suppliers it does not notice a second
// order under one reference: only a key prevents that.
func (s *Supplier) place(a *attempt) response {
	now := s.lock()
	defer s.mu.Unlock()
	broken := func() response {
		return refuse(http.StatusInternalServerError, "internal_error", "something went wrong")
	}
	switch {
	case a.fault.has(Stored500):
		return broken()
	case a.fault.has(NoBalance):
		return refuse(http.StatusPaymentRequired, "insufficient_balance", "the reseller's balance is too low")
	}
	price := s.price(a.orderBody, a.fault, now)
	if obstacle := s.obstacle(a.orderBody, a.fault); obstacle != "" {
		return refuse(http.StatusUnprocessableEntity, "not_available", obstacle)
	}
	if price.Exceeds(a.ceiling) {
		return refuse(http.StatusUnprocessableEntity, "price_changed", "the cost is "+price.String()+", which is above max_cost")
	}

	o := s.record(a, price)
	status := http.StatusCreated
	if a.fault.has(Pending | PendingThenFulfilled | PendingThenFailed) {
		status = http.StatusAccepted
		s.keepPending(o)
	} else {
		s.conclude(o, nil, now)
	}
	if a.fault.has(ActedThen500) {
		return broken()
	}
	return respond(status, s.shown(o))
}

func (s *Supplier) record(a *attempt, price money.Cost) *order {
	wall := s.options.Clock.Now()
	o := &order{
		Order: Order{ID: s.newID("so"), Reference: a.Reference, State: OrderPending, Action: a.Action, Name: a.Name, CreatedAt: wall},
		body:  a.orderBody, fault: a.fault, price: price,
	}
	if a.fault.has(Late) {
		o.visibleAt = wall.Add(s.options.Delay)
	}
	s.orders = append(s.orders, o)
	s.byReference[o.Reference] = append(s.byReference[o.Reference], o)
	return o
}

func (s *Supplier) keepPending(o *order) {
	if o.Action.Acquires() {
		s.claimed[o.body.subject()] = true
	}
	s.announce(o)
	switch {
	case o.fault.has(PendingThenFulfilled):
		time.AfterFunc(s.options.Delay, func() { s.Finish(o.Reference) })
	case o.fault.has(PendingThenFailed):
		time.AfterFunc(s.options.Delay, func() { s.Fail(o.Reference) })
	}
}

// conclude ends an order: with the failure, or else by carrying it out.
func (s *Supplier) conclude(o *order, failure *Failure, now time.Time) {
	if o.Action.Acquires() {
		delete(s.claimed, o.body.subject())
	}
	// Things may have changed while it was pending.
	if obstacle := s.obstacle(o.body, o.fault); failure == nil && obstacle != "" {
		failure = &Failure{Code: "not_available", Message: obstacle}
	}
	if failure != nil {
		o.State, o.Failure = OrderFailed, failure
	} else {
		o.State, o.Cost, o.Resource = OrderFulfilled, &o.price, new(s.apply(o.body, now))
		tally(s.effects, o.body.target())
		if !o.price.IsZero() {
			s.charge(Charge{Reference: o.Reference, Name: o.Name, Action: o.Action, Amount: o.price}, now)
		}
	}
	s.announce(o)
	o.body = nil
}

func (s *Supplier) shown(o *order) Order {
	if s.options.Minimal {
		return Order{ID: o.ID, Reference: o.Reference, State: o.State}
	}
	return o.Order
}

func (s *Supplier) lookUp(r *http.Request) response {
	now := s.options.Clock.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	found := listing[Order]{Data: []Order{}}
	for _, o := range s.byReference[id.Order(r.URL.Query().Get("reference"))] {
		if !now.Before(o.visibleAt) {
			found.Data = append(found.Data, s.shown(o))
		}
	}
	return respond(http.StatusOK, found)
}

// Finish carries out the pending orders under a reference, and reports whether
// there were any.
func (s *Supplier) Finish(reference id.Order) bool { return s.end(reference, nil) }

// Fail gives up the pending orders under a reference, with the code "rejected",
// and reports whether there were any.
func (s *Supplier) Fail(reference id.Order) bool {
	return s.end(reference, &Failure{Code: "rejected", Message: "the order was rejected upstream"})
}

func (s *Supplier) end(reference id.Order, failure *Failure) (found bool) {
	if s.closed.Err() != nil {
		return false // a timer has outlived the supplier, and perhaps its source of time
	}
	now := s.lock()
	defer s.mu.Unlock()
	for _, o := range s.byReference[reference] {
		if o.State == OrderPending {
			s.conclude(o, failure, now)
			found = true
		}
	}
	return found
}

// Count returns how many orders the supplier has carried out. An empty name or
// action matches all.
func (s *Supplier) Count(name string, action catalog.Action) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.effects[target{name, action}]
}

// Orders returns every order that the supplier took, oldest first.
func (s *Supplier) Orders() []Order {
	s.mu.Lock()
	defer s.mu.Unlock()
	return records(s.orders)
}

// OrdersFor returns the orders under one reference, oldest first.
func (s *Supplier) OrdersFor(reference id.Order) []Order {
	s.mu.Lock()
	defer s.mu.Unlock()
	return records(s.byReference[reference])
}

func records(orders []*order) []Order {
	copies := make([]Order, len(orders))
	for i, o := range orders {
		copies[i] = o.Order
	}
	return copies
}
