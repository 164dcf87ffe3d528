package dnsimple

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/dnsimple/dnsimple-go/v9/dnsimple"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Calls go through the SDK's Request rather than its typed methods, which read
// prices as floats, cannot page charges, never send auto_renew=false and take an
// empty body for an answer.

const (
	codeNotFound = "not_found"
	codeNoAccess = "no_access"
	codeHosted   = "hosted"
	// clockSkew is how far DNSimple's clock is allowed to be from ours.
	clockSkew = 5 * time.Minute
)

// route returns a path in the account.
func (s *supplier) route(segments ...string) string {
	path := "/" + s.AccountID
	for _, segment := range segments {
		path += "/" + url.PathEscape(segment)
	}
	return path
}

// registrar returns a path below one domain's registration.
func (s *supplier) registrar(name string, segments ...string) string {
	return s.route(append([]string{"registrar", "domains", name}, segments...)...)
}

func (s *supplier) request(ctx context.Context, method, path string, body, into any) (*http.Response, error) {
	response, err := s.api.Request(ctx, method, path, body, into, http.Header{"Authorization": {"Bearer " + string(s.Token)}})
	if refusal, ok := errors.AsType[*sdk.ErrorResponse](err); ok {
		return nil, s.classify(refusal).Err()
	}
	if err != nil {
		return nil, upstream.FromError(err).Err()
	}
	return response, nil
}

// call makes a request whose reply must hold data.
func call[T any](ctx context.Context, s *supplier, method, path string, body any) (T, error) {
	var reply struct {
		Data *T `json:"data"`
	}
	var none T
	if _, err := s.request(ctx, method, path, body, &reply); err != nil { //nolint:bodyclose // the SDK has closed it
		return none, err
	}
	if reply.Data == nil {
		return none, unreadable("the reply holds no data")
	}
	return *reply.Data, nil
}

func get[T any](ctx context.Context, s *supplier, path string) (T, error) {
	return call[T](ctx, s, http.MethodGet, path, nil)
}

// command makes a request whose only good answer is 204.
func (s *supplier) command(ctx context.Context, method, path string) error {
	response, err := s.request(ctx, method, path, nil, nil) //nolint:bodyclose // the SDK has closed it
	if err == nil && response.StatusCode != http.StatusNoContent {
		return unreadable("the reply has status %d, not 204", response.StatusCode)
	}
	return err
}

// list reads every page of a listing, and ends with an error unless it is whole.
func list[T any](ctx context.Context, s *supplier, use priority, path string, filter url.Values) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		var seen, total int
		for page := 1; ; page++ {
			var reply struct {
				Data       []T            `json:"data"`
				Pagination sdk.Pagination `json:"pagination"`
			}
			query := url.Values{"page": {strconv.Itoa(page)}, "per_page": {"100"}}
			maps.Copy(query, filter)
			err := s.budget.admit(use)
			if err == nil {
				_, err = s.request(ctx, http.MethodGet, path+"?"+query.Encode(), nil, &reply) //nolint:bodyclose // the SDK has closed it
			}
			seen += len(reply.Data)
			at := reply.Pagination
			last := page >= at.TotalPages
			switch {
			case err != nil:
			case reply.Data == nil || at.CurrentPage != page:
				err = unreadable("the reply is not page %d of a listing", page)
			case at.TotalEntries < total: // later entries moved up, onto a page already read
				err = unreadable("the listing shrank while it was read")
			case last && seen != at.TotalEntries, !last && len(reply.Data) == 0:
				err = unreadable("the listing gave %d of %d entries", seen, at.TotalEntries)
			}
			if err != nil {
				yield(none, err)
				return
			}
			for _, entry := range reply.Data {
				if !yield(entry, nil) {
					return
				}
			}
			if last {
				return
			}
			total = at.TotalEntries
		}
	}
}

func unreadable(format string, args ...any) error {
	return upstream.Unknown.Because("unreadable_reply", format, args...).Err()
}

// classify says what an error reply shows. DNSimple has no error codes, so where
// one status has several meanings only the wording tells them apart.
func (s *supplier) classify(reply *sdk.ErrorResponse) upstream.Result {
	// The text stays whole until the step scrubs it: cut short, a secret would not be recognised.
	status, text := reply.HTTPResponse.StatusCode, strings.ReplaceAll(describe(reply), string(s.Token), "[token]")
	says := func(words string) bool { return strings.Contains(strings.ToLower(text), words) }
	switch {
	case reply.Message == "": // not DNSimple's own error, so who knows what became of the call
	case status == http.StatusBadRequest && (says("authorize the payment") || says("payment gateway")):
		return upstream.Deferred.Because(upstream.CodeInsufficientBalance, "DNSimple could not charge the reseller's card")
	case status == http.StatusBadRequest && (says("premium price") || says("premium_price")):
		return upstream.Refused.Because(upstream.CodePriceChanged, "%s", text)
	case status == http.StatusBadRequest:
		return upstream.Refused.Because(upstream.CodeInvalidRequest, "%s", text)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return upstream.Unavailable.Because(upstream.CodeUnauthorized, "%s", text)
	case status == http.StatusPaymentRequired:
		return upstream.Deferred.Because(upstream.CodeInsufficientBalance, "the DNSimple account has unpaid invoices, or no subscription")
	case status == http.StatusNotFound && strings.HasPrefix(text, "Domain `"):
		return upstream.Refused.Because(codeNotFound, "%s", text)
	case status == http.StatusNotFound: // also the answer for a wrong account or a missing permission
		return upstream.Deferred.Because(codeNoAccess, "DNSimple answered 404: %s", text)
	case status == http.StatusPreconditionFailed: // its text has the account's email address
		return upstream.Deferred.Because("plan_required", "the DNSimple plan does not include this")
	case status == http.StatusTooManyRequests:
		result := upstream.Unavailable.Because(upstream.CodeRateLimited, "%s", text)
		now, header := s.clock.Now(), reply.HTTPResponse.Header
		result.RetryAfter = clock.RetryAfter(header, now)
		if _, remaining, reset, ok := allowance(header, now); ok && remaining == 0 && result.RetryAfter == 0 {
			result.RetryAfter = reset.Sub(now)
		}
		return result
	}
	return upstream.Unknown.Because("http_"+strconv.Itoa(status), "DNSimple answered %d: %s", status, text)
}

func describe(reply *sdk.ErrorResponse) string {
	parts := []string{reply.Message}
	for _, field := range slices.Sorted(maps.Keys(reply.AttributeErrors)) {
		parts = append(parts, fmt.Sprintf("%s: %s", field, strings.Join(reply.AttributeErrors[field], ", ")))
	}
	return strings.Join(parts, "; ")
}
