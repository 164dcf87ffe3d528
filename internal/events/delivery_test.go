package events_test

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/events"
)

func TestTenAttemptsFollowTheScheduleUnderOneID(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	r := w.receiver(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "broken", http.StatusInternalServerError) }, nil)
	w.record(notes(1)...)
	event := w.Get("/v1/events").Text("data.0.id")
	delivery := r.path + "/deliveries/" + event

	for i, seconds := range []time.Duration{0, 5, 300, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 14 * 3600, 20 * 3600, 24 * 3600} {
		wait := seconds * time.Second
		if i > 0 {
			w.flushAfter(wait - time.Second)
			require.Empty(t, r.take(), "attempt %d came early", i+1)
		}
		w.flushAfter(wait/5 + time.Second)
		hooks := r.take()
		require.Len(t, hooks, 1)
		require.Equal(t, event, hooks[0].header.Get("Webhook-Id"))
		require.Equal(t, strconv.FormatInt(w.Clock.Now().Unix(), 10), hooks[0].header.Get("Webhook-Timestamp"))
	}
	w.flushAfter(2 * day)
	w.Get(delivery).Has("state", "failed", "attempts.#", "10", "attempts.9.status", "500", "attempts.9.response", "broken\n")
	w.Get(r.path+"/deliveries?state=failed").Has("data.#", "1")
	require.Equal(t, []string{"webhook_undelivered"}, w.OpenDiscrepancies())

	r.answerWith(status(http.StatusNoContent))
	for range 2 {
		w.Post(delivery+"/resend", nil).Want(http.StatusAccepted)
		w.flushAfter(0)
		require.Equal(t, []string{event}, r.takeIDs())
	}
	w.Get(delivery).Has("state", "delivered", "attempts.#", "12")
	w.Get(r.path).Has("failing_since", "")
}

func TestAReceiverCannotRedirectOrDetainTheSender(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{"timeout": "1500ms"})
	endless := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(code)
			for err := error(nil); err == nil; {
				_, err = w.Write([]byte(strings.Repeat("x", 4096)))
			}
		}
	}
	redirects := w.receiver(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/else", http.StatusTemporaryRedirect)
	}, nil)
	silent := w.receiver(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, nil)
	accepts, refuses := w.receiver(endless(http.StatusOK), nil), w.receiver(endless(http.StatusBadRequest), nil)
	busy := w.receiver(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	}, nil)
	w.record(notes(1)...)
	w.flushAfter(0)

	require.Len(t, redirects.take(), 1)
	w.Get(redirects.path+"/deliveries").Has("data.0.state", "pending", "data.0.attempts.0.status", "307")
	w.Get(silent.path+"/deliveries").Has("data.0.state", "pending", "data.0.attempts.0.error", "no reply within 1.5s")
	w.Get(accepts.path+"/deliveries").Has("data.0.state", "delivered")
	w.Get(refuses.path+"/deliveries").Has("data.0.attempts.0.response", strings.Repeat("x", 1000))
	next, err := time.Parse(time.RFC3339, w.Get(busy.path+"/deliveries").Text("data.0.next_attempt_at"))
	require.NoError(t, err)
	require.WithinRange(t, next, w.Clock.Now().Add(time.Hour), w.Clock.Now().Add(72*time.Minute))
}

func TestGoneDisablesAndRecoverySendsOnlyWhatWasMissed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	w.record(notes(1)...) // before the endpoint
	r := w.receiver(status(http.StatusOK), object{"event_types": []string{"note.made"}})
	w.record(notes(1)...)
	w.flushAfter(0)
	r.answerWith(status(http.StatusGone))
	w.record(notes(1)...)
	w.flushAfter(0)
	require.Len(t, r.take(), 2)
	w.Get(r.path).Has("state", "disabled")
	require.Equal(t, []string{"webhook_endpoint_disabled"}, w.OpenDiscrepancies())

	w.record(notes(1)...)
	w.flushAfter(time.Hour)
	since := w.Clock.Now()
	w.record(append(notes(2), dropped.With(note{}))...)
	w.flushAfter(time.Hour)
	require.Empty(t, r.take())
	w.Post(r.path+"/recover", nil).WantProblem(http.StatusUnprocessableEntity, "endpoint_disabled")
	ids := w.Get("/v1/events").List("data.#.id")

	r.answerWith(status(http.StatusOK))
	w.Post(r.path+"/enable", nil).Has("state", "enabled")
	require.Empty(t, w.OpenDiscrepancies())
	w.flushAfter(0)
	require.Equal(t, ids[2:3], r.takeIDs(), "the retry resumes")
	w.Post(r.path+"/recover", object{"since": since}).Want(http.StatusAccepted).Has("recovering", "true")
	w.flushAfter(0)
	require.Equal(t, ids[4:6], r.takeIDs())
	w.Post(r.path+"/recover", nil).Want(http.StatusAccepted)
	w.flushAfter(0)
	require.Equal(t, ids[3:4], r.takeIDs())
	w.Get(r.path).Has("recovering", "false")
}

func TestFiveDaysOfFailureDisableAnEndpoint(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	r := w.receiver(status(http.StatusBadGateway), nil)
	w.record(notes(1)...)
	w.flushAfter(0)
	w.flushAfter(30 * day) // a pause, not a month of failure
	for range 5 {
		w.Get(r.path).Has("state", "enabled")
		w.flushAfter(day)
	}
	w.Get(r.path).Has("state", "disabled")
	require.Equal(t, []string{"webhook_endpoint_disabled"}, w.OpenDiscrepancies())
}

func TestAFailingEndpointIsSlowedAndItsBacklogMeasured(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	r := w.receiver(status(http.StatusServiceUnavailable), nil)
	w.record(notes(600)...)
	w.flushAfter(0)
	require.Less(t, len(r.take()), 300)
	w.Clock.Advance(time.Minute)
	backlog, err := events.Undelivered(t.Context(), w.DB)
	require.NoError(t, err)
	require.Equal(t, events.Backlog{Events: 600, Oldest: time.Minute}, backlog)

	r.answerWith(status(http.StatusOK))
	w.flushAfter(0)
	w.flushAfter(time.Second)
	require.Len(t, r.take(), 600)
	backlog, err = events.Undelivered(t.Context(), w.DB)
	require.NoError(t, err)
	require.Zero(t, backlog)
}

func TestAStuckEndpointDelaysNeitherOthersNorOrders(t *testing.T) {
	t.Parallel()
	w := world{apptest.New(t, apptest.Options{Live: true})}
	release, arrived := make(chan struct{}), make(chan struct{}, 1000)
	defer close(release)
	entered := make(chan struct{}, 1000)
	// More calls than the pool has connections.
	stuck := w.receiver(func(http.ResponseWriter, *http.Request) { entered <- struct{}{}; <-release }, object{"concurrency": 20})
	w.receiver(func(http.ResponseWriter, *http.Request) { arrived <- struct{}{} }, nil)

	w.record(notes(200)...)
	for range 20 {
		<-entered
	}
	w.Buy(w.Customer("12.00"), "com", "example.com")
	for range 200 + 3 {
		<-arrived
	}
	require.Len(t, stuck.take(), 20)
}

func TestTwoInstancesSendEachEventOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	r := w.receiver(status(http.StatusOK), nil)
	w.record(notes(400)...)
	twin, done := w.Twin(), make(chan error)
	go func() { done <- twin.Sender.Flush(t.Context()) }()
	w.flushAfter(0)
	require.NoError(t, <-done)
	require.ElementsMatch(t, w.Get("/v1/events?limit=500").List("data.#.id"), r.takeIDs())
}

func TestStoppingFinishesItsCallsAndGivesBackTheRest(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	r := w.receiver(func(http.ResponseWriter, *http.Request) { stop() }, object{"concurrency": 1})
	w.record(notes(10)...)
	w.App.Sender.Run(ctx)
	first := r.takeIDs()
	require.Len(t, first, 1)

	w.flushAfter(0) // no claim has had time to lapse
	require.ElementsMatch(t, w.Get("/v1/events").List("data.#.id"), append(first, r.takeIDs()...))
}
