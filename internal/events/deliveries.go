package events

import (
	"context"
	"encoding/json"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/events/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// DeliveryState is where one event stands with one endpoint.
type DeliveryState string

// The states.
const (
	Pending   DeliveryState = "pending"
	Delivered DeliveryState = "delivered"
	Failed    DeliveryState = "failed" // its attempts ran out
)

// Delivery is the sending of one event to one endpoint. Its times are wall time.
type Delivery struct {
	Event         id.Event          `json:"event_id"`
	Type          string            `json:"type"`
	Test          bool              `json:"test,omitempty"`
	State         DeliveryState     `json:"state" enum:"pending,delivered,failed"`
	NextAttemptAt time.Time         `json:"next_attempt_at,omitzero"`
	Attempts      []DeliveryAttempt `json:"attempts" nullable:"false" doc:"Oldest first."`
}

// DeliveryAttempt is one call to an endpoint.
type DeliveryAttempt struct {
	At           time.Time `json:"at"`
	Milliseconds int64     `json:"duration_ms"`
	Status       int       `json:"status,omitempty" doc:"Left out if there was no reply."`
	Error        string    `json:"error,omitempty" doc:"Why there was no reply."`
	Response     string    `json:"response,omitempty" doc:"The first 1,000 bytes of a reply that was not a 2xx. Left out for an event that is stored encrypted, such as sms.received."`
}

func (a DeliveryAttempt) succeeded() bool { return a.Status/100 == 2 }

func deliveryFromRow(row store.WebhookDelivery) Delivery {
	delivery := Delivery{Event: id.Event(row.EventID), Type: row.Type, Test: row.TestBody != nil, State: DeliveryState(row.State)}
	if delivery.State == Pending {
		delivery.NextAttemptAt = row.DueAt
	}
	_ = json.Unmarshal(row.Attempts, &delivery.Attempts) // they were written from the same type
	return delivery
}

// GetDelivery returns an event's delivery to an endpoint, with its attempts.
func GetDelivery(ctx context.Context, q postgres.Querier, endpointID EndpointID, eventID id.Event) (Delivery, error) {
	row, err := store.New(q).DeliveryGet(ctx, store.DeliveryGetParams{EndpointID: string(endpointID), EventID: string(eventID)})
	return deliveryFromRow(row), postgres.OrNotFound(err, "delivery to this endpoint of event", eventID)
}

// ListDeliveries returns an endpoint's deliveries in one state, or in any if it
// is empty, newest event first.
func ListDeliveries(ctx context.Context, q postgres.Querier, endpointID EndpointID, state DeliveryState, request page.Request) (page.Page[Delivery], error) {
	before, err := request.Before()
	if err == nil {
		_, err = GetEndpoint(ctx, q, endpointID)
	}
	if err != nil {
		return page.Page[Delivery]{}, err
	}
	rows, err := store.New(q).DeliveryList(ctx, store.DeliveryListParams{
		EndpointID: string(endpointID), Before: before, State: string(state), RowLimit: request.Fetch(),
	})
	return page.Of(request, rows, deliveryFromRow, func(d Delivery) string { return string(d.Event) }), err
}

// Resend sends one event to an endpoint now, whatever became of it before.
func (m *Endpoints) Resend(ctx context.Context, tx *postgres.Tx, by access.Decision, endpointID EndpointID, eventID id.Event) (Delivery, error) {
	event, err := getStored(ctx, tx, eventID)
	if err != nil {
		return Delivery{}, err
	}
	return m.sendNow(ctx, tx, by, "resend", endpointID, event)
}

// SendTest sends an endpoint a sample of any type of event, once. It is marked
// as a test, and is not in the feed.
func (m *Endpoints) SendTest(ctx context.Context, tx *postgres.Tx, by access.Decision, endpointID EndpointID, eventType string) (Delivery, error) {
	definition, err := lookUp("type", eventType)
	if err != nil {
		return Delivery{}, err
	}
	event, err := definition.Sample(tx.Now)
	if err != nil {
		return Delivery{}, err
	}
	return m.sendNow(ctx, tx, by, "test", endpointID, event)
}

var errDisabled = fault.Refused("endpoint_disabled", "this endpoint is disabled; enable it first")

func (m *Endpoints) sendNow(ctx context.Context, tx *postgres.Tx, by access.Decision, action string, endpointID EndpointID, event Event) (Delivery, error) {
	_, err := act(ctx, tx, by, action, endpointID, func(e *endpoint) (err error) {
		if !e.is(Enabled) {
			return errDisabled
		}
		now := m.Clock.Now()
		row := store.DeliveryQueueParams{
			EndpointID: e.ID, EventIds: []string{string(event.ID)}, Types: []string{event.Type},
			QueuedAt: []time.Time{now}, DueAt: now, EvenIfDelivered: true,
		}
		if event.Test {
			row.TestBody, err = json.Marshal(event)
		} else {
			_, err = getStored(ctx, tx, event.ID) // under the lock now, so it cannot be pruned first
		}
		if err != nil {
			return err
		}
		return store.New(tx).DeliveryQueue(ctx, row)
	})
	if err != nil {
		return Delivery{}, err
	}
	return GetDelivery(ctx, tx, endpointID, event.ID)
}

// Recover sends an endpoint every event of its types that it has not accepted,
// with a timestamp from since on, but none from before the endpoint was made.
// It only marks that stretch of the feed: the sender works through it in steps.
func (m *Endpoints) Recover(ctx context.Context, tx *postgres.Tx, by access.Decision, endpointID EndpointID, since time.Time) (Endpoint, error) {
	if since.After(tx.Now) {
		return Endpoint{}, fault.Invalid("since", "is in the future")
	}
	return act(ctx, tx, by, "recover", endpointID, func(e *endpoint) error {
		if !e.is(Enabled) {
			return errDisabled
		}
		if e.recovering() && e.RecoverSince.Before(since) {
			since = e.RecoverSince
		}
		from, err := store.New(tx).FeedPositionBefore(ctx, since)
		e.RecoverPosition, e.RecoverEnd, e.RecoverSince = max(from, e.StartPosition), e.Position, since
		return err
	})
}

// Backlog is what the enabled endpoints have yet to accept.
type Backlog struct {
	Events int64         // an event counts once for each endpoint
	Oldest time.Duration // in wall time; zero if there is none
}

// maxCounted bounds the cost of counting one endpoint's retries.
const maxCounted = 50_000

// Undelivered measures the backlog cheaply. An event that an endpoint has not
// reached yet counts even if its filter will pass it over.
func Undelivered(ctx context.Context, db *postgres.DB) (Backlog, error) {
	now := db.Clock.Now().Truncate(time.Microsecond)
	if err := place(ctx, db, now); err != nil {
		return Backlog{}, err
	}
	rows, err := store.New(db).BacklogList(ctx, store.BacklogListParams{Now: now, RowLimit: maxCounted})
	var backlog Backlog
	for _, row := range rows {
		backlog.Events += row.Events
		backlog.Oldest = max(backlog.Oldest, now.Sub(row.Oldest))
	}
	return backlog, err
}
