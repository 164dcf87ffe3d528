package tabular

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

const (
	// terminalBatch rows are held back to measure the columns, which only widen.
	terminalBatch = 1000
	// Longer text sticks out of its column rather than pad every other row.
	maxTerminalWidth = 60
)

type terminalEncoder struct {
	out     *bufio.Writer
	columns []Column
	widths  []int
	batch   [][]string
}

func startTerminal(w io.Writer, title string, columns []Column) (encoder, error) {
	e := &terminalEncoder{out: bufio.NewWriter(w), columns: columns, widths: make([]int, len(columns))}
	if title != "" {
		if _, err := e.out.WriteString(harmless(title) + "\n\n"); err != nil {
			return nil, err
		}
	}
	return e, e.row(headings(columns))
}

func (e *terminalEncoder) row(cells []Cell) error {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = harmless(cell.text)
		e.widths[i] = max(e.widths[i], min(displayWidth(texts[i]), maxTerminalWidth))
	}
	if e.batch = append(e.batch, texts); len(e.batch) < terminalBatch {
		return nil
	}
	return e.printBatch()
}

func (e *terminalEncoder) printBatch() error {
	for _, texts := range e.batch {
		for i, text := range texts {
			padding := strings.Repeat(" ", max(0, e.widths[i]-displayWidth(text)))
			if e.columns[i].Type.numeric() {
				texts[i] = padding + text
			} else {
				texts[i] = text + padding
			}
		}
		if _, err := e.out.WriteString(strings.TrimRight(strings.Join(texts, "  "), " ") + "\n"); err != nil {
			return err
		}
	}
	e.batch = e.batch[:0]
	return nil
}

func (e *terminalEncoder) finish(notes []string) error {
	if err := e.printBatch(); err != nil {
		return err
	}
	gap := "\n"
	for _, note := range notes {
		if _, err := e.out.WriteString(gap + harmless(note) + "\n"); err != nil {
			return err
		}
		gap = ""
	}
	return e.out.Flush()
}

// harmless spells out what would move the cursor, start an escape sequence or
// reverse the text around it.
func harmless(text string) string {
	var safe strings.Builder
	safe.Grow(len(text))
	for _, r := range text {
		if unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func displayWidth(text string) int {
	total := 0
	for _, r := range text {
		if r <= unicode.MaxLatin1 {
			total++
		} else if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			total += 2
		} else if !unicode.In(r, unicode.Mn, unicode.Cf) {
			total++
		}
	}
	return total
}
