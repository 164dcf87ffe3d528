package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"time"
)

var localLink = regexp.MustCompile(`href="(/(?:[a-z][^"#]*)?)["#]`)

// timeConsole signs in and times one page of every shape that links lead to,
// starting from those that no link would reach first.
func (s *survey) timeConsole(ctx context.Context) error {
	browser, err := s.signIn(ctx)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	var visit func(name, address string)
	visit = func(name, address string) {
		download := strings.Contains(address, "format=") && !strings.Contains(address, "format=preview")
		if seen[shape(name)] || download {
			return
		}
		seen[shape(name)] = true
		wanted := request
		if strings.Contains(address, "format=preview") {
			wanted = summary
		}
		var text string
		s.time("console "+name, wanted, func() (err error) {
			text, err = browse(ctx, browser, http.MethodGet, s.console+address, nil)
			return err
		})
		for _, link := range localLink.FindAllStringSubmatch(text, -1) {
			next := html.UnescapeString(link[1])
			visit(next, next)
		}
	}

	for _, address := range []string{"/customers/" + busiest, "/customers/" + typical, "/"} {
		visit(address, address)
	}
	for _, row := range [][2]string{{"/orders/", "order"}, {"/orders/", "doubtful"}, {"/services/", "domain"}, {"/services/", "number"}, {"/services/", "licence"}} {
		if id := s.sample(row[1]); id != "" {
			visit(row[0]+"{"+row[1]+"}", row[0]+id)
		}
	}
	for _, text := range []string{s.sample("name"), s.sample("external_id"), s.sample("key"), "Customer 3", "seed", "nothing-has-this"} {
		address := "/search?q=" + url.QueryEscape(text)
		visit(address, address)
	}
	for _, report := range s.wired.Reports.All() {
		address := withQuery("/reports/"+report.Name, reportQueries(report)[0].Encode(), "format=preview")
		visit(address, address)
	}
	// The console's lists take the same cursors as the API's.
	for address, list := range map[string]string{
		"/orders": "/v1/orders", "/orders?customer=" + busiest: "/v1/orders?customer_id=" + busiest,
		"/services": "/v1/services", "/services?customer=" + busiest: "/v1/services?customer_id=" + busiest,
		"/customers": "/v1/customers", "/customers/" + busiest + "/statement": "/v1/customers/" + busiest + "/statement?first=newest",
	} {
		if cursor := s.lastPages[list]; cursor != "" {
			visit(address+", last page", withQuery(address, "cursor="+cursor))
		}
	}
	s.timeForm(ctx, browser, "/customers/"+busiest+"/adjust", url.Values{"amount": {"1.00"}})
	s.timeForm(ctx, browser, "/customers/"+busiest+"/refund", url.Values{"against": {s.sample("order")}, "amount": {"0.01"}})
	s.timeForm(ctx, browser, "/discrepancies/"+s.sample("discrepancy")+"/note", url.Values{})
	return nil
}

var hiddenField = regexp.MustCompile(`type="hidden" name="(token|seen)" value="([^"]*)"`)

// timeForm times opening a form, sending it, and the page that it leads to.
func (s *survey) timeForm(ctx context.Context, browser *http.Client, address string, typed url.Values) {
	s.time("console "+address+", opened and sent", request, func() error {
		page, err := browse(ctx, browser, http.MethodGet, s.console+address, nil)
		if err != nil {
			return err
		}
		form := url.Values{"step": {"confirm"}, "reason": {"Benchmark"}}
		maps.Copy(form, typed)
		for _, field := range hiddenField.FindAllStringSubmatch(page, -1) {
			form.Set(field[1], html.UnescapeString(field[2]))
		}
		_, err = browse(ctx, browser, http.MethodPost, s.console+address, form) // a refusal is not a 200
		return err
	})
}

// signIn makes an operator, and returns a client that is signed in as them.
func (s *survey) signIn(ctx context.Context) (*http.Client, error) {
	password := rand.Text()
	create := s.command(ctx, "operators", "create", "--name", "bench", "--role", "admin")
	create.Stdin = strings.NewReader(password + "\n")
	s.timeProcess("operators create", chore, create)
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	browser := &http.Client{Jar: jar, Timeout: 2 * time.Minute}
	_, err = browse(ctx, browser, http.MethodPost, s.console+"/sign-in", url.Values{"name": {"bench"}, "password": {password}})
	return browser, err
}

func browse(ctx context.Context, browser *http.Client, method, address string, form url.Values) (string, error) {
	asked, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	asked.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := browser.Do(asked)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if landed := response.Request.URL.Path; err == nil && (response.StatusCode != http.StatusOK || landed == "/sign-in") {
		err = fmt.Errorf("%s at %s", response.Status, landed)
	}
	return string(text), err
}
