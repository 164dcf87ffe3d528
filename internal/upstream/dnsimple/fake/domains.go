package fake

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Server) domainJSON(d *Domain) object {
	expiry := d.ExpiresAt
	if s.behaviour.ExpiryLags && !d.shownExpiry.IsZero() {
		expiry = d.shownExpiry
	}
	shown := object{
		"id": d.ID, "account_id": accountID(), "registrant_id": d.RegistrantID, "name": d.Name, "unicode_name": d.Name,
		"state": d.State, "auto_renew": d.AutoRenew, "private_whois": false, "expires_at": stamp(expiry),
	}
	if d.State == "hosted" && s.behaviour.HostedHasNoRegistrant {
		shown["registrant_id"] = nil
	}
	return shown
}

func (s *Server) visible(d *Domain) bool {
	return d != nil && (d.State != "hosted" || !s.behaviour.HidesOpenDomains)
}

func noDomain(name string) reply { return failure(http.StatusNotFound, "Domain `%s` not found", name) }

func (s *Server) showDomain(r *http.Request) reply {
	d := s.domains[r.PathValue("name")]
	if !s.visible(d) {
		return noDomain(r.PathValue("name"))
	}
	return data(http.StatusOK, s.domainJSON(d))
}

func (s *Server) listDomains(r *http.Request) reply {
	var all []object
	for _, d := range slices.SortedFunc(maps.Values(s.domains), func(a, b *Domain) int { return a.ID - b.ID }) {
		if s.visible(d) {
			all = append(all, s.domainJSON(d))
		}
	}
	return page(r, all)
}

// withDomain guards the routes that need a registration.
func (s *Server) withDomain(next func(*http.Request, *Domain) reply) handler {
	return func(r *http.Request) reply {
		d := s.domains[r.PathValue("name")]
		switch {
		case !s.visible(d):
			return noDomain(r.PathValue("name"))
		case d.State == "hosted":
			return failure(http.StatusBadRequest, "The domain %s is not registered with DNSimple", d.Name)
		}
		return next(r, d)
	}
}

func showDelegation(_ *http.Request, d *Domain) reply {
	return data(http.StatusOK, append([]string{}, d.NameServers...))
}

func (s *Server) delegate(r *http.Request, d *Domain) reply {
	var hosts []string
	switch {
	case !decode(r, &hosts):
		return malformed()
	case s.behaviour.RefusesNameServers || len(hosts) < 2:
		return failure(http.StatusBadRequest, "The name servers are not known to the registry")
	}
	d.NameServers = hosts
	s.effects[effect{Delegation, d.Name}]++
	return showDelegation(r, d)
}

func (s *Server) stopAutoRenewal(_ *http.Request, d *Domain) reply {
	d.AutoRenew = false
	s.effects[effect{AutoRenewalStop, d.Name}]++
	return reply{status: http.StatusNoContent}
}

func (s *Server) lock(r *http.Request, d *Domain) reply {
	status := http.StatusOK
	if r.Method != http.MethodGet {
		d.Locked = r.Method == http.MethodPost
		s.effects[effect{LockChange, d.Name}]++
		if d.Locked {
			status = http.StatusCreated
		}
	}
	return data(status, object{"enabled": d.Locked})
}

func (s *Server) authorizeTransferOut(_ *http.Request, d *Domain) reply {
	d.Locked = false
	s.effects[effect{AuthCodeEmail, d.Name}]++
	return reply{status: http.StatusNoContent}
}

func (s *Server) createContact(r *http.Request) reply {
	var fields map[string]string
	if !decode(r, &fields) {
		return malformed()
	}
	required := strings.Fields("first_name last_name address1 city state_province postal_code country email phone")
	if fields["organization_name"] != "" {
		required = append(required, "job_title")
	}
	for _, field := range required {
		if fields[field] == "" {
			return invalid(field, "can't be blank")
		}
	}
	id := s.nextID()
	s.contacts[id] = object{"id": id, "account_id": accountID()}
	for field, value := range fields {
		s.contacts[id][field] = value
	}
	return data(http.StatusCreated, s.contacts[id])
}

func (s *Server) listContacts(r *http.Request) reply {
	var all []object
	for _, id := range slices.Sorted(maps.Keys(s.contacts)) {
		all = append(all, s.contacts[id])
	}
	return page(r, all)
}

func pathID(r *http.Request) int {
	id, _ := strconv.Atoi(r.PathValue("id"))
	return id
}

func noContact(id int) reply { return failure(http.StatusNotFound, "Contact `%d` not found", id) }

func (s *Server) showContact(r *http.Request) reply {
	contact := s.contacts[pathID(r)]
	if contact == nil {
		return noContact(pathID(r))
	}
	return data(http.StatusOK, contact)
}

func (s *Server) deleteContact(r *http.Request) reply {
	for _, d := range s.domains {
		if d.RegistrantID == pathID(r) {
			return failure(http.StatusBadRequest, "The contact cannot be deleted: contact is in use")
		}
	}
	delete(s.contacts, pathID(r))
	return reply{status: http.StatusNoContent}
}
