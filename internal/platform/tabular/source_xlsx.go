package tabular

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

const (
	// maxIndexBytes bounds the small parts of a workbook, which are decoded whole.
	maxIndexBytes    = 16 << 20
	maxSharedStrings = 5 * MaxRows
)

// workbook reads XLSX straight from its XML. excelize's row iterator will not
// do for money: it does not tell the number 1.234 from the text "1.234", and it
// ends without an error where a sheet is damaged.
type workbook struct {
	parts    map[string]*zip.File
	strings  []string
	formats  []numberFormat // by style index
	date1904 bool
}

// xlsxSources offers the named sheet, or else every visible one.
func xlsxSources(data []byte, sheetName string) ([]source, error) {
	book, err := openWorkbook(data)
	if err != nil {
		return nil, err
	}
	var index struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := book.decodePart("xl/workbook.xml", &index); err != nil {
		return nil, damaged(err)
	}
	book.date1904 = index.Properties.Date1904
	sheetParts, err := book.loadRelated()
	if err != nil {
		return nil, damaged(err)
	}

	var sources []source
	var names []string
	for _, sheet := range index.Sheets {
		part, ok := sheetParts[sheet.ID]
		if !ok {
			continue // a chart
		}
		names = append(names, quote(sheet.Name))
		visible := sheet.State == "" || sheet.State == "visible"
		if sheetName == "" && visible || strings.EqualFold(sheet.Name, sheetName) {
			sources = append(sources, source{sheet: quote(sheet.Name), date1904: book.date1904, records: book.records(part)})
		}
	}
	if len(sources) == 0 && sheetName != "" {
		return nil, fault.Invalid("sheet", "the workbook has no sheet %q, only %s", sheetName, strings.Join(names, ", "))
	}
	return sources, nil
}

func damaged(err error) error {
	return badFile("the file is not a readable XLSX workbook: %v", err)
}

func openWorkbook(data []byte) (*workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, damaged(err)
	}
	// The declared sizes can be trusted: archive/zip fails a part that outgrows its own.
	book, room := &workbook{parts: map[string]*zip.File{}}, uint64(MaxUnzippedBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return nil, tooLarge("the workbook unzips to more than the limit of %d MiB; split it, or save it as CSV", MaxUnzippedBytes>>20)
		}
		room -= part.UncompressedSize64
		book.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	return book, nil
}

// loadRelated loads the strings and styles that all sheets share, and returns
// the part that holds each worksheet, by its relationship id.
func (b *workbook) loadRelated() (map[string]string, error) {
	var related struct {
		Parts []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := b.decodePart("xl/_rels/workbook.xml.rels", &related); err != nil {
		return nil, err
	}
	sheets, others := map[string]string{}, map[string]string{}
	for _, part := range related.Parts {
		name, absolute := strings.CutPrefix(part.Target, "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		if kind := path.Base(part.Type); kind == "worksheet" {
			sheets[part.ID] = name
		} else if b.parts[strings.ToLower(name)] != nil {
			others[kind] = name
		}
	}
	if name, ok := others["styles"]; ok {
		if err := b.loadFormats(name); err != nil {
			return nil, err
		}
	}
	if name, ok := others["sharedStrings"]; ok {
		return sheets, b.loadStrings(name)
	}
	return sheets, nil
}

func (b *workbook) loadStrings(part string) error {
	return b.walk(part, func(decoder *xml.Decoder, element xml.StartElement) error {
		if element.Name.Local != "si" {
			return nil
		}
		if len(b.strings) == maxSharedStrings {
			return fmt.Errorf("it has more than the limit of %d different texts", maxSharedStrings)
		}
		text, _, err := elementText(decoder)
		b.strings = append(b.strings, text)
		return err
	})
}

func (b *workbook) open(name string) (io.ReadCloser, error) {
	part, ok := b.parts[strings.ToLower(name)]
	if !ok {
		return nil, fmt.Errorf("it has no %s", quote(name))
	}
	return part.Open()
}

func (b *workbook) decodePart(name string, into any) error {
	part, err := b.open(name)
	if err != nil {
		return err
	}
	defer func() { _ = part.Close() }()
	return xml.NewDecoder(io.LimitReader(part, maxIndexBytes)).Decode(into)
}

// walk streams a part, visiting each element that an earlier visit did not consume.
func (b *workbook) walk(name string, visit func(*xml.Decoder, xml.StartElement) error) error {
	part, err := b.open(name)
	if err != nil {
		return err
	}
	defer func() { _ = part.Close() }()
	decoder := xml.NewDecoder(part)
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if element, ok := token.(xml.StartElement); ok {
			err = visit(decoder, element)
		}
		if err != nil {
			return err
		}
	}
}
