package upstream

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/holdfast/holdfast/internal/catalog"
)

const (
	maxCode    = 64
	maxMessage = 500
	// Anything shorter is part of most sentences, and identifies nobody.
	minPersonal = 3
)

// Scrubbed makes a result that quotes a supplier fit for a timeline. Suppliers
// echo what they were sent, so a code or message that contains a credential, the
// auth code or a contact detail is withheld whole. The rest is cut to one short
// line that the database can store.
func (r Result) Scrubbed(details catalog.Details, credentials ...string) Result {
	if r.Code == "" && r.Message == "" {
		return r
	}
	secrets := append([]string{details.AuthCode}, credentials...)
	// A code is the adapter's or the supplier's vocabulary, and callers act on
	// it, so a registrant called Val must not hide invalid_request.
	if quotesAny(r.Code, secrets) || strings.ContainsAny(r.Code, " @") {
		r.Code = "withheld"
	}
	if quotesAny(r.Message, append(secrets, personal(details)...)) {
		r.Message = "the supplier's message is withheld, because it quotes a secret or a contact detail"
	}
	r.Code, r.Message = oneLine(r.Code, maxCode), oneLine(r.Message, maxMessage)
	return r
}

func personal(details catalog.Details) []string {
	values := slices.Collect(maps.Values(details.Attributes))
	for _, c := range []*catalog.Contact{details.Registrant, details.Contact} {
		if c != nil {
			values = append(values, c.FirstName, c.LastName, c.Organization, c.JobTitle, c.Email, c.Phone,
				c.Address1, c.Address2, c.City, c.Region, c.PostalCode)
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return len(value) < minPersonal })
}

// quotesAny compares letters and digits alone, because a supplier may write
// +31612345678 as +31.612345678, or change the case.
func quotesAny(text string, values []string) bool {
	bare := lettersAndDigits(text)
	return slices.ContainsFunc(values, func(value string) bool {
		if core := lettersAndDigits(value); core != "" {
			return strings.Contains(bare, core)
		}
		return value != "" && strings.Contains(text, value)
	})
}

func lettersAndDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func oneLine(text string, limit int) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(text[:min(len(text), limit)], ""))
}
