package catalog

import (
	"log/slog"
	"net/mail"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/nyaruka/phonenumbers"
	"golang.org/x/text/language"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// Details is what a supplier needs to know beyond the name. It is personal or
// secret, so it is stored encrypted and never logged.
type Details struct {
	Registrant   *Contact          `json:"registrant,omitempty" doc:"Domains: the legal holder."`
	NameServers  []string          `json:"name_servers,omitempty" maxItems:"13" doc:"Domains: two or more host names."`
	Attributes   map[string]string `json:"attributes,omitempty" maxProperties:"40" doc:"Domains: what the TLD's registry requires."`
	AuthCode     string            `json:"auth_code,omitempty" maxLength:"255" doc:"Domain transfers: the code from the losing registrar. Never returned."`
	TransferLock *bool             `json:"transfer_lock,omitempty" doc:"Domains: whether transfers away are blocked."`
	AddressID    string            `json:"address_id,omitempty" maxLength:"100" doc:"Numbers: an address that the supplier holds."`
	BundleID     string            `json:"bundle_id,omitempty" maxLength:"100" doc:"Numbers: an approved regulatory bundle that the supplier holds."`
	Contact      *Contact          `json:"contact,omitempty" doc:"Licences: the organisation and its administrator."`
}

// Contact is a person or organisation with a postal address.
type Contact struct {
	FirstName    string `json:"first_name" minLength:"1" maxLength:"100"`
	LastName     string `json:"last_name" minLength:"1" maxLength:"100"`
	Organization string `json:"organization,omitempty" maxLength:"200"`
	JobTitle     string `json:"job_title,omitempty" maxLength:"100"`
	Email        string `json:"email" maxLength:"254"`
	Phone        string `json:"phone,omitempty" maxLength:"40"`
	Address1     string `json:"address1" minLength:"1" maxLength:"200"`
	Address2     string `json:"address2,omitempty" maxLength:"200"`
	City         string `json:"city" minLength:"1" maxLength:"100"`
	Region       string `json:"region,omitempty" maxLength:"100" doc:"State or province."`
	PostalCode   string `json:"postal_code,omitempty" maxLength:"20"`
	Country      string `json:"country" doc:"ISO 3166-1 alpha-2." example:"NL"`
}

// IsZero reports whether nothing is given.
func (d Details) IsZero() bool { return reflect.ValueOf(d).IsZero() }

// LogValue keeps the contents out of logs.
func (Details) LogValue() slog.Value { return slog.StringValue("[details]") }

// Normalise checks the details against what the kind and action can use, and
// returns them in canonical form. Its messages never quote a value.
func (d Details) Normalise(kind Kind, action Action) (Details, error) {
	for _, field := range []struct {
		name  string
		given bool
		kind  Kind
	}{
		{"registrant", d.Registrant != nil, Domain},
		{"name_servers", d.NameServers != nil, Domain},
		{"attributes", d.Attributes != nil, Domain},
		{"auth_code", d.AuthCode != "", Domain},
		{"transfer_lock", d.TransferLock != nil, Domain},
		{"address_id", d.AddressID != "", Number},
		{"bundle_id", d.BundleID != "", Number},
		{"contact", d.Contact != nil, Licence},
	} {
		if field.given && field.kind != kind {
			return Details{}, fault.Invalid("details."+field.name, "applies to a %s, not to a %s", field.kind, kind)
		}
	}
	if d.AuthCode != "" && action != Transfer {
		return Details{}, fault.Invalid("details.auth_code", "applies only to a transfer")
	}
	var err error
	if d.Registrant, err = d.Registrant.normalise("details.registrant"); err != nil {
		return Details{}, err
	}
	if d.Contact, err = d.Contact.normalise("details.contact"); err != nil {
		return Details{}, err
	}
	d.NameServers, err = normaliseNameServers(d.NameServers)
	return d, err
}

func (c *Contact) normalise(field string) (*Contact, error) {
	if c == nil {
		return nil, nil
	}
	clean := *c
	var err error
	if clean.Country, err = normaliseCountry(field+".country", c.Country); err != nil {
		return nil, err
	}
	clean.Email = strings.TrimSpace(c.Email)
	if address, err := mail.ParseAddress(clean.Email); err != nil || address.Address != clean.Email {
		return nil, fault.Invalid(field+".email", "is not an email address")
	}
	if c.Phone != "" {
		number, err := parseNumber(c.Phone, clean.Country)
		if err != nil {
			return nil, fault.Invalid(field+".phone", "is not a phone number")
		}
		clean.Phone = phonenumbers.Format(number, phonenumbers.E164)
	}
	return &clean, nil
}

func normaliseCountry(field, code string) (string, error) {
	region, err := language.ParseRegion(code)
	if err != nil || len(code) != 2 || !region.IsCountry() {
		return "", fault.Invalid(field, "must be a two-letter ISO 3166-1 country code, like NL")
	}
	return region.Canonicalize().String(), nil
}

func normaliseNameServers(typed []string) ([]string, error) {
	var hosts []string
	for i, host := range typed {
		field := "details.name_servers[" + strconv.Itoa(i) + "]"
		host, err := normaliseHost(field, host)
		if err != nil {
			return nil, err
		}
		if slices.Contains(hosts, host) {
			return nil, fault.Invalid(field, "is listed twice")
		}
		hosts = append(hosts, host)
	}
	if typed != nil && len(hosts) < 2 {
		return nil, fault.Invalid("details.name_servers", "needs at least two host names")
	}
	return hosts, nil
}
