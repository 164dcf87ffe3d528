package services_test

import (
	"context"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	number = "+442079460001"
	sender = "+31612345678"
)

// text has the number receive a message, a minute apart from what comes before and after.
func text(w *apptest.World, body string, fault sandbox.Fault) {
	w.Clock.Advance(time.Minute)
	w.Supplier.ReceiveSMS(sender, number, body, fault)
	w.Supplier.FlushWebhooks()
	w.Clock.Advance(time.Minute)
}

func bodies(w *apptest.World, service string) []string {
	w.T.Helper()
	return w.Get("/v1/services/" + service + "/messages").Want(http.StatusOK).List("data.#.body")
}

func giveUp(w *apptest.World, service string) {
	w.T.Helper()
	w.Supplier.RemoveResource(catalog.Number, number)
	w.Post("/v1/services/"+service+"/end", JSON{"reason": "Ported away."}).Want(http.StatusOK)
}

func receive(w *apptest.World, m upstream.Message) {
	w.T.Helper()
	m.ID, m.To = m.Body, number
	require.NoError(w.T, w.DB.Tx(w.T.Context(), func(tx *postgres.Tx) error { return w.App.Inbox.Receive(w.T.Context(), tx, "acme", m) }))
}

func TestAMessageIsStoredOnceHoweverItComes(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	w.Webhooks()
	service := w.Buy(w.Customer("3.00"), "gb", number)
	text(w, "twice \x00 ✓", sandbox.WebhooksDoubled)
	require.Equal(t, []string{"twice \x00 ✓"}, bodies(w, service))

	text(w, "unannounced", sandbox.WebhooksDropped)
	long := strings.Repeat("<", 10_000)
	text(w, long, sandbox.WebhooksDropped)
	var polling sync.WaitGroup
	failures := make([]error, 3)
	for i := range failures {
		polling.Go(func() { failures[i] = w.App.Inbox.Poll(t.Context()) })
	}
	polling.Wait()
	require.Equal(t, make([]error, 3), failures)
	require.Equal(t, []string{long, "unannounced", "twice \x00 ✓"}, bodies(w, service))
	require.Equal(t, 3, w.CountEvents("sms.received"))

	first := w.Get("/v1/services/"+service+"/messages?limit=1").Has("data.0.from", sender, "data.0.to", number, "data.0.received_at", "2027-01-04T09:05:00Z")
	w.Get("/v1/services/"+service+"/messages?limit=1&cursor="+first.Text("next_cursor")).Has("data.0.body", "unannounced")
	for _, event := range w.Get("/v1/events?type=sms.received").List("data") {
		require.Less(t, len(event), 20_000)
	}
}

func TestAMessageReachesTheStorefrontButNoDump(t *testing.T) {
	t.Parallel()
	const code = "Your code is 739402"
	w := apptest.New(t, apptest.Options{})
	delivered := make(chan string, 1)
	storefront := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		delivered <- gjson.GetBytes(body, "data.body").Str
	}))
	defer storefront.Close()
	w.Post("/v1/webhook-endpoints", apptest.JSON{"url": storefront.URL, "event_types": []string{"sms.received"}}).Want(http.StatusCreated)
	w.Webhooks()
	w.Buy(w.Customer("3.00"), "gb", number)
	text(w, code, sandbox.NoFault)

	event := w.Get("/v1/events?type=sms.received").Has("data.0.data.body", code).Text("data.0.id")
	w.Get("/v1/events/"+event).Has("data.body", code, "data.from", sender)
	require.NoError(t, w.App.Sender.Flush(t.Context()))
	require.Equal(t, code, <-delivered)

	var readable int
	require.NoError(t, w.DB.QueryRow(t.Context(), `SELECT (SELECT count(*) FROM events WHERE strpos(data::text, $1) > 0)
		+ (SELECT count(*) FROM messages WHERE position(convert_to($1, 'UTF8') IN sealed) > 0)`, code).Scan(&readable))
	require.Zero(t, readable)
}

func TestAStorefrontThatEchoesAMessagePutsItInNoDump(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	storefront := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		http.Error(reply, "cannot handle "+string(body), http.StatusBadRequest)
	}))
	defer storefront.Close()
	endpoint := w.Post("/v1/webhook-endpoints", JSON{"url": storefront.URL, "event_types": []string{"sms.received", "wallet.credited"}}).Text("id")
	w.Webhooks()
	w.Buy(w.Customer("3.00"), "gb", number)
	text(w, "Your code is 739402", sandbox.NoFault)
	require.NoError(t, w.App.Sender.Flush(t.Context()))
	w.Clock.Advance(time.Minute) // a retry reads the event by another query
	require.NoError(t, w.App.Sender.Flush(t.Context()))

	deliveries := w.Get("/v1/webhook-endpoints/" + endpoint + "/deliveries")
	require.Equal(t, []string{"400", "400"}, deliveries.List(`data.#(type=="sms.received").attempts.#.status`))
	require.Empty(t, deliveries.List(`data.#(type=="sms.received").attempts.#.response`))
	require.Contains(t, deliveries.Text(`data.#(type=="wallet.credited").attempts.0.response`), "cannot handle")
}

func TestALateMessageNeverReachesTheNextHolder(t *testing.T) {
	t.Parallel()
	for name, dates := range map[string][]string{"on the wall clock": nil, "as the sandbox clock moves": {"2027-01-10", "2027-01-20", "2027-01-30"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := apptest.New(t, apptest.Options{})
			// Each is sent twice: dated by the sandbox supplier, and by one that keeps wall time.
			var late []upstream.Message
			send := func(body string) {
				if len(dates) > 0 {
					w.MoveTo(dates[len(late)])
				}
				late = append(late, upstream.Message{Body: body + ", wall", ReceivedAt: w.Clock.Now().Add(time.Minute)})
				text(w, body, sandbox.WebhooksDropped)
			}
			former := w.Buy(w.Customer("3.00"), "gb", number)
			send("former")
			giveUp(w, former)
			send("between")
			next := w.Buy(w.Customer("3.00"), "gb", number)
			send("next")

			w.RunJob("poll_messages")
			for _, m := range append(late, late...) {
				receive(w, m)
			}
			receive(w, upstream.Message{Body: "undated"})
			w.RunJob("assign_messages")
			require.Equal(t, []string{"former, wall", "former"}, bodies(w, former))
			require.Equal(t, []string{"next, wall", "next"}, bodies(w, next))
			require.Equal(t, 4, w.CountEvents("sms.received"))
			require.Equal(t, []string{"undated_message"}, w.OpenDiscrepancies())
		})
	}
}

func TestAMessageWaitsForItsNumbersPurchaseToBeSettled(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	w.Webhooks()
	w.Supplier.Script(number, catalog.Purchase, sandbox.Pending|sandbox.WebhooksDropped, sandbox.ReplyLost|sandbox.WebhooksDropped)
	rejected := w.Order(w.Customer("3.00"), "gb", number).Accepted()
	w.Settle()
	text(w, "for a buyer who failed", sandbox.NoFault)
	w.Supplier.Fail(id.Order(rejected))
	w.Settle()

	doubted := w.Order(w.Customer("3.00"), "gb", number).Accepted()
	w.Settle()
	w.WantOrder(doubted, "in_doubt")
	text(w, "early", sandbox.NoFault)
	w.RunJob("assign_messages")
	require.Zero(t, w.CountEvents("sms.received"))

	w.Settle()
	w.RunJob("assign_messages")
	w.RunJob("assign_messages")
	service := w.WantOrder(doubted, "fulfilled").Text("service_id")
	require.Equal(t, []string{"early"}, bodies(w, service))
	require.Equal(t, 1, w.CountEvents("sms.received"))

	receive(w, upstream.Message{Body: "undated, to the only holder"})
	require.Len(t, bodies(w, service), 2)
}

// watchedInbox notes from when each listing was asked for.
type watchedInbox struct {
	upstream.Supplier
	since *time.Time
}

func (i watchedInbox) Messages(ctx context.Context, since time.Time) iter.Seq2[upstream.Message, error] {
	*i.since = since
	source, _ := i.Supplier.(upstream.Inbox)
	return source.Messages(ctx, since)
}

func TestTheCursorMovesOnlyAfterAWholeListing(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	service := w.Buy(w.Customer("3.00"), "gb", number)
	var since time.Time
	link := w.App.Suppliers["acme"]
	link.Adapter = watchedInbox{link.Adapter, &since}
	w.App.Suppliers["acme"] = link
	w.RunJob("poll_messages")

	for _, body := range []string{"1", "2", "3", "4"} {
		text(w, body, sandbox.WebhooksDropped)
	}
	w.Clock.Advance(72 * time.Hour)
	w.Supplier.BreakListings(true)
	require.ErrorContains(t, w.App.Inbox.Poll(t.Context()), "list messages at acme")
	require.Less(t, len(bodies(w, service)), 4)

	w.Supplier.BreakListings(false)
	w.RunJob("poll_messages")
	require.Equal(t, []string{"4", "3", "2", "1"}, bodies(w, service))
	w.RunJob("poll_messages")
	require.WithinDuration(t, w.Clock.Now().Add(-15*time.Minute), since, 0)
}
