package renewals

import (
	"context"
	"iter"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/renewals/internal/store"
	"github.com/holdfast/holdfast/internal/services"
)

// MaxPreviewDays is the furthest that a preview looks.
const MaxPreviewDays = 366

// Horizon says whose renewals to preview, and how far ahead.
type Horizon struct {
	Customer id.Customer `query:"customer_id" maxLength:"64" doc:"Every customer if left out."`
	Days     int         `query:"days" minimum:"0" maximum:"366" default:"30"`
}

// Upcoming is one service's automatic renewals that have not been placed yet.
type Upcoming struct {
	UpcomingPrice
	Periods []UpcomingPeriod // at least one
}

// UpcomingPrice is a service, and what each of its renewals costs today.
type UpcomingPrice struct {
	Service  id.Service     `json:"service_id"`
	Customer id.Customer    `json:"customer_id"`
	Kind     catalog.Kind   `json:"kind" enum:"domain,number,licence"`
	Name     string         `json:"name"`
	SKU      string         `json:"sku"`
	Supplier string         `json:"supplier"`
	Quantity int            `json:"quantity"`
	Currency money.Currency `json:"currency"`
	Net      money.Money    `json:"net"`
	Tax      money.Money    `json:"tax"`
	Total    money.Money    `json:"total"`
	Unpriced bool           `json:"unpriced,omitempty" doc:"It has no price, so the amounts are zero and it will not be placed."`
}

// UpcomingPeriod is the dates of one renewal.
type UpcomingPeriod struct {
	DueOn       clock.Date `json:"due_on" format:"date" doc:"The day on which it is placed. In the past if it is overdue."`
	PeriodStart clock.Date `json:"period_start" format:"date"`
	PeriodEnd   clock.Date `json:"period_end" format:"date"`
}

// Upcoming streams the renewals that fall due within the horizon, overdue ones
// included, by customer and service. A renewal whose money is held already is
// left out. It reads ahead, so tx cannot be used until the loop has ended.
func (r *Renewer) Upcoming(ctx context.Context, tx *postgres.Tx, horizon Horizon) iter.Seq2[Upcoming, error] {
	return r.upcomingIn(tx, horizon, readAhead(r.renewing(ctx, tx, horizon, position{})))
}

func (r *Renewer) upcomingIn(tx *postgres.Tx, horizon Horizon, batches iter.Seq[renewing]) iter.Seq2[Upcoming, error] {
	return func(yield func(Upcoming, error) bool) {
		through := tx.Today().AddDays(horizon.Days)
		for batch := range batches {
			if batch.err != nil {
				yield(Upcoming{}, batch.err)
				return
			}
			priced := map[priceFactors]UpcomingPrice{}
			for _, row := range batch.services {
				t := r.termOf(tx, row, batch.products[row.Sku])
				periods := t.periodsDueBy(through)
				if len(periods) == 0 {
					continue
				}
				factors := priceFactors{row.Sku, row.Currency, row.Quantity, row.Price, row.TaxRate}
				price, known := priced[factors]
				if !known {
					price = t.priceWith(factors)
					priced[factors] = price
				}
				price.Service, price.Customer, price.Name = t.ID, t.Customer, t.Name
				if !yield(Upcoming{price, periods}, nil) {
					return
				}
			}
		}
	}
}

func (h Horizon) check(ctx context.Context, q postgres.Querier) (err error) {
	if h.Days < 0 || h.Days > MaxPreviewDays {
		return fault.Invalid("days", "must be from 0 to %d", MaxPreviewDays)
	}
	if h.Customer != "" {
		_, err = customers.Get(ctx, q, h.Customer)
	}
	return err
}

// termOf returns as much of a term as dates its renewals.
func (r *Renewer) termOf(tx *postgres.Tx, row store.RenewingListRow, product catalog.Product) term {
	return term{
		Service: services.Service{
			ID: row.ID, Customer: row.CustomerID, Kind: product.Kind, Name: row.Name, SKU: row.Sku, Supplier: product.Supplier,
			Quantity: row.Quantity, Currency: row.Currency, Period: product.Period,
			BillingDay: row.BillingDay, PaidThrough: row.PaidThrough, ExpiresAt: postgres.Time(row.ExpiresAt),
		},
		product: product, terms: r.Orders.Suppliers.TermsFor(product.Supplier, product.Kind), settings: r.Settings, zone: tx.Zone,
	}
}

// periodsDueBy uses the term up.
func (t *term) periodsDueBy(through clock.Date) (periods []UpcomingPeriod) {
	for {
		due := clock.DateOf(t.renewsAt(), t.zone)
		if due.After(through) {
			return periods
		}
		end := t.Period.After(t.PaidThrough, 1, t.BillingDay)
		periods, t.PaidThrough = append(periods, UpcomingPeriod{due, t.PaidThrough, end}), end
	}
}

// priceFactors is all that a renewal's price depends on. Most services share
// theirs with many others. The decimals are PostgreSQL's text, to be comparable.
type priceFactors struct {
	sku               string
	currency          money.Currency
	quantity          int
	ownPrice, taxRate string
}

func (t *term) priceWith(factors priceFactors) UpcomingPrice {
	t.Price = money.New(decimal.RequireFromString(factors.ownPrice), t.Currency)
	t.customer.TaxRate = decimal.RequireFromString(factors.taxRate)
	draft, err := t.renewal(1)
	return UpcomingPrice{
		Kind: t.Kind, SKU: t.SKU, Supplier: t.Supplier, Quantity: draft.Quantity,
		Currency: t.Currency, Net: draft.Net, Tax: draft.Tax, Total: draft.Net.Add(draft.Tax), Unpriced: err != nil,
	}
}
