package upstream_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/upstream"
)

func TestScrubbedWithholdsOnlyWhatQuotesTheOrder(t *testing.T) {
	t.Parallel()
	details := catalog.Details{
		AuthCode:   `x9"Kq<77`,
		Attributes: map[string]string{"tax_id": "B12345678"},
		Registrant: &catalog.Contact{FirstName: "Val", Organization: "Limited", Email: "holder@example.org", Phone: "+31612345678"},
	}
	for message, withheld := range map[string]bool{
		`auth code X9"KQ<77 is wrong`:   true,
		`auth code x9\"Kq<77 is wrong`:  true,
		"+31.612345678 is not a mobile": true,
		"<Holder@Example.org> bounced":  true,
		"unknown holder 'val'":          true,
		"B-12345678 is not registered":  true,
		"bad token t":                   true,
		"the period is invalid":         false,
		"example.org is not available":  false,
	} {
		result := upstream.Unavailable.Because(upstream.CodeRateLimited, "%s", message).Scrubbed(details, "t")
		require.Equal(t, withheld, result.Message != message, message)
		require.Equal(t, upstream.CodeRateLimited, result.Code)
	}
	require.Equal(t, "withheld", upstream.Refused.Because("bad_"+details.AuthCode, "").Scrubbed(details).Code)
}

func TestScrubbedTextFitsTheDatabase(t *testing.T) {
	t.Parallel()
	message := upstream.Unknown.Because("", "a\x00b\n\xff%s", strings.Repeat("é", 5000)).Scrubbed(catalog.Details{}).Message
	require.True(t, utf8.ValidString(message))
	require.True(t, strings.HasPrefix(message, "a b é"), message)
	require.LessOrEqual(t, len(message), 500)
}
