package orders

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/orders/internal/store"
	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/wallet"
)

// Found is what a supplier shows of an order that a backup lacks.
type Found struct {
	Reference       id.Order // the order's own id, if the supplier kept it
	Pending         bool
	SupplierOrderID string
	Resource        upstream.Resource
	Cost            *money.Cost
}

// DraftNew prices a purchase or transfer, for Adopt.
func DraftNew(ctx context.Context, tx *postgres.Tx, item catalog.Item) (Draft, error) {
	wanted := NewOrder{Item: item}
	prices, err := loadPricing(ctx, tx, []NewOrder{wanted})
	if err != nil {
		return Draft{}, err
	}
	if product, known := prices.products[item.SKU]; known {
		product.OnSale = true // it was when this was bought
		prices.products[item.SKU] = product
	}
	return prices.draft(wanted, tx.Now)
}

// DraftSeats prices a total that the supplier already has, for Adopt. The caller has locked the service.
func (e *Engine) DraftSeats(ctx context.Context, tx *postgres.Tx, service services.Service, quantity int) (Draft, error) {
	product, err := licenceProduct(ctx, tx, service, quantity)
	if err != nil {
		return Draft{}, err
	}
	draft, _, err := e.draftSeats(ctx, tx, service, product, quantity)
	draft.Action, draft.PeriodStart, draft.PeriodEnd = catalog.SetQuantity, tx.Today(), service.PaidThrough
	return draft, err
}

// Adopt enters an order that the supplier already has, and sends nothing. It is
// debited and delivered like any other.
func (e *Engine) Adopt(ctx context.Context, tx *postgres.Tx, by access.Decision, draft Draft, found Found) (Order, error) {
	subjects, err := lockSubjects(ctx, tx, []Draft{draft})
	if err != nil {
		return Order{}, err
	}
	r := draft.record(tx)
	r.ID, r.SupplierOrderID = cmp.Or(found.Reference, r.ID), found.SupplierOrderID
	r.setCost(found.Cost)
	if err := subjects.check(r.Order); err != nil {
		return Order{}, err
	}
	s := &settlement{engine: e, tx: tx, now: e.DB.Clock.Now(), services: map[id.Service]services.Service{}}
	if draft.Service != nil {
		s.services[r.Service] = *draft.Service
	}
	if err := insertAdopted(ctx, tx, r, s.now); err != nil {
		return Order{}, err
	}

	state := Fulfilled
	if found.Pending {
		state = Pending
		r.progress = progress{Call: read, Since: s.now, FirstSentAt: s.now, DoubtUntil: s.now, Rounds: 1, ReadOnly: true}
	}
	if expiry := found.Resource.ExpiresAt; r.Action.Acquires() && !expiry.IsZero() { // its term began before today
		end := clock.DateOf(expiry, tx.Zone)
		if began := r.Period.After(end, -r.Periods, end.Day()); began.Before(tx.Today()) {
			r.CreatedAt = began.Start(tx.Zone)
		}
	}
	s.schedule(r, 0)
	if err := s.move(r, state, nil, &found.Resource); err != nil {
		return Order{}, err
	}
	r.CreatedAt = tx.Now
	return s.conclude(ctx, r, by, "adopt")
}

func insertAdopted(ctx context.Context, tx *postgres.Tx, r *record, now time.Time) error {
	if err := insertRecords(ctx, tx, []*record{r}, now); err != nil {
		return err
	}
	err := store.New(tx).AdoptionInsert(ctx, store.AdoptionInsertParams{OrderID: r.ID, Name: r.Name, AdoptedAt: tx.Now})
	if err != nil || r.Total.IsZero() {
		return err
	}
	book, err := wallet.Lock(ctx, tx, r.Customer)
	if err != nil {
		return err
	}
	if err := book.Hold(r.Customer, string(r.ID), r.Total); err != nil {
		return err
	}
	return book.Save(ctx)
}

// Adoptions is the adopted orders whose requests may still be sent again, under
// keys that the backup never saw.
type Adoptions []Order

// AdoptionsOn returns those on the given names, oldest first. During a recovery
// it returns pauses.ErrRecovering.
func AdoptionsOn(ctx context.Context, tx *postgres.Tx, names ...string) (Adoptions, error) {
	state, err := store.New(tx).RecoveryState(ctx, store.RecoveryStateParams{Scope: string(pauses.Recovery), Names: names, Since: tx.Now.Add(-pauses.ReplayWindow)})
	switch {
	case err != nil:
		return nil, err
	case state.Recovering:
		return nil, pauses.ErrRecovering
	case len(state.Adopted) == 0:
		return nil, nil
	}
	ids := make([]id.Order, len(state.Adopted))
	for i, adopted := range state.Adopted {
		ids[i] = id.Order(adopted)
	}
	found, err := GetAll(ctx, tx, ids)
	return slices.SortedFunc(maps.Values(found), func(a, b Order) int { return cmp.Compare(a.ID, b.ID) }), err
}

// Claim gives key to the oldest order that is what a request asks for, and
// returns it. Each is claimed once. With none, it returns the zero Order.
func (all Adoptions) Claim(ctx context.Context, tx *postgres.Tx, key string, asked func(Order) bool) (Order, error) {
	for _, order := range all {
		if !asked(order) {
			continue
		}
		claimed, err := store.New(tx).AdoptionClaim(ctx, store.AdoptionClaimParams{OrderID: order.ID, IdempotencyKey: key})
		if order.IdempotencyKey = key; err != nil || claimed > 0 {
			return order, err
		}
	}
	return Order{}, nil
}

// Replayed claims the adopted order on a service that a request asks for, if there is one.
func Replayed(ctx context.Context, tx *postgres.Tx, service services.Service, key string, asked func(Order) bool) (Order, error) {
	adopted, err := AdoptionsOn(ctx, tx, service.Name)
	if err != nil {
		return Order{}, err
	}
	return adopted.Claim(ctx, tx, key, func(o Order) bool { return o.Service == service.ID && asked(o) })
}
