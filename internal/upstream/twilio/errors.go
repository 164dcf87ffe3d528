package twilio

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/holdfast/holdfast/internal/upstream"
)

// apiError is an error in Twilio's format. Its message is never read, because
// it can quote whatever was sent.
type apiError struct {
	Code       int `json:"code"`
	status     int
	retryAfter time.Duration
}

const errorNotFound = 20404

type reason struct {
	outcome    upstream.Outcome
	code, text string
}

// writeErrors are the reasons for turning a write down that we can put in words.
var writeErrors = map[int]reason{
	21422:         {upstream.Refused, upstream.CodeNotAvailable, "the number is not available"},
	21421:         {upstream.Refused, upstream.CodeInvalidRequest, "Twilio does not accept this as a phone number"},
	21631:         {upstream.Refused, "address_required", "the number needs an address in details.address_id"},
	21615:         {upstream.Refused, "address_required", "the number needs a local address in details.address_id"},
	21649:         {upstream.Refused, "bundle_required", "the number needs an approved regulatory bundle in details.bundle_id"},
	21404:         {upstream.Deferred, "trial_account", "a trial account may not buy this number: upgrade it"},
	errorNotFound: {upstream.Refused, "not_found", "Twilio does not know something that the request names"},
}

func (e *apiError) Error() string { return e.Unwrap().Error() }

// Unwrap gives what the error means for a read, which is never a refusal.
func (e *apiError) Unwrap() error { return e.because(e.general()).Err() }

func (e *apiError) general() reason {
	switch e.status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return reason{upstream.Unavailable, upstream.CodeUnauthorized, "the credentials are wrong or lack permission, or the account is not active"}
	case http.StatusTooManyRequests:
		return reason{upstream.Unavailable, upstream.CodeRateLimited, "too many requests at once"}
	default:
		return reason{upstream.Unknown, fmt.Sprintf("twilio_%d", e.Code), fmt.Sprintf("Twilio answered HTTP %d", e.status)}
	}
}

func (e *apiError) because(why reason) upstream.Result {
	result := why.outcome.Because(why.code, "%s (https://www.twilio.com/docs/api/errors/%d)", why.text, e.Code)
	result.RetryAfter = e.retryAfter
	return result
}

// fromWriteError returns what a failed purchase or release shows.
func fromWriteError(err error) upstream.Result {
	rejected, ok := errors.AsType[*apiError](err)
	if !ok || rejected.status/100 != 4 || rejected.status == http.StatusRequestTimeout {
		return upstream.FromError(err)
	}
	why, known := writeErrors[rejected.Code]
	if !known {
		if why = rejected.general(); why.outcome == upstream.Unknown {
			why.outcome = upstream.Refused
		}
	}
	return rejected.because(why)
}

func isNotFound(err error) bool {
	rejected, ok := errors.AsType[*apiError](err)
	return ok && rejected.status == http.StatusNotFound && rejected.Code == errorNotFound
}
