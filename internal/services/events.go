package services

import (
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/events"
)

var (
	domainRegistered   = events.Define[Service]("domain.registered", "A domain was registered.")
	domainTransferred  = events.Define[Service]("domain.transferred_in", "A domain arrived from another registrar.")
	numberProvisioned  = events.Define[Service]("number.provisioned", "A phone number was bought.")
	licenceProvisioned = events.Define[Service]("licence.provisioned", "A licence was bought.")

	suspended = events.Define[Service]("service.suspended", "A service was still unpaid when its grace ran out. Paying resumes it.")
	resumed   = events.Define[Service]("service.resumed", "A suspended service has been paid for, and works again.")
	ended     = events.Define[Service]("service.ended", "A service has ended for good.")
)

// Acquired returns the event that announces a new service.
func (s Service) Acquired(by catalog.Action) events.Draft {
	switch {
	case by == catalog.Transfer:
		return domainTransferred.With(s)
	case s.Kind == catalog.Domain:
		return domainRegistered.With(s)
	case s.Kind == catalog.Number:
		return numberProvisioned.With(s)
	default:
		return licenceProvisioned.With(s)
	}
}
