// Package secrets encrypts what must not be readable in a database dump.
//
// Data is sealed under a random data key, which the database keeps sealed under
// the operator's key. Rotating that key therefore rewrites one row.
package secrets

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets/internal/store"
)

// Variable is the environment variable that holds the operator's key.
const Variable = "HOLDFAST_SECRET_KEY"

// Key is the operator's key.
type Key [32]byte

// NewKey returns a random key.
func NewKey() Key {
	var key Key
	rand.Read(key[:])
	return key
}

// ParseKey reads the value of the named environment variable.
func ParseKey(variable, text string) (Key, error) {
	const hint = "it must be 32 bytes in base64, such as `openssl rand -base64 32` prints"
	if text == "" {
		return Key{}, fmt.Errorf("%s is not set: %s", variable, hint)
	}
	raw, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil || len(raw) != len(Key{}) {
		return Key{}, fmt.Errorf("%s is malformed: %s", variable, hint)
	}
	return Key(raw), nil
}

// Encode returns the key as ParseKey reads it.
func (k Key) Encode() string { return base64.StdEncoding.EncodeToString(k[:]) }

// Box seals and opens secrets.
type Box struct {
	cipher    cipher.AEAD
	digestKey []byte
}

const dataKeyOwner = "data key"

var errWrongKey = errors.New(Variable + " is not the key that this database's secrets are encrypted under")

// Unlock returns the database's Box. The first key ever offered becomes the
// right one; any other is refused.
func Unlock(ctx context.Context, q postgres.Querier, key Key) (*Box, error) {
	dataKey, _, err := loadDataKey(ctx, q, key)
	if err != nil {
		return nil, err
	}
	return newBox(dataKey), nil
}

// Rotate replaces the operator's key. Running instances are not disturbed, and
// need the new key when they next start.
func Rotate(ctx context.Context, q postgres.Querier, current, next Key) error {
	dataKey, sealed, err := loadDataKey(ctx, q, current)
	if err != nil {
		return err
	}
	replaced, err := store.New(q).DataKeyReplace(ctx, store.DataKeyReplaceParams{
		Current: sealed, Next: newBox(next).Seal(dataKeyOwner, dataKey[:]),
	})
	if err == nil && replaced == 0 {
		return errWrongKey
	}
	return err
}

func loadDataKey(ctx context.Context, q postgres.Querier, key Key) (dataKey Key, sealed []byte, err error) {
	outer, fresh := newBox(key), NewKey()
	sealed, err = store.New(q).DataKeyEnsure(ctx, outer.Seal(dataKeyOwner, fresh[:]))
	if err != nil {
		return Key{}, nil, fmt.Errorf("read the data key: %w", err)
	}
	raw, err := outer.Open(dataKeyOwner, sealed)
	if err != nil {
		return Key{}, nil, errWrongKey
	}
	return Key(raw), sealed, nil
}

func newBox(key Key) *Box {
	// Neither can fail: the key has a valid length and the block is AES.
	block, _ := aes.NewCipher(keyed(key[:], []byte("seal")))
	gcm, _ := cipher.NewGCMWithRandomNonce(block)
	return &Box{cipher: gcm, digestKey: keyed(key[:], []byte("digest"))}
}

// Seal encrypts plain for owner, such as the id of its row, so that it cannot
// be moved to another.
func (b *Box) Seal(owner string, plain []byte) []byte {
	return b.cipher.Seal(nil, nil, plain, []byte(owner)) //nolint:gosec // this cipher draws its own random nonce
}

// Open decrypts what Seal made for the same owner.
func (b *Box) Open(owner string, sealed []byte) ([]byte, error) {
	plain, err := b.cipher.Open(nil, nil, sealed, []byte(owner))
	if err != nil {
		return nil, fmt.Errorf("open the secret of %s: %w", owner, err)
	}
	return plain, nil
}

// Digest returns a keyed hash. Unlike a plain one, it does not let the holder
// of a dump guess a short secret inside data.
func (b *Box) Digest(data []byte) []byte { return keyed(b.digestKey, data) }

func keyed(key, data []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(data)
	return mac.Sum(nil)
}
