package console_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/sandbox"
)

const password = "correct horse battery"

// site is an instance with its console.
type site struct {
	*apptest.World
	url string
}

func newSite(t *testing.T, options apptest.Options) *site {
	t.Helper()
	w := apptest.New(t, options)
	server := httptest.NewServer(w.App.Private())
	t.Cleanup(server.Close)
	return &site{w, server.URL}
}

func (s *site) change(work func(*postgres.Tx, access.Decision) error) {
	s.T.Helper()
	require.NoError(s.T, s.DB.Tx(s.T.Context(), func(tx *postgres.Tx) error { return work(tx, access.Decision{Actor: "test"}) }))
}

// hire adds an operator who is named after their role.
func (s *site) hire(role access.Role) {
	s.change(func(tx *postgres.Tx, by access.Decision) error {
		return access.CreateOperator(s.T.Context(), tx, by, string(role), role, password)
	})
}

// as returns a visitor who is signed in with the given role.
func (s *site) as(role access.Role) *visitor {
	s.T.Helper()
	s.hire(role)
	v := s.stranger()
	v.signIn(string(role), password).at("/")
	return v
}

// bought returns a fulfilled order for 12.00.
func (s *site) bought(customer, name string) string {
	order := s.Order(customer, "com", name).Accepted()
	s.Settle()
	return order
}

// doubtful returns an order for 12.00 that is in doubt.
func (s *site) doubtful(customer, name string) string {
	s.Supplier.Script(name, catalog.Purchase, sandbox.Stored500)
	order := s.bought(customer, name)
	s.WantOrder(order, "in_doubt")
	return order
}

// visitor is a browser without the rendering: it keeps cookies and follows redirects.
type visitor struct {
	t      testing.TB
	url    string
	client *http.Client
}

func (s *site) stranger() *visitor {
	jar, err := cookiejar.New(nil)
	require.NoError(s.T, err)
	return &visitor{s.T, s.url, &http.Client{Jar: jar}}
}

func (v *visitor) signIn(name, password string) shown {
	v.t.Helper()
	return v.post("/sign-in", url.Values{"name": {name}, "password": {password}})
}

func (v *visitor) get(path string) shown {
	v.t.Helper()
	return v.send(http.MethodGet, path, "")
}

func (v *visitor) post(path string, values url.Values, headers ...string) shown {
	v.t.Helper()
	return v.send(http.MethodPost, path, values.Encode(), append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
}

func (v *visitor) send(method, path, body string, headers ...string) shown {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, v.url+path, strings.NewReader(body))
	require.NoError(v.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := v.client.Do(request)
	require.NoError(v.t, err)
	defer response.Body.Close()
	source, err := io.ReadAll(response.Body)
	require.NoError(v.t, err)
	root, err := html.Parse(strings.NewReader(string(source)))
	require.NoError(v.t, err)
	return shown{v, response.StatusCode, response.Header, response.Request.URL, string(source), root}
}

// shown is the page that a request ended on.
type shown struct {
	*visitor
	status  int
	header  http.Header
	address *url.URL
	source  string
	root    *html.Node
}

func attribute(node *html.Node, name string) (value string, present bool) {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func textOf(node *html.Node) string {
	var words []string
	for n := range node.Descendants() {
		if n.Type == html.TextNode {
			words = append(words, strings.Fields(n.Data)...)
		}
	}
	return strings.Join(words, " ")
}

// at requires a good page at a path.
func (p shown) at(path string) shown {
	p.t.Helper()
	require.Equal(p.t, path, p.address.Path, textOf(p.root))
	return p.is(http.StatusOK)
}

func (p shown) is(status int) shown {
	p.t.Helper()
	require.Equal(p.t, status, p.status, "%s: %s", p.address, textOf(p.root))
	return p
}

// says requires texts, in the given order.
func (p shown) says(texts ...string) shown {
	p.t.Helper()
	rest := textOf(p.root)
	for _, text := range texts {
		require.Contains(p.t, rest, text)
		_, rest, _ = strings.Cut(rest, text)
	}
	return p
}

// faults requires a problem beside a field.
func (p shown) faults(field, text string) shown {
	p.t.Helper()
	for node := range p.is(http.StatusUnprocessableEntity).root.Descendants() {
		if name, _ := attribute(node, "id"); name == field+"-note" {
			require.Contains(p.t, textOf(node), text, textOf(p.root))
			return p
		}
	}
	require.Fail(p.t, "no note beside "+field, textOf(p.root))
	return p
}

// values returns what the page's form would send by its first button, with some fields typed in.
func (p shown) values(typed ...string) url.Values {
	values := url.Values{}
	for node := range p.root.Descendants() {
		name, _ := attribute(node, "name")
		value, _ := attribute(node, "value")
		switch _, selected := attribute(node, "selected"); {
		case node.Type != html.ElementNode:
		case node.Data == "option":
			if menu, _ := attribute(node.Parent, "name"); selected || !values.Has(menu) {
				values.Set(menu, value)
			}
		case node.Data == "textarea":
			values.Set(name, textOf(node))
		case (node.Data == "input" || node.Data == "button") && name != "" && name != "q" && !values.Has(name):
			values.Set(name, value)
		}
	}
	for i := 0; i < len(typed); i += 2 {
		values.Set(typed[i], typed[i+1])
	}
	return values
}

func (p shown) submit(typed ...string) shown {
	p.t.Helper()
	return p.post(p.address.RequestURI(), p.values(typed...))
}

// links returns the local addresses that the page leads to.
func (p shown) links() (paths []string) {
	for node := range p.root.Descendants() {
		if path, _ := attribute(node, "href"); strings.HasPrefix(path, "/") {
			paths = append(paths, path)
		}
	}
	return paths
}
