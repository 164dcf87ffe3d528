package orders

import (
	"cmp"
	"context"
	"fmt"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/orders/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/services/domains"
	"github.com/holdfast/holdfast/internal/upstream"
)

// DomainChange announces an update. Events are not encrypted, so it names the
// settings and leaves their values to be read.
type DomainChange struct {
	services.Service
	Changed []domains.Setting `json:"changed"`
}

var (
	domainUpdated = events.Define[DomainChange]("domain.updated", "A domain's registrant, name servers, attributes or lock changed.")
	domainLeaving = events.Define[services.Service]("domain.transfer_out_started",
		"A domain was unlocked for a transfer to another registrar, and its auto-renewal is off.")
)

const settingsRefused discrepancies.Kind = upstream.CodeSettingsRefused

// UpdateDomain orders a change to the settings that details give.
func (e *Engine) UpdateDomain(ctx context.Context, tx *postgres.Tx, by access.Decision, key string, serviceID id.Service, details catalog.Details) (Order, error) {
	details, err := details.Normalise(catalog.Domain, catalog.Update)
	if err != nil {
		return Order{}, err
	}
	if len(domains.In(details)) == 0 {
		return Order{}, fault.Invalid("details", "needs a registrant, name_servers, attributes or transfer_lock")
	}
	return e.placeOnDomain(ctx, tx, by, key, serviceID, catalog.Update, details)
}

// TransferOut orders a domain unlocked for another registrar. Once that is done
// its auto-renewal is off, and it stays live until EndDeparted.
func (e *Engine) TransferOut(ctx context.Context, tx *postgres.Tx, by access.Decision, key string, serviceID id.Service) (Order, error) {
	return e.placeOnDomain(ctx, tx, by, key, serviceID, catalog.TransferOut, catalog.Details{})
}

func (e *Engine) placeOnDomain(ctx context.Context, tx *postgres.Tx, by access.Decision, key string, serviceID id.Service, action catalog.Action, details catalog.Details) (Order, error) {
	service, err := services.LockOne(ctx, tx, serviceID)
	if err != nil {
		return Order{}, err
	}
	if err := service.Require(catalog.Domain); err != nil {
		return Order{}, err
	}
	product, err := catalog.Get(ctx, tx, service.SKU)
	if err != nil {
		return Order{}, err
	}
	draft := On(service, product, action)
	draft.Details, draft.IdempotencyKey = details, key
	order, err := e.PlaceOne(ctx, tx, draft)
	if err != nil {
		return Order{}, err
	}
	return order, access.Audit(ctx, tx, by, "domain."+string(action), serviceID)
}

// setsDomain reports whether delivering the order changes a domain's settings.
func (r *record) setsDomain() bool {
	return r.Kind == catalog.Domain && (r.sealed != nil || r.Action == catalog.TransferOut)
}

// heedDomain notes settings that the supplier would not take, and returns the
// result as it may be recorded.
func (r *record) heedDomain(result upstream.Result) upstream.Result {
	if result.Outcome == upstream.Fulfilled && result.Code == upstream.CodeSettingsRefused {
		r.progress.Unapplied = cmp.Or(result.Message, "The supplier gave no reason.")
	} else if r.Action == catalog.Transfer && r.State.Final() {
		// The auth code is forgotten, so there is no telling whether these quote it.
		result.Code, result.Message = "", ""
	}
	return result
}

// forgetAuthCodes removes the auth code from each transfer that has ended. It is
// only ever sent, and an order that has ended is only ever read.
func (s *settlement) forgetAuthCodes(ctx context.Context) error {
	var rows store.OrderSetDetailsParams
	for _, r := range s.changed {
		if r.Action != catalog.Transfer || !r.State.Final() {
			continue
		}
		details, err := s.engine.details(r)
		if err != nil {
			return err
		}
		if details.AuthCode == "" {
			continue
		}
		details.AuthCode = ""
		if r.sealed, err = s.engine.seal(r.ID, details); err != nil {
			return err
		}
		rows.Ids, rows.Details = append(rows.Ids, string(r.ID)), append(rows.Details, r.sealed)
	}
	if len(rows.Ids) == 0 {
		return nil
	}
	return store.New(s.tx).OrderSetDetails(ctx, rows)
}

// saveDomains keeps the settings of the orders that were delivered.
func (s *settlement) saveDomains(ctx context.Context) error {
	if len(s.domainOrders) == 0 {
		return nil
	}
	ids := make([]id.Service, len(s.domainOrders))
	for i, r := range s.domainOrders {
		ids[i] = r.Service
	}
	all, err := domains.GetAll(ctx, s.tx, s.engine.Box, ids)
	if err != nil {
		return err
	}
	var mended []discrepancies.Topic
	for _, r := range s.domainOrders {
		details, err := s.engine.details(r)
		if err != nil {
			return err
		}
		domain := all[r.Service]
		lacking := len(domain.Unapplied) > 0
		s.applyToDomain(r, details, &domain)
		if lacking && len(domain.Unapplied) == 0 {
			mended = append(mended, refusedTopic(r.Service))
		}
		all[r.Service] = domain
	}
	if err := discrepancies.Clear(ctx, s.tx, "A later order set them.", mended...); err != nil {
		return err
	}
	return domains.Save(ctx, s.tx, s.engine.Box, all)
}

func (s *settlement) applyToDomain(r *record, details catalog.Details, domain *domains.Domain) {
	if r.Action == catalog.TransferOut {
		domain.Apply(catalog.Details{TransferLock: new(false)})
		domain.LeavingSince = cmp.Or(domain.LeavingSince, s.tx.Now)
		s.events = append(s.events, domainLeaving.With(s.services[r.Service]))
		return
	}
	if r.progress.Unapplied != "" {
		// The registrant and attributes are part of the registration itself.
		domain.Unapplied = domains.In(catalog.Details{NameServers: details.NameServers, TransferLock: details.TransferLock})
		details.NameServers, details.TransferLock = nil, nil
		s.findings = append(s.findings, discrepancies.Finding{
			Topic: refusedTopic(r.Service), Upstream: r.Supplier, Customer: r.Customer, Order: r.ID, Service: r.Service,
			Summary:  fmt.Sprintf("%s was carried out, but the supplier would not set all of %v.", r.Describe(), domain.Unapplied),
			NextStep: "Mend the cause and order an update. This clears once they are set.",
			Evidence: map[string]string{"message": r.progress.Unapplied},
		})
	}
	domain.Apply(details)
	if changed := domains.In(details); r.Action == catalog.Update && len(changed) > 0 {
		s.events = append(s.events, domainUpdated.With(DomainChange{s.services[r.Service], changed}))
	}
}

func refusedTopic(service id.Service) discrepancies.Topic {
	return discrepancies.Topic{Kind: settingsRefused, Subject: string(service)}
}
