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
	// Anything shorter turns up inside other words, so it counts only as a whole one.
	minFragment = 6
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
	// Callers act on the code, so a company called Limited must not hide
	// rate_limited. Prose or an address in its place is withheld anyway.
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
	said := words(text)
	joined, spaced := strings.Join(said, ""), " "+strings.Join(said, " ")+" "
	return slices.ContainsFunc(values, func(value string) bool {
		parts := words(value)
		switch core := strings.Join(parts, ""); {
		case core == "":
			return value != "" && strings.Contains(text, value)
		case len(core) < minFragment:
			return strings.Contains(spaced, " "+strings.Join(parts, " ")+" ")
		default:
			return strings.Contains(joined, core)
		}
	})
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func oneLine(text string, limit int) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(text[:min(len(text), limit)], ""))
}
