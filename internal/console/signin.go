package console

import (
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/fault"
)

const (
	sessionCookie = "holdfast_session"
	noticeCookie  = "holdfast_notice"
)

type signInPage struct {
	Name, Next, Problem string
	NoOperators         bool
}

// localPath keeps a crafted link from sending an operator elsewhere once they have signed in.
var localPath = regexp.MustCompile(`^/[a-z][\w/%?&=+.:@~-]*$`)

func (s *server) signInPages() {
	s.router.Get("/sign-in", s.anyone(func(w http.ResponseWriter, r *request) error {
		operators, err := access.ListOperators(r.Context(), s.DB)
		if err != nil {
			return err
		}
		return s.render(w, r, show("sign-in", "Sign in", signInPage{Next: r.query("next"), NoOperators: len(operators) == 0}))
	}))
	s.router.Post("/sign-in", s.anyone(s.signIn))

	// The cookie stays, spent, so that this browser is known at the next sign-in.
	s.router.Post("/sign-out", s.anyone(func(w http.ResponseWriter, r *request) error {
		if err := access.SignOut(r.Context(), s.DB, r.cookie(sessionCookie)); err != nil {
			return err
		}
		return redirect(w, r, "/sign-in")
	}))
}

func (s *server) signIn(w http.ResponseWriter, r *request) error {
	if err := readForm(w, r); err != nil {
		return err
	}
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	page := signInPage{Name: r.PostForm.Get("name"), Next: r.PostForm.Get("next")}
	token, err := access.SignIn(r.Context(), s.DB, access.SignInAttempt{
		Name: page.Name, Password: r.PostForm.Get("password"), Address: address, Previous: r.cookie(sessionCookie),
	})
	if problem := fault.As(err); problem != nil {
		s.Log.WarnContext(r.Context(), "a sign-in was refused", "address", address, "code", problem.Code)
		page.Problem = sentence(problem.Message)
		return s.render(w, r, view{template: "sign-in", Title: "Sign in", Data: page, status: statusOf(problem)})
	}
	if err != nil {
		return err
	}
	setCookie(w, r, sessionCookie, token, access.BrowserMemory)
	if !localPath.MatchString(page.Next) {
		page.Next = "/"
	}
	return redirect(w, r, page.Next)
}

func (r *request) cookie(name string) string {
	cookie, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	value, _ := url.QueryUnescape(cookie.Value)
	return value
}

func setCookie(w http.ResponseWriter, r *request, name, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // Secure would lock out plain HTTP on loopback
		Name: name, Value: url.QueryEscape(value), Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// The browser's own word, which holds behind any proxy that ends TLS.
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https://"),
	})
}

// takeNotice returns, once, what the last form did.
func takeNotice(w http.ResponseWriter, r *request) string {
	notice := r.cookie(noticeCookie)
	if notice != "" {
		setCookie(w, r, noticeCookie, "", -time.Second)
	}
	return notice
}
