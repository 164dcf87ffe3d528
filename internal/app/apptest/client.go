package apptest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// JSON is a request body.
type JSON = map[string]any

// Client calls the API as a storefront would, and knows only what is on the wire.
type Client struct {
	T      testing.TB
	URL    string
	Secret string
}

// NewClient returns a client of the instance at url.
func NewClient(t testing.TB, url, secret string) *Client {
	return &Client{T: t, URL: url, Secret: secret}
}

// Response is a whole reply.
type Response struct {
	t      testing.TB
	Status int
	Header http.Header
	Body   string
}

// Try sends a request and returns a failure to get any reply. A string body is
// sent as it is. headers are name and value pairs.
func (c *Client) Try(method, path string, body any, headers ...string) (Response, error) {
	var payload []byte
	switch body := body.(type) {
	case nil:
	case string:
		payload = []byte(body)
	default:
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return Response{}, err
		}
	}
	request, err := http.NewRequestWithContext(c.T.Context(), method, c.URL+path, bytes.NewReader(payload))
	if err != nil {
		return Response{}, err
	}
	if c.Secret != "" {
		request.Header.Set("Authorization", "Bearer "+c.Secret)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	return Response{t: c.T, Status: response.StatusCode, Header: response.Header, Body: string(reply)}, err
}

// Do is Try for a request that must get a reply.
func (c *Client) Do(method, path string, body any, headers ...string) Response {
	c.T.Helper()
	response, err := c.Try(method, path, body, headers...)
	require.NoError(c.T, err)
	return response
}

// Get reads path.
func (c *Client) Get(path string) Response {
	c.T.Helper()
	return c.Do(http.MethodGet, path, nil)
}

// Post sends body under a fresh idempotency key.
func (c *Client) Post(path string, body any) Response {
	c.T.Helper()
	return c.PostKey(rand.Text(), path, body)
}

// PostKey sends body under the given idempotency key.
func (c *Client) PostKey(key, path string, body any) Response {
	c.T.Helper()
	return c.Do(http.MethodPost, path, body, "Idempotency-Key", key)
}

// Want requires a status.
func (r Response) Want(status int) Response {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, r.Body)
	return r
}

// WantProblem requires a problem document with a status and code.
func (r Response) WantProblem(status int, code string) Response {
	r.t.Helper()
	require.Equal(r.t, "application/problem+json", r.Want(status).Header.Get("Content-Type"))
	require.Equal(r.t, code, r.Text("code"), r.Body)
	return r
}

// Has requires fields to have values, given as path and value pairs.
func (r Response) Has(pairs ...string) Response {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		require.Equal(r.t, pairs[i+1], r.Text(pairs[i]), "%s in %s", pairs[i], r.Body)
	}
	return r
}

// Text returns the field at a gjson path, such as "failure.code" or "data.#".
func (r Response) Text(path string) string { return gjson.Get(r.Body, path).String() }

// List returns the array at a gjson path, such as "data.#.id".
func (r Response) List(path string) []string {
	var texts []string
	for _, item := range gjson.Get(r.Body, path).Array() {
		texts = append(texts, item.String())
	}
	return texts
}
