package suppliertest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/upstream"
)

// trial is one order against one fresh fake.
type trial[F http.Handler] struct {
	t        *testing.T
	harness  Harness[F]
	sample   Case[F]
	fake     F
	wire     *wire
	url      string
	supplier upstream.Supplier

	request upstream.Request
	traits  upstream.Traits
	earlier int // the effects of setting up
}

func newTrial[F http.Handler](t *testing.T, harness Harness[F], sample Case[F]) *trial[F] {
	t.Helper()
	x := &trial[F]{t: t, harness: harness, sample: sample, fake: harness.NewFake(t)}
	x.wire = &wire{fake: x.fake, paid: harness.Paid, exempt: harness.Exempt}
	if sample.Paid != nil {
		x.wire.paid = sample.Paid
	}
	server := httptest.NewServer(x.wire)
	t.Cleanup(server.Close)
	x.url = server.URL
	x.supplier = harness.Open(t, x.fake, x.url)

	x.request = sample.Request(t, x.fake)
	if x.request.Customer == "" {
		x.request.Customer = id.New[id.Customer]()
	}
	x.earlier = x.effects()
	require.True(t, x.prepare(), "Inspect must find the sample fit to send")
	require.Zero(t, x.effects(), "Inspect must change nothing")
	return x
}

// prepare makes the request a new order and takes it up to its first Send. It
// reports whether Inspect let it go on.
func (x *trial[F]) prepare() bool {
	r := &x.request
	r.Reference, r.Key, r.Baseline, r.SupplierOrderID, r.FirstSentAt = id.New[id.Order](), "", nil, "", time.Time{}
	seen := x.wire.during(nil, func() {
		require.NoError(x.t, x.supplier.Check(*r))
		x.traits = x.supplier.Traits(r.Kind, r.Action)
	})
	require.Zero(x.t, seen.calls, "Check and Traits must make no call")

	r.Key = rand.Text()
	if x.traits.Baseline || r.Kind == catalog.Domain && r.Action == catalog.Renew {
		switch result := x.discreet(x.supplier.Inspect(x.t.Context(), *r)); result.Outcome {
		case upstream.Seen:
			require.NotNil(x.t, result.Resource, "Seen must come with the resource")
			r.Baseline = result.Resource
		case upstream.Absent:
		default:
			x.t.Logf("Inspect: %+v", result)
			return false
		}
	}
	r.FirstSentAt = time.Now().UTC()
	return true
}

func (x *trial[F]) send(p plan) (result upstream.Result, seen traffic) {
	seen = x.wire.during(p, func() { result = x.supplier.Send(x.t.Context(), x.request) })
	require.LessOrEqual(x.t, seen.paid, 1, "Send must make at most one paid call")
	require.NotContains(x.t, []upstream.Outcome{"", upstream.Seen, upstream.Absent}, result.Outcome, "not an outcome of Send")
	return x.noted(result), seen
}

func (x *trial[F]) lookUp(p plan) (result upstream.Result, seen traffic) {
	seen = x.wire.during(p, func() { result = x.supplier.LookUp(x.t.Context(), x.request) })
	require.Zero(x.t, seen.paid, "LookUp must make no paid call")
	require.NotContains(x.t, []upstream.Outcome{"", upstream.Seen, upstream.Refused, upstream.Deferred}, result.Outcome,
		"not an outcome of LookUp: %+v", result)
	return x.noted(result), seen
}

func (x *trial[F]) noted(result upstream.Result) upstream.Result {
	if result.SupplierOrderID != "" {
		x.request.SupplierOrderID = result.SupplierOrderID
	}
	return x.discreet(result)
}

// fulfil follows an order that the supplier has, to its end.
func (x *trial[F]) fulfil(result upstream.Result) {
	x.t.Helper()
	if result.Outcome == upstream.Pending {
		require.NotNil(x.t, x.sample.Finish, "the order is pending, and the case has no Finish")
		x.sample.Finish(x.t, x.fake, x.request)
		result, _ = x.lookUp(nil)
	}
	x.expect(result, "an order that the supplier carried out", upstream.Fulfilled)
	require.Zero(x.t, result.Duplicates)
	if x.request.Action.Acquires() {
		require.NotNil(x.t, result.Resource, "a purchase must name its resource")
		require.True(x.t, result.Resource.ID != "" || x.harness.NoResourceIDs, "a resource must have an id")
	}
	if !x.sample.NoCall {
		require.Equal(x.t, 1, x.effects(), "effects at the supplier")
	}
}

func (x *trial[F]) sendAndFulfil() traffic {
	x.t.Helper()
	result, seen := x.send(nil)
	x.fulfil(result)
	return seen
}

func (x *trial[F]) lookUpAndFulfil() {
	x.t.Helper()
	result, _ := x.lookUp(nil)
	x.fulfil(result)
}

func (x *trial[F]) effects() int {
	if x.sample.Effects == nil {
		return 0
	}
	return x.sample.Effects(x.fake, x.request) - x.earlier
}

func (x *trial[F]) expect(result upstream.Result, what string, allowed ...upstream.Outcome) {
	x.t.Helper()
	require.Contains(x.t, allowed, result.Outcome, "%s: %+v", what, result)
}

// secrets lists what no result may hold.
func (x *trial[F]) secrets() []string {
	details := x.request.Details
	all := append([]string{details.AuthCode}, x.harness.Secrets...)
	for _, contact := range []*catalog.Contact{details.Registrant, details.Contact} {
		if contact != nil {
			all = append(all, contact.LastName, contact.Email, contact.Phone, contact.Address1)
		}
	}
	var given []string
	for _, secret := range all {
		if secret != "" {
			given = append(given, secret)
		}
	}
	return given
}

func (x *trial[F]) discreet(result upstream.Result) upstream.Result {
	x.t.Helper()
	shown := fmt.Sprintf("%+v %+v", result, result.Resource)
	for _, secret := range x.secrets() {
		require.NotContains(x.t, shown, secret, "a result holds a secret or a contact detail")
	}
	return result
}

func (x *trial[F]) errorReply(status int, message string) fault {
	if x.harness.ErrorBody != nil {
		return reply(status, "application/json", x.harness.ErrorBody(status, message))
	}
	body, err := json.Marshal(map[string]string{"message": message})
	require.NoError(x.t, err)
	return reply(status, "application/json", string(body))
}
