package orders

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/upstream"
)

// NewOrder is a storefront's order for something that the customer does not have yet.
type NewOrder struct {
	catalog.Item
	QuoteID  id.Quote        `json:"quote_id,omitempty" doc:"Buy at this quote's price."`
	MaxTotal *string         `json:"max_total,omitempty" doc:"Refuse with price_changed if the total, tax included, is above this."`
	Details  catalog.Details `json:"details,omitzero"`

	IdempotencyKey string `json:"-"`
}

// Accept prices new orders and places them.
func (e *Engine) Accept(ctx context.Context, tx *postgres.Tx, wanted []NewOrder) ([]Placed, error) {
	prices, err := loadPricing(ctx, tx, wanted)
	if err != nil {
		return nil, err
	}
	results := make([]Placed, len(wanted))
	drafted, names := make([]Draft, len(wanted)), make([]string, len(wanted))
	for i, order := range wanted {
		drafted[i], results[i].Err = prices.draft(order, tx.Now)
		names[i] = drafted[i].Name
	}
	adopted, err := AdoptionsOn(ctx, tx, names...)
	if errors.Is(err, pauses.ErrRecovering) {
		return slices.Repeat([]Placed{{Err: err}}, len(wanted)), nil
	}
	if err != nil {
		return nil, err
	}

	var drafts []Draft
	var positions []int
	for i, draft := range drafted {
		original, err := adopted.Claim(ctx, tx, draft.IdempotencyKey, func(o Order) bool {
			return o.Action.Acquires() && o.Customer == draft.Customer && o.SKU == draft.Product.SKU && o.Name == draft.Name
		})
		switch {
		case err != nil:
			return nil, err
		case original.ID != "":
			results[i] = Placed{Order: original}
		case results[i].Err == nil:
			drafts, positions = append(drafts, draft), append(positions, i)
		}
	}
	placed, err := e.place(ctx, tx, drafts)
	for n, result := range placed {
		results[positions[n]] = result
	}
	return results, err
}

// pricing is what some new orders refer to.
type pricing struct {
	customers map[id.Customer]customers.Customer
	products  map[string]catalog.Product
	quotes    map[id.Quote]catalog.Quote
}

func loadPricing(ctx context.Context, q postgres.Querier, wanted []NewOrder) (p pricing, err error) {
	var (
		buyers []id.Customer
		skus   []string
		quotes []id.Quote
	)
	for _, order := range wanted {
		buyers, skus = append(buyers, order.Customer), append(skus, order.SKU)
		if order.QuoteID != "" {
			quotes = append(quotes, order.QuoteID)
		}
	}
	if p.customers, err = customers.GetAll(ctx, q, buyers); err != nil {
		return p, err
	}
	if p.products, err = catalog.GetAll(ctx, q, skus); err != nil {
		return p, err
	}
	p.quotes, err = catalog.GetQuotes(ctx, q, quotes)
	return p, err
}

// draft checks and prices one order. What is malformed is found before what is
// merely refused, because a refusal is stored under the order's key.
func (p pricing) draft(order NewOrder, now time.Time) (Draft, error) {
	customer, known := p.customers[order.Customer]
	if !known {
		return Draft{}, fault.Invalid("customer_id", "there is no customer %.60q", order.Customer)
	}
	product, known := p.products[order.SKU]
	if !known {
		return Draft{}, fault.Invalid("sku", "there is no product %q", order.SKU)
	}
	line, err := product.Line(order.Item)
	if err != nil {
		return Draft{}, err
	}
	details, err := order.Details.Normalise(product.Kind, line.Action)
	if err != nil {
		return Draft{}, err
	}
	limit, err := ParseMaxTotal(order.MaxTotal, customer.Currency)
	if err != nil {
		return Draft{}, err
	}

	quote, known := p.quotes[order.QuoteID]
	switch {
	case order.QuoteID == "":
		quote, err = product.Quote(line, customer)
	case !known:
		err = fault.Invalid("quote_id", "there is no quote %.60q", order.QuoteID)
	case quote.Line != line:
		err = fault.Invalid("quote_id", "is for another order: %s of %s (%s), %d period(s), quantity %d, for %s",
			quote.Action, quote.Name, quote.SKU, quote.Periods, quote.Quantity, quote.Customer)
	case now.After(quote.ExpiresAt):
		err = fault.Refused("quote_expired", "the quote expired at %s; ask for a new one", quote.ExpiresAt.Format(time.RFC3339))
	}
	// A repeat that can no longer be priced must still find its adopted order.
	asked := Draft{Customer: customer.ID, Product: product, Name: line.Name, IdempotencyKey: order.IdempotencyKey}
	switch {
	case err != nil:
		return asked, err
	case !product.OnSale:
		return asked, fault.Refused(upstream.CodeNotAvailable, "%s is not on sale", product.SKU)
	}
	return Draft{
		Action: line.Action, Customer: customer.ID, Product: product, Name: line.Name,
		Periods: line.Periods, Quantity: line.Quantity, Details: details, Net: quote.Net, Tax: quote.Tax,
		MaxCost: product.Ceiling(line.Periods, line.Quantity, quote.Net), IdempotencyKey: order.IdempotencyKey,
		PeriodNets: purchaseNets(product, quote),
	}, limit.Check(quote.Total)
}

// MaxTotal is the most that a caller has agreed to pay. The zero value agrees to anything.
type MaxTotal struct{ limit *money.Money }

// ParseMaxTotal reads an optional max_total field.
func ParseMaxTotal(text *string, currency money.Currency) (MaxTotal, error) {
	if text == nil {
		return MaxTotal{}, nil
	}
	limit, err := money.ParsePositive("max_total", *text, currency)
	return MaxTotal{&limit}, err
}

// Check refuses a total above the limit with price_changed.
func (m MaxTotal) Check(total money.Money) error {
	if m.limit != nil && total.Cmp(*m.limit) > 0 {
		return fault.Refused(upstream.CodePriceChanged, "the total is %s, above the max_total of %s", total, m.limit)
	}
	return nil
}
