// Package idempotency makes a repeated request harmless. The key, the effect
// and the response commit together, so there is no half-finished key to recover.
package idempotency

import (
	"bytes"
	"context"
	"fmt"

	"github.com/holdfast/holdfast/internal/idempotency/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
)

// Request identifies one intent. Without a Key it is run every time.
type Request struct {
	Client      id.Client
	Key         string
	Fingerprint []byte // of the route and body
}

func (r Request) scoped() string { return string(r.Client) + " " + r.Key }

// Answer is the reply to a Request: a response, which is stored and given to
// every repeat, or an Err, which is not.
type Answer struct {
	Status   int
	Body     []byte
	Order    id.Order // the order that the request made, if any
	Secret   bool     // Body is stored encrypted
	Replayed bool
	Err      error
}

var (
	errRunning = fault.Busy("request_in_progress", "the first request with this key is still running; send it again shortly")
	errReused  = fault.Refused("idempotency_key_reused", "this key was first used with another route or body; a new request needs a new key")
)

// Run answers requests. It passes effect the positions of those that have not
// been seen before, and effect returns an Answer for each. An Answer with an Err
// must have changed nothing.
func Run(ctx context.Context, tx *postgres.Tx, box *secrets.Box, requests []Request, effect func(fresh []int) ([]Answer, error)) ([]Answer, error) {
	answers, fresh, err := claim(ctx, tx, box, requests)
	if err != nil || len(fresh) == 0 {
		return answers, err
	}
	given, err := effect(fresh)
	if err != nil {
		return nil, err
	}

	rows := store.KeyInsertParams{CreatedAt: tx.Now}
	for n, i := range fresh {
		request, answer := requests[i], given[n]
		answers[i] = answer
		if request.Key == "" || answer.Err != nil {
			continue
		}
		if answer.Secret {
			answer.Body = box.Seal(request.scoped(), answer.Body)
		}
		rows.Keys = append(rows.Keys, request.Key)
		rows.ClientIds = append(rows.ClientIds, string(request.Client))
		rows.Fingerprints = append(rows.Fingerprints, request.Fingerprint)
		rows.Statuses = append(rows.Statuses, answer.Status)
		rows.Bodies = append(rows.Bodies, answer.Body)
		rows.Sealed = append(rows.Sealed, answer.Secret)
		rows.OrderIds = append(rows.OrderIds, string(answer.Order))
	}
	if len(rows.Keys) > 0 {
		if err := store.New(tx).KeyInsert(ctx, rows); err != nil {
			return nil, fmt.Errorf("store idempotency keys: %w", err)
		}
	}
	return answers, nil
}

// claim locks the keys for this transaction, answers the repeats, and returns
// the positions of the rest.
func claim(ctx context.Context, tx *postgres.Tx, box *secrets.Box, requests []Request) (answers []Answer, fresh []int, err error) {
	keys, scoped := make([]string, len(requests)), make([]string, len(requests))
	for i, request := range requests {
		keys[i], scoped[i] = request.Key, request.scoped()
	}
	queries := store.New(tx)
	locked, err := queries.KeyTryLock(ctx, scoped)
	if err != nil {
		return nil, nil, fmt.Errorf("lock idempotency keys: %w", err)
	}
	// A statement of its own, to see what the lock's last holder committed.
	rows, err := queries.KeyGet(ctx, keys)
	if err != nil {
		return nil, nil, fmt.Errorf("read idempotency keys: %w", err)
	}
	stored := make(map[string]store.IdempotencyKey, len(rows))
	for _, row := range rows {
		stored[Request{Client: row.ClientID, Key: row.Key}.scoped()] = row
	}

	answers = make([]Answer, len(requests))
	taken := make(map[string]bool, len(requests)) // by an earlier member of this batch
	for i, request := range requests {
		row, seen := stored[scoped[i]]
		switch {
		case seen:
			answers[i] = replay(box, request, row)
		case request.Key != "" && (!locked[i] || taken[scoped[i]]):
			answers[i].Err = errRunning
		default:
			taken[scoped[i]] = true
			fresh = append(fresh, i)
		}
	}
	return answers, fresh, nil
}

func replay(box *secrets.Box, request Request, row store.IdempotencyKey) Answer {
	if !bytes.Equal(row.Fingerprint, request.Fingerprint) {
		return Answer{Err: errReused}
	}
	answer := Answer{Status: row.Status, Body: row.Body, Order: row.OrderID, Replayed: true}
	if row.Sealed {
		answer.Body, answer.Err = box.Open(request.scoped(), row.Body)
	}
	return answer
}

// Orders returns the order that each client made under key.
func Orders(ctx context.Context, q postgres.Querier, key string) (map[id.Client]id.Order, error) {
	rows, err := store.New(q).KeyGet(ctx, []string{key})
	made := map[id.Client]id.Order{}
	for _, row := range rows {
		if row.OrderID != "" {
			made[row.ClientID] = row.OrderID
		}
	}
	return made, err
}
