package signature

import (
	"crypto/ed25519"
	"crypto/hmac"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Tolerance is how far a webhook's timestamp may be from now, either way.
const Tolerance = 5 * time.Minute

const (
	headerID        = "Webhook-Id"
	headerTimestamp = "Webhook-Timestamp"
	headerSignature = "Webhook-Signature"

	// Anyone can send a webhook, and each v1a entry costs a pass over the body.
	maxID      = 255
	maxEntries = 16
	maxHeader  = 2048
)

// The reasons for which Verify refuses.
var (
	ErrHeaders   = errors.New("the webhook's headers are missing, malformed or too long")
	ErrTimestamp = errors.New("the webhook's timestamp is more than five minutes from now")
	ErrNoMatch   = errors.New("no signature on the webhook matches a key")
)

// Sign sets a webhook's three headers, with one signature for each key. The id
// stays the same on every attempt, and now is the time of this one.
func (keys Keys) Sign(header http.Header, id string, now time.Time, body []byte) error {
	if len(keys) == 0 || len(keys) > maxEntries {
		return fmt.Errorf("a webhook is signed with 1 to %d keys, not %d", maxEntries, len(keys))
	}
	if !validID(id) || strings.Contains(id, ".") {
		return fmt.Errorf("a webhook's id has 1 to %d bytes and no full stop", maxID)
	}
	entries := make([]string, len(keys))
	for i, key := range keys {
		var err error
		if entries[i], err = key.sign(id, now, body); err != nil {
			return err
		}
	}
	header.Set(headerID, id)
	header.Set(headerTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(headerSignature, strings.Join(entries, " "))
	return nil
}

// Verify checks the bytes of a webhook as they arrived, and returns its id. One
// signature by one of the keys is enough. With no keys it accepts nothing.
func (keys Keys) Verify(header http.Header, body []byte, now time.Time) (id string, err error) {
	id = header.Get(headerID)
	seconds, err := strconv.ParseInt(header.Get(headerTimestamp), 10, 48)
	signatures := strings.Join(header.Values(headerSignature), " ")
	if err != nil || !validID(id) || len(signatures) > maxHeader {
		return "", ErrHeaders
	}
	entries := strings.Fields(signatures)
	if len(entries) == 0 || len(entries) > maxEntries {
		return "", ErrHeaders
	}
	sent := time.Unix(seconds, 0)
	if now.Sub(sent).Abs() > Tolerance {
		return "", ErrTimestamp
	}
	if !slices.ContainsFunc(keys, func(key Key) bool { return key.signed(entries, id, sent, body) }) {
		return "", ErrNoMatch
	}
	return id, nil
}

func validID(id string) bool { return id != "" && len(id) <= maxID && utf8.ValidString(id) }

func (k Key) sign(id string, at time.Time, body []byte) (string, error) {
	switch {
	case k.shared != nil:
		return k.shared.Sign(id, at, body)
	case k.private != nil:
		return "v1a," + base64.StdEncoding.EncodeToString(ed25519.Sign(k.private, content(id, at, body))), nil
	default:
		return "", errors.New("a public key cannot sign")
	}
}

// signed reports whether any entry is this key's signature.
func (k Key) signed(entries []string, id string, at time.Time, body []byte) bool {
	switch {
	case k.shared != nil:
		want, err := k.shared.Sign(id, at, body)
		return err == nil && slices.ContainsFunc(entries, func(entry string) bool {
			return hmac.Equal([]byte(entry), []byte(want))
		})
	case k.public != nil:
		message := content(id, at, body)
		return slices.ContainsFunc(entries, func(entry string) bool {
			encoded, asymmetric := strings.CutPrefix(entry, "v1a,")
			raw, err := base64.StdEncoding.DecodeString(encoded)
			return asymmetric && err == nil && ed25519.Verify(k.public, message, raw)
		})
	default:
		return false
	}
}

func content(id string, at time.Time, body []byte) []byte {
	return fmt.Appendf(nil, "%s.%d.%s", id, at.Unix(), body)
}
