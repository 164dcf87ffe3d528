package orders

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/wallet"
)

// settlement changes some orders, with their money, services and events. A
// supplier's answer, a cancellation and an operator's decision all go through
// it, so each outcome has one set of consequences. It works in memory, and save
// writes everything as sets.
type settlement struct {
	engine *Engine
	tx     *postgres.Tx
	now    time.Time // wall time

	records  map[id.Order]*record
	services map[id.Service]services.Service

	changed         []*record
	steps           timeline
	payers          []id.Customer
	movements       []func(*wallet.Book)
	reductions      []*record // of seats, to be credited
	newServices     []services.Service
	changedServices []services.Service
	domainOrders    []*record // delivered, with settings to keep
	events          []events.Draft
	findings        []discrepancies.Finding
	cleared         []discrepancies.Topic
}

// beginSettlement locks the services, then the orders. Wallets are locked last,
// in save, and only where money moves.
func (e *Engine) beginSettlement(ctx context.Context, tx *postgres.Tx, orderIDs []id.Order, serviceIDs []id.Service) (*settlement, error) {
	locked, err := services.Lock(ctx, tx, serviceIDs...)
	if err != nil {
		return nil, fmt.Errorf("lock services: %w", err)
	}
	records, err := lockRecords(ctx, tx, orderIDs...)
	if err != nil {
		return nil, err
	}
	s := &settlement{engine: e, tx: tx, now: e.DB.Clock.Now(), services: locked, records: make(map[id.Order]*record, len(records))}
	for _, r := range records {
		s.records[r.ID] = r
	}
	return s, nil
}

// note puts a step on the order's timeline, and marks the order to be saved.
// It comes last, once for each order that is changed.
func (s *settlement) note(r *record, step Step) {
	r.attempt++
	s.changed = append(s.changed, r)
	s.steps.add(r.Order, step)
}

// schedule makes the order's next call due after wait, if it has one.
func (s *settlement) schedule(r *record, wait time.Duration) {
	if r.progress.Call == "" {
		r.dueAt = time.Time{}
		return
	}
	r.dueAt = s.now.Add(clock.Jitter(wait))
	if wait == 0 {
		s.engine.wakeAfter(s.tx, r.Supplier)
	}
}

// move takes an open order to another state.
func (s *settlement) move(r *record, to State, failure *Failure, bought *upstream.Resource) error {
	r.State, r.Failure = to, failure
	switch to {
	case InDoubt:
		r.DoubtedAt = cmp.Or(r.DoubtedAt, s.tx.Now)
	case Fulfilled:
		r.FinishedAt = s.tx.Now
		debit := r.debit()
		s.pay(r, func(book *wallet.Book) { book.Capture(debit) })
		if err := s.deliver(r, bought); err != nil {
			return err
		}
	case Failed, Cancelled:
		r.FinishedAt = s.tx.Now
		r.NeedsConsent = !r.progress.WatchUntil.IsZero()
		r.setCost(nil)
		s.pay(r, func(book *wallet.Book) { book.Release(r.Customer, string(r.ID), r.Total) })
		s.undelivered(r)
	default:
	}

	if event, announced := stateEvents[to]; announced {
		s.events = append(s.events, event.With(r.Order))
	}
	if to.Final() {
		order := r.Order
		s.tx.Hint(func() { s.engine.waiters.tell(order) })
	}
	return nil
}

// debit is the order's one charge. Its reference makes the ledger refuse a second.
func (o Order) debit() wallet.Posting {
	return wallet.Posting{
		Customer: o.Customer, Kind: wallet.Charge, Reference: string(o.ID), Order: o.ID,
		Description: o.Describe(), Amount: o.Total.Neg(), Tax: o.Tax.Neg(), Cost: o.Cost,
	}
}

func (s *settlement) pay(r *record, movement func(*wallet.Book)) {
	s.payers, s.movements = append(s.payers, r.Customer), append(s.movements, movement)
}

func (s *settlement) save(ctx context.Context) error {
	if len(s.changed) == 0 {
		return nil
	}
	if err := updateRecords(ctx, s.tx, s.changed); err != nil {
		return err
	}
	if err := s.waiveConsent(ctx); err != nil {
		return fmt.Errorf("waive consent: %w", err)
	}
	if err := s.forgetAuthCodes(ctx); err != nil {
		return fmt.Errorf("forget auth codes: %w", err)
	}
	if err := s.saveDomains(ctx); err != nil {
		return fmt.Errorf("keep domains' settings: %w", err)
	}
	if err := s.steps.save(ctx, s.tx); err != nil {
		return err
	}
	if err := services.Save(ctx, s.tx, s.changedServices...); err != nil {
		return fmt.Errorf("update services: %w", err)
	}
	if err := services.Insert(ctx, s.tx, s.newServices); err != nil {
		return fmt.Errorf("create services: %w", err)
	}
	if err := discrepancies.Raise(ctx, s.tx, s.findings...); err != nil {
		return fmt.Errorf("raise discrepancies: %w", err)
	}
	if err := discrepancies.Clear(ctx, s.tx, "The order ended.", s.cleared...); err != nil {
		return fmt.Errorf("clear discrepancies: %w", err)
	}
	if err := events.Record(ctx, s.tx, s.events...); err != nil {
		return fmt.Errorf("record events: %w", err)
	}
	// Wallets are what transactions contend for, so they are held the shortest time.
	if len(s.payers) == 0 {
		return nil
	}
	book, err := wallet.Lock(ctx, s.tx, s.payers...)
	if err != nil {
		return err
	}
	for _, movement := range s.movements {
		movement(book)
	}
	if err := s.creditReductions(ctx, book); err != nil {
		return err
	}
	return book.Save(ctx)
}
