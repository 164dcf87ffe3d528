package reports

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/renewals"
)

// The sorts of row in a forecast.
const (
	renewalLine  = "renewal"
	customerLine = "customer"
	supplierLine = "supplier"
)

// Forecast returns the report of what a renewer will do.
func Forecast(renewer *renewals.Renewer) Report {
	return Report{
		Name:        "forecast",
		Description: "The automatic renewals that fall due, the customers who cannot pay for theirs, and the balance that each supplier needs against what is there.",
		Params:      []Param{{Kind: ParamDays}, {Kind: ParamOnly, Choices: []string{renewalLine, customerLine, supplierLine}}},
		Columns: slices.Concat(
			columns(tabular.TypeText, "line", "customer_id", "supplier", "name"),
			columns(tabular.TypeDate, "due_on"),
			columns(tabular.TypeInteger, "renewals"),
			columns(tabular.TypeText, "currency"),
			columns(tabular.TypeAmount, "needed", "available", "shortfall"),
			columns(tabular.TypeText, "service_id", "note")),
		Rows: func(ctx context.Context, run *Run) error { return forecastRows(ctx, run, renewer) },
	}
}

// need is what some renewals will take, from a wallet or from an account at a supplier.
type need struct {
	first    clock.Date
	renewals int
	amount   decimal.Decimal
}

func (n need) plus(more need) need {
	if n.renewals == 0 || more.first.Before(n.first) {
		n.first = more.first
	}
	return need{n.first, n.renewals + more.renewals, n.amount.Add(more.amount)}
}

// needOf returns what a service's renewals take, if each takes an amount.
func needOf(service renewals.Upcoming, each money.Money) need {
	return need{service.Periods[0].DueOn, len(service.Periods), each.Times(len(service.Periods)).Amount}
}

// forecastLine is a row of any sort.
type forecastLine struct {
	need
	sort, supplier, name, note string
	customer                   id.Customer
	service                    id.Service
	currency                   money.Currency
	unknown                    bool // the amount is
	available                  decimal.NullDecimal
}

func (l forecastLine) write(run *Run) error {
	return l.writeEach(run, renewals.UpcomingPeriod{DueOn: l.first})
}

// writeEach writes the line once for each period.
func (l forecastLine) writeEach(run *Run, periods ...renewals.UpcomingPeriod) error {
	if run.Only != "" && run.Only != l.sort {
		return nil
	}
	needed := decimal.NullDecimal{Decimal: l.amount, Valid: !l.unknown}
	shortfall := decimal.NullDecimal{Valid: needed.Valid && l.available.Valid}
	if shortfall.Valid {
		shortfall.Decimal = decimal.Max(decimal.Zero, l.amount.Sub(l.available.Decimal))
	}
	const dueOn = 4
	cells := []tabular.Cell{
		text(l.sort), text(l.customer), text(l.supplier), text(l.name), dueOn: {}, tabular.Integer(int64(l.renewals)),
		text(l.currency), amountIfKnown(needed, l.currency), amountIfKnown(l.available, l.currency), amountIfKnown(shortfall, l.currency),
		text(l.service), text(l.note),
	}
	for _, period := range periods {
		cells[dueOn] = tabular.Date(period.DueOn)
		if err := run.Row(cells...); err != nil {
			return err
		}
	}
	return nil
}

func forecastRows(ctx context.Context, run *Run, renewer *renewals.Renewer) error {
	costs, err := newSupplierNeeds(ctx, run)
	if err != nil {
		return err
	}
	count, total, bills := 0, Totals{}, map[id.Customer]need{}
	for service, err := range renewer.Upcoming(ctx, run.Tx, renewals.Horizon{Days: run.Days}) {
		if err != nil {
			return err
		}
		line := forecastLine{
			need: need{renewals: 1, amount: service.Total.Amount},
			sort: renewalLine, customer: service.Customer, supplier: service.Supplier, name: service.Name, service: service.Service,
			currency: service.Currency, unknown: service.Unpriced,
		}
		count += len(service.Periods)
		if service.Unpriced {
			line.note = "It has no price, so it will not be placed."
		} else {
			bill := needOf(service, service.Total)
			bills[service.Customer] = bills[service.Customer].plus(bill)
			total.Add(money.New(bill.amount, service.Currency))
			costs.add(service)
		}
		if err := line.writeEach(run, service.Periods...); err != nil {
			return err
		}
	}
	run.Note("Renewals due: %d, for %s.", count, total)
	if err := shortCustomers(ctx, run, bills); err != nil {
		return err
	}
	run.Note("Domains are taken to renew %d days early.", renewer.Settings.DomainLeadDays)
	return costs.write(ctx, run)
}

const shortQuery = `
SELECT c.id, c.name, w.currency, w.balance - w.held, w.frozen
FROM unnest(@customers::text[], @amounts::numeric[]) b (customer_id, amount)
JOIN wallets w ON w.customer_id = b.customer_id
JOIN customers c ON c.id = b.customer_id
WHERE w.frozen OR w.balance - w.held < b.amount
ORDER BY c.id`

func shortCustomers(ctx context.Context, run *Run, bills map[id.Customer]need) error {
	var (
		payers  []string
		amounts []decimal.Decimal
	)
	for customer, bill := range bills {
		payers, amounts = append(payers, string(customer)), append(amounts, bill.amount)
	}
	type funds struct {
		Customer  id.Customer
		Name      string
		Currency  money.Currency
		Available decimal.Decimal
		Frozen    bool
	}
	var count int
	err := Each(ctx, run, shortQuery, pgx.NamedArgs{"customers": payers, "amounts": amounts}, func(f funds) error {
		count++
		line := forecastLine{
			need: bills[f.Customer], sort: customerLine, customer: f.Customer, name: f.Name,
			currency: f.Currency, available: decimal.NewNullDecimal(f.Available),
		}
		if f.Frozen {
			line.note = "The wallet is frozen."
		}
		return line.write(run)
	})
	run.Note("Customers who cannot pay: %d.", count)
	return err
}
