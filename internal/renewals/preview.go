package renewals

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

// UpcomingRenewal is an automatic renewal that has not been placed yet, at today's price.
type UpcomingRenewal struct {
	UpcomingPrice
	UpcomingPeriod
}

func (u UpcomingRenewal) key() string {
	return fmt.Sprintf("%s %s %s", u.Customer, u.Service, u.PeriodStart)
}

// List returns one page of what Upcoming streams.
func (r *Renewer) List(ctx context.Context, tx *postgres.Tx, horizon Horizon, request page.Request) (none page.Page[UpcomingRenewal], err error) {
	last, err := request.After()
	if err != nil {
		return none, err
	}
	var from position
	if last != "" {
		parts := strings.Fields(last)
		if len(parts) != 3 {
			return none, page.ErrCursor
		}
		// Just short of the last page's service, which may have more periods.
		from = position{customer: id.Customer(parts[0]), service: id.Service(parts[1][:len(parts[1])-1])}
	}
	var found []UpcomingRenewal
	for service, err := range r.upcomingIn(tx, horizon, r.renewing(ctx, tx, horizon, from)) {
		if err != nil {
			return none, err
		}
		for _, period := range service.Periods {
			if renewal := (UpcomingRenewal{service.UpcomingPrice, period}); renewal.key() > last && len(found) < request.Fetch() {
				found = append(found, renewal)
			}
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
	for service, err := range r.Upcoming(ctx, tx, horizon) {
		if err != nil {
			return nil, err
		}
		sum, count := sums[service.Currency], len(service.Periods)
		sum.Currency, sum.Renewals = service.Currency, sum.Renewals+count
		sum.Net, sum.Tax = sum.Net.Add(service.Net.Times(count)), sum.Tax.Add(service.Tax.Times(count))
		sum.Total = sum.Net.Add(sum.Tax)
		if service.Unpriced {
			sum.Unpriced += count
		}
		sums[service.Currency] = sum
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
