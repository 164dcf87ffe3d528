package renewals

import (
	"cmp"
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	day = 24 * time.Hour
	// cutOffMargin is how long before a supplier's cut-off we act, so that a
	// short outage does not commit the reseller.
	cutOffMargin = day
	// drift is the most that a supplier's date for the end of a term differs from
	// ours. Any further, and it is about another term.
	drift = 7 * day
)

// term is a service with all that decides when it renews, and for how much.
type term struct {
	services.Service
	product  catalog.Product
	customer customers.Customer
	terms    upstream.Terms
	settings Settings
	zone     *time.Location
	open     orders.Order // the zero Order if it has none
}

// load reads what the services refer to.
func (r *Renewer) load(ctx context.Context, tx *postgres.Tx, all []services.Service) ([]term, error) {
	var (
		skus, names []string
		owners      []id.Customer
	)
	for _, service := range all {
		skus, names, owners = append(skus, service.SKU), append(names, service.Name), append(owners, service.Customer)
	}
	products, err := catalog.GetAll(ctx, tx, skus)
	if err != nil {
		return nil, err
	}
	payers, err := customers.GetAll(ctx, tx, owners)
	if err != nil {
		return nil, err
	}
	open, err := orders.Open(ctx, tx, names)
	if err != nil {
		return nil, err
	}
	loaded := make([]term, len(all))
	for i, service := range all {
		loaded[i] = term{
			Service: service, product: products[service.SKU], customer: payers[service.Customer], open: open[service.Subject()],
			terms: r.Orders.Suppliers.TermsFor(service.Supplier, service.Kind), settings: r.Settings, zone: tx.Zone,
		}
	}
	return loaded, nil
}

func (s Settings) leadDays(kind catalog.Kind) int {
	if kind == catalog.Domain {
		return s.DomainLeadDays
	}
	return 0
}

// end returns the moment at which the paid period runs out.
func (t *term) end() time.Time { return t.PaidThrough.Start(t.zone) }

// supplierEnd returns that moment as the supplier has it.
func (t *term) supplierEnd() time.Time {
	if t.ExpiresAt.Sub(t.end()).Abs() <= drift {
		return t.ExpiresAt
	}
	return t.end()
}

// renewsAt returns when the automatic renewal is placed.
func (t *term) renewsAt() time.Time {
	at := t.PaidThrough.AddDays(-t.settings.leadDays(t.Kind)).Start(t.zone)
	if byCutOff := t.supplierEnd().Add(-t.terms.CutOff - cutOffMargin); t.terms.CutOff > 0 && byCutOff.Before(at) {
		return byCutOff
	}
	return at
}

// commits reports whether doing nothing would bind the reseller to more than
// the rent of a month that it can end at will.
func (t *term) commits() bool {
	return t.terms.RenewsItself && (t.terms.CutOff > 0 || t.terms.FixedTerm || t.Period == catalog.Year)
}

// runsOn reports whether the supplier will charge for the next period unasked.
func (t *term) runsOn() bool { return t.terms.RenewsItself && !t.Standing.Stopped }

// renewal prices the next periods, with any scheduled seat change. It refuses
// with no_price rather than ever charge nothing.
func (t *term) renewal(periods int) (orders.Draft, error) {
	draft := orders.On(t.Service, t.product, catalog.Renew)
	draft.Periods, draft.Quantity = periods, cmp.Or(t.ScheduledQuantity, t.Quantity)
	draft.PeriodStart, draft.PeriodEnd = t.PaidThrough, t.Period.After(t.PaidThrough, periods, t.BillingDay)

	price, err := t.product.PriceIn(t.Currency)
	if err != nil && t.Price.IsZero() {
		return draft, err
	}
	list := price.Net(catalog.Renew, periods, draft.Quantity)
	draft.Net = list
	if !t.Price.IsZero() {
		draft.Net = t.Price.Times(periods).Times(draft.Quantity)
	}
	draft.Tax = t.customer.Tax(draft.Net)
	// An old, low price is the reseller's promise, and must not stop the renewal.
	draft.MaxCost = t.product.Ceiling(periods, draft.Quantity, greater(draft.Net, list))
	return draft, nil
}

func greater(a, b money.Money) money.Money {
	if b.Cmp(a) > 0 {
		return b
	}
	return a
}
