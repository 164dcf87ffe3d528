package orders

import (
	"context"
	"maps"
	"slices"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/wallet"
)

var seatsChangedEvent = events.Define[services.Service]("licence.seats_changed", "The supplier confirmed a licence's new total of seats.")

func (r *record) reduces() bool {
	return r.Action == catalog.SetQuantity && r.Quantity < r.sought.CurrentQuantity
}

// deliverSeats applies a seat change that the supplier has confirmed. It is the
// customer's latest word, so it replaces any scheduled reduction.
func (s *settlement) deliverSeats(r *record, service *services.Service) {
	service.Quantity, service.ScheduledQuantity = r.Quantity, 0
	s.events = append(s.events, seatsChangedEvent.With(*service))
	if r.reduces() {
		s.reductions = append(s.reductions, r)
	}
}

// creditReductions gives back what the removed seats were paid for, from the
// day that was asked for. The wallets are locked by now, so no refund can draw
// on the same charges meanwhile.
func (s *settlement) creditReductions(ctx context.Context, book *wallet.Book) error {
	for _, r := range s.reductions {
		term, err := loadTerm(ctx, s.tx, s.services[r.Service], r.sought.CurrentQuantity, r.PeriodStart, r.ID)
		if err != nil {
			return err
		}
		credits, err := term.credits(ctx, s.tx, r.sought.CurrentQuantity-r.Quantity, r.Order)
		if err != nil {
			return err
		}
		for _, credit := range credits {
			book.Post(credit)
		}
	}
	return nil
}

// credits removes seats, and returns a refund for each order that paid for
// them. None is more than is left of that order's charge.
func (t paidTerm) credits(ctx context.Context, q postgres.Querier, seats int, reduction Order) ([]wallet.Posting, error) {
	worth := t.remove(seats)
	paidBy := id.Strings(slices.Sorted(maps.Keys(worth)))
	charges, err := wallet.Remainders(ctx, q, wallet.Charge, paidBy...)
	var credits []wallet.Posting
	for _, order := range paidBy {
		if charge, charged := charges[order]; charged {
			in := charge.Of.Currency
			net := money.New(worth[id.Order(order)].Round(in.Digits()), in)
			credits = append(credits, charge.RefundOfNet(net, string(reduction.ID)+":"+order, "Credit for fewer seats of "+reduction.Name))
		}
	}
	return credits, err
}
