package fake

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

type message struct {
	sid, direction, from, to, body string
	at                             time.Time
}

// Webhook is a form that Twilio would post. The test delivers it, or loses it.
type Webhook struct {
	URL  string // empty if the number has no SMS address
	Form url.Values
}

// Receive records a text to one of the account's numbers.
func (f *Twilio) Receive(from, to, body string) Webhook { return f.record("inbound", from, to, body) }

// Send records a text that another program sent from the account.
func (f *Twilio) Send(from, to, body string) Webhook { return f.record("outbound-api", from, to, body) }

func (f *Twilio) record(direction, from, to, body string) Webhook {
	f.mu.Lock()
	defer f.mu.Unlock()
	sid := f.newSID("SM")
	f.messages = append(f.messages, message{sid, direction, from, to, body, f.options.Clock.Now().Truncate(time.Second)})
	hook := Webhook{Form: url.Values{
		"MessageSid": {sid}, "SmsSid": {sid}, "AccountSid": {AccountSID}, "ApiVersion": {"2010-04-01"},
		"From": {from}, "FromCity": {""}, "To": {to}, "ToCity": {""}, "Body": {body}, "NumMedia": {"0"},
	}}
	if number := f.byPhoneNumber(to); number != nil {
		hook.URL, _, _ = strings.Cut(number.SMSURL, "#")
	}
	return hook
}

// Body returns the encoded form.
func (w Webhook) Body() []byte { return []byte(w.Form.Encode()) }

// Header returns the headers, signed with an auth token.
func (w Webhook) Header(token string) http.Header {
	mac := hmac.New(sha1.New, []byte(token))
	mac.Write([]byte(w.URL))
	for _, name := range slices.Sorted(maps.Keys(w.Form)) {
		_, _ = fmt.Fprint(mac, name, w.Form.Get(name))
	}
	return http.Header{
		"Content-Type":       {"application/x-www-form-urlencoded"},
		"X-Twilio-Signature": {base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}
}

func (f *Twilio) listMessages(r *http.Request) reply {
	var since time.Time
	if filter := r.FormValue("DateSent>"); filter != "" {
		var err error
		if since, err = time.Parse(time.RFC3339, filter); err != nil {
			return failure(http.StatusBadRequest, 20001, err.Error())
		}
	}
	if f.options.WholeDays {
		since = since.Truncate(24 * time.Hour)
	}
	var records []object
	for _, m := range f.messages {
		if !m.at.Before(since) {
			records = append(records, m.record())
		}
	}
	if !f.options.OldestFirst {
		slices.Reverse(records)
	}
	return f.page(r, "messages", records)
}

func (f *Twilio) readMessage(r *http.Request) reply {
	for _, m := range f.messages {
		if m.sid == pathValue(r, "sid") {
			return reply{http.StatusOK, m.record()}
		}
	}
	return notFound(r)
}

// record leaves the price null, as it may be for a while.
func (m message) record() object {
	at := m.at.Format(time.RFC1123Z)
	return object{
		"sid": m.sid, "account_sid": AccountSID, "direction": m.direction, "from": m.from, "to": m.to, "body": m.body,
		"date_created": at, "date_sent": at, "num_media": "0", "num_segments": "1", "price": nil, "price_unit": "USD",
	}
}
