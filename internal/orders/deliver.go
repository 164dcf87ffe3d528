package orders

import (
	"cmp"
	"fmt"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/upstream"
)

// deliver gives the customer what an order did at the supplier.
func (s *settlement) deliver(r *record, bought *upstream.Resource) error {
	resource := *cmp.Or(bought, &upstream.Resource{})
	if r.setsDomain() {
		s.domainOrders = append(s.domainOrders, r)
	}
	if r.Action.Acquires() {
		s.create(r, resource)
		return nil
	}
	service, locked := s.services[r.Service]
	if !locked {
		return fmt.Errorf("order %s: its service %q is not locked", r.ID, r.Service)
	}
	service.ResourceID = cmp.Or(resource.ID, service.ResourceID)
	s.cleared = append(s.cleared, service.Succeeded(r.Action)...)
	switch r.Action {
	case catalog.Renew:
		s.renewed(r, &service, resource)
	case catalog.SetQuantity:
		s.deliverSeats(r, &service)
	case catalog.Suspend:
		s.events = append(s.events, service.Suspend(s.tx.Today()))
	case catalog.Resume:
		s.events = append(s.events, service.Resume())
	case catalog.Release:
		s.events = append(s.events, service.End(s.tx.Now))
	case catalog.StopRenewal:
		service.Standing.Stopped = true
	case catalog.TransferOut:
		service.AutoRenew = false
	default:
	}
	s.services[service.ID] = service
	s.changedServices = append(s.changedServices, service)
	return nil
}

func (s *settlement) create(r *record, resource upstream.Resource) {
	today := s.tx.Today()
	billingDay := today.Day()
	r.PeriodStart, r.PeriodEnd = today, r.Period.After(today, r.Periods, billingDay)

	// The term began when the supplier acted, which may be days before we learnt
	// of it, and a transfer adds its year to whatever was left.
	ordered := clock.DateOf(r.CreatedAt, s.tx.Zone)
	earliest := r.Period.After(ordered, r.Periods, ordered.Day())
	expiry := clock.DateOf(resource.ExpiresAt, s.tx.Zone)
	if r.Action == catalog.Transfer && expiry.After(today) || !expiry.Before(earliest) && expiry.Before(r.PeriodEnd) {
		billingDay = expiry.Day()
		r.PeriodStart, r.PeriodEnd = r.Period.After(expiry, -r.Periods, billingDay), expiry
	}

	service := services.Service{
		ID: id.New[id.Service](), Customer: r.Customer, Kind: r.Kind, Name: r.Name, SKU: r.SKU, Supplier: r.Supplier,
		ResourceID: resource.ID, State: services.Active, Quantity: r.Quantity, Period: r.Period, BillingDay: billingDay,
		Currency: r.Currency, PaidThrough: r.PeriodEnd, AutoRenew: true, ExpiresAt: resource.ExpiresAt.UTC(), CreatedAt: s.tx.Now,
		ReviewAt: s.tomorrow(),
	}
	r.Service = service.ID
	s.newServices = append(s.newServices, service)
	s.events = append(s.events, service.Acquired(r.Action))
}
