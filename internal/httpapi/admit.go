package httpapi

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/idempotency"
	"github.com/holdfast/holdfast/internal/platform/fault"
)

// call is a request that has been let in.
type call struct {
	route   route
	caller  access.Caller
	request idempotency.Request
	file    io.Reader // the body, if the route takes a file
}

// callKey carries the call across huma's parsing, and no further.
type callKey struct{}

// admit checks who is calling before it looks at what they sent, and so before any replay.
func (s *server) admit(r route) func(huma.Context, func(huma.Context)) {
	return func(hc huma.Context, next func(huma.Context)) {
		request, w := humachi.Unwrap(hc)
		c := &call{route: r}
		err := s.identify(c, request)
		if err == nil {
			err = checkURL(request.URL)
		}
		if err == nil && r.method != http.MethodGet {
			err = s.takeBody(c, w, request)
		}
		if err != nil {
			s.fail(w, request, err)
			return
		}
		next(huma.WithValue(hc, callKey{}, c))
	}
}

func (s *server) identify(c *call, request *http.Request) (err error) {
	scheme, secret, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		secret = ""
	}
	if c.caller, err = s.keys.Authenticate(request.Context(), strings.TrimSpace(secret)); err != nil {
		return err
	}
	c.request.Client = c.caller.Client
	if err := s.rates.allow(c.caller.Client, s.Limits.ClientRate, s.DB.Clock.Now()); err != nil {
		return err
	}
	return c.caller.Role.Require(c.route.needs)
}

// takeBody reads the idempotency key and the body, and leaves huma a body that is safe to parse.
func (s *server) takeBody(c *call, w http.ResponseWriter, request *http.Request) (err error) {
	switch keys := request.Header.Values(idempotency.Header); {
	case c.route.method != http.MethodPost: // the other methods are idempotent by nature
	case len(keys) > 1:
		return fault.Invalid(idempotency.Header, "is given twice")
	case len(keys) == 1 && keys[0] != "":
		if c.request.Key, err = idempotency.ParseKey(keys[0]); err != nil {
			return err
		}
	case c.route.movesMoney:
		return idempotency.ErrMissing
	}

	var body []byte
	if c.route.file {
		body, err = takeFile(c, w, request)
	} else if body, err = readBody(w, request); err == nil {
		body, err = canonicalJSON(body)
	}
	if err != nil {
		return err
	}
	c.request.Fingerprint = s.Box.Digest(slices.Concat([]byte(request.URL.Path+"?"+request.URL.Query().Encode()+"\n"), body))
	request.Body = io.NopCloser(bytes.NewReader(body))
	request.Header.Set("Content-Type", "application/json") // it is, whatever curl -d says
	return nil
}
