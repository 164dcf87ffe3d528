package fake

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// Where the fake serves what Google serves on other hosts, and whom it knows.
const (
	TokenPath = "/token"
	CertsPath = "/oauth2/v3/certs"

	AdminEmail = "admin@reseller.example"
	PushEmail  = "push@project.iam.gserviceaccount.example"
	// AccessToken is the token that is issued until RevokeTokens is called.
	AccessToken = "ya29.fake-access-token"

	accountEmail = "orders@project.iam.gserviceaccount.example"
	signingKeyID = "signing-key"
)

// Keys are slow to make, so every fake in a process shares them.
var accountKey, signingKey = sync.OnceValue(newKey), sync.OnceValue(newKey)

func newKey() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) }

// Credentials returns the JSON key of the service account that the fake knows.
func Credentials() string {
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(accountKey()))})
	return string(must(json.Marshal(object{
		"type": "service_account", "client_email": accountEmail, "private_key_id": "account-key", "private_key": string(key),
	})))
}

// RevokeTokens makes every access token issued so far worthless.
func (g *Google) RevokeTokens() {
	defer g.lock()()
	g.revoked++
}

func (g *Google) accessToken() string {
	if g.revoked == 0 {
		return AccessToken
	}
	return AccessToken + strconv.Itoa(g.revoked)
}

func (g *Google) issueToken(w http.ResponseWriter, r *http.Request) {
	var claims struct{ Iss, Sub, Scope string }
	var raw json.RawMessage
	assertion, err := jwt.ParseSigned(r.PostFormValue("assertion"), []jose.SignatureAlgorithm{jose.RS256})
	switch {
	case r.PostFormValue("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer":
		write(w, http.StatusBadRequest, object{"error": "unsupported_grant_type"})
	case err != nil || assertion.Claims(&accountKey().PublicKey, &raw) != nil || json.Unmarshal(raw, &claims) != nil || claims.Iss != accountEmail:
		write(w, http.StatusBadRequest, object{"error": "invalid_grant"})
	case claims.Sub != AdminEmail || claims.Scope != "https://www.googleapis.com/auth/apps.order":
		write(w, http.StatusUnauthorized, object{"error": "unauthorized_client"})
	default:
		write(w, http.StatusOK, object{"access_token": g.accessToken(), "token_type": "Bearer", "expires_in": 3599})
	}
}

func serveKeys(w http.ResponseWriter, _ *http.Request) {
	write(w, http.StatusOK, object{"keys": []jose.JSONWebKey{
		{Key: &signingKey().PublicKey, KeyID: signingKeyID, Algorithm: "RS256", Use: "sig"},
	}})
}

// PushHeader returns the header of a Pub/Sub push. changed replaces claims of its token.
func (g *Google) PushHeader(audience string, changed map[string]any) http.Header {
	now := g.Clock.Now()
	claims := object{
		"iss": "https://accounts.google.com", "aud": audience, "email": PushEmail, "email_verified": true,
		"iat": now.Unix(), "exp": now.Add(time.Hour).Unix(),
	}
	maps.Copy(claims, changed)
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: jose.JSONWebKey{Key: signingKey(), KeyID: signingKeyID}}, nil))
	return http.Header{
		"Authorization": {"Bearer " + must(jwt.Signed(signer).Claims(claims).Serialize())},
		"Content-Type":  {"application/json"},
	}
}

// PushBody returns the body of a push about a tenant's first subscription.
func (g *Google) PushBody(eventType, domain string) []byte {
	defer g.lock()()
	tenant, messageID := g.find(domain), g.next()
	data := must(json.Marshal(object{
		"event_type": eventType, "customer_id": tenant.ID, "customer_domain_name": tenant.Domain,
		"sku_id": tenant.Subscriptions[0].SKU, "subscription_id": tenant.Subscriptions[0].ID,
	}))
	return must(json.Marshal(object{
		"message":      object{"data": data, "messageId": messageID, "message_id": messageID},
		"subscription": "projects/project/subscriptions/holdfast",
	}))
}
