package twilio_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/reference"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/twilio/fake"
)

func TestLateWebhookKeepsTheTimeOfArrivalAndAgreesWithPolling(t *testing.T) {
	t.Parallel()
	now := clock.NewFake(noon)
	account, supplier := start(t, fake.Options{Clock: now})
	expect(t, supplier.Send(t.Context(), order(catalog.Purchase, "")), upstream.Fulfilled, "")
	const body = "código 1+1=2 & 100% 🙂\n"
	hook := account.Receive(sender, number, body)
	now.Advance(40 * 24 * time.Hour)

	notices, err := supplier.Notices(t.Context(), signed(hook, fake.AuthToken))
	require.NoError(t, err)
	want := upstream.Message{ID: hook.Form.Get("MessageSid"), From: sender, To: number, Body: body, ReceivedAt: noon}
	require.Equal(t, []upstream.Notice{{ID: want.ID, Type: "message.received", Name: number, Message: &want}}, notices)
	require.Equal(t, []upstream.Message{want}, collect(t, supplier.Messages(t.Context(), noon)))
	require.Equal(t, "text/xml", supplier.Acknowledgement().ContentType)
}

func TestPollingFindsEveryReceivedMessage(t *testing.T) {
	t.Parallel()
	for _, options := range []fake.Options{{}, {WholeDays: true, OldestFirst: true}} {
		now := clock.NewFake(noon.AddDate(0, 0, -1))
		options.Clock, options.PageSize = now, 1
		account, supplier := start(t, options)
		account.Receive(sender, number, "yesterday")
		now.Advance(24 * time.Hour)
		account.Receive(sender, number, "")
		account.Send(number, sender, "outbound")
		account.Receive("whatsapp:"+sender, "whatsapp:"+number, "chat")
		account.Receive("BANK", number, "code")
		var bodies []string
		for _, message := range collect(t, supplier.Messages(t.Context(), noon.In(time.FixedZone("", 14*60*60)))) {
			bodies = append(bodies, message.Body)
		}
		require.ElementsMatch(t, []string{"", "code"}, bodies)
	}
}

func TestWebhookIsTakenIgnoredRetriedOrRefused(t *testing.T) {
	t.Parallel()
	account := fake.New(fake.Options{})
	served := serve(t, account, config.Table{"second_auth_token": "next"})
	supplier := open(t, served)
	receive := func(name, value string) fake.Webhook {
		hook := account.Receive(sender, number, "hello")
		hook.URL = webhookURL
		hook.Form.Set(name, value)
		return hook
	}
	hook := receive("Unheard", "of")
	for _, token := range []string{fake.AuthToken, "next"} {
		notices, err := supplier.Notices(t.Context(), signed(hook, token))
		require.NoError(t, err)
		require.Len(t, notices, 1)
	}

	for _, useless := range []fake.Webhook{
		receive("AccountSid", "AC"+strings.Repeat("b", 32)),
		receive("MessageSid", "../Balance"),
		receive("MessageSid", account.Send(number, sender, "outbound").Form.Get("MessageSid")),
	} {
		notices, err := supplier.Notices(t.Context(), signed(useless, fake.AuthToken))
		require.NoError(t, err)
		require.Empty(t, notices)
	}

	_, err := supplier.Notices(t.Context(), signed(receive("MessageSid", "MM"+strings.Repeat("f", 32)), fake.AuthToken))
	require.Error(t, err, "a message that cannot be read yet")
	require.NotErrorIs(t, err, upstream.ErrUnverified)

	refused := func(supplier adapter, inbound upstream.Inbound) {
		t.Helper()
		_, err := supplier.Notices(t.Context(), inbound)
		require.ErrorIs(t, err, upstream.ErrUnverified)
	}
	refused(supplier, signed(hook, "another"))
	refused(open(t, serve(t, account, nil)), signed(hook, ""))
	hook.URL = "https://other.example.com/webhooks/twilio"
	elsewhere := signed(hook, fake.AuthToken)
	elsewhere.Header.Set("X-Forwarded-Host", "other.example.com")
	refused(supplier, elsewhere)
	hook.URL, served.WebhookURL = "", ""
	refused(open(t, served), signed(hook, fake.AuthToken))
}

func TestTwiliosSignatureVectors(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(reference.Path(t, "twilio/signature-vectors.json"))
	require.NoError(t, err)
	var file struct {
		Token   string `json:"auth_token"`
		Vectors []struct {
			Name, URL, Body, Signature string
			Valid                      bool
		}
	}
	require.NoError(t, json.Unmarshal(text, &file))
	require.Len(t, file.Vectors, 11)
	served := serve(t, http.NotFoundHandler(), config.Table{"auth_token": file.Token})
	for _, vector := range file.Vectors {
		inbound := upstream.Inbound{Header: http.Header{"X-Twilio-Signature": {vector.Signature}}, Body: []byte(vector.Body)}
		served.WebhookURL, inbound.RawQuery, _ = strings.Cut(vector.URL, "?")
		supplier := open(t, served)
		if _, err := supplier.Notices(t.Context(), inbound); vector.Valid {
			require.NoError(t, err, vector.Name)
		} else {
			require.ErrorIs(t, err, upstream.ErrUnverified, vector.Name)
		}
		inbound.Body = append(inbound.Body, ' ')
		_, err := supplier.Notices(t.Context(), inbound)
		require.ErrorIs(t, err, upstream.ErrUnverified, "%s, with a changed body", vector.Name)
	}
}

// FuzzSignature holds that whatever Twilio signs passes, and that it fails once
// the body, the address or the signature has changed.
func FuzzSignature(f *testing.F) {
	f.Add("Body", "hello", "", "", []byte("&Body=x"))
	f.Add("Reason", "a+b=c&d%\x00\xff", "sms", "foo=1&bar=%zz", []byte("%"))
	f.Add("", "", "a/b", "x", []byte(";"))
	supplier := open(f, serve(f, http.NotFoundHandler(), nil))
	f.Fuzz(func(t *testing.T, name, value, path, query string, extra []byte) {
		if parsed, _ := url.ParseQuery(query); parsed.Has("bodySHA256") {
			t.Skip("the mark of a JSON body")
		}
		hook := fake.Webhook{URL: webhookURL, Form: url.Values{name: {value}, name + "Two": {""}}}
		if path != "" {
			hook.URL += "/" + path
		}
		if query != "" {
			hook.URL += "?" + query
		}
		verified := func(change func(*upstream.Inbound)) bool {
			inbound := signed(hook, fake.AuthToken)
			inbound.Path, inbound.RawQuery = path, query
			change(&inbound)
			_, err := supplier.Notices(t.Context(), inbound)
			return err == nil
		}
		require.True(t, verified(func(*upstream.Inbound) {}))
		require.False(t, verified(func(in *upstream.Inbound) { in.Body = bytes.Join([][]byte{in.Body, extra}, []byte("x")) }))
		require.False(t, verified(func(in *upstream.Inbound) { in.Path += "x" }))
		require.False(t, verified(func(in *upstream.Inbound) { in.RawQuery += "x" }))
		require.False(t, verified(func(in *upstream.Inbound) { in.Header["X-Twilio-Signature"][0] += "=" + string(extra) }))
	})
}
