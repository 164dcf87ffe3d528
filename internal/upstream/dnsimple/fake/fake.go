// Package fake is a stateful stand-in for DNSimple's v2 API, for tests. It shares
// no types with the adapter or the SDK, so a mistake in those is not repeated here.
package fake

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/holdfast/holdfast/internal/platform/clock"
)

// The one account, and its token.
const (
	Account = "1010"
	Token   = "dnsimpletest_a_8fK2mQ7xW4"
)

// Behaviour is how the fake acts. The zero value completes every order at once.
type Behaviour struct {
	// What DNSimple is known to do at times.
	Slow               bool // orders stay open until Complete or End
	CardDeclined       bool
	Unpaid             bool // the account has outstanding invoices
	RefusesNameServers bool
	CheckLimited       bool // the availability check has run out of its own allowance

	// What its documentation leaves open, or says both ways.
	AcceptedWhenOpen       bool // an open order is answered with 202, not 201
	AutoRenewsNew          bool // a new domain auto-renews whatever was asked
	ChargesLag             bool // charges are not listed yet
	ExpiryLags             bool // a renewed domain still shows its old expiry
	RefusesSecondRenewal   bool // while one is open
	HostedHasNoRegistrant  bool
	HidesOpenDomains       bool // a domain has no entry until its order completes
	IgnoresPremiumMismatch bool // any premium_price is taken, and the real price charged
	PremiumConfirmsTotal   bool // a renewal's premium_price is for all of its years
	ProductIDIsOrder       bool // a charge's product_id is the order's, not the domain's
	ExclusiveDates         bool // the charges filter leaves out the days that it names
}

// TLD is a top-level domain that the fake sells.
type TLD struct {
	MinimumYears    int
	AutoRenewOnly   bool
	TrusteeRequired bool
	Attribute       string // one that registration requires
}

// Domain is an entry in the account.
type Domain struct {
	ID           int
	Name         string
	State        string // hosted, registered or expired
	RegistrantID int
	ExpiresAt    time.Time
	AutoRenew    bool
	Locked       bool
	NameServers  []string

	shownExpiry time.Time // under ExpiryLags
}

// Server is the fake. It is safe for concurrent use.
type Server struct {
	clock  clock.Clock
	routes *http.ServeMux

	mu        sync.Mutex
	behaviour Behaviour
	lastID    int
	tlds      map[string]TLD
	premium   map[string]int    // cents a year, by name
	elsewhere map[string]string // auth codes of names at other registrars
	domains   map[string]*Domain
	contacts  map[int]object
	orders    []*order
	charges   []*charge
	webhooks  []object
	effects   map[effect]int
	remaining int
	reset     time.Time
}

type object = map[string]any

// New returns an empty account that sells .com and .nl at 14.50 a year.
func New(now clock.Clock) *Server {
	s := &Server{
		clock: now, routes: http.NewServeMux(),
		tlds:    map[string]TLD{"com": {MinimumYears: 1}, "nl": {MinimumYears: 1}},
		premium: map[string]int{}, elsewhere: map[string]string{}, domains: map[string]*Domain{},
		contacts: map[int]object{}, effects: map[effect]int{}, webhooks: []object{},
	}
	const account, registrar = " /v2/" + Account, " /v2/" + Account + "/registrar/domains/{name}"
	for pattern, handle := range map[string]handler{
		"/":                                                    func(*http.Request) reply { return failure(http.StatusNotFound, "Not Found") },
		"GET /v2/whoami":                                       whoami,
		"GET /v2/tlds/{tld}":                                   s.withTLD(showTLD),
		"GET /v2/tlds/{tld}/extended_attributes":               s.withTLD(showAttributes),
		"GET" + account + "/domains":                           s.listDomains,
		"GET" + account + "/domains/{name}":                    s.showDomain,
		"GET" + account + "/contacts":                          s.listContacts,
		"POST" + account + "/contacts":                         s.createContact,
		"GET" + account + "/contacts/{id}":                     s.showContact,
		"DELETE" + account + "/contacts/{id}":                  s.deleteContact,
		"GET" + account + "/billing/charges":                   s.listCharges,
		"GET" + account + "/webhooks":                          func(*http.Request) reply { return data(http.StatusOK, s.webhooks) },
		"GET" + account + "/registrar/registrant_changes":      s.listChanges,
		"POST" + account + "/registrar/registrant_changes":     s.changeRegistrant,
		"GET" + account + "/registrar/registrant_changes/{id}": s.showOrder(RegistrantChange),
		"GET" + registrar + "/check":                           s.check,
		"GET" + registrar + "/prices":                          s.prices,
		"POST" + registrar + "/registrations":                  s.acquire(Registration),
		"POST" + registrar + "/transfers":                      s.acquire(Transfer),
		"POST" + registrar + "/renewals":                       s.withDomain(s.renew),
		"GET" + registrar + "/registrations/{id}":              s.showOrder(Registration),
		"GET" + registrar + "/transfers/{id}":                  s.showOrder(Transfer),
		"GET" + registrar + "/renewals/{id}":                   s.showOrder(Renewal),
		"GET" + registrar + "/delegation":                      s.withDomain(showDelegation),
		"PUT" + registrar + "/delegation":                      s.withDomain(s.delegate),
		"DELETE" + registrar + "/auto_renewal":                 s.withDomain(s.stopAutoRenewal),
		"GET" + registrar + "/transfer_lock":                   s.withDomain(s.lock),
		"POST" + registrar + "/transfer_lock":                  s.withDomain(s.lock),
		"DELETE" + registrar + "/transfer_lock":                s.withDomain(s.lock),
		"POST" + registrar + "/authorize_transfer_out":         s.withDomain(s.authorizeTransferOut),
	} {
		s.routes.Handle(pattern, handle)
	}
	return s
}

const hourlyLimit = 2400

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Header.Get("Authorization") != "Bearer "+Token {
		failure(http.StatusUnauthorized, "Authentication failed").write(w)
		return
	}
	allowed := s.spend(1)
	w.Header().Set("X-RateLimit-Limit", strconv.Itoa(hourlyLimit))
	w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(s.remaining))
	w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(s.reset.Unix(), 10))
	if !allowed {
		failure(http.StatusTooManyRequests, "quota exceeded").write(w)
		return
	}
	s.routes.ServeHTTP(w, r)
}

func (s *Server) spend(requests int) bool {
	if now := s.clock.Now(); !now.Before(s.reset) {
		s.remaining, s.reset = hourlyLimit, now.Add(time.Hour).Truncate(time.Second)
	}
	allowed := s.remaining >= requests
	s.remaining = max(s.remaining-requests, 0)
	return allowed
}

func (s *Server) nextID() int {
	s.lastID++
	return s.lastID
}

type reply struct {
	status int
	body   object
}

type handler func(*http.Request) reply

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h(r).write(w) }

func (r reply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(r.status)
	if r.body != nil {
		_ = json.NewEncoder(w).Encode(r.body)
	}
}

func data(status int, value any) reply { return reply{status, object{"data": value}} }

func failure(status int, format string, args ...any) reply {
	return reply{status, object{"message": fmt.Sprintf(format, args...)}}
}

func invalid(field, problem string) reply {
	return reply{http.StatusBadRequest, object{"message": "Validation failed", "errors": object{field: []string{problem}}}}
}

// decode is strict, so that a misspelt field fails a test.
func decode(r *http.Request, into any) bool {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	return r.Header.Get("Content-Type") == "application/json" && decoder.Decode(into) == nil
}

func malformed() reply { return failure(http.StatusBadRequest, "Problems parsing JSON") }

func page(r *http.Request, all []object) reply {
	number, _ := strconv.Atoi(r.FormValue("page"))
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	if size < 1 {
		size = 30
	}
	number, size = max(number, 1), min(size, 100)
	return reply{http.StatusOK, object{
		"data": append([]object{}, all[min((number-1)*size, len(all)):min(number*size, len(all))]...),
		"pagination": object{
			"current_page": number, "per_page": size, "total_entries": len(all), "total_pages": (len(all) + size - 1) / size,
		},
	}}
}

func stamp(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format(time.RFC3339)
}

func accountID() json.Number { return Account }

func whoami(*http.Request) reply {
	return data(http.StatusOK, object{"user": nil, "account": object{"id": accountID(), "email": "reseller@example.com"}})
}
