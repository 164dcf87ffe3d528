package catalog

import (
	"cmp"
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/catalog/internal/store"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// Limits on one order.
const (
	MaxYears = 10
	MaxSeats = 100_000
)

// QuoteLifetime is how long a quote's price holds.
const QuoteLifetime = 15 * time.Minute

// Item is what a customer wants to acquire.
type Item struct {
	Customer id.Customer `json:"customer_id"`
	SKU      string      `json:"sku" maxLength:"64"`
	Name     string      `json:"name" maxLength:"300" doc:"The domain, the phone number, or the domain that a licence is for."`
	Action   Action      `json:"action,omitempty" enum:"purchase,transfer" doc:"purchase if left out."`
	Periods  *int        `json:"periods,omitempty" minimum:"1" doc:"Years or months, as the product is sold; 1 if left out."`
	Quantity *int        `json:"quantity,omitempty" minimum:"1" doc:"Seats of a licence; 1 if left out."`
}

// Line is an Item made canonical, with its defaults filled in.
type Line struct {
	Customer id.Customer `json:"customer_id"`
	SKU      string      `json:"sku"`
	Name     string      `json:"name"`
	Action   Action      `json:"action" enum:"purchase,transfer"`
	Periods  int         `json:"periods"`
	Quantity int         `json:"quantity"`
}

// Quote is the price of a Line.
type Quote struct {
	ID id.Quote `json:"id"`
	Line
	Currency  money.Currency `json:"currency"`
	Net       money.Money    `json:"net"`
	Tax       money.Money    `json:"tax"`
	Total     money.Money    `json:"total"`
	ExpiresAt time.Time      `json:"expires_at"`
}

// Line checks an item against the product.
func (p Product) Line(item Item) (Line, error) {
	one := new(1)
	line := Line{
		Customer: item.Customer, SKU: p.SKU, Action: cmp.Or(item.Action, Purchase),
		Periods: *cmp.Or(item.Periods, one), Quantity: *cmp.Or(item.Quantity, one),
	}
	var err error
	if line.Name, err = p.NormaliseName(item.Name); err != nil {
		return Line{}, err
	}
	switch {
	case !line.Action.Acquires():
		return Line{}, fault.Invalid("action", "must be purchase or transfer")
	case line.Action == Transfer && p.Kind != Domain:
		return Line{}, fault.Invalid("action", "only a domain can be transferred")
	case line.Action == Transfer && line.Periods != 1:
		return Line{}, fault.Invalid("periods", "a transfer adds one year; renew afterwards for more")
	}
	return line, cmp.Or(p.CheckPeriods(line.Periods), p.CheckQuantity(line.Quantity))
}

// CheckPeriods refuses a term that cannot be bought in one order.
func (p Product) CheckPeriods(periods int) error {
	if most := MaxYears * Year.Months() / p.Period.Months(); periods < 1 || periods > most {
		return fault.Invalid("periods", "must be from 1 to %d %ss", most, p.Period)
	}
	return nil
}

// CheckQuantity refuses a number of seats that the product cannot have.
func (p Product) CheckQuantity(quantity int) error {
	switch {
	case p.Kind != Licence && quantity != 1:
		return fault.Invalid("quantity", "must be 1 for a %s", p.Kind)
	case quantity < 1 || quantity > MaxSeats:
		return fault.Invalid("quantity", "must be from 1 to %d", MaxSeats)
	}
	return nil
}

// Quote prices a line at today's list price. It has no ID until it is saved.
func (p Product) Quote(line Line, customer customers.Customer) (Quote, error) {
	price, err := p.PriceIn(customer.Currency)
	if err != nil {
		return Quote{}, err
	}
	net := price.Net(line.Action, line.Periods, line.Quantity)
	tax := customer.Tax(net)
	return Quote{Line: line, Currency: customer.Currency, Net: net, Tax: tax, Total: net.Add(tax)}, nil
}

// SaveQuote promises a quote's price for QuoteLifetime.
func SaveQuote(ctx context.Context, tx *postgres.Tx, quote Quote) (Quote, error) {
	quote.ID, quote.ExpiresAt = id.New[id.Quote](), tx.Now.Add(QuoteLifetime)
	return quote, store.New(tx).QuoteInsert(ctx, store.QuoteInsertParams{
		ID: quote.ID, CustomerID: quote.Customer, Sku: quote.SKU, Action: string(quote.Action), Name: quote.Name,
		Periods: quote.Periods, Quantity: quote.Quantity,
		Currency: quote.Currency, Net: quote.Net.Amount, Tax: quote.Tax.Amount, ExpiresAt: quote.ExpiresAt,
	})
}

// GetQuotes returns those of the quotes that exist, expired or not.
func GetQuotes(ctx context.Context, q postgres.Querier, ids []id.Quote) (map[id.Quote]Quote, error) {
	found := map[id.Quote]Quote{}
	if len(ids) == 0 {
		return found, nil
	}
	rows, err := store.New(q).QuoteGet(ctx, id.Strings(ids))
	for _, row := range rows {
		net, tax := money.New(row.Net, row.Currency), money.New(row.Tax, row.Currency)
		found[row.ID] = Quote{
			ID:       row.ID,
			Line:     Line{row.CustomerID, row.Sku, row.Name, Action(row.Action), row.Periods, row.Quantity},
			Currency: row.Currency, Net: net, Tax: tax, Total: net.Add(tax), ExpiresAt: row.ExpiresAt,
		}
	}
	return found, err
}

// PruneQuotes deletes the quotes that expired more than a month ago.
func PruneQuotes(ctx context.Context, db *postgres.DB) error {
	now, err := db.Now(ctx)
	if err != nil {
		return err
	}
	return postgres.Drain(func() (int64, error) { return store.New(db).QuotePrune(ctx, now.AddDate(0, -1, 0)) })
}
