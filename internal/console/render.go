package console

import (
	"bytes"
	"cmp"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// view is a page's own part: the layout goes around it.
type view struct {
	template string
	Title    string
	Data     any // whatever the template takes

	status int       // 200 unless given
	now    time.Time // business time
}

func show(template, title string, data any) view {
	return view{template: template, Title: title, Data: data}
}

// screen is what every page's template is given.
type screen struct {
	view
	Operator access.Operator
	Sandbox  bool
	Zone     *time.Location
	Notice   string
	Body     template.HTML

	address *url.URL
}

// link is a place to go, or a form to open.
type link struct {
	Label, Path string
	Current     bool
}

var menu = []struct {
	group, label, path string
	needs              access.Permission
}{
	{"", "Overview", "/", access.Read},
	{"", "Discrepancies", "/discrepancies", access.Read},
	{"", "Orders", "/orders", access.Read},
	{"", "Customers", "/customers", access.Read},
	{"", "Services", "/services", access.Read},
	{"", "Top-ups", "/top-ups", access.Read},
	{"Books", "Reports", "/reports", access.Read},
	{"Books", "Statements", "/statements", access.Read},
	{"Books", "Audit log", "/audit", access.Read},
	{"Set-up", "Products", "/products", access.Read},
	{"Set-up", "Pauses", "/pauses", access.Read},
	{"Set-up", "Webhooks", "/webhooks", access.Administer},
	{"Set-up", "API keys", "/keys", access.Administer},
	{"Set-up", "Operators", "/operators", access.Administer},
}

type menuGroup struct {
	Name  string
	Links []link
}

// Menu returns the sections that the operator may open.
func (s screen) Menu() (groups []menuGroup) {
	section, _, _ := strings.Cut(strings.TrimPrefix(s.address.Path, "/"), "/")
	for _, item := range menu {
		if !s.May(item.needs) {
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1].Name != item.group {
			groups = append(groups, menuGroup{Name: item.group})
		}
		last := &groups[len(groups)-1]
		last.Links = append(last.Links, link{item.label, item.path, item.path == "/"+section})
	}
	return groups
}

// May reports whether to offer something. The route checks again.
func (s screen) May(needs access.Permission) bool { return s.Operator.Role.May(needs) }

// Age says how long ago, in business time, something happened.
func (s screen) Age(t time.Time) string { return span(s.now.Sub(t)) }

// Query returns a parameter of the page's address.
func (s screen) Query(name string) string { return s.address.Query().Get(name) }

// With returns the address of this list's first page, with one parameter changed.
func (s screen) With(name, value string) string {
	query := s.address.Query()
	query.Del("cursor")
	query.Del(name)
	if value != "" {
		query.Set(name, value)
	}
	return (&url.URL{Path: s.address.Path, RawQuery: query.Encode()}).String()
}

// Tabs returns a link for each value of a parameter, after one that leaves it out.
func (s screen) Tabs(name, unfiltered string, values ...string) []link {
	tabs := []link{{unfiltered, s.With(name, ""), s.Query(name) == ""}}
	for _, value := range values {
		tabs = append(tabs, link{words(value), s.With(name, value), s.Query(name) == value})
	}
	return tabs
}

// Pager returns the links below a list.
func (s screen) Pager(next *string) (links []link) {
	if s.Query("cursor") != "" {
		links = append(links, link{Label: "First page", Path: s.With("cursor", "")})
	}
	if next != nil {
		links = append(links, link{Label: "Next page", Path: s.With("cursor", *next)})
	}
	return links
}

// render writes a whole page, or nothing.
func (s *server) render(w http.ResponseWriter, r *request, shown view) error {
	data := screen{view: shown, Operator: r.operator, Sandbox: s.DB.Sandbox, Zone: s.DB.Zone, Notice: takeNotice(w, r), address: r.URL}
	var body, whole bytes.Buffer
	if err := s.templates.ExecuteTemplate(&body, shown.template, data); err != nil {
		return err
	}
	data.Body = template.HTML(body.String()) //nolint:gosec // html/template has just escaped it
	if err := s.templates.ExecuteTemplate(&whole, "layout", data); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(cmp.Or(shown.status, http.StatusOK))
	_, _ = whole.WriteTo(w) // fails only if the browser has gone
	return nil
}

// statusOf returns the status of a page that shows a fault. Browsers act on none of them.
func statusOf(problem *fault.Error) int {
	switch problem.Kind {
	case fault.KindForbidden:
		return http.StatusForbidden
	case fault.KindNotFound:
		return http.StatusNotFound
	case fault.KindLimited:
		return http.StatusTooManyRequests
	default:
		return http.StatusUnprocessableEntity
	}
}

func (s *server) fail(w http.ResponseWriter, r *request, err error) {
	shown := show("problem", "Something went wrong", "The cause is in the server's log. If you sent a form, reloading this page is safe: it cannot act twice.")
	shown.status = http.StatusInternalServerError
	switch problem := fault.As(err); {
	case problem != nil:
		shown.status = statusOf(problem)
		shown.Title, shown.Data = "That cannot be done", sentence(problem.Error())
		if problem.Kind == fault.KindNotFound {
			shown.Title = "Not found"
		}
	case r.Context().Err() != nil:
		return
	case postgres.IsUnavailable(err):
		shown.Title, shown.status = "The database is not answering", http.StatusServiceUnavailable
		fallthrough
	default:
		s.Log.ErrorContext(r.Context(), "a console page failed", "path", r.URL.Path, "error", err)
	}
	if err := s.render(w, r, shown); err != nil {
		http.Error(w, shown.Title, shown.status)
	}
}
