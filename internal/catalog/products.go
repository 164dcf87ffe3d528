package catalog

import (
	"context"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// Put creates a product or replaces its prices and limits. What its services
// rely on cannot change: that takes a new SKU.
func Put(ctx context.Context, tx *postgres.Tx, by access.Decision, product Product) error {
	queries := store.New(tx)
	row := store.ProductUpsertParams{
		Sku: product.SKU, Kind: string(product.Kind), Supplier: product.Supplier, SupplierSku: product.SupplierSKU,
		Period: string(product.Period), Tld: product.TLD, Country: product.Country,
		ReductionDays: product.ReductionDays, OnSale: product.OnSale,
	}
	if product.MaxCost != nil {
		row.MaxCost, row.CostCurrency = decimal.NewNullDecimal(product.MaxCost.Amount), product.MaxCost.Currency
	}
	fixed, err := queries.ProductUpsert(ctx, row)
	if err != nil {
		return err
	}
	for _, field := range [][3]string{
		{"kind", fixed.Kind, row.Kind}, {"supplier", fixed.Supplier, row.Supplier}, {"period", fixed.Period, row.Period},
		{"tld", fixed.Tld, row.Tld}, {"country", fixed.Country, row.Country},
	} {
		if name, stored, given := field[0], field[1], field[2]; stored != given {
			return fault.Invalid(name, "is %q for %s and cannot change, as services may rely on it; use a new SKU", stored, product.SKU)
		}
	}

	if err := queries.PriceDelete(ctx, product.SKU); err != nil {
		return err
	}
	for _, price := range product.Prices {
		err := queries.PriceInsert(ctx, store.PriceInsertParams{
			Sku: product.SKU, Currency: price.Currency,
			Purchase: price.Purchase.Amount, Renewal: price.Renewal.Amount, Transfer: price.Transfer.Amount,
		})
		if err != nil {
			return err
		}
	}
	return access.Audit(ctx, tx, by, "product.put", product.SKU)
}

// Get returns one product.
func Get(ctx context.Context, q postgres.Querier, sku string) (Product, error) {
	found, err := GetAll(ctx, q, []string{sku})
	if err == nil && len(found) == 0 {
		err = fault.NotFound("product", sku)
	}
	return found[sku], err
}

// GetAll returns those of the products that exist.
func GetAll(ctx context.Context, q postgres.Querier, skus []string) (map[string]Product, error) {
	rows, err := store.New(q).ProductGet(ctx, skus)
	found := map[string]Product{}
	for _, row := range rows {
		product, seen := found[row.Product.Sku]
		if !seen {
			product = productFromRow(row.Product)
		}
		if row.Purchase.Valid {
			in := row.Currency
			product.Prices = append(product.Prices, Price{
				Currency: in, Purchase: money.New(row.Purchase.Decimal, in),
				Renewal: money.New(row.Renewal.Decimal, in), Transfer: money.New(row.Transfer.Decimal, in),
			})
		}
		found[product.SKU] = product
	}
	return found, err
}

func productFromRow(row store.Product) Product {
	product := Product{
		SKU: row.Sku, Kind: Kind(row.Kind), Supplier: row.Supplier, SupplierSKU: row.SupplierSku, Period: Period(row.Period),
		TLD: row.Tld, Country: row.Country, Prices: []Price{}, ReductionDays: row.ReductionDays, OnSale: row.OnSale,
	}
	if row.MaxCost.Valid {
		product.MaxCost = &money.Cost{Money: money.New(row.MaxCost.Decimal, row.CostCurrency)}
	}
	return product
}

// List returns products by SKU.
func List(ctx context.Context, q postgres.Querier, request page.Request) (page.Page[Product], error) {
	after, err := request.After()
	if err != nil {
		return page.Page[Product]{}, err
	}
	skus, err := store.New(q).ProductListSKUs(ctx, store.ProductListSKUsParams{After: after, RowLimit: request.Fetch()})
	if err != nil {
		return page.Page[Product]{}, err
	}
	found, err := GetAll(ctx, q, skus)
	return page.Of(request, skus, func(sku string) Product { return found[sku] }, func(p Product) string { return p.SKU }), err
}
