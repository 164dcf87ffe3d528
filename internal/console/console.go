// Package console is the operator's pages: rendered on the server, with no
// scripts. It reads any table, but changes things only through the use cases
// that the API calls.
package console

import (
	"context"
	"embed"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"
	"unicode/utf8"

	"github.com/go-chi/chi/v5"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/jobs"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
	"github.com/holdfast/holdfast/internal/renewals"
)

//go:embed templates assets
var files embed.FS

// Options is what the console is made from.
type Options struct {
	DB  *postgres.DB
	Box *secrets.Box
	Log *slog.Logger

	Orders    *orders.Engine
	Reports   *reports.Library
	Matcher   *matching.Matcher
	Renewals  *renewals.Renewer
	Endpoints *events.Endpoints
	Payments  *payments.Engine
	Jobs      []jobs.Job // what should be running
}

type server struct {
	Options
	router    chi.Router
	templates *template.Template
}

// New returns the console's handler, to be served at the root of a listener.
func New(options Options) http.Handler {
	s := &server{Options: options, router: chi.NewRouter()}
	s.templates = template.Must(template.New("").Funcs(s.functions()).ParseFS(files, "templates/*.html"))

	s.router.Use(s.guard)
	s.router.Handle("/assets/{file}", http.FileServerFS(files))
	s.router.NotFound(s.signedIn(access.Read, func(http.ResponseWriter, *request) error {
		return fault.New(fault.KindNotFound, "not_found", "there is no page at this address")
	}))
	for _, register := range []func(){
		s.signInPages,
		s.overviewPages,
		s.searchPages,
		s.discrepancyPages,
		s.orderPages,
		s.orderForms,
		s.customerPages,
		s.walletForms,
		s.servicePages,
		s.serviceForms,
		s.topUpPages,
		s.reportPages,
		s.statementPages,
		s.productPages,
		s.pausePages,
		s.webhookPages,
		s.accessPages,
	} {
		register()
	}
	return s.router
}

const contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"

// guard sets the security headers, refuses cross-site changes, and turns a panic into an error page.
func (s *server) guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // a panic's value, not a chain
				panic(cause)
			} else if cause != nil {
				s.fail(w, &request{Request: r}, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			}
		}()
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch {
		case origins.Check(r) != nil:
			s.fail(w, &request{Request: r}, fault.New(fault.KindForbidden, "forbidden", "this request came from another site, so it was refused"))
		case !isText(r.URL.Path) || !allText(r.URL.Query()):
			s.fail(w, &request{Request: r}, errNotText)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

var errNotText = fault.Invalid("", "the request holds bytes that are not text")

func isText(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

func allText(values url.Values) bool {
	for _, given := range values {
		if !isText(strings.Join(given, " ")) {
			return false
		}
	}
	return true
}

// request is an HTTP request and who made it.
type request struct {
	*http.Request
	operator access.Operator // zero if nobody is signed in
}

// named returns the {id} in the request's path.
func named[ID ~string](r *request) ID {
	text := chi.URLParam(r.Request, "id")
	if plain, err := url.PathUnescape(text); err == nil && r.URL.RawPath != "" { // then chi has not decoded it
		text = plain
	}
	return ID(text)
}

func (r *request) query(name string) string { return strings.TrimSpace(r.URL.Query().Get(name)) }

// page returns which part of a list is wanted.
func (r *request) page() page.Request { return page.Request{Cursor: r.query("cursor")} }

// firstFew asks for the part of a list that fits on another thing's page.
var firstFew = page.Request{Limit: 8}

type handler func(http.ResponseWriter, *request) error

// signedIn admits only operators who have the permission.
func (s *server) signedIn(needs access.Permission, handle handler) http.HandlerFunc {
	return s.anyone(func(w http.ResponseWriter, r *request) (err error) {
		r.operator, err = access.SignedIn(r.Context(), s.DB, r.cookie(sessionCookie))
		if fault.Is(err, fault.KindUnauthenticated) {
			return redirect(w, r, "/sign-in?next="+url.QueryEscape(r.URL.RequestURI()))
		}
		if err != nil {
			return err
		}
		if err := r.operator.Role.Require(needs); err != nil {
			return err
		}
		return handle(w, r)
	})
}

func (s *server) anyone(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, plain *http.Request) {
		r := &request{Request: plain}
		if err := handle(w, r); err != nil {
			s.fail(w, r, err)
		}
	}
}

// page registers a page that is read from one snapshot, so that its figures agree.
func (s *server) page(path string, needs access.Permission, load func(context.Context, *postgres.Tx, *request) (view, error)) {
	s.router.Get(path, s.signedIn(needs, func(w http.ResponseWriter, r *request) error {
		var shown view
		err := s.DB.Snapshot(r.Context(), func(tx *postgres.Tx) (err error) {
			shown, err = load(r.Context(), tx, r)
			shown.now = tx.Now
			return err
		})
		if err != nil {
			return err
		}
		return s.render(w, r, shown)
	}))
}

func redirect(w http.ResponseWriter, r *request, path string) error {
	http.Redirect(w, r.Request, path, http.StatusSeeOther)
	return nil
}
