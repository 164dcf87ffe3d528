package catalog

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/nyaruka/phonenumbers"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// ProductDefinition is a product as an administrator writes it.
type ProductDefinition struct {
	Kind          Kind              `json:"kind" enum:"domain,number,licence"`
	Supplier      string            `json:"supplier" doc:"The name of a configured supplier."`
	SupplierSKU   string            `json:"supplier_sku,omitempty" maxLength:"100" doc:"What the supplier calls it; the SKU if left out."`
	Period        Period            `json:"period" enum:"year,month"`
	TLD           string            `json:"tld,omitempty" doc:"For a domain." example:"com"`
	Country       string            `json:"country,omitempty" doc:"For a number: ISO 3166-1 alpha-2." example:"GB"`
	Prices        []PriceDefinition `json:"prices" maxItems:"200" doc:"Net, per period and seat."`
	MaxCost       *money.CostText   `json:"max_cost,omitempty" doc:"The most that the supplier may charge, per period and seat. If left out, an order's own net price."`
	ReductionDays *int              `json:"reduction_days,omitempty" minimum:"0" maximum:"366" doc:"For how many days into a period seats may be given back for a credit; 7 if left out."`
	OnSale        *bool             `json:"on_sale,omitempty" doc:"False stops new purchases; renewals go on. True if left out."`
}

// PriceDefinition is a Price as an administrator writes it.
type PriceDefinition struct {
	Currency string `json:"currency" example:"EUR"`
	Purchase string `json:"purchase" example:"12.00"`
	Renewal  string `json:"renewal" example:"14.00"`
	Transfer string `json:"transfer,omitempty" doc:"The purchase price if left out."`
}

// DefaultReductionDays is the window that licence suppliers commonly refund within.
const DefaultReductionDays = 7

var skuPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,63}$`)

// Parse checks the definition and returns the product.
func (d ProductDefinition) Parse(sku string) (Product, error) {
	product := Product{
		SKU: sku, Kind: d.Kind, Supplier: d.Supplier, SupplierSKU: cmp.Or(d.SupplierSKU, sku), Period: d.Period,
		ReductionDays: *cmp.Or(d.ReductionDays, new(DefaultReductionDays)), OnSale: d.OnSale == nil || *d.OnSale,
	}
	var err error
	switch {
	case !skuPattern.MatchString(sku):
		err = fault.Invalid("sku", "must be 1 to 64 letters, digits, dots, colons, hyphens or underscores")
	case d.Kind != Domain && d.Kind != Number && d.Kind != Licence:
		err = fault.Invalid("kind", "must be domain, number or licence")
	case d.Period != Year && d.Period != Month:
		err = fault.Invalid("period", "must be year or month")
	case d.Kind == Domain && d.Period != Year:
		err = fault.Invalid("period", "a domain is sold by the year")
	case (d.Kind == Domain) != (d.TLD != ""):
		err = fault.Invalid("tld", "is needed for a domain, and for nothing else")
	case (d.Kind == Number) != (d.Country != ""):
		err = fault.Invalid("country", "is needed for a number, and for nothing else")
	case product.ReductionDays < 0 || product.ReductionDays > 366:
		err = fault.Invalid("reduction_days", "must be from 0 to 366")
	case d.Kind == Domain:
		product.TLD, err = toASCII("tld", strings.TrimPrefix(d.TLD, "."))
	case d.Kind == Number:
		product.Country = strings.ToUpper(d.Country)
		if phonenumbers.GetCountryCodeForRegion(product.Country) == 0 {
			err = fault.Invalid("country", "%.10q is not an ISO 3166-1 code, like GB or US", d.Country)
		}
	}
	if err != nil {
		return Product{}, err
	}
	if d.MaxCost != nil {
		if product.MaxCost, err = d.MaxCost.Parse("max_cost"); err != nil {
			return Product{}, err
		}
	}

	product.Prices = make([]Price, 0, len(d.Prices))
	for i, written := range d.Prices {
		field := "prices[" + strconv.Itoa(i) + "]."
		price, err := written.parse(field)
		if err != nil {
			return Product{}, err
		}
		if _, err := product.PriceIn(price.Currency); err == nil {
			return Product{}, fault.Invalid(field+"currency", "%s is listed twice", price.Currency)
		}
		product.Prices = append(product.Prices, price)
	}
	return product, nil
}

func (d PriceDefinition) parse(field string) (price Price, err error) {
	if price.Currency, err = money.ParseCurrency(field+"currency", d.Currency); err != nil {
		return Price{}, err
	}
	if price.Purchase, err = money.ParsePositive(field+"purchase", d.Purchase, price.Currency); err != nil {
		return Price{}, err
	}
	if price.Renewal, err = money.ParsePositive(field+"renewal", d.Renewal, price.Currency); err != nil {
		return Price{}, err
	}
	price.Transfer, err = money.ParsePositive(field+"transfer", cmp.Or(d.Transfer, d.Purchase), price.Currency)
	return price, err
}
