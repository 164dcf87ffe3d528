package orders

import (
	"context"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/orders/internal/store"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
)

// lot is the seats that one order paid for in one period.
type lot struct {
	order  id.Order // empty for seats that were not paid for here, such as imported ones
	bought int
	left   int
	from   clock.Date      // the first day paid for
	net    decimal.Decimal // for all that were bought, from then to the period's end
}

// paidPeriod is one billing period, and who paid for its seats.
type paidPeriod struct {
	start, end clock.Date
	first      bool  // of a purchase, so the purchase price applies
	lots       []lot // oldest first
}

func (p *paidPeriod) seats() (count int) {
	for _, l := range p.lots {
		count += l.left
	}
	return count
}

// daysFrom counts the period's days from day on, that day included.
func (p *paidPeriod) daysFrom(day clock.Date) decimal.Decimal {
	return decimal.NewFromInt(int64(min(day.DaysUntil(p.end), p.start.DaysUntil(p.end))))
}

// reach accounts for seats that the service had, though no order paid for them.
func (p *paidPeriod) reach(seats int) {
	if unpaid := seats - p.seats(); unpaid > 0 {
		p.lots = append(p.lots, lot{bought: unpaid, left: unpaid})
	}
}

// remove takes seats away from day on, the newest first, and adds what their
// remaining days were paid for to each order's worth.
func (p *paidPeriod) remove(seats int, day clock.Date, worth map[id.Order]decimal.Decimal) {
	for i := len(p.lots) - 1; i >= 0 && seats > 0; i-- {
		l := &p.lots[i]
		taken := min(seats, l.left)
		l.left, seats = l.left-taken, seats-taken
		if l.order != "" && taken > 0 {
			part := p.daysFrom(day).Mul(decimal.NewFromInt(int64(taken)))
			whole := p.daysFrom(l.from).Mul(decimal.NewFromInt(int64(l.bought)))
			worth[l.order] = worth[l.order].Add(l.net.Mul(part).Div(whole))
		}
	}
}

// apply replays an order that paid net for this period.
func (p *paidPeriod) apply(r *record, net decimal.Decimal) {
	before := r.sought.CurrentQuantity
	if r.Action != catalog.SetQuantity {
		p.lots, before = nil, 0
	}
	p.reach(before)
	if r.Quantity < before {
		p.remove(before-r.Quantity, r.PeriodStart, map[id.Order]decimal.Decimal{})
	} else if added := r.Quantity - p.seats(); added > 0 {
		p.lots = append(p.lots, lot{order: r.ID, bought: added, left: added, from: r.PeriodStart, net: net})
	}
}

// periodsBetween returns the service's billing periods that end by end and
// after from, earliest first.
func periodsBetween(service services.Service, from, end clock.Date) []paidPeriod {
	var periods []paidPeriod
	for end.After(from) {
		start := service.Period.After(end, -1, service.BillingDay)
		periods, end = append(periods, paidPeriod{start: start, end: end}), start
	}
	slices.Reverse(periods)
	return periods
}

// paidTerm is a licence's periods from one day until it is paid through. It is
// rebuilt from the orders, so there is no second record to fall out of step.
type paidTerm struct {
	day     clock.Date
	periods []paidPeriod // none if day is not paid for
}

// loadTerm returns the term from day on, with the given seats. It leaves out one order, if named.
func loadTerm(ctx context.Context, q postgres.Querier, service services.Service, seats int, day clock.Date, without id.Order) (paidTerm, error) {
	rows, err := store.New(q).OrderListForSeats(ctx, store.OrderListForSeatsParams{ServiceID: service.ID, Day: day})
	if err != nil {
		return paidTerm{}, fmt.Errorf("read the orders of %s: %w", service.ID, err)
	}
	records, err := recordsFromRows(rows)
	term := paidTerm{day: day, periods: periodsBetween(service, day, service.PaidThrough)}
	for _, r := range records {
		// Seats that were written off were not paid for, and may not have been delivered.
		if r.ID != without && (r.Late != LateWrittenOff || r.reduces()) {
			term.replay(r, periodsBetween(service, r.PeriodStart, r.PeriodEnd))
		}
	}
	for i := range term.periods {
		term.periods[i].reach(seats)
	}
	return term, err
}

func (t paidTerm) replay(r *record, covered []paidPeriod) {
	for n, period := range covered {
		i := slices.IndexFunc(t.periods, func(p paidPeriod) bool { return p.end == period.end })
		if i < 0 {
			continue
		}
		net := r.Net.Amount.Div(decimal.NewFromInt(int64(len(covered))))
		if len(r.sought.PeriodNets) == len(covered) {
			net = r.sought.PeriodNets[n]
		}
		t.periods[i].apply(r, net)
		t.periods[i].first = t.periods[i].first || r.Action == catalog.Purchase && n == 0
	}
}

// priceIncrease returns the net price, for each period, of raising its seats to
// a total, and what they would cost with no proration.
func (t paidTerm) priceIncrease(total int, price catalog.Price) (nets []money.Money, unprorated money.Money) {
	for _, p := range t.periods {
		each := price.Renewal
		if p.first {
			each = price.Purchase
		}
		whole := each.Times(max(total-p.seats(), 0))
		nets, unprorated = append(nets, whole.Share(p.daysFrom(t.day), p.daysFrom(p.start))), unprorated.Add(whole)
	}
	return nets, unprorated
}

// remove takes seats out of every period, and returns the net amount that each
// order paid for their remaining days, unrounded.
func (t paidTerm) remove(seats int) map[id.Order]decimal.Decimal {
	worth := map[id.Order]decimal.Decimal{}
	for i := range t.periods {
		t.periods[i].remove(seats, t.day, worth)
	}
	return worth
}

// purchaseNets splits the price of a licence that is bought for several periods,
// because the first may cost more or less than the rest, and prices change.
func purchaseNets(product catalog.Product, quote catalog.Quote) []money.Money {
	price, err := product.PriceIn(quote.Currency)
	if product.Kind != catalog.Licence || quote.Periods == 1 || err != nil {
		return nil
	}
	later := quote.Net.Share(price.Renewal.Amount, price.Net(quote.Action, quote.Periods, 1).Amount)
	nets := slices.Repeat([]money.Money{later}, quote.Periods)
	nets[0] = quote.Net.Sub(later.Times(quote.Periods - 1))
	return nets
}
