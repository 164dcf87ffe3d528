// Package customers holds who buys from the reseller.
package customers

import (
	"context"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/customers/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// Customer buys from the reseller, in one currency.
type Customer struct {
	ID         id.Customer     `json:"id"`
	ExternalID string          `json:"external_id"`
	Name       string          `json:"name"`
	Currency   money.Currency  `json:"currency"`
	TaxRate    decimal.Decimal `json:"tax_rate" doc:"A percentage."`
	CreatedAt  time.Time       `json:"created_at"`
}

// Tax returns the tax on an order's whole net amount, rounded half up.
func (c Customer) Tax(net money.Money) money.Money { return net.Percent(c.TaxRate) }

// NewCustomer is a customer as the storefront describes one.
type NewCustomer struct {
	ExternalID string `json:"external_id" doc:"The storefront's own id for this customer. Unique."`
	Name       string `json:"name"`
	Currency   string `json:"currency" doc:"ISO 4217. It never changes." example:"EUR"`
	TaxRate    string `json:"tax_rate,omitempty" doc:"A percentage; 0 if left out." example:"21"`
}

// Parse checks the description and returns the customer to be, with an id.
func (n NewCustomer) Parse() (Customer, error) {
	customer := Customer{ID: id.New[id.Customer](), ExternalID: n.ExternalID, Name: n.Name}
	if err := checkText("external_id", n.ExternalID); err != nil {
		return Customer{}, err
	}
	if err := checkText("name", n.Name); err != nil {
		return Customer{}, err
	}
	var err error
	if customer.Currency, err = money.ParseCurrency("currency", n.Currency); err != nil {
		return Customer{}, err
	}
	if n.TaxRate != "" {
		customer.TaxRate, err = parseTaxRate(n.TaxRate)
	}
	return customer, err
}

func checkText(field, text string) error {
	const longest = 200
	switch {
	case strings.TrimSpace(text) == "":
		return fault.Invalid(field, "must not be blank")
	case utf8.RuneCountInString(text) > longest:
		return fault.Invalid(field, "is longer than %d characters", longest)
	case strings.ContainsFunc(text, unicode.IsControl):
		return fault.Invalid(field, "must not hold line breaks or other control characters")
	}
	return nil
}

func parseTaxRate(text string) (decimal.Decimal, error) {
	rate, err := money.ParseDecimal("tax_rate", text)
	if err == nil && (rate.IsNegative() || rate.GreaterThan(decimal.NewFromInt(100))) {
		return rate, fault.Invalid("tax_rate", "must be a percentage from 0 to 100, not %s", text)
	}
	return rate, err
}

// Insert stores parsed customers, or refuses with external_id_taken. Each needs
// a wallet, so callers use wallet.Enrol.
func Insert(ctx context.Context, tx *postgres.Tx, all []Customer) error {
	rows := store.CustomerInsertParams{CreatedAt: tx.Now}
	for i, customer := range all {
		all[i].CreatedAt = tx.Now
		rows.Ids = append(rows.Ids, string(customer.ID))
		rows.ExternalIds = append(rows.ExternalIds, customer.ExternalID)
		rows.Names = append(rows.Names, customer.Name)
		rows.Currencies = append(rows.Currencies, string(customer.Currency))
		rows.TaxRates = append(rows.TaxRates, customer.TaxRate)
	}
	err := store.New(tx).CustomerInsert(ctx, rows)
	if postgres.Violates(err, "customers_external_id") {
		return fault.Refused("external_id_taken", "a customer already has this external_id; look them up by it")
	}
	return err
}

// CustomerChange names the fields to change.
type CustomerChange struct {
	Name    *string `json:"name,omitempty"`
	TaxRate *string `json:"tax_rate,omitempty" doc:"Applies to orders accepted from now on."`
}

// Update changes a customer.
func Update(ctx context.Context, tx *postgres.Tx, customerID id.Customer, change CustomerChange) (Customer, error) {
	queries := store.New(tx)
	row, err := queries.CustomerLock(ctx, customerID)
	if err != nil {
		return Customer{}, postgres.OrNotFound(err, "customer", customerID)
	}
	if change.Name != nil {
		if err := checkText("name", *change.Name); err != nil {
			return Customer{}, err
		}
		row.Name = *change.Name
	}
	if change.TaxRate != nil {
		if row.TaxRate, err = parseTaxRate(*change.TaxRate); err != nil {
			return Customer{}, err
		}
	}
	return Customer(row), queries.CustomerUpdate(ctx, store.CustomerUpdateParams{ID: row.ID, Name: row.Name, TaxRate: row.TaxRate})
}

// Get returns one customer.
func Get(ctx context.Context, q postgres.Querier, customerID id.Customer) (Customer, error) {
	found, err := GetAll(ctx, q, []id.Customer{customerID})
	if err == nil && len(found) == 0 {
		err = fault.NotFound("customer", customerID)
	}
	return found[customerID], err
}

// GetAll returns those of the customers that exist.
func GetAll(ctx context.Context, q postgres.Querier, ids []id.Customer) (map[id.Customer]Customer, error) {
	rows, err := store.New(q).CustomerGet(ctx, id.Strings(ids))
	found := make(map[id.Customer]Customer, len(rows))
	for _, row := range rows {
		found[row.ID] = Customer(row)
	}
	return found, err
}

// ByExternalID returns the customers that have the given external ids.
func ByExternalID(ctx context.Context, q postgres.Querier, externalIDs []string) (map[string]Customer, error) {
	rows, err := store.New(q).CustomerGetByExternalID(ctx, externalIDs)
	found := make(map[string]Customer, len(rows))
	for _, row := range rows {
		found[row.ExternalID] = Customer(row)
	}
	return found, err
}

// List returns customers, newest first; with an externalID, only the one that has it.
func List(ctx context.Context, q postgres.Querier, externalID string, request page.Request) (page.Page[Customer], error) {
	before, err := request.Before()
	if err != nil {
		return page.Page[Customer]{}, err
	}
	var rows []store.Customer
	if externalID != "" {
		rows, err = store.New(q).CustomerGetByExternalID(ctx, []string{externalID})
	} else {
		rows, err = store.New(q).CustomerList(ctx, store.CustomerListParams{Before: before, RowLimit: request.Fetch()})
	}
	return page.Of(request, rows,
		func(row store.Customer) Customer { return Customer(row) },
		func(customer Customer) string { return string(customer.ID) }), err
}
