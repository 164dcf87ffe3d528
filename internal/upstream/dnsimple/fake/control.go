package fake

import (
	"crypto/rand"
	"encoding/json"
	"time"
)

// Action is something that a client can have done to a domain.
type Action string

// The actions that Count knows.
const (
	Registration     Action = "registration"
	Transfer         Action = "transfer"
	Renewal          Action = "renewal"
	RegistrantChange Action = "registrant change"
	Delegation       Action = "delegation"
	LockChange       Action = "lock change"
	AuthCodeEmail    Action = "auth code email"
	AutoRenewalStop  Action = "auto-renewal stop"
)

type effect struct {
	action Action
	name   string
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// Count returns how often the fake has accepted an action on a name.
func (s *Server) Count(action Action, name string) (count int) {
	s.locked(func() { count = s.effects[effect{action, name}] })
	return count
}

// Behave replaces the behaviour.
func (s *Server) Behave(behaviour Behaviour) { s.locked(func() { s.behaviour = behaviour }) }

// Sell adds a top-level domain.
func (s *Server) Sell(name string, tld TLD) { s.locked(func() { s.tlds[name] = tld }) }

// MakePremium gives a name a yearly price of its own.
func (s *Server) MakePremium(name string, cents int) { s.locked(func() { s.premium[name] = cents }) }

// RegisterElsewhere puts a name at another registrar.
func (s *Server) RegisterElsewhere(name, authCode string) {
	s.locked(func() { s.elsewhere[name] = authCode })
}

// Put adds a domain to the account, or replaces it, as a person at DNSimple's
// web interface might. Without a RegistrantID it gets an unlabelled contact.
func (s *Server) Put(domain Domain) {
	s.locked(func() {
		if domain.ID == 0 {
			domain.ID = s.nextID()
		}
		if domain.RegistrantID == 0 {
			domain.RegistrantID = s.nextID()
			s.contacts[domain.RegistrantID] = object{"id": domain.RegistrantID, "label": ""}
		}
		s.domains[domain.Name] = &domain
	})
}

// Remove takes a domain out of the account, or out of the token's sight.
func (s *Server) Remove(name string) { s.locked(func() { delete(s.domains, name) }) }

// Domain returns a name's entry, or the zero Domain.
func (s *Server) Domain(name string) (domain Domain) {
	s.locked(func() {
		if found := s.domains[name]; found != nil {
			domain = *found
		}
	})
	return domain
}

// Contacts returns how many contacts the account has.
func (s *Server) Contacts() (count int) {
	s.locked(func() { count = len(s.contacts) })
	return count
}

// Complete carries out a name's open orders.
func (s *Server) Complete(name string) {
	s.locked(func() {
		for _, o := range s.open(name) {
			s.complete(o)
		}
	})
}

// End puts a name's open orders in a state such as failed or cancelled. A domain
// that was being acquired stays in the account, as hosted.
func (s *Server) End(name, state string) {
	s.locked(func() {
		for _, o := range s.open(name) {
			o.state = state
		}
	})
}

// Refund marks a name's charges as refunded.
func (s *Server) Refund(name string) {
	s.locked(func() {
		for _, c := range s.charges {
			c.refunded = c.refunded || c.order.domain.Name == name
		}
	})
}

// Spend uses up some of the hour's requests, as another instance would, and
// returns how many are left.
func (s *Server) Spend(requests int) (remaining int) {
	s.locked(func() {
		s.spend(requests)
		remaining = s.remaining
	})
	return remaining
}

// AddWebhook lists a webhook in the account. It is suppressed unless the time is zero.
func (s *Server) AddWebhook(url string, suppressedAt time.Time) {
	s.locked(func() {
		s.webhooks = append(s.webhooks, object{"id": s.nextID(), "url": url, "suppressed_at": stamp(suppressedAt)})
	})
}

// Event returns the body of a webhook about a domain in the account.
func (s *Server) Event(event, name string) (body []byte, err error) {
	s.locked(func() {
		body, err = json.Marshal(object{
			"name": event, "api_version": "v2", "request_identifier": rand.Text(),
			"account": object{"id": accountID()}, "data": object{"domain": s.domainJSON(s.domains[name])},
		})
	})
	return body, err
}
