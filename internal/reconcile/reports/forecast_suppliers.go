package reports

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/reconcile/probes"
	"github.com/holdfast/holdfast/internal/renewals"
)

// supplierNeeds estimates what renewals and queued orders will cost at each supplier.
type supplierNeeds struct {
	unitCosts map[goods]money.Money
	needs     map[supplierAccount]need
}

type goods struct{ supplier, sku string }

// supplierAccount has no currency for the renewals whose cost is unknown.
type supplierAccount struct {
	supplier string
	currency money.Currency
}

// A product's latest renewal is a better guide than its latest purchase, which
// may have had a first-year discount.
const unitCostQuery = `
SELECT o.supplier, o.sku, trim_scale(round(o.cost / (o.periods * o.quantity), 6)), o.cost_currency
FROM orders o
WHERE o.id IN (SELECT coalesce(max(id) FILTER (WHERE action = 'renew'), max(id)) FROM orders
               WHERE state = 'fulfilled' AND action IN ('purchase', 'renew') AND cost IS NOT NULL GROUP BY supplier, sku)`

func newSupplierNeeds(ctx context.Context, run *Run) (supplierNeeds, error) {
	type unitCost struct {
		Supplier, SKU string
		Amount        decimal.Decimal
		Currency      money.Currency
	}
	s := supplierNeeds{unitCosts: map[goods]money.Money{}, needs: map[supplierAccount]need{}}
	err := Each(ctx, run, unitCostQuery, nil, func(c unitCost) error {
		s.unitCosts[goods{c.Supplier, c.SKU}] = money.New(c.Amount, c.Currency)
		return nil
	})
	if err != nil {
		return s, err
	}
	return s, s.addQueued(ctx, run)
}

// The customer's money for a queued order is held, but the supplier has yet to take ours.
const queuedQuery = `
SELECT supplier, sku, min(created_at), count(*), sum(periods * quantity) FROM orders
WHERE finished_at IS NULL AND state = 'queued' AND action IN ('purchase', 'transfer', 'renew') GROUP BY supplier, sku`

func (s supplierNeeds) addQueued(ctx context.Context, run *Run) error {
	type queued struct {
		Supplier, SKU string
		Since         time.Time
		Orders, Units int
	}
	var count int
	err := Each(ctx, run, queuedQuery, nil, func(q queued) error {
		count += q.Orders
		cost := s.unitCosts[goods{q.Supplier, q.SKU}].Times(q.Units)
		s.require(supplierAccount{q.Supplier, cost.Currency}, need{clock.DateOf(q.Since, run.Tx.Zone), q.Orders, cost.Amount})
		return nil
	})
	if count > 0 {
		run.Note("Queued orders that the suppliers' rows include: %d.", count)
	}
	return err
}

func (s supplierNeeds) add(service renewals.Upcoming) {
	cost := s.unitCosts[goods{service.Supplier, service.SKU}].Times(service.Quantity)
	s.require(supplierAccount{service.Supplier, cost.Currency}, needOf(service, cost))
}

func (s supplierNeeds) require(account supplierAccount, more need) {
	s.needs[account] = s.needs[account].plus(more)
}

func (s supplierNeeds) write(ctx context.Context, run *Run) error {
	latest, err := probes.Latest(ctx, run.Tx)
	if err != nil {
		return err
	}
	funded := map[string]probes.Probe{}
	for _, probe := range latest {
		if probe.Balance != nil {
			funded[probe.Supplier] = probe
			account := supplierAccount{probe.Supplier, probe.Balance.Currency}
			if _, needed := s.needs[account]; !needed {
				s.needs[account] = need{}
			}
		}
	}
	for _, account := range slices.SortedFunc(maps.Keys(s.needs), func(a, b supplierAccount) int {
		return cmp.Or(cmp.Compare(a.supplier, b.supplier), cmp.Compare(a.currency, b.currency))
	}) {
		line := forecastLine{need: s.needs[account], sort: supplierLine, supplier: account.supplier, currency: account.currency}
		switch probe, known := funded[account.supplier]; {
		case account.currency == "":
			line.unknown, line.note = true, "No order has shown what these cost."
		case !known:
			line.note = "The supplier has not told its balance."
		case probe.Balance.Currency != account.currency:
			line.note = "The balance is in " + string(probe.Balance.Currency) + "."
		default:
			line.available = decimal.NewNullDecimal(probe.Balance.Amount)
			line.note = "Balance read at " + probe.BalanceAt.In(run.Tx.Zone).Format(time.RFC3339) + "."
		}
		if err := line.write(run); err != nil {
			return err
		}
	}
	return nil
}
