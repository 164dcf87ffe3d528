package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"regexp"
	"time"
	"unicode/utf8"

	"github.com/holdfast/holdfast/internal/access/internal/store"
	"github.com/holdfast/holdfast/internal/platform/batch"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// APIKey is a client's credential. Only a hash of its secret is stored.
type APIKey struct {
	ID        id.Key     `json:"id"`
	Client    string     `json:"client"`
	Role      Role       `json:"role" enum:"viewer,storefront,finance,admin"`
	Hint      string     `json:"hint" doc:"The secret's last characters."`
	Secret    string     `json:"secret,omitempty" doc:"Given once, when the key is made."`
	CreatedAt time.Time  `json:"created_at"`
	RevokedAt *time.Time `json:"revoked_at"`
}

var clientName = regexp.MustCompile(`^[\pL\pN][\pL\pN ._-]*$`)

// CreateKey makes a key for the named client, and the client if it is new.
func CreateKey(ctx context.Context, tx *postgres.Tx, by Decision, client string, role Role) (APIKey, error) {
	if !clientName.MatchString(client) || utf8.RuneCountInString(client) > 64 {
		return APIKey{}, fault.Invalid("client", "must be 1 to 64 letters, digits, spaces, dots, hyphens or underscores")
	}
	if err := role.Check(); err != nil {
		return APIKey{}, err
	}
	queries := store.New(tx)
	clientID, err := queries.ClientEnsure(ctx, store.ClientEnsureParams{ID: id.New[id.Client](), Name: client, CreatedAt: tx.Now})
	if err != nil {
		return APIKey{}, err
	}
	secret := "hf_" + rand.Text() + rand.Text()
	key := APIKey{ID: id.New[id.Key](), Client: client, Role: role, Hint: secret[len(secret)-4:], Secret: secret, CreatedAt: tx.Now}
	hash := hashSecret(secret)
	err = queries.KeyInsert(ctx, store.KeyInsertParams{
		ID: key.ID, ClientID: clientID, Role: string(role), Hash: hash[:], Hint: key.Hint, CreatedAt: tx.Now,
	})
	if err != nil {
		return APIKey{}, err
	}
	return key, Audit(ctx, tx, by, "key.create", key.ID)
}

// RevokeKey ends a key, at once and on every instance.
func RevokeKey(ctx context.Context, tx *postgres.Tx, by Decision, key id.Key) (APIKey, error) {
	row, err := store.New(tx).KeyRevoke(ctx, store.KeyRevokeParams{ID: key, Now: tx.Now})
	if err != nil {
		return APIKey{}, postgres.OrNotFound(err, "key", key)
	}
	return keyFromRow(store.KeyListRow(row)), Audit(ctx, tx, by, "key.revoke", key)
}

// ListKeys returns keys, oldest first, without their secrets.
func ListKeys(ctx context.Context, q postgres.Querier, request page.Request) (page.Page[APIKey], error) {
	after, err := request.After()
	if err != nil {
		return page.Page[APIKey]{}, err
	}
	rows, err := store.New(q).KeyList(ctx, store.KeyListParams{After: after, RowLimit: request.Fetch()})
	return page.Of(request, rows, keyFromRow, func(key APIKey) string { return string(key.ID) }), err
}

func keyFromRow(row store.KeyListRow) APIKey {
	return APIKey{ID: row.ID, Client: row.Name, Role: Role(row.Role), Hint: row.Hint, CreatedAt: row.CreatedAt, RevokedAt: row.RevokedAt}
}

type secretHash = [sha256.Size]byte

// A secret is long and random, so a slow hash would add nothing.
func hashSecret(secret string) secretHash { return sha256.Sum256([]byte(secret)) }

// Caller is a client that has shown a live key.
type Caller struct {
	Client id.Client
	Role   Role
	Actor  Actor
}

// Because returns the caller's decision to act for the given reason.
func (c Caller) Because(reason string) Decision { return Decision{Actor: c.Actor, Reason: reason} }

// Authenticator checks API keys. It caches nothing, so a revoked key never gets in.
type Authenticator struct {
	reads *batch.Batcher[secretHash, Caller]
}

// NewAuthenticator returns an Authenticator for the keys in db.
func NewAuthenticator(db *postgres.DB) *Authenticator {
	return &Authenticator{postgres.BatchReads(db, func(ctx context.Context, q postgres.Querier, hashes []secretHash) (map[secretHash]Caller, error) {
		sought := make([][]byte, len(hashes))
		for i := range hashes {
			sought[i] = hashes[i][:]
		}
		rows, err := store.New(q).KeyGetLive(ctx, sought)
		callers := make(map[secretHash]Caller, len(rows))
		for _, row := range rows {
			callers[secretHash(row.Hash)] = Caller{
				Client: row.ClientID, Role: Role(row.Role), Actor: Actor("api:" + row.Name + " (" + string(row.ID) + ")"),
			}
		}
		return callers, err
	})}
}

// Authenticate returns whose secret it is.
func (a *Authenticator) Authenticate(ctx context.Context, secret string) (Caller, error) {
	if secret == "" {
		return Caller{}, fault.New(fault.KindUnauthenticated, "unauthorized", "send an API key as `Authorization: Bearer KEY`")
	}
	caller, err := a.reads.Do(ctx, hashSecret(secret))
	if err == nil && caller.Client == "" {
		return Caller{}, fault.New(fault.KindUnauthenticated, "unauthorized", "the API key is unknown or revoked")
	}
	return caller, err
}
