package twilio

import (
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // Twilio signs with HMAC-SHA1
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/upstream"
)

// verify reports whether Twilio signed the request for our public address, and
// returns its form. The request's own Host and forwarding headers play no part.
func (s *supplier) verify(inbound upstream.Inbound) (url.Values, bool) {
	form, intact := signedForm(inbound)
	if !intact {
		return nil, false
	}
	var rest strings.Builder // what is signed after the address
	if inbound.Path != "" {
		rest.WriteString("/" + inbound.Path)
	}
	if inbound.RawQuery != "" {
		rest.WriteString("?" + inbound.RawQuery)
	}
	for _, name := range slices.Sorted(maps.Keys(form)) {
		for _, value := range slices.Compact(slices.Sorted(slices.Values(form[name]))) {
			rest.WriteString(name + value)
		}
	}
	given := []byte(inbound.Header.Get("X-Twilio-Signature"))
	for _, address := range portSpellings(s.webhookURL) {
		for _, token := range []config.Secret{s.AuthToken, s.SecondAuthToken} {
			if token != "" && hmac.Equal(given, sign(token, address+rest.String())) {
				return form, true
			}
		}
	}
	return nil, false
}

// signedForm returns the fields that the signature covers. A JSON body has
// none: it is covered by its hash in the query.
func signedForm(inbound upstream.Inbound) (form url.Values, intact bool) {
	if query, _ := url.ParseQuery(inbound.RawQuery); query.Has("bodySHA256") {
		sum := sha256.Sum256(inbound.Body)
		return nil, query.Get("bodySHA256") == hex.EncodeToString(sum[:])
	}
	form, err := url.ParseQuery(string(inbound.Body))
	return form, err == nil
}

// portSpellings returns an address with its port and without, as Twilio may
// sign either. It returns nothing for no address.
func portSpellings(address string) []string {
	with, err := url.Parse(address)
	if err != nil || with.Host == "" {
		return nil
	}
	without := *with
	switch {
	case with.Port() != "":
		without.Host = strings.TrimSuffix(with.Host, ":"+with.Port())
	case with.Scheme == "https":
		with.Host += ":443"
	default:
		with.Host += ":80"
	}
	return []string{with.String(), without.String()}
}

func sign(token config.Secret, text string) []byte {
	mac := hmac.New(sha1.New, []byte(token))
	mac.Write([]byte(text))
	return base64.StdEncoding.AppendEncode(nil, mac.Sum(nil))
}
