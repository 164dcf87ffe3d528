package signature_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/platform/signature"
)

// From go/webhook_test.go in standard-webhooks/standard-webhooks (v1), and
// server/svix-server/src/worker.rs in svix/svix-webhooks (v1a).
const (
	secret     = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
	privateKey = "whsk_6Xb/dCcHpPea21PS1N9VY/NZW723CEc77N4rJCubMbfVKIDij2HKpMKkioLlX0dRqSKJp4AJ6p9lMicMFs6Kvg=="
	publicKey  = "whpk_1SiA4o9hyqTCpIqC5V9HUakiiaeACeqfZTInDBbOir4="
	messageID  = "msg_p5jXN8AQM9LWM0D4loKWxJek"
	timestamp  = "1614265330"
	body       = `{"test": 2432232314}`
	v1         = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
	v1a        = "v1a,hnO3f9T8Ytu9HwrXslvumlUpqtNVqkhqw/enGzPCXe5BdqzCInXqYXFymVJaA7AZdpXwVLPo3mNl8EM+m7TBAg=="
)

var sent = time.Unix(1614265330, 0)

func parse(t testing.TB, texts ...string) signature.Keys {
	t.Helper()
	keys, err := signature.Parse(texts...)
	require.NoError(t, err)
	return keys
}

func headers(id, timestamp string, signatures ...string) http.Header {
	return http.Header{"Webhook-Id": {id}, "Webhook-Timestamp": {timestamp}, "Webhook-Signature": signatures}
}

func TestPublishedVectors(t *testing.T) {
	t.Parallel()
	header := http.Header{}
	require.NoError(t, parse(t, secret, privateKey).Sign(header, messageID, sent, []byte(body)))
	require.Equal(t, headers(messageID, timestamp, v1+" "+v1a), header)
	for _, key := range []string{secret, publicKey, privateKey} {
		id, err := parse(t, key).Verify(header, []byte(body), sent)
		require.NoError(t, err)
		require.Equal(t, messageID, id)
	}

	// From the Svix manual: a secret shorter than the specification asks for.
	short := headers("msg_loFOjxBNrRLzqYUf", "1731705121", "v1,rAvfW3dJ/X/qxhsaXPOyyCGmRKsaKWcsNccKXlIktD0=")
	_, err := parse(t, "whsec_plJ3nmyCDGBKInavdOK15jsl").Verify(short, []byte(`{"event_type":"ping","data":{"success":true}}`), time.Unix(1731705121, 0))
	require.NoError(t, err)
}

func TestVerify(t *testing.T) {
	t.Parallel()
	_, stranger := signature.NewKeyPair()
	ours, others := parse(t, signature.NewSecret(), secret, publicKey), parse(t, signature.NewSecret(), stranger)
	good := headers(messageID, timestamp, v1, v1a)
	for name, c := range map[string]struct {
		keys   signature.Keys
		header http.Header
		extra  string
		after  time.Duration
		want   error
	}{
		"among unknown versions": {keys: ours, header: headers(messageID, timestamp, "v2a,AAAA v1,AAAA "+v1a)},
		"five minutes old":       {keys: ours, header: good, after: 5 * time.Minute},
		"five minutes early":     {keys: ours, header: good, after: -5 * time.Minute},
		"too old":                {keys: ours, header: good, after: 301 * time.Second, want: signature.ErrTimestamp},
		"too early":              {keys: ours, header: good, after: -301 * time.Second, want: signature.ErrTimestamp},
		"centuries off":          {keys: ours, header: headers(messageID, "99999999999999", v1), want: signature.ErrTimestamp},
		"no keys":                {header: good, want: signature.ErrNoMatch},
		"an empty key":           {keys: signature.Keys{{}}, header: good, want: signature.ErrNoMatch},
		"other keys":             {keys: others, header: good, want: signature.ErrNoMatch},
		"other bytes":            {keys: ours, header: good, extra: "\n", want: signature.ErrNoMatch},
		"another id":             {keys: ours, header: headers("msg_2", timestamp, v1, v1a), want: signature.ErrNoMatch},
		"another timestamp":      {keys: ours, header: headers(messageID, "1614265331", v1, v1a), want: signature.ErrNoMatch},
		"no headers":             {keys: ours, header: http.Header{}, want: signature.ErrHeaders},
		"too many entries":       {keys: ours, header: headers(messageID, timestamp, strings.Repeat(v1+" ", 17)), want: signature.ErrHeaders},
		"too long":               {keys: ours, header: headers(messageID, timestamp, v1, strings.Repeat("A", 4096)), want: signature.ErrHeaders},
	} {
		_, err := c.keys.Verify(c.header, []byte(body+c.extra), sent.Add(c.after))
		require.ErrorIs(t, err, c.want, name)
	}
}

func TestGeneratedKeysWorkAndAreNeverPrinted(t *testing.T) {
	t.Parallel()
	private, public := signature.NewKeyPair()
	header := http.Header{}
	require.NoError(t, parse(t, private).Sign(header, "evt_1", sent, nil))
	_, err := parse(t, public).Verify(header, nil, sent)
	require.NoError(t, err)
	require.Equal(t, "[[key]]", fmt.Sprintf("%+v", parse(t, private)))

	require.ErrorContains(t, parse(t, public).Sign(header, "evt_1", sent, nil), "cannot sign")
	require.Error(t, parse(t).Sign(header, "evt_1", sent, nil))
	require.ErrorContains(t, parse(t, private).Sign(header, "evt.1", sent, nil), "full stop")
}

func TestBadKeysAreRefusedWithoutBeingQuoted(t *testing.T) {
	t.Parallel()
	mismatched := strings.Replace(privateKey, "6Xb", "7Xb", 1)
	for _, text := range []string{"whsec_c2hvcnQ=", "whsec_not base64", "whpk_c2hvcnQ=", "whsk_c2hvcnQ=", publicKey[len("whpk_"):], mismatched} {
		_, err := signature.Parse(secret, text)
		require.ErrorContains(t, err, "key 2 ", text)
		require.NotContains(t, err.Error(), text)
	}
}

func FuzzOnlyTheSignedMessageVerifies(f *testing.F) {
	f.Add(messageID, timestamp, v1, body)
	f.Add(messageID, "+"+timestamp, "v1a, "+v1a, body)
	f.Add(messageID+"."+timestamp, timestamp, v1+" "+v1a, "")
	f.Add("", "-9223372036854775808", ",", "\x00")
	keys := parse(f, secret, publicKey)
	f.Fuzz(func(t *testing.T, id, at, signatures, payload string) {
		if _, err := keys.Verify(headers(id, at, signatures), []byte(payload), sent); err == nil {
			seconds, err := strconv.ParseInt(at, 10, 64)
			require.NoError(t, err)
			require.Equal(t, []any{messageID, sent.Unix(), body}, []any{id, seconds, payload})
		}
	})
}
