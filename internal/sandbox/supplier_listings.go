package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"sort"
	"strconv"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
)

type listing[T any] struct {
	Data       []T    `json:"data"`
	NextCursor string `json:"next_cursor,omitzero"`
}

// pageOf answers with one page of the rows from first on that show accepts. The
// rows only ever grow at the end, so a cursor is a position.
func pageOf[Row, T any](s *Supplier, r *http.Request, rows []Row, first int, show func(Row) (T, bool)) response {
	if cursor := r.URL.Query().Get("cursor"); cursor != "" {
		position, err := strconv.ParseUint(cursor, 10, 31)
		if err != nil {
			return invalid(errors.New("cursor: is not one that this listing gave"))
		}
		if s.brokenList {
			return refuse(http.StatusInternalServerError, "internal_error", "the listing broke off")
		}
		first = int(position)
	}
	page, next := listing[T]{Data: []T{}}, first
	for ; next < len(rows) && len(page.Data) < s.options.PageSize; next++ {
		if item, shown := show(rows[next]); shown {
			page.Data = append(page.Data, item)
		}
	}
	if s.brokenList {
		page.Data = page.Data[:len(page.Data)/2]
	}
	if next < len(rows) || s.brokenList {
		page.NextCursor = strconv.Itoa(next)
	}
	return respond(http.StatusOK, page)
}

func timeParameter(r *http.Request, name string) (time.Time, error) {
	at, err := time.Parse(time.RFC3339, r.URL.Query().Get(name))
	if err != nil {
		return time.Time{}, fmt.Errorf("%s: must be an RFC 3339 time", name)
	}
	return at, nil
}

func (s *Supplier) inventory(r *http.Request) response {
	query := r.URL.Query()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !query.Has("resource_id") && !query.Has("name") {
		return pageOf(s, r, s.resources, 0, func(held *holding) (Resource, bool) { return held.Resource, !held.gone })
	}
	found := listing[Resource]{Data: []Resource{}}
	named := subject{catalog.Kind(query.Get("kind")), query.Get("name")}
	if held := cmp.Or(s.byID[query.Get("resource_id")], s.bySubject[named]); held != nil {
		found.Data = append(found.Data, held.Resource)
	}
	return respond(http.StatusOK, found)
}

func (s *Supplier) history(r *http.Request) response {
	since, err := timeParameter(r, "since")
	if err != nil {
		return invalid(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.options.Clock.Now()
	first := sort.Search(len(s.orders), func(i int) bool { return !s.orders[i].CreatedAt.Before(since) })
	return pageOf(s, r, s.orders, first, func(o *order) (Order, bool) { return o.Order, !now.Before(o.visibleAt) })
}

func (s *Supplier) statement(r *http.Request) response {
	from, fromErr := timeParameter(r, "from")
	to, toErr := timeParameter(r, "to")
	if err := cmp.Or(fromErr, toErr); err != nil {
		return invalid(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return pageOf(s, r, s.charges, 0, func(c Charge) (Charge, bool) { return c, !c.At.Before(from) && c.At.Before(to) })
}

// Message is an SMS that one of the reseller's numbers received.
type Message struct {
	ID         string    `json:"id"`
	From       string    `json:"from"`
	To         string    `json:"to"`
	Body       string    `json:"body"`
	ReceivedAt time.Time `json:"received_at"`
}

// ReceiveSMS takes a message at the present business time, and announces it by
// webhook. Of the faults, WebhooksDropped and WebhooksDoubled apply.
func (s *Supplier) ReceiveSMS(from, to, body string, fault Fault) Message {
	now := s.lock()
	defer s.mu.Unlock()
	if n := len(s.messages); n > 0 && now.Before(s.messages[n-1].ReceivedAt) {
		now = s.messages[n-1].ReceivedAt // the inbox is searched by time
	}
	received := Message{ID: s.newID("sms"), From: from, To: to, Body: body, ReceivedAt: now}
	s.messages = append(s.messages, received)
	s.outbox.add(fault|magicFault(to), s.newEvent("sms.received", eventData{Message: &received}))
	return received
}

func (s *Supplier) inbox(r *http.Request) response {
	since, err := timeParameter(r, "since")
	if err != nil {
		return invalid(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	first := sort.Search(len(s.messages), func(i int) bool { return !s.messages[i].ReceivedAt.Before(since) })
	return pageOf(s, r, s.messages, first, func(m Message) (Message, bool) { return m, true })
}
