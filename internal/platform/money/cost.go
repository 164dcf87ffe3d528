package money

import (
	"encoding/json"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// Cost is money on an upstream's terms: in its currency and at its precision,
// which may be finer than the currency's. Its JSON names the currency.
type Cost struct {
	Money
}

// CostText is a Cost as it is written in JSON.
type CostText struct {
	Amount   string `json:"amount" example:"8.00"`
	Currency string `json:"currency" example:"USD"`
}

// Parse reads a cost, which may be zero but not negative.
func (t CostText) Parse(field string) (*Cost, error) {
	in, err := ParseCurrency(field+".currency", t.Currency)
	if err != nil {
		return nil, err
	}
	amount, err := ParseDecimal(field+".amount", t.Amount)
	if err != nil {
		return nil, err
	}
	if amount.IsNegative() {
		return nil, fault.Invalid(field+".amount", "must not be negative")
	}
	return &Cost{New(amount, in)}, nil
}

// Exceeds reports whether c is known to be above ceiling. Costs in different
// currencies cannot be compared, and neither can a missing one.
func (c *Cost) Exceeds(ceiling *Cost) bool {
	return c != nil && ceiling != nil && c.Currency == ceiling.Currency && c.Cmp(ceiling.Money) > 0
}

// MarshalJSON implements json.Marshaler.
func (c Cost) MarshalJSON() ([]byte, error) {
	return json.Marshal(CostText{Amount: c.Text(), Currency: string(c.Currency)})
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Cost) UnmarshalJSON(data []byte) error {
	var text CostText
	if err := json.Unmarshal(data, &text); err != nil {
		return err
	}
	// This reads what was written above, and a product of a cost and a count
	// may be longer than input is allowed to be.
	c.Currency = Currency(text.Currency)
	return c.Amount.UnmarshalText([]byte(text.Amount))
}
