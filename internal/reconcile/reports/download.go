package reports

import (
	"log/slog"
	"mime"
	"net/http"
	"time"

	"github.com/holdfast/holdfast/internal/platform/tabular"
)

// A download may take as long as it needs, while its reader keeps reading.
const stallLimit = 30 * time.Second

// Download answers a request with a report as a file. It returns an error only
// while nothing has been sent. After that a failure is logged and the connection
// broken, which no client takes for the end of a file.
func (l *Library) Download(w http.ResponseWriter, r *http.Request, format tabular.Format, name string, values Values, log *slog.Logger) error {
	out := &download{response: w, control: http.NewResponseController(w), format: format, name: name}
	// The server's deadline would also run while we wait for the database. Not
	// every ResponseWriter has one.
	_ = out.control.SetWriteDeadline(time.Time{})
	err := l.Write(r.Context(), out, format, name, values)
	if err != nil && out.begun {
		log.WarnContext(r.Context(), "a download broke off", "report", name, "error", err)
		panic(http.ErrAbortHandler)
	}
	_ = out.control.SetWriteDeadline(time.Now().Add(stallLimit))
	return err
}

type download struct {
	response http.ResponseWriter
	control  *http.ResponseController
	format   tabular.Format
	name     string
	begun    bool
}

func (d *download) Write(data []byte) (int, error) {
	if !d.begun {
		d.begun = true
		header := d.response.Header()
		header.Set("Content-Type", d.format.ContentType())
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.name + d.format.Extension()}))
	}
	_ = d.control.SetWriteDeadline(time.Now().Add(stallLimit))
	return d.response.Write(data)
}
