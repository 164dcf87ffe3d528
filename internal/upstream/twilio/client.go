package twilio

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/upstream"
)

// accountPath returns the path of one of the account's resources.
func (s *supplier) accountPath(resource string) string {
	return "/2010-04-01/Accounts/" + s.AccountSID + "/" + resource + ".json"
}

func (s *supplier) accountURL(resource string) string { return s.BaseURL + s.accountPath(resource) }

func (s *supplier) get(ctx context.Context, address string, into any) error {
	return s.call(ctx, http.MethodGet, address, nil, into)
}

// call makes one request and decodes the reply. With nothing to decode into, it
// expects 204. An error in Twilio's own format comes back as an *apiError.
func (s *supplier) call(ctx context.Context, method, address string, form url.Values, into any) error {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.SetBasicAuth(cmp.Or(s.APIKey, s.AccountSID), string(cmp.Or(s.APISecret, s.AuthToken)))
	request.Header.Set("Accept", "application/json")
	if form != nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	response, err := s.client.Do(request)
	if err != nil {
		return upstream.FromError(err).Err()
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return upstream.FromError(err).Err()
	}

	switch status := response.StatusCode; {
	case into == nil && status == http.StatusNoContent:
		return nil
	case into != nil && (status == http.StatusOK || status == http.StatusCreated):
		if json.Unmarshal(body, into) != nil {
			return unreadable("it is not the JSON that was expected")
		}
		return nil
	default:
		rejected := &apiError{status: status, retryAfter: clock.RetryAfter(response.Header, s.clock.Now())}
		// Whatever is not in Twilio's format may come from a proxy, which cannot
		// know whether Twilio acted.
		if json.Unmarshal(body, rejected) != nil || rejected.Code == 0 {
			return unreadable("HTTP %d with no Twilio error code", status)
		}
		return rejected
	}
}

func unreadable(format string, args ...any) error {
	return upstream.Unknown.Because("unreadable_reply", "Twilio's reply cannot be used: %s", fmt.Sprintf(format, args...)).Err()
}

// A record is an item in a reply. Any JSON object decodes into any struct, so
// only its fields can tell that it is the thing that was asked for.
type record interface{ complete() bool }

func fetch[T record](ctx context.Context, s *supplier, address string) (T, error) {
	var item T
	err := s.get(ctx, address, &item)
	if err == nil && !item.complete() {
		err = unreadable("it lacks required fields")
	}
	return item, err
}

// list yields the items under key on every page of a resource, and ends with an
// error unless the last page says that it is the last.
func list[T record](ctx context.Context, s *supplier, resource, key string, query url.Values) iter.Seq2[T, error] {
	query.Set("PageSize", "1000")
	return func(yield func(T, error) bool) {
		visited := map[string]bool{}
		for path := s.accountPath(resource) + "?" + query.Encode(); path != ""; {
			visited[path] = true
			items, next, err := readPage[T](ctx, s, path, key)
			// The credentials go wherever the link leads.
			if next != "" && (visited[next] || !strings.HasPrefix(next, "/2010-04-01/")) {
				err = unreadable("its link to the next page does not lead onwards")
			}
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			path = next
		}
	}
}

func readPage[T record](ctx context.Context, s *supplier, path, key string) (items []T, next string, err error) {
	var page map[string]json.RawMessage
	if err := s.get(ctx, s.BaseURL+path, &page); err != nil {
		return nil, "", err
	}
	if errors.Join(json.Unmarshal(page[key], &items), json.Unmarshal(page["next_page_uri"], &next)) != nil || items == nil {
		return nil, "", unreadable("it is not a page of %s", key)
	}
	for _, item := range items {
		if !item.complete() {
			return nil, "", unreadable("one of its %s lacks required fields", key)
		}
	}
	return items, next, nil
}

// convert turns a listing into our own terms, leaving out what to rejects.
func convert[From, To any](listing iter.Seq2[From, error], to func(From) (To, bool)) iter.Seq2[To, error] {
	return func(yield func(To, error) bool) {
		for item, err := range listing {
			if err != nil {
				var none To
				yield(none, err)
				return
			}
			if converted, wanted := to(item); wanted && !yield(converted, nil) {
				return
			}
		}
	}
}
