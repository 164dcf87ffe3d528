package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

var statuses = map[fault.Kind]int{
	fault.KindInvalid:         http.StatusBadRequest,
	fault.KindUnauthenticated: http.StatusUnauthorized,
	fault.KindUnfunded:        http.StatusPaymentRequired,
	fault.KindForbidden:       http.StatusForbidden,
	fault.KindNotFound:        http.StatusNotFound,
	fault.KindBusy:            http.StatusConflict,
	fault.KindTooLarge:        http.StatusRequestEntityTooLarge,
	fault.KindRefused:         http.StatusUnprocessableEntity,
	fault.KindLimited:         http.StatusTooManyRequests,
	fault.KindUnavailable:     http.StatusServiceUnavailable,
}

// stored reports whether an error is the final answer under its idempotency key.
func stored(err error) bool {
	return fault.Is(err, fault.KindUnfunded) || fault.Is(err, fault.KindRefused)
}

const problemType = "application/problem+json"

// Problem is an RFC 9457 problem document.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Code   string `json:"code" doc:"Stable: branch on this."`
	Detail string `json:"detail"`
	Field  string `json:"field,omitempty" doc:"The input at fault."`
}

func newProblem(status int, code, detail string) *Problem {
	return &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Code: code, Detail: detail}
}

// problemFor words any error for a caller. Our own failures stay in the log.
func problemFor(err error) *Problem {
	switch known := fault.As(err); {
	case known != nil:
		problem := newProblem(statuses[known.Kind], known.Code, known.Error())
		problem.Field = known.Field
		return problem
	case postgres.IsUnavailable(err), errors.Is(err, context.Canceled):
		return newProblem(http.StatusServiceUnavailable, "unavailable", "the database did not answer in time; send the same request again, with the same key")
	default:
		return newProblem(http.StatusInternalServerError, "internal_error", "something failed on our side; send the same request again, with the same key")
	}
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (*Problem) ContentType(string) string { return problemType }

func (p *Problem) body() []byte {
	body, _ := json.Marshal(p) // only strings and a number
	return body
}

func (p *Problem) write(w http.ResponseWriter) {
	switch p.Status {
	case http.StatusConflict, http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	writeJSON(w, p.Status, p.body())
}

// fail answers with an error that is not stored.
func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	if fault.As(err) == nil && r.Context().Err() == nil {
		s.Log.LogAttrs(r.Context(), slog.LevelError, "request failed",
			slog.String("request_id", w.Header().Get(requestIDHeader)), slog.Any("error", err))
	}
	problemFor(err).write(w)
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	contentType := "application/json"
	if status >= http.StatusBadRequest {
		contentType = problemType
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) //nolint:gosec // JSON, served as JSON; a caller who has gone will ask again
}

// huma's hooks are process-wide.
func init() {
	huma.ValidateStrictCasing = true
	huma.NewError = validationProblem
}

// validationProblem words huma's findings. It leaves out the values that huma
// would quote, which may be auth codes or contact details.
func validationProblem(status int, message string, findings ...error) huma.StatusError {
	if status >= http.StatusInternalServerError {
		return problemFor(errors.New(message))
	}
	const mostFindings = 5
	problem := newProblem(http.StatusBadRequest, "invalid_request", message)
	var causes []string
	for _, finding := range findings[:min(len(findings), mostFindings)] {
		detail, ok := errors.AsType[*huma.ErrorDetail](finding)
		if !ok {
			continue
		}
		_, field, _ := strings.Cut(postgres.Text(detail.Location, 200), ".") // without "body." or "query."
		if missing, found := strings.CutPrefix(detail.Message, "expected required property "); found {
			field, detail.Message = strings.TrimPrefix(field+"."+strings.TrimSuffix(missing, " to be present"), "."), "is required"
		}
		if len(causes) == 0 {
			problem.Field = field
		}
		causes = append(causes, strings.TrimPrefix(field+": ", ": ")+postgres.Text(detail.Message, 200))
	}
	if len(causes) > 0 {
		problem.Detail = strings.Join(causes, "; ")
	}
	return problem
}
