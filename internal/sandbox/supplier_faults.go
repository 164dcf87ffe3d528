package sandbox

import (
	"slices"
	"strings"
	"sync"

	"github.com/holdfast/holdfast/internal/catalog"
)

// Fault is what goes wrong with one order request. Faults combine with |.
type Fault uint

// NoFault lets a request through, whatever its name.
const NoFault Fault = 0

// The faults.
const (
	ReplyLost            Fault = 1 << iota // acts, then hangs up
	RequestLost                            // hangs up without acting; see ActLate
	Stored500                              // does nothing, and answers 500 for as long as the key lasts
	ActedThen500                           // acts, and answers 500 for as long as the key lasts
	Slow                                   // waits for Delay before acting, even if the caller has gone
	Pending                                // stays pending until Finish or Fail
	PendingThenFulfilled                   // is pending for Delay
	PendingThenFailed                      // is pending for Delay, then fails
	Refused                                // 422 not_available
	Premium                                // costs 500 a period
	Late                                   // is missing from look-ups for Delay; try it with ReplyLost
	NoBalance                              // 402 insufficient_balance, stored under the key
	WebhooksDropped                        // sends no webhook
	WebhooksDoubled                        // sends each webhook twice
	WebhooksReordered                      // sends the final webhook, then order.pending
)

func (f Fault) has(some Fault) bool { return f&some != 0 }

// magic is a fault that anyone can ask for: by a domain whose first label is the
// word, alone or before a hyphen, or by a number with that ending.
type magic struct {
	word, ending string
	fault        Fault
}

var magics = []magic{
	{"lost-reply", "9876501", ReplyLost},
	{"lost-request", "9876502", RequestLost},
	{"stored-500", "9876503", Stored500},
	{"bought-500", "9876504", ActedThen500},
	{"slow", "9876505", Slow},
	{"pending", "9876506", PendingThenFulfilled},
	{"rejected", "9876507", PendingThenFailed},
	{"refused", "9876508", Refused},
	{"premium", "9876509", Premium},
	{"late", "9876510", Late | ReplyLost},
	{"no-balance", "9876511", NoBalance},
	{"webhooks-dropped", "9876512", PendingThenFulfilled | WebhooksDropped},
	{"webhooks-doubled", "9876513", PendingThenFulfilled | WebhooksDoubled},
	{"webhooks-reordered", "9876514", PendingThenFulfilled | WebhooksReordered},
}

// passing is the magic that strikes only an order's first request, so that the
// order can get through in the end.
const passing = ReplyLost | RequestLost | Stored500 | ActedThen500 | NoBalance

func magicFault(name string) Fault {
	for _, m := range magics {
		rest, begins := strings.CutPrefix(name, m.word)
		if begins && (strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "-")) ||
			strings.HasPrefix(name, "+") && strings.HasSuffix(name, m.ending) {
			return m.fault
		}
	}
	return NoFault
}

// target is the requests that a control applies to. An empty field matches all.
type target struct {
	name   string
	action catalog.Action
}

// matches lists the targets that cover this one, the closest first.
func (t target) matches() [4]target {
	return [4]target{t, {name: t.name}, {action: t.action}, {}}
}

func takeNext[T any](queues map[target][]T, t target) (next T, found bool) {
	for _, match := range t.matches() {
		if queue := queues[match]; len(queue) > 0 {
			queues[match] = queue[1:]
			return queue[0], true
		}
	}
	return next, false
}

// Script gives the next order requests for a name and action one fault each, in
// place of any magic. An empty name or action matches all. A repeat under a
// stored key uses up a fault too, but can only be lost or slow.
func (s *Supplier) Script(name string, action catalog.Action, faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := target{name, action}
	s.scripts[t] = append(s.scripts[t], faults...)
}

// ClearScripts forgets the faults that have not struck yet.
func (s *Supplier) ClearScripts() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.scripts)
}

// Health is how the supplier treats every call.
type Health int

// The states of health. In none but Up is a call acted on.
const (
	Up             Health = iota
	Down                  // 503, which leaves the caller in doubt
	RateLimiting          // 429
	RejectingToken        // 401
)

// SetHealth starts or ends an outage.
func (s *Supplier) SetHealth(health Health) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.health = health
}

// BreakListings makes every optional listing give half its first page and then
// fail with 500, until it is called with false.
func (s *Supplier) BreakListings(broken bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.brokenList = broken
}

// Stage is a point in the handling of an order request.
type Stage int

// The stages. At both, a repeat under the same key gets 409.
const (
	BeforeActing Stage = iota
	AfterActing        // and before replying
)

// Gate holds one order request, whether or not its caller is still there.
type Gate struct {
	stage                   Stage
	reached, opened, passed chan struct{}
	once                    sync.Once
	dropped                 bool
	withdraw                func() bool
}

// Hold sets a gate for the next order request with this name and action. An
// empty name or action matches all.
func (s *Supplier) Hold(name string, action catalog.Action, stage Stage) *Gate {
	t := target{name, action}
	gate := &Gate{stage: stage, reached: make(chan struct{}), opened: make(chan struct{}), passed: make(chan struct{})}
	gate.withdraw = func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		i := slices.Index(s.gates[t], gate)
		if i >= 0 {
			s.gates[t] = slices.Delete(s.gates[t], i, i+1)
		}
		return i >= 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gates[t] = append(s.gates[t], gate)
	return gate
}

// Reached is closed once a request is held.
func (g *Gate) Reached() <-chan struct{} { return g.reached }

// Release lets the request go on, and returns once the supplier has dealt with
// it. A gate that no request has come to is simply removed.
func (g *Gate) Release() { g.open(false) }

// Drop hangs up on the request. At BeforeActing it is never acted on.
func (g *Gate) Drop() { g.open(true) }

func (g *Gate) open(drop bool) {
	g.once.Do(func() {
		g.dropped = drop
		close(g.opened)
		if !g.withdraw() {
			<-g.passed
		}
	})
}

// pass waits at the gate, if it is at this stage, and reports whether to go on.
func (g *Gate) pass(stage Stage, closed <-chan struct{}) bool {
	if g == nil || g.stage != stage {
		return true
	}
	close(g.reached)
	select {
	case <-g.opened:
		return !g.dropped
	case <-closed:
		return false
	}
}
