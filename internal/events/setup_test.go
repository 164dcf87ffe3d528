package events_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

type note struct {
	Number int    `json:"number"`
	Text   string `json:"text,omitempty"`
}

var (
	noted   = events.Define[note]("note.made", "A test made a note.")
	dropped = events.Define[note]("note.dropped", "A test dropped a note.")
)

type (
	table  = config.Table
	object = apptest.JSON
)

const day = 24 * time.Hour

type world struct{ *apptest.World }

func newWorld(t *testing.T, settings table) world {
	t.Helper()
	return world{apptest.New(t, apptest.Options{Settings: table{"events": settings}})}
}

func notes(count int) []events.Draft {
	drafts := make([]events.Draft, count)
	for i := range drafts {
		drafts[i] = noted.With(note{Number: i})
	}
	return drafts
}

func (w world) record(drafts ...events.Draft) {
	w.T.Helper()
	require.NoError(w.T, w.DB.Tx(w.T.Context(), func(tx *postgres.Tx) error { return events.Record(w.T.Context(), tx, drafts...) }))
}

// flushAfter lets time pass, and delivers what is then due.
func (w world) flushAfter(span time.Duration) {
	w.T.Helper()
	w.Clock.Advance(span)
	require.NoError(w.T, w.App.Sender.Flush(w.T.Context()))
}

type webhook struct {
	header http.Header
	body   []byte
}

// receiver is an endpoint, with a server on loopback behind it.
type receiver struct {
	path    string // of the endpoint in the API
	created apptest.Response

	mu       sync.Mutex
	answer   http.HandlerFunc
	received []webhook
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func (w world) receiver(answer http.HandlerFunc, fields object) *receiver {
	w.T.Helper()
	r := &receiver{answer: answer}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		r.received = append(r.received, webhook{request.Header, body})
		answer := r.answer
		r.mu.Unlock()
		answer(w, request)
	}))
	w.T.Cleanup(server.Close)
	if fields == nil {
		fields = object{}
	}
	fields["url"] = server.URL
	r.created = w.Post("/v1/webhook-endpoints", fields).Want(http.StatusCreated)
	r.path = "/v1/webhook-endpoints/" + r.created.Text("id")
	return r
}

func (r *receiver) answerWith(answer http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

// take returns what has arrived since the last call.
func (r *receiver) take() []webhook {
	r.mu.Lock()
	defer r.mu.Unlock()
	received := r.received
	r.received = nil
	return received
}

func (r *receiver) takeIDs() []string {
	var ids []string
	for _, hook := range r.take() {
		ids = append(ids, hook.header.Get("Webhook-Id"))
	}
	slices.Sort(ids)
	return ids
}
