package events

import (
	"cmp"
	"context"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/events/internal/store"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
)

// EndpointID identifies a webhook endpoint.
type EndpointID = id.ID[endpointSort]

type endpointSort struct{}

func (endpointSort) Prefix() string { return "whe" }

// EndpointState is whether an endpoint is sent anything.
type EndpointState string

// The states.
const (
	Enabled  EndpointState = "enabled"
	Disabled EndpointState = "disabled"
	Deleted  EndpointState = "deleted"
)

const (
	defaultConcurrency = 32
	maxConcurrency     = 256
	maxDescription     = 500
)

// Endpoint is an address that events are sent to.
type Endpoint struct {
	ID             EndpointID    `json:"id"`
	URL            string        `json:"url"`
	Description    string        `json:"description"`
	EventTypes     []string      `json:"event_types" nullable:"false" doc:"Empty for every type."`
	Concurrency    int           `json:"concurrency"`
	Scheme         Scheme        `json:"signature" enum:"v1,v1a"`
	Secret         string        `json:"secret,omitempty" doc:"For v1. Shown only on creation and rotation."`
	PublicKey      string        `json:"public_key,omitempty" doc:"For v1a."`
	State          EndpointState `json:"state" enum:"enabled,disabled,deleted"`
	DisabledReason string        `json:"disabled_reason,omitempty"`
	FailingSince   time.Time     `json:"failing_since,omitzero" doc:"Every attempt since then has failed."`
	Recovering     bool          `json:"recovering" doc:"A recovery has events left to queue."`
	CreatedAt      time.Time     `json:"created_at"`
}

// NewEndpoint asks for an endpoint.
type NewEndpoint struct {
	URL         string   `json:"url"`
	EventTypes  []string `json:"event_types,omitempty" doc:"Every type, if empty or left out."`
	Description string   `json:"description,omitempty"`
	Concurrency int      `json:"concurrency,omitempty" minimum:"1" doc:"The most calls at once from each instance: 32 unless given, 256 at most."`
	Scheme      Scheme   `json:"signature,omitempty" enum:"v1,v1a" doc:"v1 unless given."`
	Secret      string   `json:"secret,omitempty" doc:"A v1 secret of your own, in place of a random one."`
}

// EndpointChange changes the fields that it gives.
type EndpointChange struct {
	URL         *string   `json:"url,omitempty"`
	EventTypes  *[]string `json:"event_types,omitempty" doc:"Empty for every type."`
	Description *string   `json:"description,omitempty"`
	Concurrency *int      `json:"concurrency,omitempty"`
}

// Endpoints holds what an operator can do to webhook endpoints. Each action is audited.
type Endpoints struct {
	Box   *secrets.Box
	Guard Guard
	Clock clock.Clock // wall time
}

// endpoint is an endpoint's row.
type endpoint store.WebhookEndpoint

func (e *endpoint) view() Endpoint {
	return Endpoint{
		ID: EndpointID(e.ID), URL: e.Url, Description: e.Description, EventTypes: e.EventTypes, Concurrency: e.Concurrency,
		Scheme: Scheme(e.Scheme), PublicKey: e.PublicKey, State: EndpointState(e.State), DisabledReason: e.DisabledReason,
		FailingSince: postgres.Time(e.FailingSince), Recovering: e.recovering(), CreatedAt: e.CreatedAt,
	}
}

func (e *endpoint) is(state EndpointState) bool { return e.State == string(state) }

func (e *endpoint) recovering() bool { return e.RecoverPosition < e.RecoverEnd }

func lockEndpoint(ctx context.Context, tx *postgres.Tx, endpointID EndpointID) (*endpoint, error) {
	row, err := store.New(tx).EndpointLock(ctx, string(endpointID))
	return (*endpoint)(&row), postgres.OrNotFound(err, "webhook endpoint", endpointID)
}

func (e *endpoint) save(ctx context.Context, tx *postgres.Tx) error {
	return store.New(tx).EndpointSave(ctx, store.EndpointSaveParams{
		ID: e.ID, Url: e.Url, Description: e.Description, EventTypes: e.EventTypes, Concurrency: e.Concurrency,
		SealedKeys: e.SealedKeys, PublicKey: e.PublicKey, State: e.State, DisabledReason: e.DisabledReason, Disablings: e.Disablings,
		FailingSince: e.FailingSince, LastFailedAt: e.LastFailedAt, Position: e.Position,
		RecoverPosition: e.RecoverPosition, RecoverEnd: e.RecoverEnd, RecoverSince: e.RecoverSince,
	})
}

func (e *endpoint) disable(reason string) {
	e.State, e.DisabledReason = string(Disabled), reason
	e.Disablings++
}

func (e *endpoint) disabledTopic() discrepancies.Topic {
	return discrepancies.Topic{Kind: EndpointDisabled, Subject: fmt.Sprintf("%s/%d", e.ID, e.Disablings)}
}

// GetEndpoint returns an endpoint, without its secret.
func GetEndpoint(ctx context.Context, q postgres.Querier, endpointID EndpointID) (Endpoint, error) {
	row, err := store.New(q).EndpointGet(ctx, string(endpointID))
	return (*endpoint)(&row).view(), postgres.OrNotFound(err, "webhook endpoint", endpointID)
}

// ListEndpoints returns endpoints, oldest first.
func ListEndpoints(ctx context.Context, q postgres.Querier, request page.Request) (page.Page[Endpoint], error) {
	after, err := request.After()
	if err != nil {
		return page.Page[Endpoint]{}, err
	}
	rows, err := store.New(q).EndpointList(ctx, store.EndpointListParams{After: after, RowLimit: request.Fetch()})
	view := func(row store.WebhookEndpoint) Endpoint { return (*endpoint)(&row).view() }
	return page.Of(request, rows, view, func(e Endpoint) string { return string(e.ID) }), err
}

// Create adds an endpoint, which is sent the events from now on.
func (m *Endpoints) Create(ctx context.Context, tx *postgres.Tx, by access.Decision, wanted NewEndpoint) (Endpoint, error) {
	e := &endpoint{ID: string(id.New[EndpointID]()), Scheme: string(cmp.Or(wanted.Scheme, Shared)), State: string(Enabled), CreatedAt: tx.Now}
	err := m.apply(e, EndpointChange{
		URL: &wanted.URL, EventTypes: &wanted.EventTypes, Description: &wanted.Description,
		Concurrency: new(cmp.Or(wanted.Concurrency, defaultConcurrency)),
	})
	if err != nil {
		return Endpoint{}, err
	}
	secret, err := e.rekey(m.Box, wanted.Secret, nil)
	if err != nil {
		return Endpoint{}, err
	}
	if e.Position, err = m.head(ctx, tx); err != nil {
		return Endpoint{}, err
	}
	err = store.New(tx).EndpointInsert(ctx, store.EndpointInsertParams{
		ID: e.ID, Url: e.Url, Description: e.Description, EventTypes: e.EventTypes, Concurrency: e.Concurrency,
		Scheme: e.Scheme, SealedKeys: e.SealedKeys, PublicKey: e.PublicKey, Position: e.Position, CreatedAt: e.CreatedAt,
	})
	if err != nil {
		return Endpoint{}, err
	}
	created := e.view()
	created.Secret = secret
	return created, access.Audit(ctx, tx, by, "webhook_endpoint.create", e.ID)
}

// Update changes an endpoint. Retries go to its new address.
func (m *Endpoints) Update(ctx context.Context, tx *postgres.Tx, by access.Decision, endpointID EndpointID, change EndpointChange) (Endpoint, error) {
	return act(ctx, tx, by, "update", endpointID, func(e *endpoint) error { return m.apply(e, change) })
}

func (m *Endpoints) apply(e *endpoint, change EndpointChange) (err error) {
	if change.URL != nil {
		if err := m.Guard.CheckURL(*change.URL); err != nil {
			return err
		}
		e.Url = *change.URL
	}
	if change.Description != nil {
		if e.Description = *change.Description; utf8.RuneCountInString(e.Description) > maxDescription {
			return fault.Invalid("description", "is longer than %d characters", maxDescription)
		}
	}
	if change.Concurrency != nil {
		if e.Concurrency = *change.Concurrency; e.Concurrency < 1 || e.Concurrency > maxConcurrency {
			return fault.Invalid("concurrency", "must be from 1 to %d", maxConcurrency)
		}
	}
	if change.EventTypes != nil {
		e.EventTypes, err = parseTypes("event_types", *change.EventTypes)
	}
	return err
}

// Disable stops sending to an endpoint.
func (m *Endpoints) Disable(ctx context.Context, tx *postgres.Tx, by access.Decision, endpointID EndpointID) (Endpoint, error) {
	return act(ctx, tx, by, "disable", endpointID, func(e *endpoint) error {
		if e.is(Enabled) {
			e.disable("an operator disabled it")
		}
		return nil
	})
}

// Enable resumes an endpoint's retries, and sends it the events from now on.
// Recover sends those that it missed.
func (m *Endpoints) Enable(ctx context.Context, tx *postgres.Tx, by access.Decision, endpointID EndpointID) (Endpoint, error) {
	return act(ctx, tx, by, "enable", endpointID, func(e *endpoint) (err error) {
		if e.is(Enabled) {
			return nil
		}
		e.State, e.DisabledReason, e.FailingSince, e.LastFailedAt = string(Enabled), "", nil, nil
		if e.Position, err = m.head(ctx, tx); err != nil {
			return err
		}
		return discrepancies.ResolveTopics(ctx, tx, access.Decision{Actor: by.Actor, Reason: cmp.Or(by.Reason, "The endpoint was enabled.")}, e.disabledTopic())
	})
}

// Delete ends an endpoint for good, and destroys its keys.
func (m *Endpoints) Delete(ctx context.Context, tx *postgres.Tx, by access.Decision, endpointID EndpointID) (Endpoint, error) {
	return act(ctx, tx, by, "delete", endpointID, func(e *endpoint) error {
		e.State, e.SealedKeys = string(Deleted), []byte{}
		return discrepancies.ResolveTopics(ctx, tx, access.Decision{Actor: by.Actor, Reason: cmp.Or(by.Reason, "The endpoint was deleted.")}, e.disabledTopic())
	})
}

// act runs an operator's action under the endpoint's lock, and audits it.
func act(ctx context.Context, tx *postgres.Tx, by access.Decision, action string, endpointID EndpointID, do func(*endpoint) error) (Endpoint, error) {
	e, err := lockEndpoint(ctx, tx, endpointID)
	if err != nil {
		return Endpoint{}, err
	}
	if e.is(Deleted) {
		return Endpoint{}, fault.NotFound("webhook endpoint", endpointID)
	}
	if err := do(e); err != nil {
		return Endpoint{}, err
	}
	if err := e.save(ctx, tx); err != nil {
		return Endpoint{}, err
	}
	return e.view(), access.Audit(ctx, tx, by, "webhook_endpoint."+action, e.ID)
}

// head returns the position of the last event that is committed.
func (m *Endpoints) head(ctx context.Context, tx *postgres.Tx) (int64, error) {
	if err := place(ctx, tx, m.Clock.Now()); err != nil {
		return 0, err
	}
	bounds, err := store.New(tx).FeedBounds(ctx)
	return bounds.Head, err
}
