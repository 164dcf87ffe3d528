package httpapi

import (
	"context"
	"maps"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// EventType describes one type of event.
type EventType struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// TestEvent is the body of a request for a test event.
type TestEvent struct {
	Type string `json:"type"`
}

// EventRecovery is the body of a request for missed events.
type EventRecovery struct {
	Since time.Time `json:"since,omitzero" required:"false" doc:"The earliest timestamp to send. Left out, it is when the endpoint was made."`
	OptionalReason
}

func (s *server) eventRoutes() {
	type readFeed struct {
		page.Request
		Types []string `query:"type" doc:"Only these types, separated by commas."`
	}
	read(s, route{path: "/v1/events", id: "listEvents", summary: "Read the feed, oldest first; its cursor never skips an event"},
		func(ctx context.Context, in *readFeed) (events.FeedPage, error) {
			return events.Feed(ctx, s.DB, s.Box, in.Types, in.Request)
		})

	read(s, route{path: "/v1/events/{id}", id: "getEvent", summary: "Read an event"},
		func(ctx context.Context, in *byID[id.Event]) (events.Event, error) {
			return events.Get(ctx, s.DB, s.Box, in.ID)
		})

	read(s, route{path: "/v1/event-types", id: "listEventTypes", summary: "List the types of event"},
		func(context.Context, *struct{}) (types page.Page[EventType], _ error) {
			for _, definition := range events.Definitions() {
				types.Data = append(types.Data, EventType{Name: definition.Name, Description: definition.Description})
			}
			return types, nil
		})

	s.endpointRoutes()
	s.deliveryRoutes()
}

const (
	endpointsPath = "/v1/webhook-endpoints"
	endpointPath  = endpointsPath + "/{id}"
)

func (s *server) endpointRoutes() {
	write(s, route{path: endpointsPath, id: "createWebhookEndpoint", summary: "Have events sent to a URL", needs: access.Administer, status: http.StatusCreated, secret: true},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *withBody[events.NewEndpoint]) (events.Endpoint, error) {
			return s.Endpoints.Create(ctx, tx, caller.Because(""), in.Body)
		})

	read(s, route{path: endpointsPath, id: "listWebhookEndpoints", summary: "List webhook endpoints, oldest first", needs: access.Administer},
		func(ctx context.Context, in *page.Request) (page.Page[events.Endpoint], error) {
			return events.ListEndpoints(ctx, s.DB, *in)
		})

	read(s, route{path: endpointPath, id: "getWebhookEndpoint", summary: "Read a webhook endpoint", needs: access.Administer},
		func(ctx context.Context, in *byID[events.EndpointID]) (events.Endpoint, error) {
			return events.GetEndpoint(ctx, s.DB, in.ID)
		})

	write(s, route{method: http.MethodPatch, path: endpointPath, id: "updateWebhookEndpoint", summary: "Change a webhook endpoint", needs: access.Administer},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[events.EndpointID, events.EndpointChange]) (events.Endpoint, error) {
			return s.Endpoints.Update(ctx, tx, caller.Because(""), in.ID, in.Body)
		})

	write(s, route{method: http.MethodDelete, path: endpointPath, id: "deleteWebhookEndpoint", summary: "End a webhook endpoint for good", needs: access.Administer},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *byID[events.EndpointID]) (events.Endpoint, error) {
			return s.Endpoints.Delete(ctx, tx, caller.Because(""), in.ID)
		})

	write(s, route{path: endpointPath + "/disable", id: "disableWebhookEndpoint", summary: "Stop sending to an endpoint", needs: access.Administer},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[events.EndpointID, *OptionalReason]) (events.Endpoint, error) {
			return s.Endpoints.Disable(ctx, tx, caller.Because(in.Body.Reason), in.ID)
		})

	write(s, route{path: endpointPath + "/enable", id: "enableWebhookEndpoint", summary: "Send to an endpoint again, from now on", needs: access.Administer},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[events.EndpointID, *OptionalReason]) (events.Endpoint, error) {
			return s.Endpoints.Enable(ctx, tx, caller.Because(in.Body.Reason), in.ID)
		})

	write(s, route{path: endpointPath + "/rotate", id: "rotateWebhookKey", summary: "Replace the signing key, with an overlap", needs: access.Administer, secret: true},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[events.EndpointID, *events.Rotation]) (events.Endpoint, error) {
			return s.Endpoints.Rotate(ctx, tx, caller.Because(""), in.ID, *in.Body)
		})
}

func (s *server) deliveryRoutes() {
	type listDeliveries struct {
		page.Request
		ID    events.EndpointID    `path:"id" maxLength:"64"`
		State events.DeliveryState `query:"state" enum:"pending,delivered,failed"`
	}
	read(s, route{path: endpointPath + "/deliveries", id: "listDeliveries", summary: "List deliveries with their attempts, newest first", needs: access.Administer},
		func(ctx context.Context, in *listDeliveries) (page.Page[events.Delivery], error) {
			return events.ListDeliveries(ctx, s.DB, in.ID, in.State, in.Request)
		})

	type byDelivery struct {
		ID    events.EndpointID `path:"id" maxLength:"64"`
		Event id.Event          `path:"event_id" maxLength:"64"`
	}
	read(s, route{path: endpointPath + "/deliveries/{event_id}", id: "getDelivery", summary: "Read a delivery with its attempts", needs: access.Administer},
		func(ctx context.Context, in *byDelivery) (events.Delivery, error) {
			return events.GetDelivery(ctx, s.DB, in.ID, in.Event)
		})

	write(s, route{path: endpointPath + "/deliveries/{event_id}/resend", id: "resendEvent", summary: "Send one event now", needs: access.Administer, status: http.StatusAccepted},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *byDelivery) (events.Delivery, error) {
			return s.Endpoints.Resend(ctx, tx, caller.Because(""), in.ID, in.Event)
		})

	write(s, route{path: endpointPath + "/recover", id: "recoverEvents", summary: "Send every event that the endpoint has missed since a time", needs: access.Administer, status: http.StatusAccepted},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[events.EndpointID, *EventRecovery]) (events.Endpoint, error) {
			return s.Endpoints.Recover(ctx, tx, caller.Because(in.Body.Reason), in.ID, in.Body.Since)
		})

	write(s, route{path: endpointPath + "/test", id: "sendTestEvent", summary: "Send a sample of any type of event", needs: access.Administer, status: http.StatusAccepted},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[events.EndpointID, TestEvent]) (events.Delivery, error) {
			return s.Endpoints.SendTest(ctx, tx, caller.Because(""), in.ID, in.Body.Type)
		})
}

// describeWebhooks puts each type of event, with its schema, in the OpenAPI document.
func (s *server) describeWebhooks() {
	document := s.api.OpenAPI()
	schemas := document.Components.Schemas
	envelope := schemas.Schema(reflect.TypeFor[events.Event](), false, "")
	var headers []*huma.Param
	for _, name := range []string{"webhook-id", "webhook-timestamp", "webhook-signature"} {
		headers = append(headers, &huma.Param{Name: name, In: "header", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
	}
	document.Webhooks = map[string]*huma.PathItem{}
	for _, definition := range events.Definitions() {
		body := &huma.Schema{Type: huma.TypeObject, Required: envelope.Required, Properties: maps.Clone(envelope.Properties)}
		body.Properties["type"] = &huma.Schema{Type: huma.TypeString, Enum: []any{definition.Name}}
		// Only a type that the API also returns has a name in the document.
		data := &huma.Schema{Ref: "#/components/schemas/" + huma.DefaultSchemaNamer(definition.Data, "")}
		if schemas.TypeFromRef(data.Ref) != definition.Data {
			data = huma.SchemaFromType(schemas, definition.Data)
		}
		body.Properties["data"] = data
		document.Webhooks[definition.Name] = &huma.PathItem{Post: &huma.Operation{
			Summary: definition.Name, Description: definition.Description, Parameters: headers,
			RequestBody: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"application/json": {Schema: body}}},
			Responses: map[string]*huma.Response{
				"2XX":     {Description: "Accepted."},
				"410":     {Description: "Disables the endpoint."},
				"default": {Description: "The event is sent again later."},
			},
		}}
	}
}
