package generic

import (
	"context"
	"iter"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
)

type offer struct {
	Name      name             `json:"name"`
	Available *bool            `json:"available"`
	Premium   bool             `json:"premium"`
	Cost      optional[amount] `json:"cost"`
	Requires  []string         `json:"requires"`
}

func (o offer) read() (upstream.Offer, error) {
	if o.Name == "" || o.Available == nil {
		return upstream.Offer{}, unreadable(`an offer lacks "name" or "available"`)
	}
	return upstream.Offer{
		Name: strings.ToLower(string(o.Name)), Available: *o.Available, Premium: o.Premium,
		Cost: o.Cost.value.price(), Requires: o.Requires,
	}, nil
}

// Search implements upstream.Searcher.
func (s *supplier) Search(ctx context.Context, q upstream.Query) ([]upstream.Offer, error) {
	query := url.Values{"kind": {string(q.Kind)}, "sku": {q.SKU}, "text": {q.Text}}
	if q.Country != "" {
		query.Set("country", q.Country)
	}
	if q.Limit > 0 {
		query.Set("limit", strconv.Itoa(q.Limit))
	}
	items, _, err := readPage[offer](ctx, s, "/v1/search", query, "")
	if err != nil {
		return nil, err
	}
	if q.Limit > 0 {
		items = items[:min(len(items), q.Limit)]
	}
	offers := make([]upstream.Offer, len(items))
	for i, item := range items {
		if offers[i], err = item.read(); err != nil {
			return nil, err
		}
	}
	return offers, nil
}

// Price implements upstream.Pricer.
func (s *supplier) Price(ctx context.Context, request upstream.Request) (upstream.Offer, error) {
	asked := newOrderRequest(request)
	asked.Reference, asked.Details = "", catalog.Details{}
	var quoted offer
	if err := s.read(ctx, "/v1/quotes", &asked, &quoted); err != nil {
		return upstream.Offer{}, err
	}
	return quoted.read()
}

// Resources implements upstream.Inventory.
func (s *supplier) Resources(ctx context.Context) iter.Seq2[upstream.Resource, error] {
	return list(ctx, s, "/v1/inventory", url.Values{}, readResource)
}

// Skipping a row would make a live service look as though it had gone.
func readResource(r resource) (upstream.Resource, error) {
	if r.Name.value == "" || r.ID.unreadable {
		return upstream.Resource{}, unreadable(`a resource in the inventory has no readable "id" or "name"`)
	}
	return r.read(), nil
}

type charge struct {
	ID        name   `json:"id"`
	Reference name   `json:"reference"`
	Name      name   `json:"name"`
	Action    name   `json:"action"`
	Amount    amount `json:"amount"`
	At        moment `json:"at"`
}

// Charges implements upstream.Biller.
func (s *supplier) Charges(ctx context.Context, from, to time.Time) iter.Seq2[upstream.Charge, error] {
	query := url.Values{"from": {stamp(from)}, "to": {stamp(to)}}
	return list(ctx, s, "/v1/charges", query, func(c charge) (upstream.Charge, error) {
		if c.ID == "" || c.Amount.cost == nil || time.Time(c.At).IsZero() {
			return upstream.Charge{}, unreadable(`a charge lacks "id", "amount" or "at"`)
		}
		return upstream.Charge{
			ID: string(c.ID), Reference: id.Order(c.Reference), Name: strings.ToLower(string(c.Name)),
			Action: catalog.Action(c.Action), Amount: *c.Amount.cost, At: time.Time(c.At),
		}, nil
	})
}

type pastOrder struct {
	order
	Action    name   `json:"action"`
	Name      name   `json:"name"`
	CreatedAt moment `json:"created_at"`
}

// Orders implements upstream.Historian.
func (s *supplier) Orders(ctx context.Context, since time.Time) iter.Seq2[upstream.PastOrder, error] {
	return list(ctx, s, "/v1/history", url.Values{"since": {stamp(since)}}, func(o pastOrder) (upstream.PastOrder, error) {
		result := o.read()
		result.Message = "" // without the order's details, there is no telling whether it quotes them
		return upstream.PastOrder{
			Result: result.Scrubbed(catalog.Details{}, s.token), Reference: o.Reference,
			Action: catalog.Action(o.Action), Name: strings.ToLower(string(o.Name)), At: time.Time(o.CreatedAt),
		}, nil
	})
}

// Balance implements upstream.Balancer.
func (s *supplier) Balance(ctx context.Context) (money.Cost, error) {
	var balance amount
	if err := s.read(ctx, "/v1/balance", nil, &balance); err != nil {
		return money.Cost{}, err
	}
	return *balance.cost, nil
}

type message struct {
	ID         name             `json:"id"`
	From       optional[name]   `json:"from"`
	To         name             `json:"to"`
	Body       string           `json:"body"`
	ReceivedAt optional[moment] `json:"received_at"`
}

func (m message) read() (upstream.Message, error) {
	if m.ID == "" || m.To == "" {
		return upstream.Message{}, unreadable(`a message lacks "id" or "to"`)
	}
	return upstream.Message{
		ID: string(m.ID), From: string(m.From.value), To: string(m.To), Body: m.Body, ReceivedAt: time.Time(m.ReceivedAt.value),
	}, nil
}

// Messages implements upstream.Inbox.
func (s *supplier) Messages(ctx context.Context, since time.Time) iter.Seq2[upstream.Message, error] {
	return list(ctx, s, "/v1/messages", url.Values{"since": {stamp(since)}}, message.read)
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }
