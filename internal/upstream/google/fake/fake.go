// Package fake is a stateful stand-in for Google's Reseller API, its token
// endpoint and its signing keys. It is for tests only.
package fake

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/holdfast/holdfast/internal/platform/clock"
)

// Repeat is what inserting a SKU that the tenant already has does.
type Repeat int

// The things that a repeated insert might do.
const (
	RepeatRefused  Repeat = iota
	RepeatReplaces        // ends the subscription and starts a new term
	RepeatAdds            // leaves two subscriptions
)

// Behaviour chooses where Google's documents are silent or allow several things.
type Behaviour struct {
	Repeat             Repeat
	StableIDs          bool // subscriptionId survives an update
	SparseReplies      bool // replies to writes lack status and purchaseOrderId
	Offline            bool // the reseller is billed offline, so no term is shown
	IgnoresRenewalType bool // insert applies the usual default instead
	LapsedIsFinal      bool // insert is refused where the SKU has lapsed
	TermsUnaccepted    bool // new subscriptions wait for the tenant's administrator
	PageSize           int  // the most on one page, whatever is asked
}

// Tenant is one of Google's customers.
type Tenant struct {
	ID            string
	Domain        string
	Aliases       []string
	AddressLine3  string
	Closed        bool // not this reseller's, or reseller access is off
	Subscriptions []*Subscription
}

// Subscription is a tenant's plan for one SKU.
type Subscription struct {
	ID            string
	SKU           string
	Plan          string
	Seats, Users  int
	End           time.Time
	RenewalType   string
	PurchaseOrder string
	Suspensions   []string
	Status        string // if set, shown in place of ACTIVE or SUSPENDED
}

// Counts is what the fake has done. A term is counted however it began.
type Counts struct {
	Tenants, Terms, SeatChanges, RenewalChanges, Suspensions, Activations int
}

// Google is the fake. Terms renew and lapse as its Clock is advanced.
type Google struct {
	Clock *clock.Fake

	behaviour Behaviour
	mux       *http.ServeMux

	mu      sync.Mutex
	tenants []*Tenant
	counts  Counts
	serial  int
	revoked int
}

// New returns a Google with no tenants, whose clock is stopped at the present.
func New(behaviour Behaviour) *Google {
	g := &Google{Clock: clock.NewFake(time.Now().Truncate(time.Millisecond)), behaviour: behaviour, mux: http.NewServeMux()}
	g.mux.HandleFunc("POST "+TokenPath, g.issueToken)
	g.mux.HandleFunc("GET "+CertsPath, serveKeys)
	const one = "/customers/{tenant}/subscriptions/{subscription}"
	for pattern, call := range map[string]call{
		"GET /customers/{tenant}":                g.getTenant,
		"POST /customers":                        g.insertTenant,
		"GET /subscriptions":                     g.list,
		"POST /customers/{tenant}/subscriptions": g.insert,
		"POST " + one + "/changeSeats":           g.update(g.changeSeats),
		"POST " + one + "/changeRenewalSettings": g.update(g.changeRenewal),
		"POST " + one + "/suspend":               g.update(g.suspend),
		"POST " + one + "/activate":              g.update(g.activate),
	} {
		g.mux.Handle(strings.Replace(pattern, " ", " /apps/reseller/v1", 1), g.api(call))
	}
	return g
}

func (g *Google) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer g.lock()()
	g.mux.ServeHTTP(w, r)
}

// lock also brings every term up to date.
func (g *Google) lock() (unlock func()) {
	g.mu.Lock()
	for _, tenant := range g.tenants {
		for _, sub := range tenant.Subscriptions {
			g.age(sub)
		}
	}
	return g.mu.Unlock
}

func (g *Google) age(sub *Subscription) {
	for sub.annual() && len(sub.Suspensions) == 0 && !g.Clock.Now().Before(sub.End) {
		switch {
		case sub.RenewalType == "CANCEL":
			sub.Suspensions = []string{lapsed}
		case sub.RenewalType == "SWITCH_TO_PAY_AS_YOU_GO":
			sub.Plan = "FLEXIBLE"
		case strings.HasPrefix(sub.RenewalType, "RENEW_CURRENT_USERS"):
			sub.Seats = max(sub.Users, 1)
			fallthrough
		default:
			g.startTerm(sub, sub.End)
		}
		g.touch(sub)
	}
}

func (g *Google) startTerm(sub *Subscription, start time.Time) {
	sub.End = start.AddDate(1, 0, 0)
	g.counts.Terms++
}

func (g *Google) touch(sub *Subscription) {
	if !g.behaviour.StableIDs || sub.ID == "" {
		sub.ID = g.next()
	}
}

func (g *Google) next() string {
	g.serial++
	return strconv.Itoa(1000 + g.serial)
}

func (g *Google) find(key string) *Tenant {
	key = strings.ToLower(key)
	for _, tenant := range g.tenants {
		if strings.ToLower(tenant.ID) == key || tenant.Domain == key || slices.Contains(tenant.Aliases, key) {
			return tenant
		}
	}
	return nil
}

// Add puts in a tenant that was made elsewhere, and returns its id.
func (g *Google) Add(tenant Tenant) string {
	defer g.lock()()
	return g.add(&tenant).ID
}

func (g *Google) add(tenant *Tenant) *Tenant {
	tenant.ID = "C0" + g.next()
	for _, sub := range tenant.Subscriptions {
		g.touch(sub)
	}
	g.tenants = append(g.tenants, tenant)
	return tenant
}

// Edit changes a tenant, as its administrator or Google might.
func (g *Google) Edit(domain string, edit func(*Tenant)) {
	defer g.lock()()
	edit(g.find(domain))
}

// Subscription returns a copy of a tenant's first subscription.
func (g *Google) Subscription(domain string) Subscription {
	defer g.lock()()
	return *g.find(domain).Subscriptions[0]
}

// Counts returns what has been done so far.
func (g *Google) Counts() Counts {
	defer g.lock()()
	return g.counts
}

type object = map[string]any

// A call answers one request of the API with a status and a body.
type call func(*http.Request) (int, object)

func (g *Google) api(answer call) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status, body := refuse(http.StatusUnauthorized, "authError", "Invalid Credentials")
		if r.Header.Get("Authorization") == "Bearer "+g.accessToken() {
			status, body = answer(r)
		}
		write(w, status, body)
	}
}

func refuse(status int, reason, message string) (int, object) {
	return status, object{"error": object{
		"code": status, "message": message,
		"errors": []object{{"domain": "global", "reason": reason, "message": message}},
	}}
}

// ErrorBody writes an error as Google does.
func ErrorBody(status int, reason, message string) string {
	_, body := refuse(status, reason, message)
	return string(must(json.Marshal(body)))
}

func write(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	w.WriteHeader(status)
	_, _ = w.Write(must(json.Marshal(body)))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
