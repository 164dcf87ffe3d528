package google

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"cloud.google.com/go/auth"

	"github.com/holdfast/holdfast/internal/upstream"
)

// bearer adds an access token to each request. It keeps the token itself,
// because the library's cache cannot be told that one was revoked.
type bearer struct {
	tokens  auth.TokenProvider
	next    http.RoundTripper
	current atomic.Pointer[auth.Token]
}

func (b *bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	token, err := b.token(request.Context())
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+token.Value)
	response, err := b.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		b.current.CompareAndSwap(token, &auth.Token{Value: token.Value, Expiry: time.Unix(0, 0)})
	}
	return response, err
}

// secret returns the last token sent, which an error from Google may echo.
func (b *bearer) secret() string {
	if token := b.current.Load(); token != nil {
		return token.Value
	}
	return ""
}

// token fails with Unavailable, as the call that needed it never left.
func (b *bearer) token(ctx context.Context) (*auth.Token, error) {
	if token := b.current.Load(); token.IsValid() {
		return token, nil
	}
	token, err := b.tokens.Token(ctx)
	if refusal, ok := errors.AsType[*auth.Error](err); ok {
		return nil, tokenRefusal(refusal).Err()
	}
	switch {
	case err != nil:
		return nil, upstream.Unavailable.Because(upstream.CodeUnreachable, "no access token: %s", upstream.FromError(err).Message).Err()
	case token.Value == "":
		return nil, upstream.Unavailable.Because(upstream.CodeUnreachable, "the token endpoint's reply holds no access token").Err()
	}
	b.current.Store(token)
	return token, nil
}

func tokenRefusal(refusal *auth.Error) upstream.Result {
	var body struct {
		Error string `json:"error"`
	}
	_ = json.Unmarshal(refusal.Body, &body) // any other body leaves only the status
	switch body.Error {
	case "unauthorized_client", "access_denied":
		return upstream.Unavailable.Because(upstream.CodeUnauthorized,
			"Google answered %s: give the service account domain-wide delegation for the apps.order scope", body.Error)
	case "invalid_grant", "invalid_client":
		return upstream.Unavailable.Because(upstream.CodeUnauthorized,
			"Google answered %s: check the service account's key, admin_email and this machine's clock", body.Error)
	}
	return upstream.Unavailable.Because(upstream.CodeUnreachable, "the token endpoint answered %d", refusal.Response.StatusCode)
}
