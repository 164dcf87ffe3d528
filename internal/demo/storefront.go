package demo

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/tidwall/gjson"
)

// fields is a request body.
type fields map[string]any

// storefront calls the API as any client would. After a failure it does nothing
// more, so that a script reads straight through and checks err at the end.
type storefront struct {
	ctx      context.Context
	url, key string
	err      error
}

// fail keeps the first error.
func (s *storefront) fail(err error) { s.err = cmp.Or(s.err, err) }

func (s *storefront) get(path string) gjson.Result { return s.call(http.MethodGet, path, nil) }

func (s *storefront) post(path string, body fields) gjson.Result {
	return s.call(http.MethodPost, path, body)
}

func (s *storefront) call(method, path string, body fields) gjson.Result {
	if s.err != nil {
		return gjson.Result{}
	}
	reply, err := s.send(method, path, body)
	if err != nil {
		s.err = fmt.Errorf("%s %s: %w", method, path, err)
	}
	return gjson.ParseBytes(reply)
}

func (s *storefront) send(method, path string, body fields) ([]byte, error) {
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(s.ctx, method, s.url+path, &payload)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.key)
	request.Header.Set("Idempotency-Key", rand.Text())
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s: %s", response.Status, gjson.GetBytes(reply, "detail"))
	}
	return reply, err
}

// order places an order and waits for it to end.
func (s *storefront) order(body fields) gjson.Result {
	return s.get("/v1/orders/" + s.post("/v1/orders", body).Get("id").String() + "?wait=30s")
}

func (s *storefront) putCatalogue() {
	for sku, product := range map[string]fields{
		"com":       {"kind": "domain", "period": "year", "tld": "com", "prices": prices("12.00", "14.00")},
		"us-number": {"kind": "number", "period": "month", "country": "US", "prices": prices("3.00", "3.00")},
		"mailbox":   {"kind": "licence", "period": "month", "reduction_days": 7, "prices": prices("6.00", "6.00")},
	} {
		product["supplier"] = supplierName
		s.call(http.MethodPut, "/v1/products/"+sku, product)
	}
}

func prices(purchase, renewal string) []fields {
	return []fields{{"currency": "EUR", "purchase": purchase, "renewal": renewal}}
}
