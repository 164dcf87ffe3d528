package tabular

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func newTestNotation(t *testing.T, opts Options) *notation {
	t.Helper()
	n, err := newNotation(opts)
	require.NoError(t, err)
	return n
}

var amountSpellings = map[string]string{
	"1,234.50": "1234.5", "1.234,50": "1234.5", "1 234,50": "1234.5", "1\u202f234,500": "1234.5", "1’234.50": "1234.5",
	"12,34,567.89": "1234567.89", "1.234.567": "1234567", "0.125": "0.125", "1234,567": "1234.567", ",5": "0.5",
	"(12.50)": "-12.5", "12.50-": "-12.5", "−12.50": "-12.5", "+12": "12", "-$12": "-12", "$-12": "-12", "$ (12)": "-12",
	"$.50": "0.5", "Fr.50": "50", "Kr.50": "50", "RS.500": "500", "EUR. 50": "50", "EUR .50": "0.5",
	"12,50 zł": "12.5", "usd 12": "12", "$12.00 USD": "12", "R$ 12": "12", "￥１２": "12",
	"1.25000075E+06": "1250000.75", "5E-02": "0.05", "12345678901234567890.12": "12345678901234567890.12",
}

func TestAmountSpellings(t *testing.T) {
	t.Parallel()
	n := newTestNotation(t, Options{})
	for text, want := range amountSpellings {
		got, err := n.amount(field{text: text})
		require.NoError(t, err, text)
		require.Equal(t, want, got.String(), text)
	}
	for _, text := range []string{
		"-", "NaN", "1,234", "1,23,4", "1.2.3", "12 50", "12K", "12 CR", "5%", "--5", "(-5)", "(5", "1-2", "1e5", "1.23457E+11",
		"€5 USD", "about 5", "1,234.567,8", "1 2x4.50", "EUR.50", "zł.50",
	} {
		_, err := n.amount(field{text: text})
		require.Error(t, err, text)
	}
}

func TestPercentagesReadWithOrWithoutTheirSign(t *testing.T) {
	t.Parallel()
	columns := []Column{{Name: "rate", Type: TypePercent}}
	rows, err := readAll("id;rate\n1;21\n2;21%\n3;8,1\u00a0%\n4;8,875%\n", columns, Options{})
	require.NoError(t, err)
	require.Equal(t, []string{"21", "21", "8.1", "8.875"}, rows)
	for _, text := range []string{"%", "21%%", "€21"} {
		_, err := readAll("rate\n"+text, columns, Options{})
		require.ErrorContains(t, err, "line 2: rate", text)
	}
}

func TestSignsFitOnlyTheirCurrencies(t *testing.T) {
	t.Parallel()
	table, err := Read(strings.NewReader("price\n$5\n5 eur\n5\n"), []Column{{Name: "price", Type: TypeAmount}}, Options{})
	require.NoError(t, err)
	var fits [][3]bool
	for row := range table.Rows() {
		sign := row.Sign("price")
		fits = append(fits, [3]bool{sign.Fits("USD"), sign.Fits("CAD"), sign.Fits("EUR")})
	}
	require.Equal(t, [][3]bool{{true, true, false}, {false, false, true}, {true, true, true}}, fits)
}

var timeSpellings = map[string]string{
	"2027-03-25": "00:00:00+01:00", "2027/3/25": "00:00:00+01:00", "20270325": "00:00:00+01:00", "25.03.2027": "00:00:00+01:00",
	"3/25/27": "00:00:00+01:00", "25-Mar-27": "00:00:00+01:00", "Thursday, March 25th, 2027": "00:00:00+01:00",
	"2027-03-25T14:30:05Z": "14:30:05Z", "2027-03-25 14:30:05.5-05": "14:30:05.5-05:00", "25/3/2027 9:05": "09:05:00+01:00",
	"3/25/2027 12:05 AM": "00:05:00+01:00", "3/25/2027, 2:05:00\u202fPM": "14:05:00+01:00", "Thu, 25 Mar 2027 14:30:00 GMT": "14:30:00Z",
}

func TestDateSpellings(t *testing.T) {
	t.Parallel()
	n := newTestNotation(t, Options{Location: time.FixedZone("", 3600)})
	for text, want := range timeSpellings {
		got, err := n.time(field{text: text})
		require.NoError(t, err, text)
		require.Equal(t, "2027-03-25T"+want, got.Format(time.RFC3339Nano), text)
	}
	for _, text := range []string{
		"03/04/2027", "25/03/27", "2027-02-29", "2027-25-03", "0000-00-00", "March 2027", "46450", "14:30",
		"2027-03-25 24:30", "2027-03-25 13:00 PM", "2027-03-25 14:30 CST",
	} {
		_, err := n.time(field{text: text})
		require.Error(t, err, text)
	}
}

func TestLocalTimesHoldOnTheDayClocksChange(t *testing.T) {
	t.Parallel()
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	rows, err := readAll("at\n2027-03-28 12:00\n", []Column{{Name: "at", Type: TypeTime}}, Options{Location: berlin})
	require.NoError(t, err)
	require.Equal(t, []string{"2027-03-28T10:00:00Z"}, rows)
}

func TestADayWithNoMidnightKeepsItsDate(t *testing.T) {
	t.Parallel()
	santiago, err := time.LoadLocation("America/Santiago")
	require.NoError(t, err)
	rows, err := readAll("on,at\n2027-09-05,2027-09-05\n", []Column{{Name: "on", Type: TypeDate}, {Name: "at", Type: TypeTime}}, Options{Location: santiago})
	require.NoError(t, err)
	require.Equal(t, []string{"2027-09-05|2027-09-05T04:00:00Z"}, rows)
}

func TestAMomentFallsOnItsLocalDateUnlessItIsAMidnight(t *testing.T) {
	t.Parallel()
	const file = "due\n2027-05-31T22:00:00Z\n2027-06-01T00:00:00Z\n2027-06-01T00:00:00+09:00\n2027-06-01T02:00:00Z\n2027-06-01 23:30\n"
	for hours, want := range map[int][]string{
		+2: {"2027-06-01", "2027-06-01", "2027-06-01", "2027-06-01", "2027-06-01"},
		-4: {"2027-05-31", "2027-06-01", "2027-06-01", "2027-05-31", "2027-06-01"},
	} {
		rows, err := readAll(file, []Column{{Name: "due", Type: TypeDate}}, Options{Location: time.FixedZone("", hours*3600)})
		require.NoError(t, err)
		require.Equal(t, want, rows)
	}
}

// An amount accepted without any evidence means the same under every option
// that accepts it.
func FuzzAmount(f *testing.F) {
	for text := range amountSpellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := newTestNotation(t, Options{}).amount(field{text: text})
		if err != nil {
			return
		}
		require.True(t, strings.ContainsFunc(text, func(r rune) bool { return isDigit(r) || '０' <= r && r <= '９' }))
		for _, mark := range []string{"point", "comma"} {
			if chosen, err := newTestNotation(t, Options{DecimalMark: mark}).amount(field{text: text}); err == nil {
				require.True(t, got.Equal(chosen))
			}
		}
	})
}

// A time that is accepted reads the same again from its standard spelling.
func FuzzTime(f *testing.F) {
	for text := range timeSpellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n := newTestNotation(t, Options{})
		got, err := n.time(field{text: text})
		if err != nil {
			return
		}
		again, err := n.time(field{text: got.Format(time.RFC3339Nano)})
		require.NoError(t, err)
		require.True(t, got.Equal(again))
	})
}
