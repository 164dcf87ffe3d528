// Package id makes the prefixed identifiers. They sort by the time they were
// made, which keeps indexes compact and lets a list page by id alone.
package id

import (
	"encoding/base32"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
)

// The ids that cross package boundaries. A package declares its private ones
// the same way.
type (
	// Customer identifies a customer, and so also their wallet.
	Customer = ID[customer]
	// Order identifies an order. It is also our reference at the supplier.
	Order = ID[order]
	// Service identifies a service.
	Service = ID[service]
	// Quote identifies a quote.
	Quote = ID[quote]
	// Event identifies an event.
	Event = ID[event]
	// Discrepancy identifies a discrepancy.
	Discrepancy = ID[discrepancy]
	// Client identifies a program that calls the API.
	Client = ID[client]
	// Key identifies an API key. It is not the secret.
	Key = ID[key]
)

type (
	customer    struct{}
	order       struct{}
	service     struct{}
	quote       struct{}
	event       struct{}
	discrepancy struct{}
	client      struct{}
	key         struct{}
)

func (customer) Prefix() string    { return "cus" }
func (order) Prefix() string       { return "ord" }
func (service) Prefix() string     { return "svc" }
func (quote) Prefix() string       { return "quo" }
func (event) Prefix() string       { return "evt" }
func (discrepancy) Prefix() string { return "dis" }
func (client) Prefix() string      { return "cli" }
func (key) Prefix() string         { return "key" }

// Prefixer names the sort of thing that an ID identifies.
type Prefixer interface{ Prefix() string }

// ID identifies one thing. The empty ID is null, in the database and in JSON.
type ID[P Prefixer] string

// The alphabet is in byte order, so encoding keeps the order of the UUIDs.
var encoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// New returns a fresh id: id.New[id.Order]().
func New[T interface {
	~string
	Prefix() string
}]() T {
	var none T
	unique := uuid.Must(uuid.NewV7())
	return T(none.Prefix() + "_" + encoding.EncodeToString(unique[:]))
}

var suffix = regexp.MustCompile(`^[0-9a-z]{26}$`)

// WellFormed reports whether an id that came from outside has the form of ours.
func (i ID[P]) WellFormed() bool {
	rest, prefixed := strings.CutPrefix(string(i), i.Prefix()+"_")
	return prefixed && suffix.MatchString(rest)
}

// Prefix returns the letters that every id of this sort begins with.
func (ID[P]) Prefix() string {
	var sort P
	return sort.Prefix()
}

// ScanText implements pgtype.TextScanner.
func (i *ID[P]) ScanText(text pgtype.Text) error {
	*i = ID[P](text.String)
	return nil
}

// TextValue implements pgtype.TextValuer.
func (i ID[P]) TextValue() (pgtype.Text, error) {
	return pgtype.Text{String: string(i), Valid: i != ""}, nil
}

// MarshalJSON writes the empty ID as null.
func (i ID[P]) MarshalJSON() ([]byte, error) {
	if i == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(i))
}

// Strings converts ids for a query that takes an array.
func Strings[T ~string](ids []T) []string {
	texts := make([]string, len(ids))
	for i, one := range ids {
		texts[i] = string(one)
	}
	return texts
}
