// Package signature signs and verifies webhooks by the Standard Webhooks
// specification: v1 with a shared secret, and v1a with an Ed25519 key pair.
package signature

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// The specification asks senders for 24 bytes, but shorter secrets are in use.
const minSecret = 16

// Key is a shared secret (whsec_), a private key (whsk_) or a public key
// (whpk_). A public key only verifies. Printing a Key shows nothing of it.
type Key struct {
	shared  *standardwebhooks.Webhook
	private ed25519.PrivateKey
	public  ed25519.PublicKey
}

// Format hides the key from every fmt verb.
func (Key) Format(f fmt.State, _ rune) { _, _ = f.Write([]byte("[key]")) }

// Keys is the keys that are in use together, as during a rotation.
type Keys []Key

// NewSecret returns a fresh shared secret.
func NewSecret() string { return encode("whsec", random(32)) }

// NewKeyPair returns a fresh private key and its public key.
func NewKeyPair() (private, public string) {
	key := ed25519.NewKeyFromSeed(random(ed25519.SeedSize))
	return encode("whsk", key), encode("whpk", key[ed25519.SeedSize:])
}

func random(size int) []byte {
	raw := make([]byte, size)
	_, _ = rand.Read(raw) // it never fails
	return raw
}

func encode(prefix string, raw []byte) string {
	return prefix + "_" + base64.StdEncoding.EncodeToString(raw)
}

// Parse reads keys. Its errors say which one is at fault, and never quote it.
func Parse[Text ~string](texts ...Text) (Keys, error) {
	keys := make(Keys, len(texts))
	for i, text := range texts {
		var err error
		if keys[i], err = parse(string(text)); err != nil {
			return nil, fmt.Errorf("key %d %w", i+1, err)
		}
	}
	return keys, nil
}

// The prefix is required: a public key taken for a shared secret would let
// anyone sign.
var errForm = errors.New("must be whsec_, whpk_ or whsk_ followed by base64")

func parse(text string) (Key, error) {
	prefix, encoded, _ := strings.Cut(text, "_")
	raw, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return Key{}, errForm
	}
	switch prefix {
	case "whsec":
		if len(raw) < minSecret {
			return Key{}, fmt.Errorf("is too short: a secret has at least %d bytes", minSecret)
		}
		shared, err := standardwebhooks.NewWebhookRaw(raw)
		return Key{shared: shared}, err
	case "whpk":
		if len(raw) != ed25519.PublicKeySize {
			return Key{}, errors.New("is not an Ed25519 public key of 32 bytes")
		}
		return Key{public: raw}, nil
	case "whsk":
		return parsePrivate(raw)
	default:
		return Key{}, errForm
	}
}

// parsePrivate takes a seed, alone or followed by its public key.
func parsePrivate(raw []byte) (Key, error) {
	if len(raw) >= ed25519.SeedSize {
		private := ed25519.NewKeyFromSeed(raw[:ed25519.SeedSize])
		if len(raw) == ed25519.SeedSize || private.Equal(ed25519.PrivateKey(raw)) {
			return Key{private: private, public: ed25519.PublicKey(private[ed25519.SeedSize:])}, nil
		}
	}
	return Key{}, errors.New("is not an Ed25519 private key of 32 or 64 bytes")
}
