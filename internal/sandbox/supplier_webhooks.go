package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/signature"
	"github.com/holdfast/holdfast/internal/upstream"
)

type event struct {
	id        string
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      eventData `json:"data"`
}

type eventData struct {
	Reference  id.Order `json:"reference,omitzero"`
	ResourceID string   `json:"resource_id,omitzero"`
	Message    *Message `json:"message,omitzero"`
}

func (s *Supplier) newEvent(eventType string, data eventData) event {
	return event{id: s.newID("msg"), Type: eventType, Timestamp: s.options.Clock.Now(), Data: data}
}

// announce sends the webhook for the state that an order has reached.
func (s *Supplier) announce(o *order) {
	data := eventData{Reference: o.Reference}
	if o.Resource != nil && !s.options.Minimal {
		data.ResourceID = o.Resource.ID
	}
	switch {
	case !o.fault.has(WebhooksReordered):
		s.outbox.add(o.fault, s.newEvent("order."+string(o.State), data))
	case o.State != OrderPending:
		stale := s.newEvent("order.pending", eventData{Reference: o.Reference})
		stale.Timestamp = o.CreatedAt
		s.outbox.add(o.fault, s.newEvent("order."+string(o.State), data), stale)
	}
}

// SetWebhookURL says where webhooks go from now on. While it is empty, as it is
// at first, they are dropped.
func (s *Supplier) SetWebhookURL(url string) {
	s.outbox.mu.Lock()
	defer s.outbox.mu.Unlock()
	s.outbox.url = url
}

// FlushWebhooks waits until no webhook is queued or under way, and returns how
// many have been acknowledged so far.
func (s *Supplier) FlushWebhooks() int {
	s.outbox.mu.Lock()
	defer s.outbox.mu.Unlock()
	for s.outbox.senders > 0 {
		s.outbox.idle.Wait()
	}
	return s.outbox.acknowledged
}

const (
	maxSenders     = 16
	webhookTimeout = 15 * time.Second
)

// outbox delivers webhooks in the background, each in one attempt.
type outbox struct {
	closed context.Context
	keys   signature.Keys
	clock  clock.Clock
	client *http.Client

	mu           sync.Mutex
	idle         sync.Cond
	url          string
	queue        []delivery
	senders      int
	acknowledged int
}

// delivery is events that go out one after another.
type delivery struct {
	url    string
	events []event
}

func newOutbox(closed context.Context, keys signature.Keys, wall clock.Clock) *outbox {
	box := &outbox{closed: closed, keys: keys, clock: wall, client: upstream.NewHTTPClient(webhookTimeout)}
	box.idle.L = &box.mu
	return box
}

func (b *outbox) add(fault Fault, events ...event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.url == "" || fault.has(WebhooksDropped) {
		return
	}
	if fault.has(WebhooksDoubled) {
		events = append(events, events...)
	}
	b.queue = append(b.queue, delivery{b.url, events})
	if b.senders < maxSenders {
		b.senders++
		go b.drain()
	}
}

func (b *outbox) drain() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.queue) > 0 && b.closed.Err() == nil {
		next := b.queue[0]
		b.queue = b.queue[1:]
		for _, e := range next.events {
			b.mu.Unlock()
			acknowledged := b.post(next.url, e)
			b.mu.Lock()
			if acknowledged {
				b.acknowledged++
			}
		}
	}
	b.senders--
	b.idle.Broadcast()
}

func (b *outbox) post(url string, e event) (acknowledged bool) {
	body, err := json.Marshal(e)
	if err != nil {
		return false
	}
	request, err := http.NewRequestWithContext(b.closed, http.MethodPost, url, bytes.NewReader(body))
	if err != nil || b.keys.Sign(request.Header, e.id, b.clock.Now(), body) != nil {
		return false
	}
	request.Header.Set("Content-Type", "application/json")
	answer, err := b.client.Do(request)
	if err != nil {
		return false
	}
	defer func() { _ = answer.Body.Close() }()
	_, _ = io.Copy(io.Discard, answer.Body)
	return answer.StatusCode/100 == 2
}
