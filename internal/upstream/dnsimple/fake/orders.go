package fake

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// order is a registration, transfer, renewal or change of registrant.
type order struct {
	id        int
	action    Action
	domain    *Domain
	contact   int
	years     int
	autoRenew bool
	state     string
	at        time.Time
}

var states = map[Action]struct{ open, done string }{
	Registration:     {"registering", "registered"},
	Transfer:         {"transferring", "transferred"},
	Renewal:          {"renewing", "renewed"},
	RegistrantChange: {"pending", "completed"},
}

func (o *order) json() object {
	shown := object{"id": o.id, "domain_id": o.domain.ID, "state": o.state, "created_at": stamp(o.at)}
	switch o.action {
	case Registration:
		shown["registrant_id"], shown["period"] = o.contact, o.years
	case Transfer:
		shown["registrant_id"], shown["status_description"] = o.contact, nil
	case Renewal:
		shown["period"] = o.years
	default:
		shown["contact_id"] = o.contact
	}
	return shown
}

func (s *Server) open(name string) []*order {
	return slices.DeleteFunc(slices.Clone(s.orders), func(o *order) bool {
		return o.domain.Name != name || o.state != states[o.action].open
	})
}

func (s *Server) accept(o *order) reply {
	o.id, o.state, o.at = s.nextID(), states[o.action].open, s.clock.Now()
	s.orders = append(s.orders, o)
	s.effects[effect{o.action, o.domain.Name}]++
	switch {
	case !s.behaviour.Slow:
		s.complete(o)
	case s.behaviour.AcceptedWhenOpen:
		return data(http.StatusAccepted, o.json())
	}
	return data(http.StatusCreated, o.json())
}

func (s *Server) complete(o *order) {
	d, now := o.domain, s.clock.Now()
	o.state = states[o.action].done
	switch o.action {
	case RegistrantChange:
		d.RegistrantID = o.contact
		return
	case Renewal:
		d.shownExpiry, d.ExpiresAt = d.ExpiresAt, d.ExpiresAt.AddDate(o.years, 0, 0)
	default:
		d.RegistrantID, d.ExpiresAt = o.contact, now.AddDate(o.years, 0, 0).Truncate(time.Second)
		d.AutoRenew, d.Locked = o.autoRenew || s.behaviour.AutoRenewsNew, true
		d.NameServers = []string{"ns1.dnsimple.com", "ns2.dnsimple.com"}
		delete(s.elsewhere, d.Name)
	}
	d.State = "registered"
	s.charges = append(s.charges, &charge{order: o, cents: s.yearly(d.Name) * o.years, at: now})
}

func (s *Server) acquire(action Action) handler {
	return func(r *http.Request) reply {
		var in struct {
			Registrant int               `json:"registrant_id"`
			AutoRenew  bool              `json:"auto_renew"`
			AuthCode   string            `json:"auth_code"`
			Attributes map[string]string `json:"extended_attributes"`
			Premium    string            `json:"premium_price"`
		}
		name := r.PathValue("name")
		tld, refusal := s.tldOf(name)
		authCode, transferable := s.elsewhere[name]
		switch {
		case !decode(r, &in):
			return malformed()
		case refusal != nil:
			return *refusal
		case s.contacts[in.Registrant] == nil:
			return noContact(in.Registrant)
		case len(s.open(name)) > 0, action == Transfer && s.domains[name] != nil && s.domains[name].State != "hosted":
			return failure(http.StatusBadRequest, "The domain %s is already in DNSimple and cannot be added", name)
		case action == Registration && !s.available(name):
			return failure(http.StatusBadRequest, "The domain %s cannot be registered", name)
		case action == Transfer && (!transferable || in.AuthCode != authCode):
			return invalid("base", "The authorization code is not valid for the domain")
		case tld.Attribute != "" && in.Attributes[tld.Attribute] == "":
			return reply{http.StatusBadRequest, object{"message": "Invalid extended attributes", "errors": object{tld.Attribute: "it's required"}}}
		}
		if refusal := s.refusePayment(name, in.Premium, 1); refusal != nil {
			return *refusal
		}
		if s.domains[name] == nil {
			s.domains[name] = &Domain{ID: s.nextID(), Name: name, State: "hosted", RegistrantID: in.Registrant}
		}
		return s.accept(&order{action: action, domain: s.domains[name], contact: in.Registrant, years: tld.MinimumYears, autoRenew: in.AutoRenew})
	}
}

func (s *Server) renew(r *http.Request, d *Domain) reply {
	var in struct {
		Period  int    `json:"period"`
		Premium string `json:"premium_price"`
	}
	if !decode(r, &in) {
		return malformed()
	}
	tld, _ := s.tldOf(d.Name)
	years := cmp.Or(in.Period, tld.MinimumYears)
	if tld.AutoRenewOnly || d.ExpiresAt.AddDate(years, 0, 0).After(s.clock.Now().AddDate(10, 0, 0)) ||
		s.behaviour.RefusesSecondRenewal && len(s.open(d.Name)) > 0 {
		return failure(http.StatusBadRequest, "%s may not be renewed at this time", d.Name)
	}
	if refusal := s.refusePayment(d.Name, in.Premium, years); refusal != nil {
		return *refusal
	}
	return s.accept(&order{action: Renewal, domain: d, years: years})
}

func (s *Server) changeRegistrant(r *http.Request) reply {
	var in struct {
		Domain     int               `json:"domain_id"`
		Contact    int               `json:"contact_id"`
		Attributes map[string]string `json:"extended_attributes"`
	}
	if !decode(r, &in) {
		return malformed()
	}
	if s.contacts[in.Contact] == nil {
		return noContact(in.Contact)
	}
	for _, d := range s.domains {
		if d.ID != in.Domain {
			continue
		}
		if len(s.open(d.Name)) > 0 {
			return failure(http.StatusBadRequest, "The domain has a change in progress")
		}
		return s.accept(&order{action: RegistrantChange, domain: d, contact: in.Contact})
	}
	return noDomain(strconv.Itoa(in.Domain))
}

func (s *Server) listChanges(r *http.Request) reply {
	var all []object
	for _, o := range s.orders {
		domain := strconv.Itoa(o.domain.ID)
		if o.action == RegistrantChange && o.state == cmp.Or(r.FormValue("state"), "pending") && cmp.Or(r.FormValue("domain_id"), domain) == domain {
			all = append(all, o.json())
		}
	}
	return page(r, all)
}

func (s *Server) showOrder(action Action) handler {
	return func(r *http.Request) reply {
		for _, o := range s.orders {
			if o.id == pathID(r) && o.action == action && (action == RegistrantChange || o.domain.Name == r.PathValue("name")) {
				return data(http.StatusOK, o.json())
			}
		}
		return failure(http.StatusNotFound, "Not Found")
	}
}
