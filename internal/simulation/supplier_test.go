package simulation

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	// An attempt may take effect, or stay hidden, for this long after it is sent.
	promisedDelay = callTimeout + settleWindow
	longestDelay  = 2 * day
	// Long enough to outlast a leap, so that an order can fail meanwhile.
	longestOverdue = 25 * day
)

// supplierKind is what a supplier promises, and how far it breaks that.
type supplierKind struct {
	name        string
	keyLifetime time.Duration // zero if it ignores keys
	vague       bool          // absence from a look-up proves nothing
	overdueBy   time.Duration // the most that it outstays promisedDelay
}

var supplierKinds = []supplierKind{
	{name: "keyed", keyLifetime: day, overdueBy: 6 * time.Hour},
	{name: "forgetful", keyLifetime: 270 * time.Second},
	{name: "keyless", overdueBy: longestOverdue},
	{name: "vague", vague: true, overdueBy: longestDelay},
}

const (
	requestLost    mishap = "request lost"
	replyLost      mishap = "reply lost"
	actsLate       mishap = "supplier acts late"
	shownLate      mishap = "supplier shows a result late"
	overdue        mishap = "supplier is late beyond its settle window"
	stored500      mishap = "supplier stores a 500, having done nothing"
	actedThen500   mishap = "supplier stores a 500, having acted"
	leftPending    mishap = "supplier leaves an order pending"
	refused        mishap = "supplier refuses"
	refusedAtDoor  mishap = "supplier refuses before looking at the key"
	noBalance      mishap = "supplier wants a top-up"
	throttled      mishap = "supplier answers 429"
	readFails      mishap = "read fails"
	outage         mishap = "outage of days"
	webhookDropped mishap = "webhook dropped"
	webhookDoubled mishap = "webhook doubled"
	webhookDelayed mishap = "webhooks reordered"
)

var (
	sendMishaps = []odds[mishap]{
		{5, requestLost}, {5, replyLost}, {7, actsLate}, {7, shownLate}, {3, stored500}, {2, actedThen500},
		{4, leftPending}, {1, refused}, {3, refusedAtDoor}, {1, noBalance}, {2, throttled},
	}
	// A refusal is at its most misleading when an earlier attempt went through.
	resendMishaps = append([]odds[mishap]{{12, refusedAtDoor}}, sendMishaps...)

	readMishaps    = []odds[mishap]{{6, readFails}}
	webhookMishaps = []odds[mishap]{{60, webhookDropped}, {8, webhookDoubled}, {8, webhookDelayed}}

	// What the sandbox can do by itself.
	scripted = map[mishap]sandbox.Fault{
		stored500: sandbox.Stored500, actedThen500: sandbox.ActedThen500, leftPending: sandbox.Pending,
		refused: sandbox.Refused, noBalance: sandbox.NoBalance,
		webhookDropped: sandbox.WebhooksDropped, webhookDoubled: sandbox.WebhooksDoubled, webhookDelayed: sandbox.WebhooksReordered,
	}
)

// supplier is a sandbox supplier, and the unreliable way to it. None guards
// against a repeated renewal, so only the product stands in the way of one.
type supplier struct {
	supplierKind
	world    *world
	books    *sandbox.Supplier
	down     atomic.Bool
	arrivals atomic.Int64

	mu          sync.Mutex
	cases       map[id.Order]*orderCase
	hiddenUntil map[string]time.Time // by the supplier's id for an order
}

// orderCase is what the supplier knows of one reference.
type orderCase struct {
	name              string
	unlucky           bool
	periods, quantity int
	sent, overdue     bool
}

func newSupplier(t *testing.T, w *world, kind supplierKind, wall clock.Clock) *supplier {
	books, err := sandbox.NewSupplier(sandbox.SupplierOptions{Clock: wall, NoKeys: kind.keyLifetime == 0, KeyLifetime: kind.keyLifetime, NoExpiryGuard: true})
	require.NoError(t, err)
	t.Cleanup(books.Close)
	return &supplier{supplierKind: kind, world: w, books: books, cases: map[id.Order]*orderCase{}, hiddenUntil: map[string]time.Time{}}
}

func (s *supplier) settings(url string) config.Table {
	return config.Table{
		"type": "generic", "base_url": url, "token": s.books.Token(), "webhook_secrets": []string{s.books.WebhookSecret()},
		"timeout": callTimeout.String(), "settle_window": settleWindow.String(), "key_lifetime": s.keyLifetime.String(),
	}
}

func (s *supplier) updateHealth() {
	health := sandbox.Up
	if s.down.Store(s.world.inOutage(s.name)); s.down.Load() {
		health = pick(s.world.fate.of("health", s.name, s.world.round), sandbox.Down, sandbox.Down, sandbox.RateLimiting, sandbox.RejectingToken)
	}
	s.books.SetHealth(health)
}

func (s *supplier) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.arrivals.Add(1)
	switch reference := id.Order(r.URL.Query().Get("reference")); {
	case s.down.Load():
		s.books.ServeHTTP(w, r)
	case r.Method == http.MethodPost:
		s.takeOrder(w, r)
	case reference != "":
		s.lookUp(w, reference)
	default:
		s.books.ServeHTTP(w, r)
	}
}

func (s *supplier) takeOrder(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	reference := id.Order(gjson.GetBytes(body, "reference").String())
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.cases[reference]
	c.periods, c.quantity = int(gjson.GetBytes(body, "periods").Int()), int(gjson.GetBytes(body, "quantity").Int())

	d := s.world.fate.next("send", c.name)
	mishaps := sendMishaps
	if c.sent {
		mishaps = resendMishaps
	}
	c.sent = true
	mishap := s.world.suffer(d, mishaps)
	fault := scripted[mishap] | scripted[s.world.suffer(d, webhookMishaps)]
	header := r.Header.Clone()
	act := func(w http.ResponseWriter) {
		arrived := httptest.NewRequest(http.MethodPost, "/v1/orders", bytes.NewReader(body))
		arrived.Header = header
		s.books.Script(c.name, "", fault)
		s.books.ServeHTTP(w, arrived)
		s.books.ClearScripts() // it is left over if the supplier was down
	}

	switch mishap {
	case requestLost:
	case replyLost:
		act(httptest.NewRecorder())
	case actsLate:
		s.world.after(s.delay(d, c), func() { act(httptest.NewRecorder()) })
	case shownLate:
		earlier := len(s.books.OrdersFor(reference))
		act(httptest.NewRecorder())
		for _, made := range s.books.OrdersFor(reference)[earlier:] {
			s.hiddenUntil[made.ID] = s.world.Clock.Now().Add(s.delay(d, c))
		}
	case leftPending:
		end := pick(d, s.books.Finish, s.books.Finish, s.books.Fail)
		s.world.after(d.between(time.Second, pick(d, 3*time.Minute, 3*time.Minute, longestDelay)), func() { end(reference) })
		act(w)
		return
	case refusedAtDoor:
		http.Error(w, `{"code": "not_available"}`, http.StatusUnprocessableEntity)
		return
	case throttled:
		http.Error(w, `{"code": "rate_limited"}`, http.StatusTooManyRequests)
		return
	default:
		act(w)
		return
	}
	panic(http.ErrAbortHandler) // hang up
}

// delay returns how late the supplier is. One that has promised a settle window
// breaks it only for unlucky customers.
func (s *supplier) delay(d dice, c *orderCase) time.Duration {
	if s.overdueBy == 0 || !s.vague && !c.unlucky || !d.percent(40) {
		return d.between(time.Second, promisedDelay)
	}
	if c.overdue = !s.vague; c.overdue {
		s.world.note(overdue)
	}
	return promisedDelay + d.between(time.Second, pick(d, 5*time.Minute, s.overdueBy))
}

func (s *supplier) lookUp(w http.ResponseWriter, reference id.Order) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.world.fate.next("read", s.cases[reference].name); s.world.suffer(d, readMishaps) == readFails {
		http.Error(w, "<html>try later</html>", pick(d, http.StatusOK, http.StatusNotFound, http.StatusTooManyRequests, http.StatusBadGateway))
		return
	}
	shown := slices.DeleteFunc(s.books.OrdersFor(reference), func(o sandbox.Order) bool { return s.world.Clock.Now().Before(s.hiddenUntil[o.ID]) })
	_ = json.NewEncoder(w).Encode(map[string][]sandbox.Order{"data": shown})
}

// bought is what the supplier's staff would tell an operator who asked.
func (s *supplier) bought(reference string) bool {
	return slices.ContainsFunc(s.books.OrdersFor(id.Order(reference)), func(o sandbox.Order) bool { return o.State == sandbox.OrderFulfilled })
}

// records returns every order that the supplier carried out.
func (s *supplier) records() (all []supplierRecord) {
	for _, o := range s.books.Orders() {
		if c := s.cases[o.Reference]; o.State == sandbox.OrderFulfilled {
			all = append(all, supplierRecord{
				reference: string(o.Reference), supplier: s.name, name: o.Name, action: string(o.Action),
				periods: c.periods, quantity: c.quantity, overdue: c.overdue,
			})
		}
	}
	return all
}

// mortalSupplier is the real adapter, in the hands of a worker that may die.
type mortalSupplier struct {
	upstream.Supplier
	supplier *supplier
}

func (m mortalSupplier) Traits(kind catalog.Kind, action catalog.Action) upstream.Traits {
	traits := m.Supplier.Traits(kind, action)
	traits.AbsenceConclusive = !m.supplier.vague
	return traits
}

func (m mortalSupplier) Inspect(ctx context.Context, request upstream.Request) upstream.Result {
	return m.call(ctx, request, m.Supplier.Inspect)
}

func (m mortalSupplier) Send(ctx context.Context, request upstream.Request) upstream.Result {
	return m.call(ctx, request, m.Supplier.Send)
}

func (m mortalSupplier) LookUp(ctx context.Context, request upstream.Request) upstream.Result {
	return m.call(ctx, request, m.Supplier.LookUp)
}

func (m mortalSupplier) call(ctx context.Context, request upstream.Request, method func(context.Context, upstream.Request) upstream.Result) upstream.Result {
	s := m.supplier
	s.mu.Lock()
	// A look-up bears only a random id, and its faults must follow from the name.
	s.cases[request.Reference] = cmp.Or(s.cases[request.Reference], &orderCase{name: request.Name, unlucky: s.world.byID[string(request.Customer)].unlucky})
	s.mu.Unlock()
	return mortal(ctx, s.world, request.Name, func() upstream.Result { return method(ctx, request) })
}
