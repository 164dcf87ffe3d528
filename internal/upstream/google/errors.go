package google

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"

	"google.golang.org/api/googleapi"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	codeFixedTerm    = "fixed_term"
	codeForbidden    = "forbidden"
	codeNotFound     = "not_found"
	codeOtherOwner   = "other_owner"
	codeOtherSKU     = "other_sku"
	codeSeatsShort   = "seats_short"
	codeTooManyUsers = "too_many_users"
)

var quotaReasons = []string{"dailyLimitExceeded", "quotaExceeded", "rateLimitExceeded", "userRateLimitExceeded"}

// failure says what a failed call shows. A status counts only with Google's own
// error body: a proxy's page proves nothing.
func (s *supplier) failure(err error, r upstream.Request) upstream.Result {
	reply, ok := errors.AsType[*googleapi.Error](err)
	if !ok {
		return upstream.FromError(err)
	}
	var reason string
	if len(reply.Errors) > 0 {
		reason = reply.Errors[0].Reason
	}
	because := func(outcome upstream.Outcome, code string) upstream.Result {
		return outcome.Because(code, "Google answered %d: %s", reply.Code, cmp.Or(reply.Message, http.StatusText(reply.Code))).
			Scrubbed(r.Details, s.auth.secret())
	}
	switch status := reply.Code; {
	case reply.Message == "" || status >= http.StatusInternalServerError:
		return because(upstream.Unknown, "bad_reply")
	case status == http.StatusTooManyRequests, status == http.StatusForbidden && slices.Contains(quotaReasons, reason):
		limited := because(upstream.Unavailable, upstream.CodeRateLimited)
		limited.RetryAfter = max(clock.RetryAfter(reply.Header, time.Now()), 5*time.Second)
		return limited
	case status == http.StatusForbidden && reason == "forbidden": // this tenant only
		return because(upstream.Deferred, codeForbidden)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return because(upstream.Unavailable, upstream.CodeUnauthorized)
	case status == http.StatusNotFound: // an id that was read a moment ago has changed
		return because(upstream.Deferred, codeNotFound)
	case status == http.StatusConflict: // the next read shows what is in the way
		return because(upstream.Unknown, "already_exists")
	case status == http.StatusBadRequest, status == http.StatusPreconditionFailed:
		return because(upstream.Refused, upstream.CodeInvalidRequest)
	}
	return because(upstream.Unknown, "bad_reply")
}

// unread is failure for a look-up, where a refusal to answer settles nothing.
func (s *supplier) unread(err error, r upstream.Request) upstream.Result {
	result := s.failure(err, r)
	switch {
	case result.Code == codeOtherOwner, result.Code == codeOtherSKU:
		result.Outcome = upstream.Conflict
	case result.Outcome != upstream.Unavailable:
		result.Outcome = upstream.Unknown
	}
	return result
}

// failedWith reports whether a call failed with the given code.
func (s *supplier) failedWith(err error, code string) bool {
	return err != nil && s.failure(err, upstream.Request{}).Code == code
}

func malformed(format string, args ...any) error {
	return upstream.Unknown.Because("unreadable_reply", format, args...).Err()
}
