package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/idempotency"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// route describes one operation.
type route struct {
	method  string // GET for read and POST for write, unless given
	path    string
	id      string
	summary string
	needs   access.Permission // Read for read, unless given
	status  int               // 200 unless given

	movesMoney bool // so an Idempotency-Key is required
	secret     bool // the response is stored encrypted
	file       bool // the body is a file, not JSON: see call.file
}

// read registers a route that changes nothing.
func read[In, Out any](s *server, r route, handler func(context.Context, *In) (Out, error)) {
	r.method, r.needs = cmp.Or(r.method, http.MethodGet), cmp.Or(r.needs, access.Read)
	handle[In, Out](s, r, func(ctx context.Context, c *call, in *In) idempotency.Answer {
		return c.answer(handler(ctx, in))
	})
}

// write registers a route whose handler runs in one transaction with its
// idempotency key and its stored response.
func write[In, Out any](s *server, r route, handler func(context.Context, *postgres.Tx, access.Caller, *In) (Out, error)) {
	r.method = cmp.Or(r.method, http.MethodPost)
	handle[In, Out](s, r, func(ctx context.Context, c *call, in *In) idempotency.Answer {
		return commit(ctx, s, c, func(tx *postgres.Tx) (Out, error) { return handler(ctx, tx, c.caller, in) })
	})
}

// commit runs effect once for the call's key. A refusal undoes whatever effect
// had begun, and is stored like a success.
func commit[Out any](ctx context.Context, s *server, c *call, effect func(*postgres.Tx) (Out, error)) idempotency.Answer {
	var answers []idempotency.Answer
	err := s.DB.Tx(ctx, func(tx *postgres.Tx) (err error) {
		answers, err = idempotency.Run(ctx, tx, s.Box, []idempotency.Request{c.request}, func([]int) ([]idempotency.Answer, error) {
			var out Out
			err := tx.Savepoint(ctx, func() (err error) {
				// Before any rule: a refusal that rests on restored books must not be stored.
				if c.route.movesMoney && c.route.needs == access.Sell {
					if err := pauses.RefuseInRecovery(ctx, tx); err != nil {
						return err
					}
				}
				out, err = effect(tx)
				return err
			})
			answer := c.answer(out, err)
			return []idempotency.Answer{answer}, answer.Err
		})
		return err
	})
	if err != nil {
		return idempotency.Answer{Err: err}
	}
	return answers[0]
}

// handle registers a route that answers with an Out. Most use read or write.
func handle[In, Out any](s *server, r route, handler func(context.Context, *call, *In) idempotency.Answer) {
	r.status = cmp.Or(r.status, http.StatusOK)
	schema := s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Out](), true, r.id+"Response")
	serve(s, r, map[string]*huma.MediaType{"application/json": {Schema: schema}},
		func(w http.ResponseWriter, request *http.Request, c *call, in *In) {
			s.respond(w, request, handler(request.Context(), c, in))
		})
}

// serve registers a route that writes its own response, of the given content.
func serve[In any](s *server, r route, content map[string]*huma.MediaType, handler func(http.ResponseWriter, *http.Request, *call, *In)) {
	r.status = cmp.Or(r.status, http.StatusOK)
	huma.Register(s.api, s.operation(r, content), func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		c, _ := ctx.Value(callKey{}).(*call)
		return &huma.StreamResponse{Body: func(hc huma.Context) {
			request, w := humachi.Unwrap(hc)
			handler(w, request, c, in)
		}}, nil
	})
}

func (s *server) operation(r route, content map[string]*huma.MediaType) huma.Operation {
	if r.needs == "" {
		panic("httpapi: " + r.id + " names no permission")
	}
	var roles []string
	for _, role := range access.Roles() {
		if role.May(r.needs) {
			roles = append(roles, string(role))
		}
	}
	operation := huma.Operation{
		Method: r.method, Path: r.path, OperationID: r.id, Summary: r.summary, DefaultStatus: r.status,
		Description: "Roles: " + strings.Join(roles, ", ") + ".",
		Tags:        []string{strings.Split(r.path, "/")[2]},
		Security:    []map[string][]string{{"key": {}}},
		Extensions:  map[string]any{"x-roles": roles},
		Responses:   map[string]*huma.Response{strconv.Itoa(r.status): {Content: content}},
		Middlewares: huma.Middlewares{s.admit(r)},
		// admit has read the body already, within our own limits.
		MaxBodyBytes: -1, BodyReadTimeout: -1,
	}
	if r.method == http.MethodPost {
		operation.Parameters = []*huma.Param{{
			Name: idempotency.Header, In: "header", Required: r.movesMoney,
			Description: "Makes a repeat of this request harmless. 8 to 200 printable ASCII characters, bare or quoted.",
			Schema:      &huma.Schema{Type: huma.TypeString},
		}}
	}
	return operation
}

// answer encodes a handler's result.
func (c *call) answer(out any, err error) idempotency.Answer {
	if stored(err) {
		problem := problemFor(err)
		return idempotency.Answer{Status: problem.Status, Body: problem.body()}
	}
	if err != nil {
		return idempotency.Answer{Err: err}
	}
	answer := idempotency.Answer{Status: c.route.status, Secret: c.route.secret}
	if order, ok := out.(orders.Order); ok && c.route.status == http.StatusAccepted {
		answer.Order = order.ID
	}
	answer.Body, answer.Err = json.Marshal(out)
	return answer
}

func (s *server) respond(w http.ResponseWriter, r *http.Request, answer idempotency.Answer) {
	if answer.Err != nil {
		s.fail(w, r, answer.Err)
		return
	}
	if answer.Replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	if answer.Order != "" {
		w.Header().Set("Location", "/v1/orders/"+string(answer.Order))
	}
	writeJSON(w, answer.Status, answer.Body)
}
