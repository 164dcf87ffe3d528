package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
)

// ReportList is every report that can be asked for.
type ReportList struct {
	Data       []ReportSummary `json:"data"`
	NextCursor *string         `json:"next_cursor" doc:"Always null: there is one page."`
}

// ReportSummary says what a report takes and gives.
type ReportSummary struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Params      []reports.Param `json:"parameters"`
	Columns     []string        `json:"columns"`
}

type reportRequest struct {
	Name     string         `path:"name"`
	Format   tabular.Format `query:"format" enum:"json,csv,xlsx,table" default:"json"`
	Month    string         `query:"month" doc:"The period, by default the present month." example:"2027-03"`
	From     string         `query:"from" doc:"The period's first day."`
	To       string         `query:"to" doc:"The period's last day."`
	At       string         `query:"at" doc:"An RFC 3339 time, or a date for the end of that day."`
	Customer string         `query:"customer" doc:"A customer's id or external id."`
	Upstream string         `query:"upstream" doc:"A supplier or a gateway."`
	Days     string         `query:"days" doc:"How far to look ahead, by default 30."`
	Only     string         `query:"only" doc:"Only the rows of one sort."`
}

func (s *server) reportRoutes() {
	read(s, route{path: "/v1/reports", id: "listReports", summary: "List the reports"},
		func(context.Context, *struct{}) (ReportList, error) {
			var list ReportList
			for _, report := range s.Reports.All() {
				summary := ReportSummary{Name: report.Name, Description: report.Description, Params: report.Params}
				for _, column := range report.Columns {
					summary.Columns = append(summary.Columns, column.Name)
				}
				list.Data = append(list.Data, summary)
			}
			return list, nil
		})

	content := map[string]*huma.MediaType{}
	for _, format := range []tabular.Format{tabular.JSON, tabular.CSV, tabular.XLSX, tabular.Terminal} {
		content[format.ContentType()] = &huma.MediaType{}
	}
	serve(s, route{method: http.MethodGet, path: "/v1/reports/{name}", id: "getReport", summary: "Download a report", needs: access.Read},
		content, func(w http.ResponseWriter, r *http.Request, _ *call, in *reportRequest) {
			err := s.Reports.Download(w, r, in.Format, in.Name, reports.Values{
				"month": in.Month, "from": in.From, "to": in.To, "at": in.At,
				"customer": in.Customer, "upstream": in.Upstream, "days": in.Days, "only": in.Only,
			}, s.Log)
			if err != nil {
				s.fail(w, r, err)
			}
		})
}
