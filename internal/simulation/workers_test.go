package simulation

import (
	"context"
	"log/slog"
	"net/http"
	"runtime"
	"slices"
	"sync"

	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/reconcile"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	diesAfterClaim   mishap = "instance dies after claiming a batch"
	freezesWithClaim mishap = "instance freezes after claiming a batch, and wakes after a takeover"
	diesBeforeCall   mishap = "worker dies before its call"
	diesAfterCall    mishap = "worker dies after its call, before settling"
	freezesAfterCall mishap = "worker freezes after its call, and wakes after a takeover"
)

var (
	batchMishaps  = []odds[mishap]{{2, diesAfterClaim}, {3, freezesWithClaim}}
	workerMishaps = []odds[mishap]{{2, diesBeforeCall}, {3, diesAfterCall}, {3, freezesAfterCall}}
)

// instance is one copy of the product. Its queues are the product's own, over
// adapters inside whose calls a worker can die.
type instance struct {
	*app.App
	api    http.Handler
	queues map[string]reconcile.Queue
}

func (w *world) newInstance(wired *app.App) *instance {
	in := &instance{App: wired, api: wired.API(w.T.Context()), queues: map[string]reconcile.Queue{}}
	log := slog.New(slog.NewTextHandler(errorLog{w.model}, &slog.HandlerOptions{Level: slog.LevelError}))

	buying := wired.Orders.Options
	buying.Log, buying.Suppliers = log, upstream.Suppliers{}
	for _, s := range w.suppliers {
		link := wired.Suppliers[s.name]
		link.Adapter = mortalSupplier{link.Adapter, s}
		buying.Suppliers[s.name] = link
	}
	for name, queue := range orders.New(buying).Queues() {
		in.queues[name] = queue
	}

	paying, link := wired.Payments.Options, wired.Gateways[gatewayName]
	link.Adapter = mortalGateway{link.Adapter, w.gateway}
	paying.Log, paying.Gateways = log, payments.Gateways{gatewayName: link}
	in.queues[gatewayName] = payments.New(paying).Queues()[gatewayName]
	return in
}

// errorLog makes a breach of whatever a worker logs as an error.
type errorLog struct{ model *model }

func (l errorLog) Write(line []byte) (int, error) {
	l.model.breach(productError, "%s", line)
	return len(line), nil
}

// sweep has both instances look for renewals at once.
func (w *world) sweep() {
	var sweeps []func()
	for _, in := range w.instances {
		sweeps = append(sweeps, func() {
			_, err := in.Renewals.Sweep(w.T.Context())
			w.expect(err)
		})
	}
	together(sweeps...)
}

// work has both instances claim all that is due, and then runs it. If wake is
// set, frozen workers wake in between: just as their orders have been taken over.
func (w *world) work(pass string, wake bool) {
	if wake {
		w.flushWebhooks() // an order that one has locked would not be taken over
	}
	var (
		mu     sync.Mutex
		tasks  []upstream.Task
		claims []func()
	)
	for name := range w.instances[0].queues {
		mishap := w.suffer(w.fate.of("batch", name, w.round, pass), batchMishaps)
		for _, in := range w.instances {
			claims = append(claims, func() {
				claimed := w.claim(in, name)
				switch mishap {
				case diesAfterClaim:
				case freezesWithClaim:
					w.sleep(w.fate.of("sleep", name, w.round), func() { w.runTasks(claimed) })
				default:
					mu.Lock()
					defer mu.Unlock()
					tasks = append(tasks, claimed...)
				}
			})
		}
	}
	together(claims...)
	if wake {
		w.wakeSleepers()
	}
	w.runTasks(tasks)
}

func (w *world) claim(in *instance, name string) (all []upstream.Task) {
	const limit = 256
	kind := supplierClaims
	if name == gatewayName {
		kind = gatewayClaims
	}
	for {
		tasks, err := in.queues[name].Claim(w.T.Context(), limit)
		w.expect(err)
		w.tally.add(kind, len(tasks))
		if all = append(all, tasks...); len(tasks) < limit {
			return all
		}
	}
}

// worker is the goroutine of one task. It travels in the task's context.
type worker struct {
	leave func() // lets the round go on without it
	ended chan struct{}
}

type workerKey struct{}

// runTasks returns once each task has ended, died or frozen.
func (w *world) runTasks(tasks []upstream.Task) {
	var running sync.WaitGroup
	running.Add(len(tasks))
	for _, task := range tasks {
		self := worker{leave: sync.OnceFunc(running.Done), ended: make(chan struct{})}
		go func() {
			defer self.leave()
			defer close(self.ended)
			task(context.WithValue(w.T.Context(), workerKey{}, self))
		}()
	}
	running.Wait()
}

// mortal makes a worker's call about a name, unless the worker dies first, and
// returns the result, unless it dies then.
func mortal[Result any](ctx context.Context, w *world, name string, call func() Result) Result {
	d := w.fate.next("worker", name)
	mishap := w.suffer(d, workerMishaps)
	if mishap == diesBeforeCall {
		runtime.Goexit()
	}
	result := call()
	switch mishap {
	case diesAfterCall:
		runtime.Goexit()
	case freezesAfterCall:
		self, thawed := ctx.Value(workerKey{}).(worker), make(chan struct{})
		w.sleep(d, func() {
			close(thawed)
			<-self.ended
		})
		self.leave()
		<-thawed
	}
	return result
}

// sleeper is frozen work. wake returns once that has ended.
type sleeper struct {
	until int // a round
	wake  func()
}

func (w *world) sleep(d dice, wake func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sleepers = append(w.sleepers, sleeper{w.round + 1 + d.IntN(6), wake})
}

// wakeSleepers runs while nothing else does, so any trace is theirs.
func (w *world) wakeSleepers() {
	var due []func()
	w.sleepers = slices.DeleteFunc(w.sleepers, func(s sleeper) bool {
		if s.until <= w.round {
			due = append(due, s.wake)
		}
		return s.until <= w.round
	})
	if len(due) == 0 {
		return
	}
	before := w.traces()
	together(due...)
	if after := w.traces(); after != before {
		w.model.breach(staleWorkerActed, "in round %d, waking took %+v to %+v", w.round, before, after)
	}
}

// traces counts what a worker leaves behind.
type traces struct{ TimelineSteps, SupplierRequests int }

func (w *world) traces() traces {
	found := traces{TimelineSteps: query[struct{ Count int }](w, "SELECT count(*) FROM order_steps")[0].Count}
	for _, s := range w.suppliers {
		found.SupplierRequests += int(s.arrivals.Load())
	}
	return found
}
