package events

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/platform/signature"
)

// Scheme is how an endpoint's webhooks are signed.
type Scheme string

// The schemes of Standard Webhooks.
const (
	Shared     Scheme = "v1"  // HMAC-SHA256
	Asymmetric Scheme = "v1a" // Ed25519
)

const (
	maxOverlap = 7 * day
	maxOldKeys = 10
	maxSecret  = 200
)

// signingKey is one of the keys that are sealed in an endpoint's row.
type signingKey struct {
	Text  string    `json:"text"`
	Until time.Time `json:"until,omitzero"` // wall time; zero for the current key
}

// Rotation asks for a new key.
type Rotation struct {
	Overlap string `json:"overlap,omitempty" example:"24h" doc:"How long the old keys go on signing: 24h unless given, 168h at most. 0s ends them at once."`
	Secret  string `json:"secret,omitempty" doc:"A v1 secret of your own, in place of a random one."`
}

// Rotate gives an endpoint a new key, which signs beside the old ones until the overlap ends.
func (m *Endpoints) Rotate(ctx context.Context, tx *postgres.Tx, by access.Decision, endpointID EndpointID, rotation Rotation) (Endpoint, error) {
	overlap, err := time.ParseDuration(cmp.Or(rotation.Overlap, "24h"))
	if err != nil || overlap < 0 || overlap > maxOverlap {
		return Endpoint{}, fault.Invalid("overlap", "must be a duration from 0s to 168h")
	}
	var secret string
	rotated, err := act(ctx, tx, by, "rotate", endpointID, func(e *endpoint) error {
		now := m.Clock.Now()
		old, err := e.liveKeys(m.Box, now)
		if err != nil {
			return err
		}
		until := now.Add(overlap)
		for i, key := range old {
			if key.Until.IsZero() || key.Until.After(until) {
				old[i].Until = until
			}
		}
		switch {
		case overlap == 0:
			old = nil
		case len(old) > maxOldKeys:
			return fault.Refused("too_many_keys", "%d old keys are still signing; wait, or end them with an overlap of 0s", maxOldKeys)
		}
		secret, err = e.rekey(m.Box, rotation.Secret, old)
		return err
	})
	rotated.Secret = secret
	return rotated, err
}

// rekey seals a new key with the old ones, and returns it if it is to be shared.
func (e *endpoint) rekey(box *secrets.Box, chosen string, old []signingKey) (secret string, err error) {
	var key string
	switch Scheme(e.Scheme) {
	case Shared:
		secret = cmp.Or(chosen, signature.NewSecret())
		if _, err := signature.Parse(secret); err != nil || !strings.HasPrefix(secret, "whsec_") || len(secret) > maxSecret {
			return "", fault.Invalid("secret", "must be whsec_ followed by at least 16 bytes in base64, in at most %d characters", maxSecret)
		}
		key = secret
	case Asymmetric:
		if chosen != "" {
			return "", fault.Invalid("secret", "is for v1 only: a v1a endpoint is given a key pair")
		}
		key, e.PublicKey = signature.NewKeyPair()
	default:
		return "", fault.Invalid("signature", "must be v1 or v1a")
	}
	plain, err := json.Marshal(append([]signingKey{{Text: key}}, old...))
	e.SealedKeys = box.Seal(e.ID, plain)
	return secret, err
}

func (e *endpoint) liveKeys(box *secrets.Box, now time.Time) ([]signingKey, error) {
	plain, err := box.Open(e.ID, e.SealedKeys)
	if err != nil {
		return nil, err
	}
	var keys []signingKey
	err = json.Unmarshal(plain, &keys)
	return slices.DeleteFunc(keys, func(key signingKey) bool { return !key.Until.IsZero() && !now.Before(key.Until) }), err
}

func (e *endpoint) signers(box *secrets.Box, now time.Time) (signature.Keys, error) {
	keys, err := e.liveKeys(box, now)
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = key.Text
	}
	return signature.Parse(texts...)
}
