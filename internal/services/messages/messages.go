// Package messages keeps the text messages that customers' numbers receive.
// Each is stored once, and belongs to whoever held the number when it arrived.
package messages

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/services/messages/internal/store"
)

// MessageID identifies a message.
type MessageID = id.ID[message]

type message struct{}

func (message) Prefix() string { return "sms" }

// Message is a received SMS.
type Message struct {
	ID       MessageID   `json:"id"`
	Service  id.Service  `json:"service_id"`
	Customer id.Customer `json:"customer_id"`
	To       string      `json:"to"`
	Text
	ReceivedAt time.Time `json:"received_at"`
}

// Text is the part of a Message that is stored encrypted.
type Text struct {
	From      string `json:"from"`
	Body      string `json:"body"`
	Truncated bool   `json:"truncated,omitempty" doc:"The body was longer, and has been cut."`
}

// upTo returns the text with at most so many characters of its body.
func (t Text) upTo(characters int) Text {
	for offset := range t.Body {
		if characters--; characters < 0 {
			t.Body, t.Truncated = t.Body[:offset], true
			break
		}
	}
	return t
}

func open(box *secrets.Box, row store.Message, service id.Service, customer id.Customer) (Message, error) {
	opened := Message{ID: MessageID(row.ID), Service: service, Customer: customer, To: row.Number, ReceivedAt: row.ReceivedAt}
	plain, err := box.Open(row.ID, row.Sealed)
	if err != nil {
		return Message{}, err
	}
	if err := json.Unmarshal(plain, &opened.Text); err != nil {
		return Message{}, fmt.Errorf("decode message %s: %w", row.ID, err)
	}
	return opened, nil
}

// List returns a number's messages, the last to be stored first.
func List(ctx context.Context, q postgres.Querier, box *secrets.Box, serviceID id.Service, request page.Request) (none page.Page[Message], err error) {
	before, err := request.Before()
	if err != nil {
		return none, err
	}
	service, err := services.Get(ctx, q, serviceID)
	if err != nil {
		return none, err
	}
	if err := service.Require(catalog.Number); err != nil {
		return none, err
	}
	rows, err := store.New(q).MessageList(ctx, store.MessageListParams{OfService: string(serviceID), Before: before, RowLimit: request.Fetch()})
	if err != nil {
		return none, err
	}
	opened := make([]Message, len(rows))
	for i, row := range rows {
		if opened[i], err = open(box, row, service.ID, service.Customer); err != nil {
			return none, err
		}
	}
	return page.Of(request, opened, func(m Message) Message { return m }, func(m Message) string { return string(m.ID) }), nil
}
