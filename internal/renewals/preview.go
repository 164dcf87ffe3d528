package renewals

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/wallet"
)

// MaxPreviewDays is the furthest that a preview looks.
const MaxPreviewDays = 366

// Horizon says whose renewals to preview, and how far ahead.
type Horizon struct {
	Customer id.Customer `query:"customer_id" maxLength:"64" doc:"Every customer if left out."`
	Days     int         `query:"days" minimum:"0" maximum:"366" default:"30"`
}

// UpcomingRenewal is an automatic renewal that has not been placed yet, at today's price.
type UpcomingRenewal struct {
	Service     id.Service     `json:"service_id"`
	Customer    id.Customer    `json:"customer_id"`
	Kind        catalog.Kind   `json:"kind" enum:"domain,number,licence"`
	Name        string         `json:"name"`
	SKU         string         `json:"sku"`
	Supplier    string         `json:"supplier"`
	DueOn       clock.Date     `json:"due_on" format:"date" doc:"The day on which it is placed. In the past if it is overdue."`
	PeriodStart clock.Date     `json:"period_start" format:"date"`
	PeriodEnd   clock.Date     `json:"period_end" format:"date"`
	Quantity    int            `json:"quantity"`
	Currency    money.Currency `json:"currency"`
	Net         money.Money    `json:"net"`
	Tax         money.Money    `json:"tax"`
	Total       money.Money    `json:"total"`
	Unpriced    bool           `json:"unpriced,omitempty" doc:"It has no price, so the amounts are zero and it will not be placed."`
}

func (u UpcomingRenewal) key() string {
	return fmt.Sprintf("%s %s %s", u.Customer, u.Service, u.PeriodStart)
}

// Upcoming streams the renewals that fall due within the horizon, overdue ones
// included, by customer, service and period. A renewal whose money is held
// already is left out.
func (r *Renewer) Upcoming(ctx context.Context, tx *postgres.Tx, horizon Horizon) iter.Seq2[UpcomingRenewal, error] {
	return r.upcomingAfter(ctx, tx, horizon, services.Position{})
}

func (r *Renewer) upcomingAfter(ctx context.Context, tx *postgres.Tx, horizon Horizon, after services.Position) iter.Seq2[UpcomingRenewal, error] {
	return func(yield func(UpcomingRenewal, error) bool) {
		through := tx.Today().AddDays(horizon.Days)
		err := horizon.check(ctx, tx)
		for after, more := after, true; more && err == nil; {
			var loaded []term
			loaded, err = r.renewing(ctx, tx, horizon.Customer, through, after)
			for _, t := range loaded {
				if !t.upcoming(through, yield) {
					return
				}
				after = services.Position{Customer: t.Customer, Service: t.ID}
			}
			more = len(loaded) == maxBatch
		}
		if err != nil {
			yield(UpcomingRenewal{}, err)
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

// renewing returns the next services that may be renewed by a date.
func (r *Renewer) renewing(ctx context.Context, tx *postgres.Tx, customer id.Customer, through clock.Date, after services.Position) ([]term, error) {
	lead := r.Settings.DomainLeadDays
	for supplier := range r.Orders.Suppliers {
		for _, kind := range kinds {
			lead = max(lead, int((r.Orders.Suppliers.TermsFor(supplier, kind).CutOff+cutOffMargin+drift)/day)+1)
		}
	}
	found, err := services.Renewing(ctx, tx, customer, through.AddDays(lead), after, maxBatch)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return r.load(ctx, tx, found)
}

// upcoming yields one service's renewals, and reports whether more are wanted.
func (t *term) upcoming(through clock.Date, yield func(UpcomingRenewal, error) bool) bool {
	if t.open.Action == catalog.Renew {
		t.PaidThrough = t.open.PeriodEnd
	}
	var next UpcomingRenewal
	for {
		due := clock.DateOf(t.renewsAt(), t.zone)
		if due.After(through) {
			return true
		}
		if next.Service == "" { // every period costs the same
			draft, err := t.renewal(1)
			next = UpcomingRenewal{
				Service: t.ID, Customer: t.Customer, Kind: t.Kind, Name: t.Name, SKU: t.SKU, Supplier: t.Supplier, Quantity: draft.Quantity,
				Currency: t.Currency, Net: draft.Net, Tax: draft.Tax, Total: draft.Net.Add(draft.Tax), Unpriced: err != nil,
			}
		}
		next.DueOn, next.PeriodStart, next.PeriodEnd = due, t.PaidThrough, t.Period.After(t.PaidThrough, 1, t.BillingDay)
		if !yield(next, nil) {
			return false
		}
		t.PaidThrough = next.PeriodEnd
	}
}

// List returns one page of what Upcoming streams.
func (r *Renewer) List(ctx context.Context, tx *postgres.Tx, horizon Horizon, request page.Request) (none page.Page[UpcomingRenewal], err error) {
	last, err := request.After()
	if err != nil {
		return none, err
	}
	var from services.Position
	if last != "" {
		parts := strings.Fields(last)
		if len(parts) != 3 {
			return none, page.ErrCursor
		}
		// Just short of the last page's service, which may have more periods.
		from = services.Position{Customer: id.Customer(parts[0]), Service: id.Service(parts[1][:len(parts[1])-1])}
	}
	var found []UpcomingRenewal
	for renewal, err := range r.upcomingAfter(ctx, tx, horizon, from) {
		if err != nil {
			return none, err
		}
		if renewal.key() > last {
			found = append(found, renewal)
		}
		if len(found) == request.Fetch() {
			break
		}
	}
	return page.Of(request, found, func(u UpcomingRenewal) UpcomingRenewal { return u }, UpcomingRenewal.key), nil
}

// RenewalTotal sums the upcoming renewals in one currency.
type RenewalTotal struct {
	Currency  money.Currency `json:"currency"`
	Renewals  int            `json:"renewals"`
	Unpriced  int            `json:"unpriced" doc:"How many of them have no price, and add nothing."`
	Net       money.Money    `json:"net"`
	Tax       money.Money    `json:"tax"`
	Total     money.Money    `json:"total"`
	Shortfall *money.Money   `json:"shortfall,omitempty" doc:"For one customer: what must be added to the wallet to pay for them all."`
}

// Totals sums what Upcoming streams, by currency.
func (r *Renewer) Totals(ctx context.Context, tx *postgres.Tx, horizon Horizon) ([]RenewalTotal, error) {
	sums := map[money.Currency]RenewalTotal{}
	for renewal, err := range r.Upcoming(ctx, tx, horizon) {
		if err != nil {
			return nil, err
		}
		sum := sums[renewal.Currency]
		sum.Currency, sum.Renewals = renewal.Currency, sum.Renewals+1
		sum.Net, sum.Tax, sum.Total = sum.Net.Add(renewal.Net), sum.Tax.Add(renewal.Tax), sum.Total.Add(renewal.Total)
		if renewal.Unpriced {
			sum.Unpriced++
		}
		sums[renewal.Currency] = sum
	}
	totals := slices.AppendSeq([]RenewalTotal{}, maps.Values(sums))
	slices.SortFunc(totals, func(a, b RenewalTotal) int { return cmp.Compare(a.Currency, b.Currency) })
	if horizon.Customer == "" || len(totals) == 0 {
		return totals, nil
	}
	funds, err := wallet.Get(ctx, tx, horizon.Customer)
	totals[0].Shortfall = new(greater(totals[0].Total.Sub(funds.Available), money.Zero(totals[0].Currency)))
	return totals, err
}
