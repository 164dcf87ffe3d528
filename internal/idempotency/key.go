package idempotency

import (
	"regexp"
	"strings"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// Header is the request header that carries the key.
const Header = "Idempotency-Key"

// ErrMissing refuses a request that moves money without a key.
var ErrMissing = &fault.Error{
	Kind: fault.KindInvalid, Code: "idempotency_key_missing", Field: Header,
	Message: "this request moves money, so it needs a key of your choosing, such as a UUID",
}

var (
	wellFormed = regexp.MustCompile(`^[ -~]{8,200}$`)
	// A structured-field string (RFC 8941), whose only escapes are \" and \\.
	quoted   = regexp.MustCompile(`^"((?:[^"\\]|\\["\\])*)"$`)
	unescape = strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace
)

// ParseKey returns the key in a header value, which may be bare or quoted.
func ParseKey(value string) (string, error) {
	if strings.HasPrefix(value, `"`) {
		inside := quoted.FindStringSubmatch(value)
		if inside == nil {
			return "", fault.Invalid(Header, "begins with a quote but is not a well-formed quoted string")
		}
		value = unescape(inside[1])
	}
	if !wellFormed.MatchString(value) {
		return "", fault.Invalid(Header, "must be 8 to 200 printable ASCII characters")
	}
	return value, nil
}
