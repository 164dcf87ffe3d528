package httpapi

import (
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"runtime/debug"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
)

const requestIDHeader = "X-Request-Id"

var plainRequestID = regexp.MustCompile(`^[A-Za-z0-9._:-]{1,64}$`)

// observe gives each request an id, logs it, and turns a panic into a 500.
func (s *server) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(plain http.ResponseWriter, r *http.Request) {
		start, w := time.Now(), middleware.NewWrapResponseWriter(plain, r.ProtoMajor)
		requestID := r.Header.Get(requestIDHeader)
		if !plainRequestID.MatchString(requestID) {
			requestID = "req_" + rand.Text()
		}
		w.Header().Set(requestIDHeader, requestID)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")

		defer func() {
			cause := recover()
			if cause == http.ErrAbortHandler { //nolint:errorlint // a panic's value, not a chain
				panic(cause)
			}
			if cause != nil {
				s.fail(w, r, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			}
			// The route, not the path: some webhooks carry their secret there.
			route := chi.RouteContext(r.Context()).RoutePattern()
			s.Count(route, w.Status(), time.Since(start))
			level := slog.LevelInfo
			if route == "/healthz" || route == "/readyz" {
				level = slog.LevelDebug
			}
			s.Log.LogAttrs(r.Context(), level, "request",
				slog.String("request_id", requestID), slog.String("method", r.Method), slog.String("route", route),
				slog.String("id", chi.URLParam(r, "id")), slog.Int("status", w.Status()),
				slog.Float64("ms", float64(time.Since(start).Microseconds())/1000))
		}()
		next.ServeHTTP(w, r)
	})
}
