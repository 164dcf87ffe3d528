package console

import (
	"context"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

type endpointPage struct {
	events.Endpoint
	Deliveries page.Page[events.Delivery]
}

// An endpoint's URL may hold a token, so even its pages are for administrators.
func (s *server) webhookPages() {
	s.page("/webhooks", access.Administer, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		list, err := events.ListEndpoints(ctx, tx, r.page())
		return show("endpoints", "Webhooks", list), err
	})
	s.page("/webhooks/{id}", access.Administer, func(ctx context.Context, tx *postgres.Tx, r *request) (_ view, err error) {
		var p endpointPage
		if p.Endpoint, err = events.GetEndpoint(ctx, tx, named[events.EndpointID](r)); err != nil {
			return view{}, err
		}
		p.Deliveries, err = events.ListDeliveries(ctx, tx, p.ID, events.DeliveryState(r.query("state")), r.page())
		return show("endpoint", "Webhook endpoint", p), err
	})

	s.form("/webhooks/new", access.Administer, func(context.Context, *postgres.Tx, *request) (form, error) {
		return form{
			Title: "Add endpoint", Back: "/webhooks", done: "The endpoint's signing secret", Fields: endpointFields(events.Endpoint{}),
			About: "It is sent the events from now on. Its signing secret is shown once, on the next page.",
			do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				endpoint, err := s.Endpoints.Create(ctx, tx, in.by, events.NewEndpoint{URL: in.get("url"), EventTypes: in.eventTypes(), Description: in.get("description")})
				in.Secret, in.Next = endpoint.Secret, "/webhooks/"+string(endpoint.ID)
				return err
			},
		}, nil
	})
	s.endpointForms()
	s.deliveryForms()
}

func endpointFields(endpoint events.Endpoint) []field {
	return []field{
		{Name: "url", Label: "URL", Value: endpoint.URL},
		{Name: "description", Label: "Description", Value: endpoint.Description, Optional: true},
		{Name: "event_types", Label: "Event types", Value: strings.Join(endpoint.EventTypes, " "), Optional: true, Hint: "Such as order.fulfilled order.failed. Empty means all."},
	}
}

func (s *submission) eventTypes() []string {
	return strings.Fields(strings.ReplaceAll(s.get("event_types"), ",", " "))
}

type endpointAction func(context.Context, *postgres.Tx, *submission, events.EndpointID) error

// endpointForm registers an action on an endpoint. fields may be nil.
func (s *server) endpointForm(action string, f form, fields func(events.Endpoint) []field, act endpointAction) {
	s.form("/webhooks/{id}/"+action, access.Administer, func(ctx context.Context, tx *postgres.Tx, r *request) (form, error) {
		endpoint, err := events.GetEndpoint(ctx, tx, named[events.EndpointID](r))
		f := f
		f.Back, f.subject = "/webhooks/"+string(endpoint.ID), string(endpoint.ID)
		f.Facts = []fact{{"Endpoint", endpoint.URL}, {"State", words(string(endpoint.State))}}
		if fields != nil {
			f.Fields = fields(endpoint)
		}
		f.do = func(ctx context.Context, tx *postgres.Tx, in *submission) error { return act(ctx, tx, in, endpoint.ID) }
		return f, err
	})
}

func (s *server) endpointForms() {
	plainly := func(change func(context.Context, *postgres.Tx, access.Decision, events.EndpointID) (events.Endpoint, error)) endpointAction {
		return func(ctx context.Context, tx *postgres.Tx, in *submission, endpoint events.EndpointID) error {
			return onlyError(change(ctx, tx, in.by, endpoint))
		}
	}
	s.endpointForm("disable", form{Title: "Disable endpoint", Danger: true, done: "The endpoint is disabled.", About: "Nothing is sent to it until it is enabled again."},
		nil, plainly(s.Endpoints.Disable))
	s.endpointForm("enable", form{Title: "Enable endpoint", done: "The endpoint is enabled.", About: "It is sent the events from now on. Use “Send missed” for those in between."},
		nil, plainly(s.Endpoints.Enable))
	s.endpointForm("delete", form{Title: "Delete endpoint", Danger: true, done: "The endpoint was deleted.", About: "Its keys are destroyed. This cannot be undone."},
		nil, func(ctx context.Context, tx *postgres.Tx, in *submission, endpoint events.EndpointID) error {
			in.Next = "/webhooks"
			return onlyError(s.Endpoints.Delete(ctx, tx, in.by, endpoint))
		})

	s.endpointForm("edit", form{Title: "Change endpoint", done: "The endpoint was saved.", About: "Retries go to its new address too."},
		endpointFields, func(ctx context.Context, tx *postgres.Tx, in *submission, endpoint events.EndpointID) error {
			change := events.EndpointChange{URL: new(in.get("url")), EventTypes: new(in.eventTypes()), Description: new(in.get("description"))}
			return onlyError(s.Endpoints.Update(ctx, tx, in.by, endpoint, change))
		})

	s.endpointForm("rotate", form{Title: "Rotate key", done: "The endpoint has a new key", About: "The old key signs beside the new one until the overlap ends."},
		func(events.Endpoint) []field {
			return []field{{Name: "overlap", Label: "Overlap", Value: "24h", Hint: "0s ends the old key at once."}}
		}, func(ctx context.Context, tx *postgres.Tx, in *submission, endpoint events.EndpointID) error {
			rotated, err := s.Endpoints.Rotate(ctx, tx, in.by, endpoint, events.Rotation{Overlap: in.get("overlap")})
			in.Secret = rotated.Secret
			return err
		})
}

func (s *server) deliveryForms() {
	s.endpointForm("deliveries/{event}/resend", form{Title: "Resend event", done: "The event will be sent in a moment.", About: "It keeps its id, so a receiver that has it already can tell."},
		nil, func(ctx context.Context, tx *postgres.Tx, in *submission, endpoint events.EndpointID) error {
			return onlyError(s.Endpoints.Resend(ctx, tx, in.by, endpoint, id.Event(chi.URLParam(in.Request, "event"))))
		})

	s.endpointForm("recover", form{Title: "Send missed events", done: "The missed events are being sent.", About: "Sends every event that this endpoint has not accepted."},
		func(events.Endpoint) []field {
			return []field{{Name: "since", Label: "From", Type: "date", Optional: true, Hint: "Empty means since the endpoint was added."}}
		}, func(ctx context.Context, tx *postgres.Tx, in *submission, endpoint events.EndpointID) error {
			var since time.Time
			if typed := in.get("since"); typed != "" {
				day, err := clock.ParseDate(typed)
				if err != nil {
					return fault.Invalid("since", "%v", err)
				}
				since = day.Start(tx.Zone)
			}
			return onlyError(s.Endpoints.Recover(ctx, tx, in.by, endpoint, since))
		})

	s.endpointForm("test", form{Title: "Send test event", done: "The test event will be sent in a moment.", About: "Sends a made-up event, marked as a test."},
		func(events.Endpoint) []field {
			var types []string
			for _, definition := range events.Definitions() {
				types = append(types, definition.Name)
			}
			return []field{{Name: "type", Label: "Type", Choices: choices(types...)}}
		}, func(ctx context.Context, tx *postgres.Tx, in *submission, endpoint events.EndpointID) error {
			return onlyError(s.Endpoints.SendTest(ctx, tx, in.by, endpoint, in.get("type")))
		})
}
