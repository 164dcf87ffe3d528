package google

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	keysLifetime = time.Hour
	// keysPause stops made-up key ids from turning each webhook into a call to Google.
	keysPause = time.Minute
)

// Notices reads a Pub/Sub push.
func (s *supplier) Notices(ctx context.Context, in upstream.Inbound) ([]upstream.Notice, error) {
	if err := s.push.verify(ctx, in); err != nil {
		return nil, err
	}
	return readPush(in.Body), nil
}

func (*supplier) Acknowledgement() upstream.Acknowledgement { return upstream.Acknowledgement{} }

func readPush(body []byte) []upstream.Notice {
	var push struct {
		Message struct {
			Data    []byte          `json:"data"`
			ID      string          `json:"messageId"`
			GuideID json.RawMessage `json:"message_id"` // a number in the guide, a string from Pub/Sub
		} `json:"message"`
	}
	var event struct {
		Type   string `json:"event_type"`
		Tenant string `json:"customer_id"`
		Domain string `json:"customer_domain_name"`
		SKU    string `json:"sku_id"`
	}
	if json.Unmarshal(body, &push) != nil || json.Unmarshal(push.Message.Data, &event) != nil {
		return nil
	}
	notice := upstream.Notice{
		ID:         cmp.Or(push.Message.ID, strings.Trim(string(push.Message.GuideID), `"`)),
		Type:       event.Type,
		ResourceID: resourceID{event.Tenant, event.SKU}.String(),
		Name:       domainName(event.Domain),
	}
	if _, ok := parseResourceID(notice.ResourceID); !ok || notice.ID == "" {
		return nil
	}
	return []upstream.Notice{notice}
}

// pushVerifier checks the token on a push. Google signs one for any account
// that asks, with any audience, so it is the email that shows a push is ours.
type pushVerifier struct {
	email, audience, certsURL string
	client                    *http.Client

	mu      sync.Mutex
	keys    jose.JSONWebKeySet
	fetched time.Time
}

func (v *pushVerifier) verify(ctx context.Context, in upstream.Inbound) error {
	text, isBearer := strings.CutPrefix(in.Header.Get("Authorization"), "Bearer ")
	token, err := jwt.ParseSigned(text, []jose.SignatureAlgorithm{jose.RS256})
	if v.email == "" || !isBearer || err != nil {
		return upstream.ErrUnverified
	}
	keys, err := v.keysFor(ctx, token.Headers[0].KeyID, in.Now)
	if err != nil {
		return err
	}
	var claims struct {
		jwt.Claims
		Email         string `json:"email"`
		EmailVerified bool   `json:"email_verified"`
	}
	if token.Claims(keys, &claims) != nil || claims.Expiry == nil ||
		claims.Validate(jwt.Expected{AnyAudience: jwt.Audience{v.audience}, Time: in.Now}) != nil ||
		strings.TrimPrefix(claims.Issuer, "https://") != "accounts.google.com" ||
		claims.Email != v.email || !claims.EmailVerified {
		return upstream.ErrUnverified
	}
	return nil
}

// keysFor returns Google's signing keys, read again if they are old or lack keyID.
func (v *pushVerifier) keysFor(ctx context.Context, keyID string, now time.Time) (jose.JSONWebKeySet, error) {
	v.mu.Lock()
	keys, age := v.keys, now.Sub(v.fetched)
	v.mu.Unlock()
	if age < keysPause || age < keysLifetime && len(keys.Key(keyID)) > 0 {
		return keys, nil
	}
	keys, err := v.fetchKeys(ctx)
	if err != nil {
		return keys, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.keys, v.fetched = keys, now
	return keys, nil
}

func (v *pushVerifier) fetchKeys(ctx context.Context) (keys jose.JSONWebKeySet, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, v.certsURL, nil)
	if err != nil {
		return keys, err
	}
	response, err := v.client.Do(request)
	if err != nil {
		return keys, fmt.Errorf("read Google's signing keys: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK || json.NewDecoder(response.Body).Decode(&keys) != nil || len(keys.Keys) == 0 {
		return keys, fmt.Errorf("read Google's signing keys: certs_url answered %d with no keys", response.StatusCode)
	}
	return keys, nil
}
