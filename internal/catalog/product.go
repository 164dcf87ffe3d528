package catalog

import (
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// Product is a SKU of one kind, with its supplier and prices.
type Product struct {
	SKU           string      `json:"sku"`
	Kind          Kind        `json:"kind" enum:"domain,number,licence"`
	Supplier      string      `json:"supplier"`
	SupplierSKU   string      `json:"supplier_sku"`
	Period        Period      `json:"period" enum:"year,month"`
	TLD           string      `json:"tld,omitempty"`
	Country       string      `json:"country,omitempty"`
	Prices        []Price     `json:"prices"`
	MaxCost       *money.Cost `json:"max_cost,omitempty"`
	ReductionDays int         `json:"reduction_days"`
	OnSale        bool        `json:"on_sale"`
}

// Price is what a product sells for in one currency: net, per period and seat.
type Price struct {
	Currency money.Currency `json:"currency"`
	Purchase money.Money    `json:"purchase" doc:"The first period."`
	Renewal  money.Money    `json:"renewal" doc:"Each later period."`
	Transfer money.Money    `json:"transfer" doc:"The first period of a domain that is transferred in."`
}

// PriceIn returns the price in a currency, or refuses with no_price.
func (p Product) PriceIn(currency money.Currency) (Price, error) {
	for _, price := range p.Prices {
		if price.Currency == currency {
			return price, nil
		}
	}
	return Price{}, fault.Refused("no_price", "%s has no price in %s", p.SKU, currency)
}

// Net returns the list price of a purchase, transfer or renewal.
func (p Price) Net(action Action, periods, quantity int) money.Money {
	first := p.Renewal
	switch action {
	case Purchase:
		first = p.Purchase
	case Transfer:
		first = p.Transfer
	default:
	}
	return first.Add(p.Renewal.Times(periods - 1)).Times(quantity)
}

// Ceiling returns the most that the supplier may charge for an order that sells
// for net. A product with no max_cost is simply never sold at a loss.
func (p Product) Ceiling(periods, quantity int, net money.Money) *money.Cost {
	if p.MaxCost == nil {
		return &money.Cost{Money: net}
	}
	return &money.Cost{Money: p.MaxCost.Times(periods).Times(quantity)}
}

// CeilingFor returns the ceiling on buying one period of one seat, to compare
// with cost before a customer is known. It is nil if there is none to compare.
func (p Product) CeilingFor(cost *money.Cost) *money.Cost {
	if p.MaxCost != nil || cost == nil {
		return p.MaxCost
	}
	price, err := p.PriceIn(cost.Currency)
	if err != nil {
		return nil
	}
	return p.Ceiling(1, 1, price.Purchase)
}
