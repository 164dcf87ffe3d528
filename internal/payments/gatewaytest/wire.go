// Package gatewaytest is what the gateways' fakes have in common: idempotency
// keys, faults on demand, and webhooks that wait for a test to deliver them.
package gatewaytest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/holdfast/holdfast/internal/platform/clock"
)

// Object is a JSON object.
type Object = map[string]any

// Reply is a status and a body.
type Reply struct {
	Status int
	Body   any
}

// Fault is a way for one write to go wrong.
type Fault int

// The faults.
const (
	LoseRequest Fault = iota + 1
	LoseReply
	FailBefore // nothing is done, and a 500 is stored under the key
	FailAfter  // it is done, and a 500 is stored under the key
	StillBusy  // it is done, but the answer is that it is still running
)

// Webhook builds a delivery to the given address, signed at the time of the call.
type Webhook func(url string) *http.Request

// Wire serves a fake's routes one at a time. Its lock is also the fake's.
type Wire struct {
	sync.Mutex
	Clock       clock.Clock
	KeyLifetime time.Duration
	Authorised  func(*http.Request) bool
	// The gateway's own words for each of these.
	Unauthorised, Failure, InProgress, KeyReused Reply

	routes http.ServeMux
	stored map[string]storedReply
	faults map[string][]Fault
	down   bool
	outbox []Webhook
}

type storedReply struct {
	request string
	at      time.Time
	reply   Reply
}

// Handle adds a route.
func (w *Wire) Handle(pattern string, answer func(*http.Request) Reply) {
	w.routes.HandleFunc(pattern, func(out http.ResponseWriter, r *http.Request) { answer(r).write(out) })
}

func (r Reply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.Status)
	_ = json.NewEncoder(w).Encode(r.Body)
}

func (w *Wire) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.Lock()
	defer w.Unlock()
	switch {
	case w.down:
		http.Error(out, "<html>Bad Gateway</html>", http.StatusBadGateway)
	case !w.Authorised(r):
		w.Unauthorised.write(out)
	case r.Method == http.MethodGet:
		w.routes.ServeHTTP(out, r)
	default:
		w.write(r).write(out)
	}
}

func (w *Wire) write(r *http.Request) Reply {
	fault := w.nextFault(r.URL.Path)
	if fault == LoseRequest {
		panic(http.ErrAbortHandler)
	}
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	key, request := r.Header.Get("Idempotency-Key"), r.URL.Path+string(body)

	first, repeat := w.stored[key]
	if !repeat || key == "" || w.Clock.Now().Sub(first.at) > w.KeyLifetime {
		first = storedReply{request, w.Clock.Now(), w.Failure}
		if fault != FailBefore {
			recorder := httptest.NewRecorder()
			w.routes.ServeHTTP(recorder, r)
			if fault != FailAfter {
				first.reply = Reply{recorder.Code, json.RawMessage(recorder.Body.Bytes())}
			}
		}
		if w.stored == nil {
			w.stored = map[string]storedReply{}
		}
		w.stored[key] = first
	}
	switch {
	case first.request != request:
		return w.KeyReused
	case fault == LoseReply:
		panic(http.ErrAbortHandler)
	case fault == StillBusy:
		return w.InProgress
	}
	return first.reply
}

func (w *Wire) nextFault(path string) Fault {
	for ending, faults := range w.faults {
		if strings.HasSuffix(path, ending) && len(faults) > 0 {
			w.faults[ending] = faults[1:]
			return faults[0]
		}
	}
	return 0
}

// Break sets the faults of the next writes whose path has the given ending.
func (w *Wire) Break(ending string, faults ...Fault) {
	w.Lock()
	defer w.Unlock()
	w.faults = map[string][]Fault{ending: faults}
}

// SetDown has a proxy answer every request in the gateway's place, or no longer.
func (w *Wire) SetDown(down bool) {
	w.Lock()
	defer w.Unlock()
	w.down = down
}

// Queue adds a webhook. The caller holds the lock.
func (w *Wire) Queue(webhook Webhook) { w.outbox = append(w.outbox, webhook) }

// Webhooks takes the waiting webhooks, for a test to drop, double or shuffle.
func (w *Wire) Webhooks() []Webhook {
	w.Lock()
	defer w.Unlock()
	taken := w.outbox
	w.outbox = nil
	return taken
}
