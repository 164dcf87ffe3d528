// Package pauses holds the switches that stop part of the work until a person
// resumes it. Whatever can be paused asks here before it acts.
package pauses

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/pauses/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// Scope names what a pause stops. Any text may be stored as one.
type Scope string

// Renewals stops all that happens by itself when a service falls due.
const Renewals Scope = "renewals"

// Supplier returns the scope that stops sends to one supplier.
func Supplier(name string) Scope { return Scope("supplier:" + name) }

// Sends returns every scope that stops sends to a supplier.
func Sends(supplier string) []Scope { return []Scope{Supplier(supplier), Recovery} }

// Offered returns the scopes that a person may pause, given the suppliers' names.
func Offered(suppliers iter.Seq[string]) []Scope {
	scopes := []Scope{Renewals}
	for _, name := range slices.Sorted(suppliers) {
		scopes = append(scopes, Supplier(name))
	}
	return scopes
}

// Check refuses a scope that is not Offered: a misspelt pause would stop nothing.
func (s Scope) Check(suppliers iter.Seq[string]) error {
	if offered := Offered(suppliers); !slices.Contains(offered, s) {
		return fault.Invalid("scope", "%.60q is not one that these settings offer: %s", s, strings.Join(id.Strings(offered), ", "))
	}
	return nil
}

// Pause is a scope that is stopped.
type Pause struct {
	Scope    Scope        `json:"scope" example:"supplier:acme"`
	PausedAt time.Time    `json:"paused_at"`
	Actor    access.Actor `json:"actor"`
	Reason   string       `json:"reason"`
}

func fromRow(row store.Pause) Pause {
	return Pause{Scope: Scope(row.Scope), PausedAt: row.PausedAt, Actor: access.Actor(row.Actor), Reason: row.Reason}
}

// Begin pauses a scope. If it is paused already, that pause stands and is returned.
func Begin(ctx context.Context, tx *postgres.Tx, by access.Decision, scope Scope) (Pause, error) {
	if err := by.RequireReason(); err != nil {
		return Pause{}, err
	}
	queries := store.New(tx)
	row := store.Pause{Scope: string(scope), PausedAt: tx.Now, Actor: string(by.Actor), Reason: by.Reason}
	added, err := queries.PauseInsert(ctx, store.PauseInsertParams(row))
	if err != nil {
		return Pause{}, err
	}
	if added == 0 {
		row, err = queries.PauseGet(ctx, row.Scope)
		return fromRow(row), err
	}
	return fromRow(row), access.Audit(ctx, tx, by, "pause.begin", scope)
}

// End resumes a scope and returns the pause that it ended, or refuses with not_paused.
func End(ctx context.Context, tx *postgres.Tx, by access.Decision, scope Scope) (Pause, error) {
	if err := by.RequireReason(); err != nil {
		return Pause{}, err
	}
	if scope == Recovery {
		return Pause{}, errNotResumable
	}
	row, err := store.New(tx).PauseDelete(ctx, string(scope))
	if postgres.IsNoRows(err) {
		return Pause{}, fault.Refused("not_paused", "%.60q is not paused", scope)
	}
	if err != nil {
		return Pause{}, err
	}
	return fromRow(row), access.Audit(ctx, tx, by, "pause.end", scope)
}

// Any reports whether any of the scopes is paused.
func Any(ctx context.Context, q postgres.Querier, scopes ...Scope) (bool, error) {
	return store.New(q).PauseExists(ctx, id.Strings(scopes))
}

// List returns the pauses in force, by scope.
func List(ctx context.Context, q postgres.Querier) ([]Pause, error) {
	rows, err := store.New(q).PauseList(ctx)
	all := make([]Pause, len(rows))
	for i, row := range rows {
		all[i] = fromRow(row)
	}
	return all, err
}
