package tabular

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/money"
)

var report = []Column{
	{Name: "name"},
	{Name: "amount", Type: TypeAmount},
	{Name: "seats", Type: TypeInteger},
	{Name: "due", Type: TypeDate, Presence: Optional},
	{Name: "at", Type: TypeTime},
	{Name: "renew", Type: TypeBool},
}

func reportRow(name, amount string) []Cell {
	return []Cell{
		Text(name), Money(money.New(decimal.RequireFromString(amount), "EUR")), Integer(3),
		Date(clock.NewDate(2027, time.March, 4)), Time(time.Date(2027, time.March, 4, 14, 30, 5, 0, time.UTC)), Bool(true),
	}
}

func written(t testing.TB, format Format, rows [][]Cell, notes ...string) string {
	t.Helper()
	var out strings.Builder
	w, err := NewWriter(&out, format, "March", report)
	require.NoError(t, err)
	for _, row := range rows {
		require.NoError(t, w.Row(row...))
	}
	require.NoError(t, w.Finish(notes...))
	require.NoError(t, w.Close())
	return out.String()
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	t.Parallel()
	var rows [][]Cell
	var want []string
	for _, name := range []string{"=1+1", "+15550100", "'=x", "''-x", "O'Neil", "'quoted'", `="x"`, "a;=b", "a,\"b\"\n@c", "_x0041_", "007"} {
		for _, amount := range []string{"-1234.5", "0.001", "1234567890123456.78"} {
			rows = append(rows, reportRow(name, amount))
			want = append(want, name+"|"+amount+"|3|2027-03-04|2027-03-04T14:30:05Z|true")
		}
	}
	for _, format := range []Format{CSV, XLSX} {
		got, err := readAll(written(t, format, rows, "Total: 5"), report, Options{})
		require.NoError(t, err, format)
		require.Equal(t, want, got, format)
	}
}

func TestTextFormats(t *testing.T) {
	t.Parallel()
	rows := [][]Cell{reportRow("=a;@b", "-5"), reportRow("東\x1b[2J", "1200.5")}
	rows[1][3] = Empty()
	for format, want := range map[Format]string{
		CSV: "name,amount,seats,due,at,renew\n" +
			"'=a;'@b,-5.00,3,2027-03-04,2027-03-04T14:30:05Z,true\n" +
			"東\x1b[2J,1200.50,3,,2027-03-04T14:30:05Z,true\n",
		JSON: `{"data":[
{"name":"=a;@b","amount":"-5.00","seats":3,"due":"2027-03-04","at":"2027-03-04T14:30:05Z","renew":true},
{"name":"東\u001b[2J","amount":"1200.50","seats":3,"due":null,"at":"2027-03-04T14:30:05Z","renew":true}
],"notes":["2 rows"]}
`,
		Terminal: `March

name        amount  seats  due         at                    renew
=a;@b        -5.00      3  2027-03-04  2027-03-04T14:30:05Z  true
東\x1b[2J  1200.50      3              2027-03-04T14:30:05Z  true

2 rows
`,
	} {
		require.Equal(t, want, written(t, format, rows, "2 rows"))
	}
	require.JSONEq(t, `{"data":[]}`, written(t, JSON, nil))
}

func TestTerminalPrintsBeforeTheEnd(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	w, err := NewWriter(&out, Terminal, "", report)
	require.NoError(t, err)
	for range terminalBatch {
		require.NoError(t, w.Row(reportRow("a", "1")...))
	}
	require.NotZero(t, out.Len())
	require.NoError(t, w.Finish())
	require.Equal(t, terminalBatch+1, strings.Count(out.String(), "\n"))
}

func TestWorkbookHasNumbersNoFormulasAndFurtherSheets(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	enc, err := startXLSX(&out, "March", report)
	require.NoError(t, err)
	sheets, ok := enc.(*xlsxEncoder)
	require.True(t, ok)
	sheets.maxLine = 4
	for _, name := range []string{"a", "b", "=1+1"} {
		require.NoError(t, sheets.row(reportRow(name, "-1234.5")))
	}
	require.NoError(t, sheets.finish([]string{"3 rows"}))
	require.NoError(t, sheets.Close())

	book, err := excelize.OpenReader(strings.NewReader(out.String()))
	require.NoError(t, err)
	require.Equal(t, []string{"Sheet1", "Sheet2", "Notes"}, book.GetSheetList())
	rows, err := book.GetRows("Sheet2")
	require.NoError(t, err)
	require.Equal(t, [][]string{
		{"March"},
		{"name", "amount", "seats", "due", "at", "renew"},
		{"=1+1", "-1,234.50", "3", "2027-03-04", "2027-03-04 14:30:05", "TRUE"},
	}, rows)
	formula, err := book.GetCellFormula("Sheet2", "A3")
	require.NoError(t, err)
	require.Empty(t, formula)
}

func TestWriterRefusesRowsThatDoNotFitItsColumns(t *testing.T) {
	t.Parallel()
	w, err := NewWriter(io.Discard, CSV, "", report[:2])
	require.NoError(t, err)
	require.ErrorContains(t, w.Row(Text("a")), "1 cells for 2 columns")
	require.ErrorContains(t, w.Row(Text("a"), Text("5")), `column "amount"`)
}

func TestParseFormat(t *testing.T) {
	t.Parallel()
	format, err := ParseFormat("CSV")
	require.NoError(t, err)
	require.Equal(t, ".csv", format.Extension())
	require.Equal(t, "text/csv; charset=utf-8", format.ContentType())
	_, err = ParseFormat("pdf")
	require.ErrorContains(t, err, "table, csv, xlsx or json")
}
