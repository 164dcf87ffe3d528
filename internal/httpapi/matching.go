package httpapi

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/inventory"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
)

// ByUpstream is the name in the path. huma reads only exported embedded structs.
type ByUpstream struct {
	Upstream string `path:"upstream" doc:"A supplier's or a gateway's name."`
}

func (s *server) matchingRoutes() {
	type uploadStatement struct {
		ByUpstream
		matching.FileOptions
	}
	prepared(s, route{path: "/v1/statements/{upstream}", id: "uploadStatement", summary: "Match a statement, sent as the body in CSV or XLSX", needs: access.Correct, file: true},
		func(ctx context.Context, c *call, in *uploadStatement) (*matching.Statement, error) {
			return s.Matcher.Read(ctx, in.Upstream, c.file, in.FileOptions)
		}, s.Matcher.RecordFor)

	type fetchStatement struct {
		ByUpstream
		matching.Period
	}
	prepared(s, route{path: "/v1/statements/{upstream}/fetch", id: "fetchStatement", summary: "Match the lines that an upstream lists, now", needs: access.Correct},
		func(ctx context.Context, _ *call, in *fetchStatement) (*matching.Statement, error) {
			return s.Matcher.Fetch(ctx, in.Upstream, in.Period)
		}, s.Matcher.RecordFor)

	type withdrawStatement struct {
		ByUpstream
		ID   int64 `path:"id"`
		Body Reason
	}
	write(s, route{path: "/v1/statements/{upstream}/{id}/withdraw", id: "withdrawStatement", summary: "Take back an uploaded statement", needs: access.Correct},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *withdrawStatement) (matching.Withdrawal, error) {
			return matching.Withdraw(ctx, tx, caller.Because(in.Body.Reason), in.Upstream, in.ID)
		})

	prepared(s, route{path: "/v1/inventories/{upstream}/compare", id: "compareInventory", summary: "Compare a supplier's inventory with the live services, now", needs: access.Correct},
		func(ctx context.Context, c *call, in *ByUpstream) (inventory.Comparison, error) {
			return s.Inventory.CompareFor(ctx, c.caller.Because(""), in.Upstream)
		},
		func(_ context.Context, _ *postgres.Tx, _ access.Decision, done inventory.Comparison) (inventory.Comparison, error) {
			return done, nil
		})
}

// longestPreparation is the time allowed for reading a file or a listing, and answering.
const longestPreparation = time.Hour

var errNotAnswered = errors.New("this request has no stored answer")

// prepared registers a POST that has slow work to do before its transaction. A
// repeat is answered without doing that work again.
func prepared[In, Ready, Out any](s *server, r route,
	prepare func(context.Context, *call, *In) (Ready, error),
	finish func(context.Context, *postgres.Tx, access.Decision, Ready) (Out, error),
) {
	r.method = http.MethodPost
	schema := s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Out](), true, r.id+"Response")
	serve(s, r, map[string]*huma.MediaType{"application/json": {Schema: schema}}, func(w http.ResponseWriter, request *http.Request, c *call, in *In) {
		ctx := request.Context()
		answer := commit(ctx, s, c, func(*postgres.Tx) (out Out, _ error) { return out, errNotAnswered })
		if errors.Is(answer.Err, errNotAnswered) {
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(longestPreparation)) // failing that, the usual one holds
			ready, err := prepare(ctx, c, in)
			answer = commit(ctx, s, c, func(tx *postgres.Tx) (out Out, _ error) {
				if err != nil {
					return out, err
				}
				return finish(ctx, tx, c.caller.Because(""), ready)
			})
		}
		s.respond(w, request, answer)
	})
	if r.file {
		binary := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
		s.api.OpenAPI().Paths[r.path].Post.RequestBody = &huma.RequestBody{
			Required: true, Content: map[string]*huma.MediaType{"application/octet-stream": binary},
		}
	}
}
