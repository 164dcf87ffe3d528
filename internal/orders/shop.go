package orders

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/upstream"
)

// PutProduct creates or changes a product of a configured supplier.
func (e *Engine) PutProduct(ctx context.Context, tx *postgres.Tx, by access.Decision, sku string, definition catalog.ProductDefinition) (catalog.Product, error) {
	product, err := definition.Parse(sku)
	if err != nil {
		return product, err
	}
	if _, configured := e.Suppliers[product.Supplier]; !configured {
		return product, fault.Invalid("supplier", "no supplier named %.64q is configured", product.Supplier)
	}
	return product, catalog.Put(ctx, tx, by, product)
}

// Appraise prices an item for a quote, after asking the supplier, where it can
// tell, whether the name can be had within the product's ceiling.
func (e *Engine) Appraise(ctx context.Context, item catalog.Item) (catalog.Quote, error) {
	wanted := NewOrder{Item: item}
	prices, err := loadPricing(ctx, e.DB, []NewOrder{wanted})
	if err != nil {
		return catalog.Quote{}, err
	}
	draft, err := prices.draft(wanted, time.Time{})
	if err != nil {
		return catalog.Quote{}, err
	}
	link, err := e.Suppliers.Find(draft.Product.Supplier)
	if err != nil {
		return catalog.Quote{}, err
	}
	taken, err := e.taken(ctx, draft.Product.Kind, []string{draft.Name})
	if err != nil {
		return catalog.Quote{}, err
	}

	offer := upstream.Offer{Available: !taken[draft.Name]}
	if pricer, ok := link.Adapter.(upstream.Pricer); ok && offer.Available {
		offer, err = pricer.Price(ctx, upstream.Request{
			Customer: draft.Customer, Action: draft.Action, Kind: draft.Product.Kind, SKU: draft.Product.SupplierSKU, Name: draft.Name,
			Period: draft.Product.Period, Periods: draft.Periods, Quantity: draft.Quantity, MaxCost: draft.MaxCost,
		})
		if errors.Is(err, upstream.ErrUnsupported) {
			offer, err = upstream.Offer{Available: true}, nil
		}
	}
	switch {
	case err != nil:
		return catalog.Quote{}, supplierFault(link.Name, err)
	case !offer.Available:
		return catalog.Quote{}, fault.Refused(upstream.CodeNotAvailable, "%s is not available", draft.Name)
	case offer.TooDear(draft.MaxCost):
		return catalog.Quote{}, fault.Refused(upstream.CodePriceChanged, "the supplier wants more for %s than this product allows", draft.Name)
	}
	line := catalog.Line{
		Customer: draft.Customer, SKU: draft.Product.SKU, Name: draft.Name, Action: draft.Action, Periods: draft.Periods, Quantity: draft.Quantity,
	}
	return draft.Product.Quote(line, prices.customers[draft.Customer])
}

// Availability is whether one name can be ordered. It reserves nothing.
type Availability struct {
	Name      string   `json:"name"`
	Available bool     `json:"available"`
	Premium   bool     `json:"premium,omitempty" doc:"The supplier wants more for it than the product allows, so it is not available."`
	Requires  []string `json:"requires,omitempty" doc:"The fields of details that an order must bring."`
}

// Search asks a product's supplier about one domain, or for up to limit numbers
// that contain some digits.
func (e *Engine) Search(ctx context.Context, sku, text string, limit int) ([]Availability, error) {
	product, err := catalog.Get(ctx, e.DB, sku)
	if err != nil {
		return nil, err
	}
	query := upstream.Query{Kind: product.Kind, SKU: product.SupplierSKU, Country: product.Country, Limit: limit}
	if query.Text, err = product.NormaliseSearch(text); err != nil {
		return nil, err
	}
	link, err := e.Suppliers.Find(product.Supplier)
	if err != nil {
		return nil, err
	}
	var offers []upstream.Offer
	err = upstream.ErrUnsupported
	if searcher, ok := link.Adapter.(upstream.Searcher); ok {
		offers, err = searcher.Search(ctx, query)
	}
	if err != nil {
		return nil, supplierFault(link.Name, err)
	}

	names := make([]string, len(offers))
	for i, offer := range offers {
		names[i] = offer.Name
	}
	taken, err := e.taken(ctx, product.Kind, names)
	found := make([]Availability, len(offers))
	for i, offer := range offers {
		dear := offer.TooDear(product.CeilingFor(offer.Cost))
		found[i] = Availability{
			Name: offer.Name, Available: offer.Available && product.OnSale && !dear && !taken[offer.Name], Premium: dear, Requires: offer.Requires,
		}
	}
	return found, err
}

// taken says which names are held or on order here.
func (e *Engine) taken(ctx context.Context, kind catalog.Kind, names []string) (map[string]bool, error) {
	open, err := Open(ctx, e.DB, names)
	if err != nil {
		return nil, err
	}
	live, err := services.Live(ctx, e.DB, names)
	taken := map[string]bool{}
	for _, name := range names {
		subject := services.Subject{Kind: kind, Name: name}
		taken[name] = open[subject].ID != "" || live[subject].ID != ""
	}
	return taken, err
}

// supplierFault words a failed question to a supplier for the storefront.
func supplierFault(supplier string, err error) error {
	switch result := upstream.FromError(err); {
	case fault.As(err) != nil:
		return err
	case errors.Is(err, upstream.ErrUnsupported):
		return fault.Refused("not_supported", "%s does not offer this; an order will show whether the name can be had", supplier)
	case result.Outcome == upstream.Refused:
		return fault.Refused(cmp.Or(result.Code, upstream.CodeNotAvailable), "%s", result.Message)
	default:
		return fault.New(fault.KindUnavailable, "supplier_unavailable", "%s did not answer (%s)", supplier, result.Code)
	}
}
