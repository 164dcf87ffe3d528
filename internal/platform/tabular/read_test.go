package tabular

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

var balances = []Column{
	{Name: "external_id", Aliases: []string{"customer"}},
	{Name: "name"},
	{Name: "balance", Type: TypeAmount},
	{Name: "note", Presence: Optional},
}

const cleanBalances = "external_id,name,balance\nc1,Zoë,1234.50\nc2,Bob,-20.05\n"

// readAll spells each row as its values between bars.
func readAll(file string, columns []Column, opts Options) ([]string, error) {
	table, err := Read(strings.NewReader(file), columns, opts)
	if err != nil {
		return nil, err
	}
	var rows []string
	for row := range table.Rows() {
		var values []string
		for _, column := range columns {
			if row.Has(column.Name) {
				values = append(values, show(row, column))
			}
		}
		rows = append(rows, strings.Join(values, "|"))
	}
	return rows, nil
}

func show(row Row, column Column) string {
	switch column.Type {
	case TypeAmount:
		return row.Amount(column.Name).String()
	case TypeInteger:
		return fmt.Sprint(row.Integer(column.Name))
	case TypePercent:
		return row.Percent(column.Name).String()
	case TypeDate:
		return row.Date(column.Name).String()
	case TypeTime:
		return row.Time(column.Name).Format(time.RFC3339Nano)
	case TypeBool:
		return fmt.Sprint(row.Bool(column.Name))
	case TypeText:
	}
	return row.Text(column.Name)
}

func TestSavedFormsReadLikeTheCleanFile(t *testing.T) {
	t.Parallel()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(cleanBalances, ",", "\t"))
	require.NoError(t, err)
	for name, file := range map[string]string{
		"clean":              cleanBalances,
		"BOM and CRLF":       "\ufeff" + strings.ReplaceAll(cleanBalances, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(cleanBalances, "\n", "\r"),
		"UTF-16 with tabs":   utf16,
		"German Excel":       "sep=;\nexternal_id;name;balance\nc1;Zoë;1.234,50 €\nc2;Bob;20,05-\n",
		"other headings":     "Balance , Extra,NAME,Customer\n\"1,234.50\",x,Zoë,c1\n(20.05),19\" rack,Bob,c2",
		"title and gaps":     "Balances; \"March\", 2027\n\nname\nexternal_id,name,balance\n,,\nc1,Zoë,1234.50\n\nc2,Bob,-20.05\n,,\n",
		"trailing delimiter": "external_id,name,balance\nc1,Zoë,1234.50,\nc2,Bob,-20.05,\n",
		"totals that add up": cleanBalances + "Total,,1214.45\n",
		"ids kept as text":   strings.Replace(cleanBalances, "c1", `="c1"`, 1),
	} {
		rows, err := readAll(file, balances, Options{})
		require.NoError(t, err, name)
		require.Equal(t, []string{"c1|Zoë|1234.5", "c2|Bob|-20.05"}, rows, name)
	}
}

func TestBadFilesAreRefusedWithTheirCause(t *testing.T) {
	t.Parallel()
	const head = "external_id,name,balance\n"
	for _, c := range []struct{ file, want string }{
		{"", "the file is empty"},
		{"c1,Zoë,5\n", `no header row; it needs one that names the columns "external_id", "name", "balance"`},
		{"Title\nexternal_id;name\n", `line 2: the header has no column "balance"`},
		{"external_id,name,balance,Customer\n", `column "external_id" twice`},
		{head + "c1,Zoë,\nc2,Bob,n/a\n", "line 2: balance is empty\nline 3: balance \"n/a\" is not a number"},
		{head + "c1,Zoë,12,50\n", "line 2: has 4 fields where the header has 3"},
		{"external_id,name,balance,note\nc1,Zoë,12,50,\n", "line 2: has 5 fields"},
		{"external_id,balance,name\nc1,5,Zoë\nc2,5,Bob,\n", "line 3: has 4 fields"},
		{head + "c1,\"Zoë,5\nc2,Bob,6\n", "line 2: a quoted field does not end"},
		{head + "c1,\"Zoë\nLtd\",5\nc2,Bob,x\n", "line 4: balance"},
		{head + "1.23457E+15,Zoë,5\n", `line 2: external_id "1.23457E+15" is in scientific notation`},
		{head + "c1,Zo\xeb,5\n", "line 2: has bytes that are not valid text; save the file as UTF-8, or set the encoding option"},
		{head + "c1,Zo\x00,5\n", "line 2: has a NUL byte"},
		{head + "c1," + strings.Repeat("x", MaxCellBytes+1) + ",5\n", "longer than the limit of 4096 bytes"},
		{cleanBalances + "Total,,99.00\n", "line 4: looks like a totals row"},
		{cleanBalances + "Total,all,1214.45\n", "line 4: looks like a totals row"},
		{cleanBalances + ",,1214.45\n", "line 4: external_id is empty"},
		{head + "c1,Zoë,1.234\n", `line 2: balance "1.234" is ambiguous: it could be 1.234 or 1234, and nothing else in the file tells which; set the decimal_mark option to point or comma`},
		{head + "c1,Zoë,1.50\nc2,Bob,\"2,50\"\n", `line 3: balance "2,50" needs decimal_mark comma, but "1.50" on line 2 says point`},
		{head + strings.Repeat("c1,Zoë,x\n", 25), "line 21: balance \"x\" is not a number\nand 5 more"},
		{"\xd0\xcf\x11\xe0", "old XLS workbook"},
		{"PK\x03\x04", "not a readable XLSX"},
	} {
		_, err := readAll(c.file, balances, Options{})
		require.ErrorContains(t, err, c.want)
		require.True(t, fault.Is(err, fault.KindInvalid), c.want)
	}
}

func TestOptionsAndLaterRowsSettleAmbiguity(t *testing.T) {
	t.Parallel()
	columns := []Column{{Name: "due", Type: TypeDate}, {Name: "price", Type: TypeAmount}, {Name: "name", Presence: Optional}}
	const vague = "due;price;name\n03/04/2027;1.234\n"
	for _, c := range []struct {
		file string
		opts Options
		want string
	}{
		{vague + "25/04/2027;0,50\n", Options{}, "2027-04-03|1234"},
		{vague + "04/25/2027;0.50\n", Options{}, "2027-03-04|1.234"},
		{vague, Options{DateOrder: "mdy", DecimalMark: "comma"}, "2027-03-04|1234"},
		{"due;price;name\n2027-03-04;1;Zo\xeb\n", Options{Encoding: "windows-1252"}, "2027-03-04|1|Zoë"},
	} {
		rows, err := readAll(c.file, columns, c.opts)
		require.NoError(t, err)
		require.Equal(t, c.want, rows[0])
	}

	_, err := readAll(vague+"2027-04-25;1\n", columns, Options{})
	require.ErrorContains(t, err, `line 2: due "03/04/2027" is ambiguous: it could be 2027-04-03 or 2027-03-04`)
	_, err = readAll(vague+"25/04/2027;1\n", columns, Options{DateOrder: "mdy"})
	require.ErrorContains(t, err, "needs date_order dmy, but the date_order option says mdy")
	for field, opts := range map[string]Options{"date_order": {DateOrder: "us"}, "decimal_mark": {DecimalMark: "x"}, "encoding": {Encoding: "x"}} {
		_, err = readAll(vague, columns, opts)
		require.Equal(t, field, fault.As(err).Field)
	}
}

func TestEmptyCellsAreToldFromZero(t *testing.T) {
	t.Parallel()
	columns := []Column{
		{Name: "debit", Type: TypeAmount, Presence: MayBeEmpty},
		{Name: "credit", Type: TypeAmount, Presence: MayBeEmpty},
		{Name: "seats", Type: TypeInteger, Presence: Optional},
		{Name: "renew", Type: TypeBool, Presence: Optional},
	}
	rows, err := readAll("debit,credit,seats,renew\n,0,3.0,Yes\n7.5,,,\n", columns, Options{})
	require.NoError(t, err)
	require.Equal(t, []string{"0|3|true", "7.5"}, rows)

	_, err = readAll("debit,seats\n1,2\n", columns, Options{})
	require.ErrorContains(t, err, `no column "credit"`)
	_, err = readAll("debit,credit,seats,renew\n1,1,2.5,maybe\n", columns, Options{})
	require.ErrorContains(t, err, "seats \"2.5\" is not a whole number\nline 2: renew \"maybe\" is neither true nor false")
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestFilesPastTheLimitsAreRefused(t *testing.T) {
	t.Parallel()
	for want, file := range map[string]io.Reader{
		"limit of 64 MiB":       endless{},
		"limit of 1000000 rows": strings.NewReader("id\n" + strings.Repeat("x\n", MaxRows+1)),
	} {
		_, err := Read(file, []Column{{Name: "id"}}, Options{})
		require.ErrorContains(t, err, want)
		require.True(t, fault.Is(err, fault.KindTooLarge))
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(cleanBalances + "Total,,1214.45\n"))
	f.Add([]byte("sep=;\nexternal_id;name;balance\n=\"1\";a\"b;(1.234,5 €)\n"))
	f.Add([]byte(workbookOf(f, false, headerRow)))
	f.Fuzz(func(t *testing.T, file []byte) {
		table, err := Read(bytes.NewReader(file), balances, Options{})
		if err != nil {
			require.NotNil(t, fault.As(err))
			return
		}
		for row := range table.Rows() {
			require.True(t, row.Has("balance"))
			require.NotContains(t, row.Text("name"), "\x00")
		}
	})
}

func BenchmarkRead100k(b *testing.B) {
	for _, format := range []Format{CSV, XLSX} {
		rows := make([][]Cell, 100_000)
		for i := range rows {
			rows[i] = reportRow(fmt.Sprint("customer ", i), fmt.Sprint(i, ".25"))
		}
		file := written(b, format, rows)
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				_, err := Read(strings.NewReader(file), report, Options{})
				require.NoError(b, err)
			}
		})
	}
}
