package generic

import (
	"encoding/json"
	"errors"
	"strings"
	"time"
	"unicode"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
)

type orderRequest struct {
	Reference     id.Order        `json:"reference,omitzero"`
	Action        catalog.Action  `json:"action"`
	Kind          catalog.Kind    `json:"kind"`
	SKU           string          `json:"sku"`
	Name          string          `json:"name"`
	Period        catalog.Period  `json:"period,omitzero"`
	Periods       int             `json:"periods"`
	Quantity      int             `json:"quantity"`
	ResourceID    string          `json:"resource_id,omitzero"`
	CurrentExpiry time.Time       `json:"current_expiry,omitzero"`
	MaxCost       *money.Cost     `json:"max_cost,omitzero"`
	Details       catalog.Details `json:"details,omitzero"`
}

func newOrderRequest(r upstream.Request) orderRequest {
	return orderRequest{
		Reference: r.Reference, Action: r.Action, Kind: r.Kind, SKU: r.SKU, Name: r.Name,
		Period: r.Period, Periods: r.Periods, Quantity: r.Quantity,
		ResourceID: r.ResourceID, CurrentExpiry: r.CurrentExpiry.UTC(), MaxCost: r.MaxCost, Details: r.Details,
	}
}

type order struct {
	ID        optional[name]     `json:"id"`
	Reference id.Order           `json:"reference"`
	State     string             `json:"state"`
	Cost      optional[amount]   `json:"cost"`
	Resource  optional[resource] `json:"resource"`
	Failure   optional[problem]  `json:"failure"`
}

type resource struct {
	ID        optional[name]   `json:"id"`
	Name      optional[name]   `json:"name"`
	Quantity  optional[int32]  `json:"quantity"`
	ExpiresAt optional[moment] `json:"expires_at"`
	Reference optional[name]   `json:"reference"`
}

func (r resource) read() upstream.Resource {
	return upstream.Resource{
		ID: string(r.ID.value), Name: strings.ToLower(string(r.Name.value)), Quantity: int(max(r.Quantity.value, 0)),
		ExpiresAt: time.Time(r.ExpiresAt.value), Reference: id.Order(r.Reference.value),
	}
}

type problem struct {
	Code    optional[string] `json:"code"`
	Message optional[string] `json:"message"`
}

// optional is a field that the outcome does not rest on. An unreadable one
// counts as not given, or a bridge's slip would keep an order in doubt for ever.
type optional[T any] struct {
	value      T
	unreadable bool
}

func (o *optional[T]) UnmarshalJSON(data []byte) error {
	if string(data) != "null" && json.Unmarshal(data, &o.value) != nil {
		*o = optional[T]{unreadable: true}
	}
	return nil
}

// name is an identifier, as a string or a number, that the database can store.
type name string

const maxName = 255

func (n *name) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		var number json.Number
		if err := json.Unmarshal(data, &number); err != nil {
			return err
		}
		text = number.String()
	}
	if len(text) > maxName || strings.ContainsFunc(text, unicode.IsControl) {
		return errors.New("an id or name is too long, or has control characters")
	}
	*n = name(text)
	return nil
}

// moment is an RFC 3339 time, or a date for the start of that day in UTC.
type moment time.Time

func (m *moment) UnmarshalText(text []byte) error {
	layout := time.RFC3339
	if len(text) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	at, err := time.Parse(layout, string(text))
	*m = moment(at.UTC())
	return err
}

// amount is money of either sign. The zero amount is one that was not given.
type amount struct{ cost *money.Cost }

func (a *amount) UnmarshalJSON(data []byte) error {
	var text struct {
		Amount   json.Number `json:"amount"` // in quotes or not, it is never a float
		Currency string      `json:"currency"`
	}
	if err := json.Unmarshal(data, &text); err != nil {
		return err
	}
	digits, negative := strings.CutPrefix(text.Amount.String(), "-")
	cost, err := money.CostText{Amount: digits, Currency: text.Currency}.Parse("money")
	if err != nil {
		return err
	}
	if negative {
		cost.Money = cost.Neg()
	}
	a.cost = cost
	return nil
}

// price returns the amount as the cost of something, which is never negative.
func (a amount) price() *money.Cost {
	if a.cost == nil || a.cost.IsNegative() {
		return nil
	}
	return a.cost
}
