package tabular

import (
	"archive/zip"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

const headerRow = `<row r="2"><c t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c></row>`

// workbookOf builds a workbook from each sheet's rows. Style 1 is a date, style
// 2 pads to five digits, 3 shows a currency, 4 and 5 are percentages, and 6 only shows that sign.
func workbookOf(t testing.TB, date1904 bool, sheets ...string) string {
	t.Helper()
	parts := map[string]string{
		"xl/sharedStrings.xml": `<sst><si><t>External ID</t></si><si><r><t>Na</t></r><r><t>me</t></r><rPh><t>x</t></rPh></si><si><t>Balance</t></si></sst>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="0.00\ &quot;USD&quot;;[Red]0.00"/>
			<numFmt numFmtId="166" formatCode="0.0\ %"/><numFmt numFmtId="167" formatCode="0&quot;%&quot;"/></numFmts>
			<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="9"/><xf numFmtId="166"/><xf numFmtId="167"/></cellXfs></styleSheet>`,
	}
	var index, related strings.Builder
	for i, rows := range sheets {
		fmt.Fprintf(&index, `<sheet name="S%d" r:id="r%[1]d"/>`, i)
		fmt.Fprintf(&related, `<Relationship Id="r%d" Type="x/worksheet" Target="/xl/%[1]d.xml"/>`, i)
		parts[fmt.Sprintf("xl/%d.xml", i)] = "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"
	}
	parts["xl/workbook.xml"] = fmt.Sprintf(`<workbook><workbookPr date1904="%t"/><sheets>%s</sheets></workbook>`, date1904, &index)
	parts["xl/_rels/workbook.xml.rels"] = `<Relationships><Relationship Type="x/styles" Target="styles.xml"/>
		<Relationship Type="x/sharedStrings" Target="sharedStrings.xml"/>` + related.String() + `</Relationships>`

	var file strings.Builder
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		part, err := archive.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(part, content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return file.String()
}

func TestWorkbookCells(t *testing.T) {
	t.Parallel()
	read := func(cell string, as Type, date1904 bool) ([]string, error) {
		file := workbookOf(t, date1904, headerRow+`<row r="7"><c r="A7"><v>1</v></c><c r="C7" `+cell+`</c></row>`)
		return readAll(file, []Column{{Name: "balance", Type: as}}, Options{})
	}
	for _, c := range []struct {
		cell string
		as   Type
		want string
	}{
		{`><v>1.234</v>`, TypeAmount, "1.234"},
		{`s="3"><v>1234.5599999999999</v>`, TypeAmount, "1234.56"},
		{`><f>100.1-100</f><v>9.9999999999994316E-2</v>`, TypeAmount, "0.1"},
		{`t="inlineStr"><is><t>1.234,50 €</t></is>`, TypeAmount, "1234.5"},
		{`><v>1.23456789012E+11</v>`, TypeText, "123456789012"},
		{`s="2"><v>42</v>`, TypeText, "00042"},
		{`><v>21</v>`, TypePercent, "21"},
		{`s="4"><v>0.21</v>`, TypePercent, "21"},
		{`s="5"><v>8.1000000000000003E-2</v>`, TypePercent, "8.1"},
		{`s="6"><v>21</v>`, TypePercent, "21"},
		{`t="b"><v>1</v>`, TypeBool, "true"},
		{`s="1"><v>46450</v>`, TypeDate, "2027-03-04"},
		{`><v>46450.604166666664</v>`, TypeTime, "2027-03-04T14:30:00Z"},
	} {
		rows, err := read(c.cell, c.as, false)
		require.NoError(t, err, c.cell)
		require.Equal(t, []string{c.want}, rows, c.cell)
	}

	rows, err := read(`s="1"><v>44988</v>`, TypeDate, true)
	require.NoError(t, err)
	require.Equal(t, []string{"2027-03-04"}, rows)

	for _, c := range []struct {
		cell string
		as   Type
		want string
	}{
		{`t="str"><v>1.234</v>`, TypeAmount, `line 7: balance "1.234" is ambiguous`},
		{`s="1"><v>46450</v>`, TypeAmount, "is formatted as a date"},
		{`s="4"><v>0.21</v>`, TypeAmount, "is formatted as a percentage"},
		{`><f>A1</f>`, TypeAmount, "has no saved result"},
		{`t="e"><v>#REF!</v>`, TypeText, "is a formula that failed"},
		{`><v>1.23456789012346E+17</v>`, TypeText, "more digits than a spreadsheet keeps"},
		{`t="str"><v>a_x0000_b</v>`, TypeText, "has a NUL byte"},
		{`><v>2027</v>`, TypeDate, "is not a date"},
		{`t="s"><v>9</v>`, TypeText, "not a readable XLSX"},
		{`><v>1</v></row>`, TypeText, "not a readable XLSX"},
	} {
		_, err := read(c.cell, c.as, false)
		require.ErrorContains(t, err, c.want)
	}
}

func TestSheetIsFoundByItsHeaderOrNamed(t *testing.T) {
	t.Parallel()
	sheet := func(n string) string {
		return headerRow + "<row>" + strings.Repeat("<c><v>"+n+"</v></c>", 3) + "</row>"
	}
	rows, err := readAll(workbookOf(t, false, "", sheet("1")), balances, Options{})
	require.NoError(t, err)
	require.Equal(t, []string{"1|1|1"}, rows)

	both := workbookOf(t, false, sheet("1"), sheet("2"))
	_, err = readAll(both, balances, Options{})
	require.ErrorContains(t, err, `sheets "S0", "S1" all have the columns; set the sheet option`)
	rows, err = readAll(both, balances, Options{Sheet: "s1"})
	require.NoError(t, err)
	require.Equal(t, []string{"2|2|2"}, rows)
	_, err = readAll(both, balances, Options{Sheet: "May"})
	require.ErrorContains(t, err, `no sheet "May", only "S0", "S1"`)
}

func TestWorkbookThatUnzipsTooLargeIsRefusedUnread(t *testing.T) {
	t.Parallel()
	var file strings.Builder
	archive := zip.NewWriter(&file)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: MaxUnzippedBytes + 1})
	require.NoError(t, err)
	require.NoError(t, archive.Close())

	_, err = readAll(file.String(), balances, Options{})
	require.True(t, fault.Is(err, fault.KindTooLarge))
}
