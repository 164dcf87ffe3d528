package console

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

func (s *server) productPages() {
	s.page("/products", access.Read, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		list, err := catalog.List(ctx, tx, r.page())
		return show("products", "Products", list), err
	})
	s.form("/products/new", access.Administer, s.newProductForm)
	s.form("/products/{id}/edit", access.Administer, s.editProductForm)
}

func (s *server) newProductForm(context.Context, *postgres.Tx, *request) (form, error) {
	blank := catalog.Product{OnSale: true, ReductionDays: catalog.DefaultReductionDays}
	return form{
		Title: "Add product", Back: "/products", done: "The product was added.",
		About: "Its kind, supplier, period, TLD and country cannot change later. Prices are net, per period and seat.",
		Fields: append([]field{
			{Name: "sku", Label: "SKU", Narrow: true},
			{Name: "kind", Label: "Kind", Choices: choices(catalog.Domain, catalog.Number, catalog.Licence), Narrow: true},
			{Name: "supplier", Label: "Supplier", Choices: choices(slices.Sorted(maps.Keys(s.Orders.Suppliers))...), Narrow: true},
			{Name: "period", Label: "Period", Choices: choices(catalog.Year, catalog.Month), Narrow: true},
			{Name: "tld", Label: "TLD", Hint: "For a domain: com", Optional: true, Narrow: true},
			{Name: "country", Label: "Country", Hint: "For a number: GB", Optional: true, Narrow: true},
		}, termFields(blank)...),
		do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
			product := catalog.Product{
				SKU: in.get("sku"), Kind: catalog.Kind(in.get("kind")), Supplier: in.get("supplier"),
				Period: catalog.Period(in.get("period")), TLD: in.get("tld"), Country: in.get("country"),
			}
			switch _, err := catalog.Get(ctx, tx, product.SKU); {
			case err == nil:
				return fault.Invalid("sku", "this SKU exists already; edit it instead")
			case !fault.Is(err, fault.KindNotFound):
				return err
			}
			return s.putProduct(ctx, tx, in, product)
		},
	}, nil
}

func (s *server) editProductForm(ctx context.Context, tx *postgres.Tx, r *request) (form, error) {
	product, err := catalog.Get(ctx, tx, named[string](r))
	return form{
		Title: "Change product", Back: "/products", subject: product.SKU, done: "The product was saved.",
		About:  "Prices are net, per period and seat. They apply to orders and renewals from now on. Empty a line to drop its currency.",
		Facts:  []fact{{"SKU", product.SKU}, {"Kind", words(string(product.Kind))}, {"Supplier", product.Supplier}, {"Period", words(string(product.Period))}},
		Fields: termFields(product),
		do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
			return s.putProduct(ctx, tx, in, product)
		},
	}, err
}

// termFields returns the inputs for what may change, with a spare line for another currency.
func termFields(product catalog.Product) []field {
	var ceiling, ceilingCurrency string
	if product.MaxCost != nil {
		ceiling, ceilingCurrency = product.MaxCost.Text(), string(product.MaxCost.Currency)
	}
	fields := []field{
		{Name: "on_sale", Label: "On sale", Value: strconv.FormatBool(product.OnSale), Choices: []choice{{"true", "Yes"}, {"false", "No: renewals only"}}, Narrow: true},
		{Name: "supplier_sku", Label: "Supplier's SKU", Value: product.SupplierSKU, Optional: true, Narrow: true},
		{Name: "reduction_days", Label: "Seat return days", Value: strconv.Itoa(product.ReductionDays), Narrow: true},
		{Name: "max_cost.amount", Label: "Cost ceiling", Value: ceiling, Hint: "Empty means the net price.", Optional: true, Narrow: true, NewLine: true},
		{Name: "max_cost.currency", Label: "Its currency", Value: ceilingCurrency, Optional: true, Narrow: true},
	}
	for line := range len(product.Prices) + 1 {
		var values [4]string
		if line < len(product.Prices) {
			price := product.Prices[line]
			values = [4]string{string(price.Currency), price.Purchase.Text(), price.Renewal.Text(), price.Transfer.Text()}
		}
		for i, part := range []string{"currency", "purchase", "renewal", "transfer"} {
			fields = append(fields, field{Name: priceField(line, part), Label: words(part), Value: values[i], Optional: true, Narrow: true, NewLine: i == 0})
		}
	}
	return fields
}

func priceField(line int, part string) string { return fmt.Sprintf("prices[%d].%s", line, part) }

// putProduct saves the fixed parts of product with the terms that were typed.
func (s *server) putProduct(ctx context.Context, tx *postgres.Tx, in *submission, product catalog.Product) error {
	days, err := strconv.Atoi(in.get("reduction_days"))
	if err != nil {
		return fault.Invalid("reduction_days", "must be a whole number")
	}
	definition := catalog.ProductDefinition{
		Kind: product.Kind, Supplier: product.Supplier, Period: product.Period, TLD: product.TLD, Country: product.Country,
		SupplierSKU: in.get("supplier_sku"), MaxCost: in.cost("max_cost"), ReductionDays: &days, OnSale: new(in.get("on_sale") == "true"),
	}
	var lines []int // of the form, for each price
	for line := range len(product.Prices) + 1 {
		price := catalog.PriceDefinition{
			Currency: in.get(priceField(line, "currency")), Purchase: in.get(priceField(line, "purchase")),
			Renewal: in.get(priceField(line, "renewal")), Transfer: in.get(priceField(line, "transfer")),
		}
		if price != (catalog.PriceDefinition{}) {
			definition.Prices, lines = append(definition.Prices, price), append(lines, line)
		}
	}
	_, err = s.Orders.PutProduct(ctx, tx, in.by, product.SKU, definition)
	if problem := fault.As(err); problem != nil {
		var position int
		var part string
		if n, _ := fmt.Sscanf(problem.Field, "prices[%d].%s", &position, &part); n == 2 {
			return fault.Invalid(priceField(lines[position], part), "%s", problem.Message)
		}
	}
	return err
}
