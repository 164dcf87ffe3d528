package google_test

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/reference"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/google/fake"
)

func published(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(reference.Path(t, "google/"+name))
	require.NoError(t, err)
	return data
}

type schema struct {
	Ref               string `json:"$ref"`
	Type, Description string
	Enum              []any
	Properties        map[string]schema
}

type method struct {
	ID, HTTPMethod, Path string
	Parameters           map[string]schema
	Request              *schema
}

type discovery struct {
	Parameters, Schemas map[string]schema
	Resources           map[string]struct{ Methods map[string]method }
}

func (d discovery) checkValue(t *testing.T, at string, want schema, value any) {
	assert.False(t, strings.HasPrefix(want.Description, "Read-only"), "%s is read-only", at)
	if want.Ref != "" {
		want = d.Schemas[want.Ref]
	}
	if want.Enum != nil {
		assert.Contains(t, want.Enum, value, at)
	}
	switch value := value.(type) {
	case map[string]any:
		assert.Equal(t, "object", want.Type, at)
		for name, field := range value {
			d.checkValue(t, at+"."+name, want.Properties[name], field)
		}
	case float64:
		assert.Equal(t, "integer", want.Type, at)
	default:
		assert.Equal(t, "string", want.Type, at)
	}
}

func (d discovery) checkRequest(t *testing.T, m method, r *http.Request) {
	known := maps.Clone(d.Parameters)
	maps.Copy(known, m.Parameters)
	for name, values := range r.URL.Query() {
		if assert.Contains(t, known, name, m.ID) && known[name].Enum != nil {
			assert.Contains(t, known[name].Enum, values[0], m.ID)
		}
	}
	body, err := io.ReadAll(r.Body)
	assert.NoError(t, err)
	r.Body = io.NopCloser(bytes.NewReader(body))
	if m.Request == nil {
		assert.Empty(t, body, m.ID)
		return
	}
	var value any
	assert.NoError(t, json.Unmarshal(body, &value))
	d.checkValue(t, m.ID, *m.Request, value)
}

func TestRequestsFitTheDiscoveryDocument(t *testing.T) {
	t.Parallel()
	var document discovery
	require.NoError(t, json.Unmarshal(published(t, "reseller-api.json"), &document))
	g := fake.New(fake.Behaviour{})
	var mu sync.Mutex
	called := map[string]bool{}
	mux := http.NewServeMux()
	mux.Handle(fake.TokenPath, g)
	for _, resource := range document.Resources {
		for _, m := range resource.Methods {
			mux.HandleFunc(m.HTTPMethod+" /"+m.Path, func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				called[strings.TrimPrefix(m.ID, "reseller.")] = true
				document.checkRequest(t, m, r)
				g.ServeHTTP(w, r)
			})
		}
	}
	s := open(t, g, serve(t, mux), nil)

	held := fulfilled(t, s.Send(t.Context(), purchase(alice, domain)))
	for _, action := range []catalog.Action{catalog.SetQuantity, catalog.Suspend, catalog.Resume} {
		held = fulfilled(t, s.Send(t.Context(), order(held, action, seats+1)))
	}
	expect(t, s.Send(t.Context(), order(held, catalog.Renew, seats+1)), upstream.Pending, "awaiting_term")
	fulfilled(t, s.Send(t.Context(), order(held, catalog.StopRenewal, seats+1)))

	mu.Lock()
	defer mu.Unlock()
	require.Equal(t, []string{
		"customers.get", "customers.insert", "subscriptions.activate", "subscriptions.changeRenewalSettings",
		"subscriptions.changeSeats", "subscriptions.insert", "subscriptions.list", "subscriptions.suspend",
	}, slices.Sorted(maps.Keys(called)))
}

func TestGooglesExampleSubscriptionsAreRead(t *testing.T) {
	t.Parallel()
	want := upstream.Resource{ID: "C0123456/" + standard, Name: "my_example.com", Quantity: 10}
	for example, end := range map[string]time.Time{"annual": time.UnixMilli(1363183980142).UTC(), "flexible": {}} {
		listing := `{"kind":"reseller#subscriptions","subscriptions":[` + string(published(t, "examples/subscriptions.insert."+example+".200.json")) + `]}`
		s := intercept(t, fake.New(fake.Behaviour{}), func(r *http.Request) bool { return r.Method == http.MethodGet }, http.StatusOK, listing)
		want.ExpiresAt = end
		require.Equal(t, &want, s.Inspect(t.Context(), order(want, catalog.SetQuantity, 15)).Resource)
	}
}

func TestGooglesExampleRepliesAreNoEvidenceOfOurOrders(t *testing.T) {
	t.Parallel()
	g := fake.New(fake.Behaviour{})
	s := intercept(t, g, posts("/subscriptions"), http.StatusOK, string(published(t, "examples/subscriptions.insert.annual.200.json")))
	expect(t, s.Send(t.Context(), purchase(alice, "other.example")), upstream.Unknown, "unconfirmed")
	s = intercept(t, g, posts("/changeSeats"), http.StatusCreated, string(published(t, "examples/subscriptions.changeSeats.flexible.201.json")))
	expect(t, s.Send(t.Context(), service(g, catalog.SetQuantity, 15)), upstream.Unknown, "unconfirmed")
}

func TestGooglesExamplePushIsRead(t *testing.T) {
	t.Parallel()
	body := published(t, "examples/pubsub-push.json")
	g, s := start(t, fake.Behaviour{})
	notices, err := s.(upstream.Notifier).Notices(t.Context(), upstream.Inbound{Header: g.PushHeader(webhookURL, nil), Body: body, Now: g.Clock.Now()})
	require.NoError(t, err)
	require.Equal(t, []upstream.Notice{
		{ID: "1234567891012131", Type: "SUBSCRIPTION_CANCELLED", ResourceID: "C0abcdef/Google-Apps-Unlimited", Name: "domain.com"},
	}, notices)
}
