package reports

import (
	"context"
	"io"

	"github.com/holdfast/holdfast/internal/platform/tabular"
)

// Sink receives a report. An error from it stops the report.
type Sink interface {
	Start(title string, columns []tabular.Column) error
	Row(cells ...tabular.Cell) error
	Finish(notes ...string) error
}

// Write streams a report to w as a file. After an error, what w has received is
// not a whole file, and the caller must not let it pass for one.
func (l *Library) Write(ctx context.Context, w io.Writer, format tabular.Format, name string, values Values) error {
	sink := &file{to: w, format: format}
	defer func() {
		if sink.Writer != nil {
			_ = sink.Close() // only temporary files are at stake
		}
	}()
	return l.Run(ctx, name, values, sink)
}

type file struct {
	*tabular.Writer
	to     io.Writer
	format tabular.Format
}

func (f *file) Start(title string, columns []tabular.Column) (err error) {
	f.Writer, err = tabular.NewWriter(f.to, f.format, title, columns)
	return err
}
