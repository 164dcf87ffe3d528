package access

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/holdfast/holdfast/internal/access/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// BrowserMemory is how long after a sign-in its token still vouches for the browser.
const BrowserMemory = 90 * 24 * time.Hour

const (
	sessionLife = 12 * time.Hour
	sessionIdle = 2 * time.Hour

	// Wrong passwords allowed for one name in one window.
	tryWindow         = 15 * time.Minute
	triesPerSource    = 5
	triesForStrangers = 25 // from all unknown browsers together
)

var (
	errWrongPassword = fault.New(fault.KindUnauthenticated, "unauthorized", "the name or the password is wrong")
	errSignedOut     = fault.New(fault.KindUnauthenticated, "unauthorized", "sign in to go on")
)

// SignInAttempt is what a browser presents.
type SignInAttempt struct {
	Name, Password string
	Address        string
	Previous       string // the token of its last session, if it has had one
}

// SignIn checks a password and returns the token of a new session.
func SignIn(ctx context.Context, db *postgres.DB, attempt SignInAttempt) (token string, err error) {
	name := foldName(attempt.Name)
	if !operatorName.MatchString(name) {
		return "", errWrongPassword
	}
	sources, err := countTry(ctx, db, name, attempt)
	if err != nil {
		return "", err
	}
	checked, err := store.New(db).OperatorGet(ctx, name)
	if postgres.IsNoRows(err) {
		checked.PasswordHash = noPassword
	} else if err != nil {
		return "", err
	}
	switch matches, err := passwordMatches(ctx, attempt.Password, checked.PasswordHash); {
	case err != nil:
		return "", err
	case !matches:
		return "", errWrongPassword
	}

	token = rand.Text() + rand.Text()
	return token, db.Tx(ctx, func(tx *postgres.Tx) error {
		queries := store.New(tx)
		// Under the lock, so that a session cannot slip past a change that ends them all.
		row, err := queries.OperatorLock(ctx, name)
		if err != nil {
			return err
		}
		if row.RevokedAt != nil || row.PasswordHash != checked.PasswordHash {
			return errWrongPassword
		}
		if err := queries.TryForgive(ctx, store.TryForgiveParams{Name: name, Sources: sources}); err != nil {
			return err
		}
		if err := SignOut(ctx, tx, attempt.Previous); err != nil {
			return err
		}
		if err := queries.SessionInsert(ctx, store.SessionInsertParams{Hash: tokenHash(token), OperatorID: row.ID, Now: db.Clock.Now()}); err != nil {
			return err
		}
		return Audit(ctx, tx, operatorFromRow(row).Because("from "+attempt.Address), "operator.sign_in", operatorActor(name))
	})
}

// countTry counts an attempt before its password is checked, so that guesses
// sent together gain nothing. A browser in which this operator has signed in
// before has a count of its own, which no stranger can use up.
func countTry(ctx context.Context, db *postgres.DB, name string, attempt SignInAttempt) (sources []string, err error) {
	queries, now := store.New(db), db.Clock.Now()
	sources = []string{"address " + attempt.Address, "strangers"}
	previous, err := queries.SessionGet(ctx, tokenHash(attempt.Previous))
	if err != nil && !postgres.IsNoRows(err) {
		return nil, err
	}
	if previous.Operator.Name == name {
		sources = []string{fmt.Sprintf("browser %x", tokenHash(attempt.Previous))}
	}
	limits := []int{triesPerSource, triesForStrangers}
	for i, source := range sources {
		count, err := queries.TryCount(ctx, store.TryCountParams{Name: name, Source: source, Now: now, Passed: now.Add(-tryWindow)})
		if err != nil {
			return nil, err
		}
		if count.Tries > limits[i] {
			minutes := (count.Since.Add(tryWindow).Sub(now) + time.Minute - 1) / time.Minute
			return nil, fault.New(fault.KindLimited, "rate_limited", "too many wrong passwords; try again in %d min", minutes)
		}
	}
	return sources, nil
}

// SignedIn returns whose live session a token is, and keeps it from going idle.
func SignedIn(ctx context.Context, db *postgres.DB, token string) (Operator, error) {
	queries, now := store.New(db), db.Clock.Now()
	session, err := queries.SessionGet(ctx, tokenHash(token))
	switch idle := now.Sub(session.SeenAt); {
	case err != nil && !postgres.IsNoRows(err):
		return Operator{}, err
	case err != nil, session.Ended, idle >= sessionIdle, now.Sub(session.CreatedAt) >= sessionLife:
		return Operator{}, errSignedOut
	case idle >= time.Minute:
		err = queries.SessionTouch(ctx, store.SessionTouchParams{Hash: tokenHash(token), Now: now})
	}
	return operatorFromRow(session.Operator), err
}

// SignOut ends a session.
func SignOut(ctx context.Context, q postgres.Querier, token string) error {
	return store.New(q).SessionEnd(ctx, tokenHash(token))
}

// PruneSessions forgets old sessions and failed sign-ins.
func PruneSessions(ctx context.Context, db *postgres.DB) error {
	queries, now := store.New(db), db.Clock.Now()
	if err := queries.TryPrune(ctx, now.Add(-tryWindow)); err != nil {
		return err
	}
	return queries.SessionPrune(ctx, now.Add(-BrowserMemory))
}

func tokenHash(token string) []byte {
	hash := hashSecret(token)
	return hash[:]
}
