package google

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/net/idna"
	reseller "google.golang.org/api/reseller/v1"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/upstream"
)

// A tenant is what Google calls a customer. To Google all of ours are alike, so
// two marks there say which of our customers each belongs to. The third line of
// its address is written by the call that creates it, and so also covers a
// tenant whose first order failed. Each purchase order id names the customer
// too, and overrules the address, which the tenant's administrator can edit.
type tenant struct {
	*reseller.Customer
	subs []*subscription
	// closed means that Google will not list its subscriptions: it is not the
	// reseller's, or its administrator has shut the reseller out.
	closed bool
}

func purchaseOrderID(r upstream.Request) string {
	return string(r.Reference) + " " + string(r.Customer)
}

// order and buyer are empty for a subscription that was bought elsewhere.
func (s *subscription) order() id.Order {
	order, _ := s.marks()
	return order
}

func (s *subscription) buyer() id.Customer {
	_, buyer := s.marks()
	return buyer
}

func (s *subscription) marks() (id.Order, id.Customer) {
	first, second, _ := strings.Cut(s.PurchaseOrderId, " ")
	order, buyer := id.Order(first), id.Customer(second)
	if !strings.HasPrefix(first, order.Prefix()+"_") || !strings.HasPrefix(second, buyer.Prefix()+"_") {
		return "", ""
	}
	return order, buyer
}

func boughtForAnother(subs []*subscription, customer id.Customer) bool {
	return slices.ContainsFunc(subs, func(sub *subscription) bool { return sub.buyer() != "" && sub.buyer() != customer })
}

func (t *tenant) belongsTo(customer id.Customer) bool {
	if customer == "" || t.closed || boughtForAnother(t.subs, customer) {
		return false
	}
	return t.PostalAddress != nil && t.PostalAddress.AddressLine3 == string(customer) ||
		slices.ContainsFunc(t.subs, func(sub *subscription) bool { return sub.buyer() == customer })
}

// tenant reads the one that a domain leads to, or nil if the domain is free. A
// secondary domain or alias leads to a tenant of another name.
func (s *supplier) tenant(ctx context.Context, domain string) (*tenant, error) {
	record, err := s.api.Customers.Get(domain).Context(ctx).Do()
	switch {
	case s.failedWith(err, codeNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case record == nil || record.CustomerId == "" || record.CustomerDomain == "":
		return nil, malformed("the customer record lacks its id or domain")
	}
	subs, err := s.tenantSubscriptions(ctx, record.CustomerId)
	if s.failedWith(err, codeForbidden) {
		return &tenant{Customer: record, closed: true}, nil
	}
	if err != nil {
		return nil, err
	}
	return &tenant{Customer: record, subs: subs}, nil
}

func (s *supplier) createTenant(ctx context.Context, r upstream.Request) (*tenant, error) {
	contact := r.Details.Contact
	record, err := s.api.Customers.Insert(&reseller.Customer{
		CustomerDomain: r.Name,
		CustomerType:   "domain",
		AlternateEmail: contact.Email,
		PhoneNumber:    contact.Phone,
		PostalAddress: &reseller.Address{
			ContactName:      contact.FirstName + " " + contact.LastName,
			OrganizationName: contact.Organization,
			AddressLine1:     contact.Address1,
			AddressLine2:     contact.Address2,
			AddressLine3:     string(r.Customer),
			Locality:         contact.City,
			Region:           contact.Region,
			PostalCode:       contact.PostalCode,
			CountryCode:      contact.Country,
		},
	}).Context(ctx).Do()
	switch {
	case err != nil:
		return nil, err
	case record == nil || record.CustomerId == "":
		return nil, malformed("the new customer record lacks its id")
	}
	return &tenant{Customer: record}, nil
}

// checkContact asks for what Google needs to create a tenant.
func checkContact(r upstream.Request) error {
	contact := r.Details.Contact
	switch {
	case strings.HasPrefix(r.Name, "www."):
		return fault.Invalid("name", "Google Workspace takes the domain without www")
	case contact == nil:
		return fault.Invalid("details.contact", "is required for Google Workspace")
	case strings.TrimSpace(contact.Organization) == "":
		return fault.Invalid("details.contact.organization", "is required for Google Workspace")
	case strings.TrimSpace(contact.PostalCode) == "":
		return fault.Invalid("details.contact.postal_code", "is required for Google Workspace")
	case domainName(contact.Email[strings.LastIndex(contact.Email, "@")+1:]) == r.Name:
		return fault.Invalid("details.contact.email", "must be on another domain, as Google writes to it when this one's mail is down")
	}
	return nil
}

// domainName spells a domain as the catalogue does.
func domainName(text string) string {
	name, _ := idna.ToASCII(strings.ToLower(text)) // a name that it rejects matches none of ours
	return name
}
