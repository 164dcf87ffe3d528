package payments

import (
	"strings"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// Digits is the currencies whose decimal places at one gateway are not ISO 4217's.
type Digits map[money.Currency]int32

// Unsure marks a currency whose places are not known for certain. A wrong guess
// would charge a hundred times the amount, so it is refused.
const Unsure = -1

func (d Digits) of(currency money.Currency) int32 {
	if digits, differs := d[currency]; differs && digits != Unsure {
		return digits
	}
	return currency.Digits()
}

// Check refuses an amount that the gateway cannot count exactly, or that is above most of its units.
func (d Digits) Check(amount money.Money, most int64) error {
	digits := d.of(amount.Currency)
	switch units := amount.Amount.Shift(digits); {
	case d[amount.Currency] == Unsure:
		return fault.Refused("currency_not_supported", "%s is not supported at this gateway", amount.Currency)
	case !units.IsInteger():
		return fault.Invalid("amount", "this gateway counts %s with %d decimal places", amount.Currency, digits)
	case units.GreaterThan(decimal.NewFromInt(most)):
		return fault.Invalid("amount", "this gateway takes at most %s", d.Money(most, string(amount.Currency)))
	}
	return nil
}

// Units returns an amount that passed Check in the gateway's smallest unit.
func (d Digits) Units(amount money.Money) int64 {
	return amount.Amount.Shift(d.of(amount.Currency)).IntPart()
}

// Money is the inverse of Units. The currency's code may be in either case.
func (d Digits) Money(units int64, code string) money.Money {
	currency := money.Currency(strings.ToUpper(code))
	return money.New(decimal.New(units, -d.of(currency)), currency)
}
