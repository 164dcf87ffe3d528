package twilio

import (
	"context"
	"fmt"
	"iter"
	"net/url"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/upstream"
)

type message struct {
	SID       string `json:"sid"`
	Direction string `json:"direction"`
	From      string `json:"from"`
	To        string `json:"to"`
	Body      string `json:"body"`
	Created   date   `json:"date_created"`
}

func (m message) complete() bool { return m.SID != "" && m.Direction != "" && !m.Created.time.IsZero() }

// received leaves out what was sent, and what came to a short code or a chat channel.
func (m message) received() (upstream.Message, bool) {
	return upstream.Message{ID: m.SID, From: m.From, To: m.To, Body: m.Body, ReceivedAt: m.Created.time},
		m.Direction == "inbound" && strings.HasPrefix(m.To, "+")
}

// date is a moment in RFC 2822 form.
type date struct{ time time.Time }

func (d *date) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.RFC1123Z, string(text))
	d.time = parsed.UTC()
	return err
}

// Messages asks from a moment, as Twilio's own library does. Only whole days
// are promised, which at worst brings earlier messages too.
func (s *supplier) Messages(ctx context.Context, since time.Time) iter.Seq2[upstream.Message, error] {
	filter := url.Values{"DateSent>": {since.UTC().Format(time.RFC3339)}}
	return convert(list[message](ctx, s, "Messages", "messages", filter), message.received)
}

// rereadTimeout is inside the read timeout of connectionOverrides.
const rereadTimeout = 4 * time.Second

// Notices takes only the message's id from a webhook, and reads the rest from
// Twilio. The webhook has no time in it, so a late or replayed one would give
// the message to the number's next holder. If the read fails, Twilio retries,
// and after that polling finds the message.
func (s *supplier) Notices(ctx context.Context, inbound upstream.Inbound) ([]upstream.Notice, error) {
	form, genuine := s.verify(inbound)
	if !genuine {
		return nil, upstream.ErrUnverified
	}
	sid := form.Get("MessageSid")
	if form.Get("AccountSid") != s.AccountSID || !isSID("SM", sid) && !isSID("MM", sid) {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, rereadTimeout)
	defer cancel()
	stored, err := fetch[message](ctx, s, s.accountURL("Messages/"+sid))
	if err != nil {
		return nil, fmt.Errorf("read message %s: %w", sid, err)
	}
	text, received := stored.received()
	if !received {
		return nil, nil
	}
	return []upstream.Notice{{ID: text.ID, Type: "message.received", Name: text.To, Message: &text}}, nil
}

// Acknowledgement is TwiML that sends no reply, which would be charged for.
func (s *supplier) Acknowledgement() upstream.Acknowledgement {
	return upstream.Acknowledgement{ContentType: "text/xml", Body: `<?xml version="1.0" encoding="UTF-8"?><Response/>`}
}
