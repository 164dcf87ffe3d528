package discrepancies

import (
	"context"
	"encoding/json"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/discrepancies/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// State is whether a discrepancy still needs a person.
type State string

// The states.
const (
	Open     State = "open"
	Cleared  State = "cleared"  // by later evidence
	Resolved State = "resolved" // by a person
)

// The kinds that hold a question about a customer's money. Words alone do not
// close them: the decision on the order does.
const (
	OrderUnresolved    Kind = "order_unresolved"
	BoughtAfterRelease Kind = "bought_after_release"
)

// Discrepancy is a Finding on record.
type Discrepancy struct {
	ID id.Discrepancy `json:"id"`
	Finding
	Currency money.Currency `json:"currency,omitempty" doc:"Of at_risk."`
	State    State          `json:"state" enum:"open,cleared,resolved"`
	RaisedAt time.Time      `json:"raised_at"`
	ClosedAt *time.Time     `json:"closed_at"`
	ClosedBy access.Actor   `json:"closed_by,omitempty"`
	Reason   string         `json:"reason,omitempty" doc:"Why it was closed."`
	Notes    []Note         `json:"notes,omitempty" doc:"Left out of lists."`
}

// Note is an operator's remark.
type Note struct {
	At    time.Time    `json:"at"`
	Actor access.Actor `json:"actor"`
	Note  string       `json:"note"`
}

func fromRow(row store.Discrepancy) Discrepancy {
	discrepancy := Discrepancy{
		ID: row.ID,
		Finding: Finding{
			Topic: Topic{Kind(row.Kind), row.Subject}, Upstream: row.Upstream,
			Customer: row.CustomerID, Order: row.OrderID, Service: row.ServiceID,
			AtRisk: money.New(row.AtRisk, row.Currency), Summary: row.Summary, NextStep: row.NextStep,
		},
		Currency: row.Currency, State: State(row.State), RaisedAt: row.RaisedAt,
		ClosedAt: row.ClosedAt, ClosedBy: access.Actor(row.ClosedBy), Reason: row.Reason,
	}
	_ = json.Unmarshal(row.Evidence, &discrepancy.Evidence) // Raise wrote it from the same type
	return discrepancy
}

// Get returns a discrepancy with its notes.
func Get(ctx context.Context, q postgres.Querier, discrepancyID id.Discrepancy) (Discrepancy, error) {
	queries := store.New(q)
	row, err := queries.DiscrepancyGet(ctx, discrepancyID)
	if err != nil {
		return Discrepancy{}, postgres.OrNotFound(err, "discrepancy", discrepancyID)
	}
	discrepancy := fromRow(row)
	notes, err := queries.NoteList(ctx, discrepancyID)
	for _, note := range notes {
		discrepancy.Notes = append(discrepancy.Notes, Note{At: note.At, Actor: access.Actor(note.Actor), Note: note.Note})
	}
	return discrepancy, err
}

// Filter narrows a list. Empty fields match everything.
type Filter struct {
	State State    `query:"state" enum:"open,cleared,resolved"`
	Kind  Kind     `query:"kind"`
	Order id.Order `query:"order_id"`
}

// List returns discrepancies, oldest first.
func List(ctx context.Context, q postgres.Querier, filter Filter, request page.Request) (page.Page[Discrepancy], error) {
	after, err := request.After()
	if err != nil {
		return page.Page[Discrepancy]{}, err
	}
	rows, err := store.New(q).DiscrepancyList(ctx, store.DiscrepancyListParams{
		After: after, State: string(filter.State), Kind: string(filter.Kind), OfOrder: string(filter.Order), RowLimit: request.Fetch(),
	})
	return page.Of(request, rows, fromRow, func(d Discrepancy) string { return string(d.ID) }), err
}

// AddNote records by.Reason as a note.
func AddNote(ctx context.Context, tx *postgres.Tx, by access.Decision, discrepancyID id.Discrepancy) (Discrepancy, error) {
	if _, err := lockFor(ctx, tx, by, "discrepancy.note", discrepancyID); err != nil {
		return Discrepancy{}, err
	}
	err := store.New(tx).NoteInsert(ctx, store.NoteInsertParams{DiscrepancyID: discrepancyID, At: tx.Now, Actor: string(by.Actor), Note: by.Reason})
	if err != nil {
		return Discrepancy{}, err
	}
	return Get(ctx, tx, discrepancyID)
}

// Resolve closes a discrepancy with an explanation, and moves no money.
func Resolve(ctx context.Context, tx *postgres.Tx, by access.Decision, discrepancyID id.Discrepancy) (Discrepancy, error) {
	discrepancy, err := lockFor(ctx, tx, by, "discrepancy.resolve", discrepancyID)
	switch {
	case err != nil:
		return Discrepancy{}, err
	case discrepancy.State != Open:
		return Discrepancy{}, fault.Refused("already_closed", "this discrepancy is already %s", discrepancy.State)
	case discrepancy.Kind == OrderUnresolved || discrepancy.Kind == BoughtAfterRelease:
		return Discrepancy{}, fault.Refused("needs_decision", "this closes when order %s is resolved. %s", discrepancy.Order, discrepancy.NextStep)
	}
	if err := ResolveTopics(ctx, tx, by, discrepancy.Topic); err != nil {
		return Discrepancy{}, err
	}
	return Get(ctx, tx, discrepancyID)
}

// lockFor begins a person's action on a discrepancy.
func lockFor(ctx context.Context, tx *postgres.Tx, by access.Decision, action string, discrepancyID id.Discrepancy) (Discrepancy, error) {
	if err := by.RequireReason(); err != nil {
		return Discrepancy{}, err
	}
	row, err := store.New(tx).DiscrepancyLock(ctx, discrepancyID)
	if err != nil {
		return Discrepancy{}, postgres.OrNotFound(err, "discrepancy", discrepancyID)
	}
	return fromRow(row), access.Audit(ctx, tx, by, action, discrepancyID)
}
