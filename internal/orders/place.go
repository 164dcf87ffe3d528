package orders

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/orders/internal/store"
	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/wallet"
)

// Draft is a priced action that is ready to be placed.
type Draft struct {
	Action   catalog.Action
	Customer id.Customer
	Product  catalog.Product
	Name     string
	Periods  int
	Quantity int // the total that should result
	Details  catalog.Details

	// Service is what it acts on, locked by the caller. It is nil if the action acquires.
	Service *services.Service

	Net, Tax               money.Money   // in the wallet's currency, even when zero
	PeriodNets             []money.Money // a licence's Net for each period, unless it divides evenly
	MaxCost                *money.Cost
	PeriodStart, PeriodEnd clock.Date // an acquisition learns these when it is fulfilled

	IdempotencyKey string
	Automatic      bool
}

// On returns a draft of an action that costs nothing, on a service that the
// caller has locked. For one that costs money, go on to fill in its price.
func On(service services.Service, product catalog.Product, action catalog.Action) Draft {
	nothing := money.Zero(service.Currency)
	return Draft{
		Action: action, Customer: service.Customer, Product: product, Name: service.Name,
		Periods: 1, Quantity: service.Quantity, Service: &service, Net: nothing, Tax: nothing,
	}
}

// Placed is an accepted order, or the fault that refused it.
type Placed struct {
	Order Order
	Err   error
}

// Place accepts drafts: for each it holds the money and queues the order, or
// does nothing and says why. They are taken in turn, so an earlier draft gets
// the name or the money that a later one also wants.
func (e *Engine) Place(ctx context.Context, tx *postgres.Tx, drafts []Draft) ([]Placed, error) {
	if len(drafts) == 0 {
		return nil, nil
	}
	if err := pauses.RefuseInRecovery(ctx, tx); err != nil {
		return nil, err
	}
	return e.place(ctx, tx, drafts)
}

func (e *Engine) place(ctx context.Context, tx *postgres.Tx, drafts []Draft) ([]Placed, error) {
	placed := make([]Placed, len(drafts))
	if len(drafts) == 0 {
		return placed, nil
	}
	subjects, err := lockSubjects(ctx, tx, drafts)
	if err != nil {
		return nil, err
	}
	payers := make([]id.Customer, len(drafts))
	for i, draft := range drafts {
		payers[i] = draft.Customer
	}
	book, err := wallet.Lock(ctx, tx, payers...)
	if err != nil {
		return nil, err
	}

	now := e.DB.Clock.Now()
	var accepted []*record
	for i, draft := range drafts {
		r, err := e.admit(tx, draft, subjects, book, now)
		if err != nil && fault.As(err) == nil {
			return nil, err
		}
		if placed[i].Err = err; err == nil {
			placed[i].Order = r.Order
			subjects.open[r.Subject()] = r.Order
			accepted = append(accepted, r)
			e.wakeAfter(tx, r.Supplier)
		}
	}
	if len(accepted) == 0 {
		return placed, nil
	}
	if err := insertRecords(ctx, tx, accepted, now); err != nil {
		return nil, err
	}
	return placed, book.Save(ctx)
}

// PlaceOne is Place for a single draft, whose refusal is the error.
func (e *Engine) PlaceOne(ctx context.Context, tx *postgres.Tx, draft Draft) (Order, error) {
	placed, err := e.Place(ctx, tx, []Draft{draft})
	if err != nil {
		return Order{}, err
	}
	return placed[0].Order, placed[0].Err
}

// admit checks one draft. The hold comes last, so a refusal leaves nothing behind.
func (e *Engine) admit(tx *postgres.Tx, draft Draft, subjects subjects, book *wallet.Book, now time.Time) (*record, error) {
	r := draft.record(tx)
	link, err := e.Suppliers.Find(r.Supplier)
	if err != nil {
		return nil, err
	}
	request := r.request()
	request.Details = draft.Details
	if draft.Service != nil && draft.Service.State == services.Ended {
		return nil, fault.Refused("service_ended", "service %s has ended", r.Service)
	}
	if err := cmp.Or(subjects.check(r.Order), link.Adapter.Check(request)); err != nil {
		return nil, err
	}
	if r.sealed, err = e.seal(r.ID, draft.Details); err != nil {
		return nil, err
	}
	r.progress = progress{Call: firstCall(r.Order, link.Adapter.Traits(r.Kind, r.Action)), Since: now}
	r.progress.newKey()

	if r.Total.IsZero() && !r.Action.Acquires() {
		return r, nil // a frozen or indebted wallet may still suspend, release and so on
	}
	return r, book.Hold(r.Customer, string(r.ID), r.Total)
}

func (d Draft) record(tx *postgres.Tx) *record {
	r := &record{
		Order: Order{
			ID: id.New[id.Order](), Customer: d.Customer, State: Queued, Action: d.Action,
			Kind: d.Product.Kind, Name: d.Name, SKU: d.Product.SKU, Supplier: d.Product.Supplier,
			Period: d.Product.Period, Periods: d.Periods, Quantity: d.Quantity,
			Currency: d.Net.Currency, Net: d.Net, Tax: d.Tax, Total: d.Net.Add(d.Tax),
			IdempotencyKey: d.IdempotencyKey, Automatic: d.Automatic,
			PeriodStart: d.PeriodStart, PeriodEnd: d.PeriodEnd, CreatedAt: tx.Now,
		},
		sought: sought{SKU: d.Product.SupplierSKU, MaxCost: d.MaxCost},
	}
	for _, net := range d.PeriodNets {
		r.sought.PeriodNets = append(r.sought.PeriodNets, net.Amount)
	}
	if service := d.Service; service != nil {
		r.Service = service.ID
		r.sought.ResourceID, r.sought.CurrentQuantity = service.ResourceID, service.Quantity
		r.sought.CurrentExpiry = cmp.Or(service.ExpiresAt, service.PaidThrough.Start(tx.Zone))
	}
	return r
}

// subjects is what already stands in the way of some drafts.
type subjects struct {
	open    map[services.Subject]Order
	live    map[services.Subject]services.Service
	blocked map[id.Service]id.Order // by a failed order that needs consent
}

// LockNames keeps every other transaction from acquiring the names. Take it
// before locking any row.
func LockNames(ctx context.Context, tx *postgres.Tx, names []string) error {
	if len(names) == 0 {
		return nil
	}
	if err := store.New(tx).NameLock(ctx, names); err != nil {
		return fmt.Errorf("lock names: %w", err)
	}
	return nil
}

func lockSubjects(ctx context.Context, tx *postgres.Tx, drafts []Draft) (found subjects, err error) {
	var all, acquired, automatic []string
	for _, draft := range drafts {
		all = append(all, draft.Name)
		if draft.Action.Acquires() {
			acquired = append(acquired, draft.Name)
		}
		if draft.Automatic {
			automatic = append(automatic, draft.Name)
		}
	}
	if err := LockNames(ctx, tx, acquired); err != nil {
		return found, err
	}
	// Orders first: one that is fulfilled between the two reads then shows in
	// both, where the other way round it would show in neither.
	if found.open, err = Open(ctx, tx, all); err != nil {
		return found, err
	}
	if len(acquired) > 0 {
		if found.live, err = services.Live(ctx, tx, acquired); err != nil {
			return found, err
		}
	}
	if len(automatic) > 0 {
		rows, err := store.New(tx).OrderGetNeedingConsent(ctx, automatic)
		if err != nil {
			return found, err
		}
		found.blocked = make(map[id.Service]id.Order, len(rows))
		for _, row := range rows {
			found.blocked[row.ServiceID] = row.ID
		}
	}
	return found, nil
}

func (s subjects) check(order Order) error {
	open, busy := s.open[order.Subject()]
	_, taken := s.live[order.Subject()]
	switch {
	case order.Action.Acquires() && (busy || taken):
		return fault.Refused(upstream.CodeNotAvailable, "%s is already held or on order with this reseller", order.Name)
	case busy:
		return open.InTheWay()
	case order.Automatic && s.blocked[order.Service] != "":
		return fault.Refused("needs_consent", "order %s failed but may have been sent; an operator must consent to another attempt", s.blocked[order.Service])
	}
	return nil
}

// InTheWay returns the refusal that an open order causes another on its service.
func (o Order) InTheWay() error {
	if o.Action == catalog.SetQuantity && o.State == InDoubt {
		return fault.Busy("licence_charge_in_doubt", "the seat change in order %s is in doubt; send this again once it is settled", o.ID)
	}
	return fault.Busy("order_in_progress", "order %s is still open for this service; send this again once it ends", o.ID)
}
