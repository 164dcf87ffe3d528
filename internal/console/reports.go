package console

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
)

const (
	previewRows = 100
	previewTime = 10 * time.Second
)

func (s *server) reportPages() {
	s.page("/reports", access.Read, func(context.Context, *postgres.Tx, *request) (view, error) {
		return show("reports", "Reports", s.Reports.All()), nil
	})
	s.router.Get("/reports/{id}", s.signedIn(access.Read, s.report))
}

type reportPage struct {
	reports.Report
	Inputs  []field
	Problem string
	Preview *preview
}

// report shows a report's parameters, and runs it only when asked: that may read the whole ledger.
func (s *server) report(w http.ResponseWriter, r *request) error {
	report, err := s.Reports.Find(named[string](r))
	if err != nil {
		return err
	}
	p, values := reportPage{Report: report}, reports.Values{}
	for _, param := range report.Params {
		for _, name := range param.Fields() {
			values[name] = r.query(name)
			p.Inputs = append(p.Inputs, reportField(param, name, values[name]))
		}
	}

	switch format := tabular.Format(r.query("format")); format {
	case "":
	case "preview":
		err = s.preview(r.Context(), &p, values)
	default:
		if err = s.Reports.Download(w, r.Request, format, report.Name, values, s.Log); err == nil {
			return nil
		}
	}
	var status int
	if problem := fault.As(err); problem != nil {
		if status = statusOf(problem); !placeProblem(p.Inputs, problem) {
			p.Problem = sentence(problem.Error())
		}
	} else if err != nil {
		return err
	}
	return s.render(w, r, view{template: "report", Title: words(report.Name), Data: p, status: status})
}

var reportFields = map[string]field{
	"month":    {Type: "month", Hint: "This month if empty."},
	"from":     {Label: "Or from", Type: "date"},
	"to":       {Type: "date", Hint: "Inclusive."},
	"at":       {Label: "At the end of", Type: "date", Hint: "Now if empty."},
	"customer": {Hint: "Id or external id."},
	"upstream": {Label: "Supplier or gateway"},
	"days":     {Label: "Days ahead", Hint: "30 if empty."},
}

func reportField(param reports.Param, name, value string) field {
	input := reportFields[name]
	input.Name, input.Value, input.Narrow = name, value, true
	input.Optional = !param.Required || len(param.Fields()) > 1
	if input.Label == "" {
		input.Label = words(name)
	}
	if len(param.Choices) > 0 {
		input.Choices = append([]choice{{Label: "everything"}}, choices(param.Choices...)...)
	}
	return input
}

func (s *server) preview(ctx context.Context, p *reportPage, values reports.Values) error {
	ctx, cancel := context.WithTimeout(ctx, previewTime)
	defer cancel()
	shown := &preview{stop: cancel}
	switch err := s.Reports.Run(ctx, p.Name, values, shown); {
	case err == nil, shown.Cut:
		p.Preview = shown
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fault.Refused("too_slow", "this takes too long to preview; download it, or narrow it down")
	default:
		return err
	}
}

// preview is a reports.Sink that keeps the first rows.
type preview struct {
	Title   string
	Columns []previewCell
	Rows    [][]previewCell
	Notes   []string
	Cut     bool

	stop context.CancelFunc // or the rest of the rows would still be read
}

type previewCell struct {
	Text   string
	Number bool
}

func (p *preview) Start(title string, columns []tabular.Column) error {
	p.Title = title
	for _, column := range columns {
		p.Columns = append(p.Columns, previewCell{words(column.Name), column.Type == tabular.TypeAmount || column.Type == tabular.TypeInteger})
	}
	return nil
}

func (p *preview) Row(cells ...tabular.Cell) error {
	if p.Cut = len(p.Rows) == previewRows; p.Cut {
		p.stop()
		return context.Canceled
	}
	row := make([]previewCell, len(cells))
	for i, cell := range cells {
		row[i] = previewCell{cell.String(), p.Columns[i].Number}
	}
	p.Rows = append(p.Rows, row)
	return nil
}

func (p *preview) Finish(notes ...string) error {
	p.Notes = notes
	return nil
}
