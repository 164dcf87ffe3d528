package importer

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/services"
)

var serviceColumns = []tabular.Column{
	{Name: "external_id", Aliases: []string{"service id"}},
	{Name: "customer", Aliases: []string{"customer external id", "customer id"}},
	{Name: "sku"},
	{Name: "name"},
	{Name: "paid_through", Type: tabular.TypeDate, Aliases: []string{"due date", "next due date"}},
	{Name: "resource_id", Presence: tabular.Optional, Aliases: []string{"supplier id"}},
	{Name: "quantity", Type: tabular.TypeInteger, Presence: tabular.Optional, Aliases: []string{"seats"}},
	{Name: "price", Type: tabular.TypeAmount, Presence: tabular.Optional, Aliases: []string{"legacy price"}},
	{Name: "currency", Presence: tabular.Optional},
	{Name: "auto_renew", Type: tabular.TypeBool, Presence: tabular.Optional},
	{Name: "billing_day", Type: tabular.TypeInteger, Presence: tabular.Optional},
	{Name: "expires_at", Type: tabular.TypeDate, Presence: tabular.Optional, Aliases: []string{"expiry date"}},
	// Read only so that an export's cancelled services are not taken for live ones.
	{Name: "state", Presence: tabular.Optional, Aliases: []string{"status"}},
}

// serviceRow is a row, with the customer and the product that it names.
type serviceRow struct {
	tabular.Row
	customer customers.Customer
	product  catalog.Product
}

func (row serviceRow) entry(zone *time.Location) (entry[services.Service], error) {
	s := services.Service{
		ID: id.New[id.Service](), Customer: row.customer.ID, Currency: row.customer.Currency, State: services.Active,
		Kind: row.product.Kind, SKU: row.product.SKU, Supplier: row.product.Supplier, Period: row.product.Period,
		ResourceID: row.Text("resource_id"), PaidThrough: row.Date("paid_through"),
		AutoRenew: !row.Has("auto_renew") || row.Bool("auto_renew"),
	}
	if err := row.checkLabels(); err != nil {
		return entry[services.Service]{}, err
	}
	var nameErr, quantityErr, priceErr, dayErr error
	s.Name, nameErr = row.product.NormaliseName(row.Text("name"))
	s.Quantity, quantityErr = row.quantity()
	s.Price, priceErr = row.price()
	s.BillingDay, dayErr = row.billingDay(s.PaidThrough)

	said := facts{
		"customer": row.customer.ExternalID, "sku": s.SKU, "name": s.Name, "resource_id": s.ResourceID,
		"paid_through": s.PaidThrough.String(), "billing_day": strconv.Itoa(s.BillingDay),
		"quantity": strconv.Itoa(s.Quantity), "auto_renew": strconv.FormatBool(s.AutoRenew),
	}
	if row.Has("price") {
		said["price"] = s.Price.Text()
	}
	if row.Has("expires_at") {
		s.ExpiresAt, said["expires_at"] = row.Date("expires_at").Start(zone), row.Date("expires_at").String()
	}
	return entry[services.Service]{
		line: row.Line(), externalID: row.Text("external_id"), facts: said, amount: s.Price, made: string(s.ID), value: s,
	}, cmp.Or(nameErr, quantityErr, priceErr, dayErr)
}

func (row serviceRow) checkLabels() error {
	const longestID = 200
	for _, column := range []string{"external_id", "resource_id"} {
		if text := row.Text(column); utf8.RuneCountInString(text) > longestID || strings.ContainsFunc(text, unicode.IsControl) {
			return fault.Invalid(column, "must be one line of at most %d characters", longestID)
		}
	}
	switch {
	case row.customer.ID == "":
		return fault.Invalid("customer", "no customer has the external_id %.60q; import balances first", row.Text("customer"))
	case row.product.SKU == "":
		return fault.Invalid("sku", "there is no product %.64q; create the products first", row.Text("sku"))
	case row.Has("state") && !strings.EqualFold(row.Text("state"), string(services.Active)):
		return fault.Invalid("state", "is %.40q, and only active services are imported; remove the row, or mark it active", row.Text("state"))
	case row.Has("currency") && !strings.EqualFold(row.Text("currency"), string(row.customer.Currency)):
		return fault.Invalid("currency", "is %.10q, but the customer's wallet is in %s", row.Text("currency"), row.customer.Currency)
	case row.product.Kind != catalog.Domain && !row.Has("resource_id"):
		return fault.Invalid("resource_id", "is needed for a %s: it is the supplier's id for it", row.product.Kind)
	}
	return nil
}

// quantity has no default for a licence: a renewal would cut it to that many seats.
func (row serviceRow) quantity() (int, error) {
	if row.Has("quantity") {
		quantity := int(row.Integer("quantity"))
		return quantity, row.product.CheckQuantity(quantity)
	}
	if row.product.Kind == catalog.Licence {
		return 0, fault.Invalid("quantity", "is needed for a licence")
	}
	return 1, nil
}

// price is zero for a service that renews at its product's.
func (row serviceRow) price() (money.Money, error) {
	price, err := amount(row.Row, "price", row.customer.Currency)
	if err == nil && row.Has("price") && !price.IsPositive() {
		err = fault.Invalid("price", "must be more than zero; leave it empty for the product's price")
	}
	return price, err
}

func (row serviceRow) billingDay(due clock.Date) (int, error) {
	if !row.Has("billing_day") {
		return due.Day(), nil
	}
	const longestMonth = 31
	day := int(row.Integer("billing_day"))
	if day > longestMonth || due.AddMonths(0, day) != due {
		return 0, fault.Invalid("billing_day", "%d does not fit a paid_through of %s", day, due)
	}
	return day, nil
}
