package catalog

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"
	"golang.org/x/net/idna"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// NormaliseName returns the one spelling of a typed name that the product can
// be ordered under. Everything that compares names relies on it.
func (p Product) NormaliseName(typed string) (string, error) {
	switch p.Kind {
	case Domain:
		return normaliseDomain(typed, p.TLD)
	case Number:
		return normaliseNumber(typed, p.Country)
	default:
		return normaliseHost("name", typed)
	}
}

// NormaliseSearch is NormaliseName for a search, where a number may be any part
// of one and is given as digits alone.
func (p Product) NormaliseSearch(typed string) (string, error) {
	name, err := p.NormaliseName(typed)
	switch {
	case p.Kind != Number:
		return name, err
	case err == nil:
		return phonenumbers.NormalizeDigitsOnly(name), nil
	case strings.ContainsFunc(typed, unicode.IsLetter):
		return "", fault.Invalid("name", "must be a phone number, or digits to look for in one")
	}
	return phonenumbers.NormalizeDigitsOnly(typed), nil
}

// Spellings returns the names that typed text could stand for, for searching
// without knowing the product. It is empty only if the text is.
func Spellings(typed string) []string {
	if typed == "" {
		return []string{}
	}
	names := []string{typed}
	if host, err := normaliseHost("name", typed); err == nil {
		names = append(names, host)
	}
	if number, err := parseNumber(typed, ""); err == nil {
		names = append(names, phonenumbers.Format(number, phonenumbers.E164))
	}
	return names
}

func normaliseDomain(typed, tld string) (string, error) {
	name, err := toASCII("name", typed)
	if err != nil {
		return "", err
	}
	if !strings.Contains(name, ".") { // a bare label
		return toASCII("name", name+"."+tld)
	}
	label, inTLD := strings.CutSuffix(name, "."+tld)
	switch {
	case !inTLD:
		return "", fault.Invalid("name", "%q does not end in .%s, which is what this product sells", typed, tld)
	case strings.Contains(label, "."):
		return "", fault.Invalid("name", "%q must be one label followed by .%s", typed, tld)
	}
	return name, nil
}

func normaliseHost(field, typed string) (string, error) {
	name, err := toASCII(field, typed)
	if err != nil {
		return "", err
	}
	if _, err := netip.ParseAddr(name); err == nil || !strings.Contains(name, ".") {
		return "", fault.Invalid(field, "%q is not a full domain name, like example.com", typed)
	}
	return name, nil
}

// toASCII maps what was typed (case, width, dots), then holds the result to the
// stricter rules for registration.
func toASCII(field, typed string) (string, error) {
	mapped, err := idna.Lookup.ToUnicode(strings.TrimSpace(typed))
	if err == nil {
		mapped, err = idna.Registration.ToASCII(strings.TrimSuffix(mapped, "."))
	}
	if err != nil || slices.Contains(strings.Split(mapped, "."), "") {
		return "", fault.Invalid(field,
			"%.80q is not a valid domain name: each label takes 1 to 63 letters, digits and inner hyphens", typed)
	}
	return mapped, nil
}

func normaliseNumber(typed, country string) (string, error) {
	number, err := parseNumber(typed, country)
	if err != nil {
		return "", fault.Invalid("name", "%.40q is not a phone number in %s: %v", typed, country, err)
	}
	// Countries can share a calling code. A range that the library does not know
	// has no region, and is left to the supplier to judge.
	region := phonenumbers.GetRegionCodeForNumber(number)
	if int(number.GetCountryCode()) != phonenumbers.GetCountryCodeForRegion(country) ||
		region != "" && region != country && !phonenumbers.IsValidNumberForRegion(number, country) {
		return "", fault.Invalid("name", "%.40q is not a number in %s, which is what this product sells", typed, country)
	}
	return phonenumbers.Format(number, phonenumbers.E164), nil
}

func parseNumber(typed, country string) (*phonenumbers.PhoneNumber, error) {
	// The library would read letters as keypad digits, or drop them, and so turn
	// a slip such as O for 0 into somebody else's number.
	if strings.ContainsFunc(strings.TrimPrefix(typed, "tel:"), unicode.IsLetter) {
		return nil, errors.New("it has letters in it")
	}
	number, err := phonenumbers.Parse(strings.Map(plainPunctuation, typed), country)
	switch {
	case err != nil:
		return nil, err
	case number.GetExtension() != "":
		return nil, errors.New("it has an extension")
	case phonenumbers.IsPossibleNumberWithReason(number) != phonenumbers.IS_POSSIBLE:
		return nil, errors.New("it has the wrong number of digits")
	}
	return number, nil
}

// plainPunctuation undoes what an address book adds to a number that is copied from it.
func plainPunctuation(r rune) rune {
	switch {
	case unicode.Is(unicode.Cf, r): // direction marks
		return -1
	case unicode.IsSpace(r), unicode.Is(unicode.Pd, r):
		return ' '
	}
	return r
}
