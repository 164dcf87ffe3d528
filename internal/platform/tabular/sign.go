package tabular

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	iso "github.com/bojanz/currency"
	"golang.org/x/text/currency"

	"github.com/holdfast/holdfast/internal/platform/money"
)

// Sign is the currency sign or code written beside an amount, such as "€" or
// "USD". It is empty if there was none.
type Sign string

// Fits reports whether the sign can stand for a currency. "$" fits USD and CAD
// but not EUR; the empty sign fits every currency.
func (s Sign) Fits(in money.Currency) bool {
	return s == "" || slices.Contains(s.currencies(), string(in))
}

func (s Sign) known() bool { return len(s.currencies()) > 0 }

func (s Sign) currencies() []string {
	return currenciesBySign()[strings.ToUpper(strings.TrimSuffix(string(s), "."))]
}

// dottedSigns end in a full stop that is not a decimal point.
var dottedSigns = map[string]bool{"FR.": true, "KR.": true, "RS.": true}

var currenciesBySign = sync.OnceValue(func() map[string][]string {
	// Local spellings that the international symbols leave out.
	signs := map[string][]string{"FR": {"CHF"}, "RS": {"INR"}, "S$": {"SGD"}, "C$": {"CAD"}, "AU$": {"AUD"}, "円": {"JPY"}}
	for _, code := range iso.GetCurrencyCodes() {
		spellings := []string{code}
		if unit, err := currency.ParseISO(code); err == nil {
			spellings = append(spellings, fmt.Sprint(currency.Symbol(unit)), fmt.Sprint(currency.NarrowSymbol(unit)))
		}
		for _, spelling := range spellings {
			key := strings.ToUpper(spelling)
			signs[key] = append(signs[key], code)
		}
	}
	return signs
})
