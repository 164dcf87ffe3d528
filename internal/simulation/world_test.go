package simulation

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/reconcile"
)

const (
	day = 24 * time.Hour

	callTimeout  = 30 * time.Second
	settleWindow = 3 * time.Minute

	// A tick outlasts a claim, and also the first six back-offs with their
	// jitter, which is the product's own chance and cannot be seeded.
	tick = 40 * time.Second

	roundsPerSpell = 10
)

// world is one database with two instances, its upstreams and its people. Time
// passes in spells: a few rounds a tick apart, and then a leap of days.
type world struct {
	*apptest.World
	fate  *fate
	tally *tally
	model *model

	instances [2]*instance
	suppliers []*supplier
	gateway   *gateway
	customers []*customer
	byID      map[string]*customer

	round int
	calm  bool // faults have stopped

	serving sync.RWMutex // shared by the upstreams' handlers

	mu       sync.Mutex
	timers   []timer
	sleepers []sleeper
	retries  []request
}

// timer is something that an upstream will do at a given time.
type timer struct {
	at   time.Time
	fire func()
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{fate: &fate{seed: seed, asked: map[string]int{}}, tally: newTally(), byID: map[string]*customer{}}
	w.model = newModel(w.tally)
	wall := clock.NewFake(apptest.Start)
	suppliers := config.Table{}
	for _, kind := range supplierKinds {
		s := newSupplier(t, w, kind, wall)
		w.suppliers, suppliers[s.name] = append(w.suppliers, s), s.settings(w.serve(t, s))
	}
	w.gateway = newGateway(w, wall)
	w.World = apptest.New(t, apptest.Options{
		Clock:   wall,
		Corrupt: true, // the audit runs verify itself, to report it under a rule
		Settings: config.Table{
			"public_url": w.serve(t, http.HandlerFunc(w.gateway.intercept)),
			"suppliers":  suppliers,
			"gateways":   config.Table{gatewayName: config.Table{"type": "sandbox", "base_url": w.serve(t, w.gateway.books), "timeout": callTimeout.String()}},
		},
	})
	for i, wired := range []*app.App{w.App, w.Twin()} {
		w.instances[i] = w.newInstance(wired)
	}
	for _, s := range w.suppliers {
		s.books.SetWebhookURL(w.URL + "/webhooks/" + s.name)
	}
	w.openShop()
	return w
}

func (w *world) serve(t *testing.T, handler http.Handler) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		w.serving.RLock()
		defer w.serving.RUnlock()
		handler.ServeHTTP(reply, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// run does business for some spells, lets things settle, and audits the books.
func (w *world) run(spells int) {
	for spell := range spells {
		for range roundsPerSpell {
			w.playRound()
			w.pass(tick)
		}
		w.model.checkSpending(w.readBooks(), w.gateway.records())
		if len(w.model.breaches()) > 0 {
			break
		}
		leap := w.fate.of("leap", spell).between(day, 12*day)
		if spell%4 == 0 {
			leap += 30 * day // so that the shortest run has renewals too
		}
		w.pass(leap)
		w.catchUp()
	}
	w.calmDown()
	w.audit()
}

func (w *world) playRound() {
	w.quiesce()
	w.round++
	for _, s := range w.suppliers {
		s.updateHealth()
	}
	w.gateway.down = w.inOutage(gatewayName)
	view := w.look()
	w.gateway.movePayers(view)
	requests := slices.Concat(w.takeRetries(), w.storefront(view), w.operator(view))

	// In most rounds requests and workers take turns, which keeps a seed
	// repeatable. In the rest they race.
	if w.fate.of("race", w.round).percent(25) {
		together(func() { w.send(requests) }, w.sweep, func() { w.work("first", false) })
	} else {
		w.send(requests)
		w.sweep()
		w.work("first", true)
	}
	w.work("second", false) // what the first pass made due at once
}

// calmDown stops the faults, the customers and the operator, and gives the
// product time. Requests that are still in the post arrive as they would have.
func (w *world) calmDown() {
	w.quiesce()
	w.calm, w.gateway.down = true, false
	for _, s := range w.suppliers {
		s.updateHealth()
	}
	for _, leap := range []time.Duration{longestOverdue, longestDelay, 2 * time.Hour} {
		w.pass(leap)
		w.catchUp()
		for range 3 {
			w.round++
			w.send(w.takeRetries())
			w.gateway.deliverWebhooks()
			w.work("first", true)
			w.work("second", false)
			w.pass(10 * time.Minute)
		}
	}
}

func (w *world) audit() {
	w.quiesce()
	var records []supplierRecord
	for _, s := range w.suppliers {
		records = append(records, s.records()...)
		w.tally.add(webhooksTaken, s.books.FlushWebhooks())
	}
	w.model.checkAll(w.readBooks(), records, w.gateway.records())

	checks, err := reconcile.Verify(w.T.Context(), w.DB)
	require.NoError(w.T, err)
	for _, check := range checks {
		for _, breach := range check.Breaches {
			w.model.breach(verifyFails, "%s: %s: %s", check.Invariant, breach.Subject, breach.Problem)
		}
	}
	w.tally.add(worlds, 1)
	w.tally.add(daysSimulated, int(w.Clock.Now().Sub(apptest.Start)/day))
}

// inOutage reports whether an upstream is down. An outage begins late in one
// spell and ends early in the next, so it lasts for the days between.
func (w *world) inOutage(upstream string) bool {
	const before, after = 2, 2
	shifted := w.round - 1 + before
	leap := shifted / roundsPerSpell
	down := !w.calm && leap > 0 && shifted%roundsPerSpell < before+after && w.fate.of("outage", upstream, leap).percent(25)
	if down && shifted%roundsPerSpell == 0 {
		w.note(outage)
	}
	return down
}

// suffer draws a mishap, and counts it.
func (w *world) suffer(d dice, table []odds[mishap]) mishap {
	if w.calm {
		return ""
	}
	return w.note(draw(d, table))
}

func (w *world) note(m mishap) mishap {
	if m != "" {
		w.tally.add(m.counter(), 1)
	}
	return m
}

func (w *world) after(delay time.Duration, fire func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timers = append(w.timers, timer{w.Clock.Now().Add(delay), fire})
}

// quiesce waits for the upstreams' handlers: one that hangs up outlives its caller.
func (w *world) quiesce() {
	w.serving.Lock()
	defer w.serving.Unlock()
}

// pass moves the clock, stopping at each timer on the way.
func (w *world) pass(span time.Duration) {
	w.quiesce()
	end := w.Clock.Now().Add(span)
	w.flushWebhooks()
	slices.SortStableFunc(w.timers, func(a, b timer) int { return a.at.Compare(b.at) })
	for ; len(w.timers) > 0 && !w.timers[0].at.After(end); w.timers = w.timers[1:] {
		w.Clock.Advance(w.timers[0].at.Sub(w.Clock.Now()))
		w.timers[0].fire()
		w.flushWebhooks()
	}
	w.Clock.Advance(end.Sub(w.Clock.Now()))
}

func (w *world) flushWebhooks() {
	for _, s := range w.suppliers {
		s.books.FlushWebhooks()
	}
}

func (w *world) catchUp() { w.expect(w.App.Payments.CatchUp(w.T.Context())) }

// expect is require.NoError for any goroutine.
func (w *world) expect(err error) {
	if err != nil {
		w.model.breach(productError, "%v", err)
	}
}

func together(jobs ...func()) {
	var running sync.WaitGroup
	for _, job := range jobs {
		running.Go(job)
	}
	running.Wait()
}

// query reads rows into a struct's fields, by position.
func query[Row any](w *world, sql string) []Row {
	rows, err := w.DB.Query(w.T.Context(), sql)
	require.NoError(w.T, err)
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Row])
	require.NoError(w.T, err, sql)
	return all
}
