package events_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

func TestAReaderSeesEachEventOnceAmongManyWriters(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, table{}), t.Context()
	const writers, rounds = 8, 30
	undo := errors.New("undo")
	var writing errgroup.Group
	for writer := range writers {
		writing.Go(func() error {
			for round := range rounds {
				number := (writer*rounds + round) * 2
				for _, ending := range []error{undo, nil} {
					err := w.DB.Tx(ctx, func(tx *postgres.Tx) error {
						return errors.Join(events.Record(ctx, tx, noted.With(note{Number: number}), noted.With(note{Number: number + 1})), ending)
					})
					if !errors.Is(err, ending) {
						return err
					}
				}
				// Every writer also competes to hand out positions.
				if _, err := events.Undelivered(ctx, w.DB); err != nil {
					return err
				}
			}
			return nil
		})
	}
	done := make(chan error, 1)
	go func() { done <- writing.Wait() }()

	seen, last := map[int]int{}, map[int]int{}
	request := page.Request{Limit: 7}
	for finished, more := false, true; !finished || more; {
		select {
		case err := <-done:
			require.NoError(t, err)
			finished = true
		default:
		}
		got, err := events.Feed(ctx, w.DB, w.App.Box, nil, request)
		require.NoError(t, err)
		for _, event := range got.Data {
			var n note
			require.NoError(t, json.Unmarshal(event.Data, &n))
			seen[n.Number]++
			writer := n.Number / (2 * rounds)
			require.GreaterOrEqual(t, n.Number, last[writer], "one writer's events keep their order")
			last[writer] = n.Number
		}
		request.Cursor, more = got.NextCursor, got.HasMore
	}
	for number := range writers * rounds * 2 {
		require.Equal(t, 1, seen[number], "event %d", number)
	}
}

func TestAnOpenTransactionNeitherStallsTheFeedNorIsSkipped(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	var cursor string
	require.NoError(t, w.DB.Tx(t.Context(), func(tx *postgres.Tx) error {
		err := events.Record(t.Context(), tx, noted.With(note{Number: 1}))
		w.record(noted.With(note{Number: 2}))
		cursor = w.Get("/v1/events").Has("data.#.data.number", "[2]").Text("next_cursor")
		return err
	}))
	cursor = w.Get("/v1/events?cursor="+cursor).Has("data.#.data.number", "[1]").Text("next_cursor")
	w.Get("/v1/events?cursor="+cursor).Has("data", "[]", "next_cursor", cursor, "has_more", "false")
}

func TestTheFeedShowsAnOrderAtOnceAndFiltersByType(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	w.record(notes(300)...)
	service := w.Buy(w.Customer("12.00"), "com", "example.com")

	const filtered = "/v1/events?limit=1&type=order.fulfilled,wallet.credited"
	first := w.As(access.Viewer).Get(filtered).Has("data.0.type", "wallet.credited", "has_more", "true")
	second := w.Get(filtered+"&cursor="+first.Text("next_cursor")).Has("data.0.data.service_id", service)
	w.Get(filtered+"&cursor="+second.Text("next_cursor")).Has("data", "[]", "has_more", "false")
	require.JSONEq(t, second.Text("data.0"), w.Get("/v1/events/"+second.Text("data.0.id")).Body)
	w.Get("/v1/events?limit=500").Has("data.#", "303", "data.255.data.number", "255", "data.256.data.number", "256")

	require.Contains(t, w.Get("/v1/events?type=order.eaten").WantProblem(http.StatusBadRequest, "invalid_request").Body, "order.eaten")
	w.Get("/v1/events?cursor="+page.Cursor("999")).WantProblem(http.StatusBadRequest, "invalid_request")
}

func TestAnOversizedEventIsCutDownRatherThanRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	w.record(noted.With(note{Number: 7, Text: strings.Repeat("<", 4000)}), noted.With(note{Text: "\x00" + strings.Repeat("a", 19_400)}))
	feed := w.Get("/v1/events").Has("data.0.truncated", "true", "data.0.data", `{"number":7}`, "data.1.truncated", "")
	require.Less(t, len(feed.Text("data.1")), 20_000)
}

func TestPruningGoesByWallTimeAndAnOldCursorSaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	start := w.Get("/v1/events").Text("next_cursor")
	r := w.receiver(status(http.StatusOK), object{"event_types": []string{"note.dropped"}})
	w.record(append(notes(2100), dropped.With(note{}))...)
	end := w.Get("/v1/events?type=order.failed").Text("next_cursor")
	w.Clock.Advance(91 * day)
	w.RunJob("prune_events")
	require.Equal(t, 2100, w.CountEvents("note.made"), "an endpoint has yet to be offered them")

	w.flushAfter(0)
	w.record(noted.With(note{Number: -1}))
	w.flushAfter(0)
	w.MoveTo("2035-01-01")
	w.RunJob("prune_events")
	require.Equal(t, 1, w.CountEvents("note.made"))
	require.Len(t, r.take(), 1)
	w.Get(r.path+"/deliveries").Has("data", "[]")
	w.Get("/v1/events?cursor="+start).WantProblem(http.StatusUnprocessableEntity, "cursor_expired")
	w.Get("/v1/events?cursor="+end).Has("data.#.data.number", "[-1]")
	w.Get("/v1/events").Has("data.#.data.number", "[-1]")
}
