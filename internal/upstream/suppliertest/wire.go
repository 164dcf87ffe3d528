package suppliertest

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
)

// A fault answers a request in place of the fake, which it may call.
type fault func(w http.ResponseWriter, r *http.Request, fake http.Handler)

// A plan chooses the fault, or nil, for the call that seen has just counted.
type plan func(seen traffic, paid bool) fault

// traffic is what the adapter has sent since the plan was set.
type traffic struct {
	calls, paid int
	keyed       bool // some call had an idempotency key
}

// wire is the network between an adapter and its fake.
type wire struct {
	fake         http.Handler
	paid, exempt func(*http.Request) bool

	mu   sync.Mutex
	plan plan
	seen traffic
}

func (n *wire) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if broken := n.count(r); broken != nil {
		broken(w, r, n.fake)
		return
	}
	n.fake.ServeHTTP(w, r)
}

func (n *wire) count(r *http.Request) fault {
	if n.exempt != nil && n.exempt(r) {
		return nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	paid := n.paid != nil && n.paid(r)
	n.seen.calls++
	if paid {
		n.seen.paid++
	}
	n.seen.keyed = n.seen.keyed || r.Header.Get("Idempotency-Key") != "" || r.Header.Get("X-Idempotency-Key") != ""
	if n.plan == nil {
		return nil
	}
	return n.plan(n.seen, paid)
}

// during runs calls under a plan, which may be nil, and returns what they sent.
func (n *wire) during(p plan, calls func()) traffic {
	n.swap(p)
	calls()
	return n.swap(nil)
}

func (n *wire) swap(p plan) traffic {
	n.mu.Lock()
	defer n.mu.Unlock()
	seen := n.seen
	n.plan, n.seen = p, traffic{}
	return seen
}

func when(applies func(seen traffic, paid bool) bool, f fault) plan {
	return func(seen traffic, paid bool) fault {
		if applies(seen, paid) {
			return f
		}
		return nil
	}
}

// firstPaid lets a second paid call through, so that a hidden retry shows.
func firstPaid(f fault) plan {
	return when(func(seen traffic, paid bool) bool { return paid && seen.paid == 1 }, f)
}

func fromPaid(f fault) plan {
	return when(func(seen traffic, _ bool) bool { return seen.paid > 0 }, f)
}

func fromCall(n int, f fault) plan {
	return when(func(seen traffic, _ bool) bool { return seen.calls >= n }, f)
}

func hangUp(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body)
	panic(http.ErrAbortHandler)
}

// afterActing lets the fake act, and gives f in place of its reply.
func afterActing(f fault) fault {
	return func(w http.ResponseWriter, r *http.Request, fake http.Handler) {
		fake.ServeHTTP(httptest.NewRecorder(), r)
		f(w, r, fake)
	}
}

func reply(status int, contentType, body string) fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// halved gives the first half of the fake's reply: either as though it were
// whole, or by breaking the connection.
func halved(breaks bool) fault {
	return func(w http.ResponseWriter, r *http.Request, fake http.Handler) {
		whole := httptest.NewRecorder()
		fake.ServeHTTP(whole, r)
		status, body := whole.Code, whole.Body.Bytes()
		if len(body) == 0 {
			status, body = http.StatusOK, []byte(`{"data":{}}`)
		}
		maps.Copy(w.Header(), whole.Header())
		w.Header().Del("Content-Length")
		if breaks {
			w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		}
		w.WriteHeader(status)
		_, _ = w.Write(body[:len(body)/2])
	}
}

// garbles are the replies that prove nothing. Each follows the fake's acting.
func (x *trial[F]) garbles() map[string]fault {
	const page = "<!doctype html><html><body><h1>Please wait</h1></body></html>"
	return map[string]fault{
		"500":               afterActing(x.errorReply(http.StatusInternalServerError, "something went wrong")),
		"502 page":          afterActing(reply(http.StatusBadGateway, "text/html", page)),
		"empty 503":         afterActing(reply(http.StatusServiceUnavailable, "text/plain", "")),
		"200 page":          afterActing(reply(http.StatusOK, "text/html", page)),
		"empty 200":         afterActing(reply(http.StatusOK, "application/json", "")),
		"half a body":       halved(false),
		"broken mid-stream": halved(true),
	}
}
