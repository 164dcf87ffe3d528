package sandbox

import (
	"net/http"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
)

const (
	openingBalance = 1_000_000
	premiumCost    = 500
)

// The sandbox does not know the reseller's prices, so an ordinary name never
// costs more than this percentage of the order's ceiling.
var ceilingShare = decimal.NewFromInt(80)

// listCost is for one period and seat.
func listCost(kind catalog.Kind, period catalog.Period) int {
	switch kind {
	case catalog.Domain:
		return 8
	case catalog.Number:
		return period.Months()
	default:
		return 4 * period.Months()
	}
}

// price returns what a request costs, in the currency of its ceiling unless
// SetCost has fixed another.
func (s *Supplier) price(b *orderBody, fault Fault, now time.Time) money.Cost {
	unit, fixed := s.costs[b.Name]
	if !fixed {
		unit.Money = money.New(decimal.NewFromInt(1), s.options.Currency)
		if b.ceiling != nil {
			unit.Currency = b.ceiling.Currency
		}
		if unit.Currency.Digits() == 0 { // 500 yen would be no premium
			unit.Money = unit.Times(100)
		}
		if fixed = fault.has(Premium); fixed {
			unit.Money = unit.Times(premiumCost)
		} else {
			unit.Money = unit.Times(listCost(b.Kind, b.Period))
		}
	}

	total := money.Zero(unit.Currency)
	switch held := s.find(b); {
	case b.Action.Acquires(), b.Action == catalog.Renew:
		total = unit.Times(b.Periods).Times(b.Quantity)
	case b.Action == catalog.SetQuantity && held != nil && b.Quantity > held.Quantity:
		end := clock.DateOf(held.ExpiresAt, time.UTC)
		left := max(clock.DateOf(now, time.UTC).DaysUntil(end), 0)
		whole := held.Period.After(end, -1, held.billingDay).DaysUntil(end)
		total = unit.Times(b.Quantity-held.Quantity).Share(decimal.NewFromInt(int64(left)), decimal.NewFromInt(int64(whole)))
	}
	if !fixed && b.ceiling != nil {
		if most := b.ceiling.Percent(ceilingShare); total.Cmp(most) > 0 {
			total = most
		}
	}
	return money.Cost{Money: total}
}

// SetCost fixes what a name costs for one period and seat, whatever the ceiling.
func (s *Supplier) SetCost(name string, cost money.Cost) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.costs[name] = cost
}

// Charge is one line of the supplier's statement.
type Charge struct {
	ID        string         `json:"id"`
	Reference id.Order       `json:"reference,omitzero"`
	Name      string         `json:"name,omitzero"`
	Action    catalog.Action `json:"action,omitzero"`
	Amount    money.Cost     `json:"amount"` // negative for a refund
	At        time.Time      `json:"at"`
}

func (s *Supplier) charge(c Charge, now time.Time) Charge {
	if c.ID == "" {
		c.ID = s.newID("chg")
	}
	if c.At.IsZero() {
		c.At = now
	}
	if c.Amount.Currency == s.options.Currency {
		s.balance = s.balance.Sub(c.Amount.Amount)
	}
	s.charges = append(s.charges, c)
	return c
}

// AddCharge puts a line on the statement, with an id and the present business
// time unless it has them.
func (s *Supplier) AddCharge(c Charge) Charge {
	now := s.lock()
	defer s.mu.Unlock()
	return s.charge(c, now)
}

// EditCharges replaces the statement, so that lines can be changed, moved or
// left unbilled. The balance stays as it is. edit must not call the supplier.
func (s *Supplier) EditCharges(edit func([]Charge) []Charge) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.charges = edit(s.charges)
}

// Charges returns the statement, in the order in which it was written.
func (s *Supplier) Charges() []Charge {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.charges)
}

// SetBalance sets the balance that is reported. Orders go through whatever it
// is: the NoBalance fault refuses them.
func (s *Supplier) SetBalance(amount decimal.Decimal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.balance = amount
}

func (s *Supplier) account(*http.Request) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	return respond(http.StatusOK, money.Cost{Money: money.New(s.balance, s.options.Currency)})
}
