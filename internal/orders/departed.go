package orders

import (
	"context"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/services/domains"
)

var domainLeft = events.Define[services.Service]("domain.transferred_out",
	"A domain that was unlocked for a transfer has left, and its service has ended.")

// EndDeparted ends a service that has left the supplier, on a person's word. It
// makes no call and moves no money.
func (e *Engine) EndDeparted(ctx context.Context, tx *postgres.Tx, by access.Decision, serviceID id.Service) (services.Service, error) {
	if err := by.RequireReason(); err != nil {
		return services.Service{}, err
	}
	service, err := services.LockOne(ctx, tx, serviceID)
	if err != nil {
		return service, err
	}
	if service.State == services.Ended {
		return service, fault.Refused("service_ended", "service %s has ended", serviceID)
	}
	open, err := Open(ctx, tx, []string{service.Name})
	if err != nil {
		return service, err
	}
	if order, busy := open[service.Subject()]; busy {
		return service, order.InTheWay()
	}

	announce := []events.Draft{service.End(tx.Now)}
	if service.Kind == catalog.Domain {
		domain, err := domains.Get(ctx, tx, e.Box, serviceID)
		if err != nil {
			return service, err
		}
		if !domain.LeavingSince.IsZero() {
			announce = append(announce, domainLeft.With(service))
		}
	}
	if err := services.Save(ctx, tx, service); err != nil {
		return service, err
	}
	if err := discrepancies.ResolveTopics(ctx, tx, by, append(service.Standing.Raised, refusedTopic(serviceID))...); err != nil {
		return service, err
	}
	if err := access.Audit(ctx, tx, by, "service.end", serviceID); err != nil {
		return service, err
	}
	return service, events.Record(ctx, tx, announce...)
}
