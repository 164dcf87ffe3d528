package generic

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/http"
	"net/url"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/upstream"
)

const codeChargeInDoubt = "licence_charge_in_doubt"

// reply is a whole HTTP answer.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// call makes one request: a POST if there is a body, and otherwise a GET.
func (s *supplier) call(ctx context.Context, path, key string, body *orderRequest) (reply, error) {
	request, err := s.newRequest(ctx, path, body)
	if err != nil {
		return reply{}, upstream.Refused.Because(upstream.CodeInvalidRequest, "the request cannot be written: %v", err).Err()
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	raw, err := io.ReadAll(response.Body)
	return reply{status: response.StatusCode, header: response.Header, body: raw}, err
}

func (s *supplier) newRequest(ctx context.Context, path string, body *orderRequest) (*http.Request, error) {
	if body == nil {
		return http.NewRequestWithContext(ctx, http.MethodGet, s.base+path, nil)
	}
	raw, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.base+path, bytes.NewReader(raw))
	if err == nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return request, err
}

// trouble reads an error as far as it means the same on every route.
func (s *supplier) trouble(r reply) upstream.Result {
	var said problem
	_ = json.Unmarshal(r.body, &said) // a proxy's page has only its status to tell
	result := upstream.Unknown.Because(cmp.Or(said.Code.value, "unexpected_status"), "HTTP %d", r.status)
	result.Message = cmp.Or(said.Message.value, result.Message)
	result.RetryAfter = clock.RetryAfter(r.header, s.clock.Now())
	switch {
	case result.Code == codeChargeInDoubt: // whatever the status
	case r.status == http.StatusUnauthorized:
		result.Outcome, result.Code = upstream.Unavailable, upstream.CodeUnauthorized
	case r.status == http.StatusTooManyRequests:
		result.Outcome, result.Code = upstream.Unavailable, upstream.CodeRateLimited
	}
	return result
}

// read makes a call that places no order, and decodes its answer. A route that
// the bridge lacks gives ErrUnsupported.
func (s *supplier) read(ctx context.Context, path string, body *orderRequest, into any) error {
	r, err := s.call(ctx, path, "", body)
	var failure upstream.Result
	switch {
	case err != nil:
		failure = upstream.FromError(err)
	case r.status == http.StatusNotFound, r.status == http.StatusMethodNotAllowed, r.status == http.StatusNotImplemented:
		return upstream.ErrUnsupported
	case r.status != http.StatusOK:
		failure = s.trouble(r)
	default:
		if err = json.Unmarshal(r.body, into); err == nil {
			return nil
		}
		failure = upstream.FromError(err)
	}
	return &uncut{failure, s.token}
}

// uncut is a failed read. It keeps the supplier's words whole, so that they can
// be searched for an order's details before they are shortened.
type uncut struct {
	result upstream.Result
	token  string
}

func (e *uncut) Error() string { return e.Unwrap().Error() }
func (e *uncut) Unwrap() error { return e.result.Scrubbed(catalog.Details{}, e.token).Err() }

// failedRead returns what a failed read shows about an order.
func (s *supplier) failedRead(err error, details catalog.Details) upstream.Result {
	if failed, ok := errors.AsType[*uncut](err); ok {
		return failed.result.Scrubbed(details, s.token)
	}
	return upstream.FromError(err).Scrubbed(details, s.token)
}

func unreadable(what string) error {
	return upstream.Unknown.Because("unreadable_reply", "%s", what).Err()
}

// list follows a listing through its pages, and converts each item.
func list[Item, T any](ctx context.Context, s *supplier, path string, query url.Values, convert func(Item) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		followed := map[name]bool{}
		for cursor := name(""); !followed[cursor]; {
			followed[cursor] = true
			items, next, err := readPage[Item](ctx, s, path, query, cursor)
			if err != nil {
				yield(none, err)
				return
			}
			for _, item := range items {
				converted, err := convert(item)
				if !yield(converted, err) || err != nil {
					return
				}
			}
			if cursor = next; cursor == "" {
				return
			}
		}
		yield(none, unreadable("the listing's cursors go round in a circle"))
	}
}

func readPage[Item any](ctx context.Context, s *supplier, path string, query url.Values, cursor name) ([]Item, name, error) {
	query.Del("cursor")
	if cursor != "" {
		query.Set("cursor", string(cursor))
	}
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	var page struct {
		Data       []Item `json:"data"`
		NextCursor name   `json:"next_cursor"`
	}
	err := s.read(ctx, path, nil, &page)
	switch {
	case errors.Is(err, upstream.ErrUnsupported) && cursor != "":
		err = unreadable("a later page of the listing was not found")
	case err == nil && page.Data == nil:
		err = unreadable(`the reply has no "data" list`)
	}
	return page.Data, page.NextCursor, err
}
