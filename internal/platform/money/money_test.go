package money_test

import (
	"encoding/json"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
)

func TestEachCurrencyKeepsItsOwnDigits(t *testing.T) {
	t.Parallel()
	for currency, want := range map[money.Currency]string{"EUR": "12.00", "JPY": "12", "KWD": "12.000", "CLF": "12.0000"} {
		amount, err := money.ParsePositive("amount", "12", currency)
		require.NoError(t, err)
		require.Equal(t, want, amount.Text())
		_, err = money.Parse("amount", "12.00001", currency)
		require.ErrorContains(t, err, "too many decimal places")
	}
}

func TestOnlyAPlainPositiveDecimalIsAnAmount(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", "0", "0.00", "-1", "+1", "1e2", "1,50", ".5", "5.", " 5", "NaN", "٣", "1234567890123456", "5\n"} {
		_, err := money.ParsePositive("amount", text, "EUR")
		require.Equal(t, "amount", fault.As(err).Field, text)
	}
}

func TestTaxIsRoundedHalfUpOnce(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		net, rate string
		currency  money.Currency
		tax       string
	}{
		{"2.97", "21", "EUR", "0.62"}, {"0.50", "21", "EUR", "0.11"}, {"0.50", "5", "EUR", "0.03"},
		{"105", "10", "JPY", "11"}, {"1.00", "0.4999999999", "EUR", "0.00"},
	} {
		net := money.New(decimal.RequireFromString(test.net), test.currency)
		require.Equal(t, test.tax, net.Percent(decimal.RequireFromString(test.rate)).Text())
	}
}

func TestACostKeepsItsFullPrecision(t *testing.T) {
	t.Parallel()
	var cost money.Cost
	const text = `{"amount":"0.00750001","currency":"USD"}`
	require.NoError(t, json.Unmarshal([]byte(text), &cost))
	again, err := json.Marshal(cost)
	require.NoError(t, err)
	require.JSONEq(t, text, string(again))
}

func TestDifferentCurrenciesAreNeverAdded(t *testing.T) {
	t.Parallel()
	require.Panics(t, func() { money.Zero("EUR").Add(money.Zero("USD")) })
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"12.50", "-0.01", "007", "1e9", "999999999999999.99"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		amount, err := money.Parse("amount", text, "EUR")
		if err != nil {
			require.True(t, fault.Is(err, fault.KindInvalid))
			return
		}
		require.True(t, amount.Fits())
		again, err := money.Parse("amount", amount.Text(), "EUR")
		require.NoError(t, err)
		require.Zero(t, amount.Cmp(again))
	})
}
