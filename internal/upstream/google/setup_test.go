package google_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/google"
	"github.com/holdfast/holdfast/internal/upstream/google/fake"
)

const (
	day        = 24 * time.Hour
	domain     = "acme.example"
	starter    = "1010020027"
	standard   = "1010020028"
	seats      = 10
	users      = 6
	webhookURL = "https://holdfast.example/webhooks/google"
)

var alice, bob = id.New[id.Customer](), id.New[id.Customer]()

func setup(g *fake.Google, baseURL string, changed config.Table) upstream.Setup {
	own := config.Table{
		"credentials": fake.Credentials(), "admin_email": fake.AdminEmail, "push_email": fake.PushEmail,
		"base_url": baseURL, "token_url": baseURL + fake.TokenPath, "certs_url": baseURL + fake.CertsPath,
	}
	maps.Copy(own, changed)
	return upstream.Setup{Name: "google", Own: own, Timeout: time.Minute, Sandbox: true, WebhookURL: webhookURL, Clock: g.Clock}
}

func open(t *testing.T, g *fake.Google, baseURL string, changed config.Table) upstream.Supplier {
	t.Helper()
	supplier, err := google.Driver.Open(setup(g, baseURL, changed))
	require.NoError(t, err)
	return supplier
}

func serve(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func start(t *testing.T, behaviour fake.Behaviour) (*fake.Google, upstream.Supplier) {
	t.Helper()
	g := fake.New(behaviour)
	return g, open(t, g, serve(t, g), nil)
}

// intercept returns an adapter whose chosen calls get a set reply instead of the fake's.
func intercept(t *testing.T, g *fake.Google, chosen func(*http.Request) bool, status int, body string) upstream.Supplier {
	t.Helper()
	return open(t, g, serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !chosen(r) {
			g.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	})), nil)
}

func purchase(customer id.Customer, name string) upstream.Request {
	return upstream.Request{
		Reference: id.New[id.Order](), Customer: customer, Action: catalog.Purchase, Kind: catalog.Licence,
		SKU: starter, Name: name, Period: catalog.Year, Periods: 1, Quantity: seats,
		Details: catalog.Details{Contact: &catalog.Contact{
			FirstName: "Marit", LastName: "Vandersloot", Organization: "Acme BV", Email: "marit@mail.example", Phone: "+31612345678",
			Address1: "Keizersgracht 1", City: "Amsterdam", PostalCode: "1015 CJ", Country: "NL",
		}},
	}
}

// service gives alice an imported subscription with two days left, and returns an order on it.
func service(g *fake.Google, action catalog.Action, quantity int, edits ...func(*fake.Subscription)) upstream.Request {
	sub := &fake.Subscription{
		SKU: starter, Plan: "ANNUAL_MONTHLY_PAY", Seats: seats, Users: users, End: g.Clock.Now().Add(2 * day), RenewalType: "CANCEL",
	}
	for _, edit := range edits {
		edit(sub)
	}
	held := upstream.Resource{Name: domain, Quantity: seats, ExpiresAt: sub.End}
	held.ID = g.Add(fake.Tenant{Domain: domain, Subscriptions: []*fake.Subscription{sub}}) + "/" + starter
	return order(held, action, quantity)
}

func order(held upstream.Resource, action catalog.Action, quantity int) upstream.Request {
	return upstream.Request{
		Reference: id.New[id.Order](), Customer: alice, Action: action, Kind: catalog.Licence,
		SKU: starter, Name: held.Name, Period: catalog.Year, Periods: 1, Quantity: quantity,
		ResourceID: held.ID, CurrentQuantity: held.Quantity, CurrentExpiry: held.ExpiresAt.Truncate(day),
	}
}

func ended(sub *fake.Subscription)     { sub.End = sub.End.Add(-10 * day) }
func early(sub *fake.Subscription)     { sub.End = sub.End.Add(200 * day) }
func suspended(sub *fake.Subscription) { sub.Suspensions = []string{"RESELLER_INITIATED"} }
func renewing(sub *fake.Subscription)  { sub.RenewalType = "RENEW_CURRENT_USERS_MONTHLY_PAY" }

func expect(t *testing.T, result upstream.Result, outcome upstream.Outcome, code string) {
	t.Helper()
	require.Equal(t, outcome, result.Outcome, "%+v", result)
	require.Equal(t, code, result.Code, "%+v", result)
}

func fulfilled(t *testing.T, result upstream.Result) upstream.Resource {
	t.Helper()
	expect(t, result, upstream.Fulfilled, "")
	return *result.Resource
}
