// Package sandbox holds upstreams that spend no money. Its Supplier speaks the
// generic supplier protocol, keeps state as a real one does, and fails on demand:
// by the magic names in docs/sandbox.md, or as a test directs.
package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/signature"
)

// SupplierOptions shapes a Supplier. The zero value is a well-behaved one.
type SupplierOptions struct {
	Token         string // random if empty
	WebhookSecret string // whsec_ or whsk_; random if empty

	KeyLifetime   time.Duration // 24 hours if zero
	NoKeys        bool          // ignore Idempotency-Key
	NoExpiryGuard bool          // ignore current_expiry, so that a repeated renewal renews again
	Minimal       bool          // only the two required routes, and no cost or resource in replies

	Clock        clock.Clock      // wall time, for keys, signatures, history and Late
	BusinessTime func() time.Time // for expiries, charges and messages; Clock if nil

	Currency money.Currency // of the account, and of orders with no max_cost; EUR if empty
	Delay    time.Duration  // how long Slow, Late and the timed pending faults last; 2 seconds if zero
	PageSize int            // 500 if zero
}

// Supplier is a fake supplier. All its methods are safe for concurrent use.
type Supplier struct {
	options SupplierOptions
	routes  http.Handler
	outbox  *outbox
	run     string // in every id, so that a restarted sandbox repeats none
	closed  context.Context
	close   context.CancelFunc

	mu       sync.Mutex
	serial   int
	health   Health
	scripts  map[target][]Fault
	gates    map[target][]*Gate
	keys     map[string]*storedReply
	tried    map[id.Order]bool
	lost     map[id.Order][]*attempt
	requests map[target]int
	effects  map[target]int

	orders      []*order
	byReference map[id.Order][]*order
	claimed     map[subject]bool // by a pending purchase or transfer
	resources   []*holding       // including those that have gone
	byID        map[string]*holding
	bySubject   map[subject]*holding
	costs       map[string]money.Cost
	charges     []Charge
	balance     decimal.Decimal
	messages    []Message
	brokenList  bool
}

// NewSupplier returns a supplier that holds nothing. Serve it over HTTP, and
// Close it before the server, which waits for the requests that it holds.
func NewSupplier(options SupplierOptions) (*Supplier, error) {
	options.Token = cmp.Or(options.Token, rand.Text())
	options.WebhookSecret = cmp.Or(options.WebhookSecret, signature.NewSecret())
	options.KeyLifetime = cmp.Or(options.KeyLifetime, 24*time.Hour)
	options.Currency = cmp.Or(options.Currency, "EUR")
	options.Delay = cmp.Or(options.Delay, 2*time.Second)
	options.PageSize = cmp.Or(options.PageSize, 500)
	if options.Clock == nil {
		options.Clock = clock.System{}
	}
	if options.BusinessTime == nil {
		options.BusinessTime = options.Clock.Now
	}
	keys, err := signature.Parse(options.WebhookSecret)
	if err == nil {
		err = keys.Sign(http.Header{}, "trial", options.Clock.Now(), nil)
	}
	if err != nil {
		return nil, fmt.Errorf("the sandbox's webhook secret: %w", err)
	}

	s := &Supplier{
		options: options, run: strings.ToLower(rand.Text()[:8]), balance: decimal.NewFromInt(openingBalance),
		scripts: map[target][]Fault{}, gates: map[target][]*Gate{}, keys: map[string]*storedReply{},
		tried: map[id.Order]bool{}, lost: map[id.Order][]*attempt{}, requests: map[target]int{}, effects: map[target]int{},
		byReference: map[id.Order][]*order{}, claimed: map[subject]bool{},
		byID: map[string]*holding{}, bySubject: map[subject]*holding{}, costs: map[string]money.Cost{},
	}
	s.closed, s.close = context.WithCancel(context.Background())
	s.outbox = newOutbox(s.closed, keys, options.Clock)
	s.routes = s.router()
	return s, nil
}

func (s *Supplier) router() http.Handler {
	routes := chi.NewRouter()
	routes.Post("/v1/orders", s.postOrder)
	routes.Get("/v1/orders", answer(s.lookUp))
	if !s.options.Minimal {
		routes.Get("/v1/search", answer(s.search))
		routes.Post("/v1/quotes", answer(s.quote))
		routes.Get("/v1/history", answer(s.history))
		routes.Get("/v1/inventory", answer(s.inventory))
		routes.Get("/v1/charges", answer(s.statement))
		routes.Get("/v1/balance", answer(s.account))
		routes.Get("/v1/messages", answer(s.inbox))
	}
	return routes
}

// Token returns the bearer token that the supplier expects.
func (s *Supplier) Token() string { return s.options.Token }

// WebhookSecret returns the secret that the supplier signs webhooks with.
func (s *Supplier) WebhookSecret() string { return s.options.WebhookSecret }

// Close drops the requests that are held or slow, and the webhooks not yet sent.
func (s *Supplier) Close() {
	s.close()
	s.FlushWebhooks()
	s.outbox.client.CloseIdleConnections()
}

func (s *Supplier) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	health := s.health
	s.mu.Unlock()
	known := subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.options.Token)) == 1
	switch {
	case health == Down:
		refuse(http.StatusServiceUnavailable, "unavailable", "the supplier is down").write(w)
	case health == RateLimiting:
		refuse(http.StatusTooManyRequests, "rate_limited", "too many requests").write(w)
	case health == RejectingToken || !known:
		refuse(http.StatusUnauthorized, "unauthorized", "the token is not valid").write(w)
	default:
		s.routes.ServeHTTP(w, r)
	}
}

// lock takes the state, and returns the business time. That is read first, as
// its source may be slow or may call back.
func (s *Supplier) lock() time.Time {
	now := s.options.BusinessTime().UTC()
	s.mu.Lock()
	return now
}

func (s *Supplier) newID(prefix string) string {
	s.serial++
	return prefix + "_" + s.run + "_" + strconv.Itoa(s.serial)
}

// response is an answer that is ready to be stored or sent.
type response struct {
	status int
	body   []byte
}

func respond(status int, body any) response {
	raw, err := json.Marshal(body)
	if err != nil {
		return refuse(http.StatusInternalServerError, "internal_error", err.Error())
	}
	return response{status, raw}
}

// Failure is why a request was refused, or an order failed.
type Failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func refuse(status int, code, message string) response {
	return respond(status, Failure{Code: code, Message: message})
}

func invalid(err error) response {
	return refuse(http.StatusBadRequest, "invalid_request", err.Error())
}

func (r response) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body)
}

func answer(handle func(*http.Request) response) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { handle(r).write(w) }
}
