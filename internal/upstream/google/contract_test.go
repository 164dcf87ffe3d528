package google_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/google/fake"
	"github.com/holdfast/holdfast/internal/upstream/suppliertest"
)

func posts(suffix string) func(*http.Request) bool {
	return func(r *http.Request) bool {
		return r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, suffix)
	}
}

// setsRenewal picks out the call that commits to a term, and not the free one
// that sets CANCEL afterwards. They differ only in their bodies.
func setsRenewal(r *http.Request) bool {
	return posts("/changeRenewalSettings")(r) && r.ContentLength > int64(len(`{"renewalType":"CANCEL"}`+"\n"))
}

func TestContract(t *testing.T) {
	t.Parallel()
	type sample = suppliertest.Case[*fake.Google]
	on := func(action catalog.Action, quantity int, edits ...func(*fake.Subscription)) func(*testing.T, *fake.Google) upstream.Request {
		return func(_ *testing.T, g *fake.Google) upstream.Request { return service(g, action, quantity, edits...) }
	}
	terms := func(g *fake.Google, _ upstream.Request) int { return g.Counts().Terms }
	nextTerm := func(_ *testing.T, g *fake.Google, _ upstream.Request) { g.Clock.Advance(3 * day) }
	suppliertest.Run(t, suppliertest.Harness[*fake.Google]{
		NewFake: func(*testing.T) *fake.Google { return fake.New(fake.Behaviour{Repeat: fake.RepeatAdds}) },
		Open: func(t *testing.T, g *fake.Google, baseURL string) upstream.Supplier {
			return open(t, g, baseURL, nil)
		},
		Paid:      posts("/subscriptions"),
		Exempt:    posts(fake.TokenPath),
		ErrorBody: func(status int, message string) string { return fake.ErrorBody(status, "invalid", message) },
		Secrets:   []string{fake.AccessToken},
		Webhook: func(_ *testing.T, g *fake.Google) upstream.Inbound {
			service(g, catalog.Renew, seats)
			return upstream.Inbound{Header: g.PushHeader(webhookURL, nil), Body: g.PushBody("SUBSCRIPTION_RENEWED", domain), Now: g.Clock.Now()}
		},
		Cases: []sample{
			{Name: "purchase", Effects: terms, Request: func(*testing.T, *fake.Google) upstream.Request { return purchase(alice, domain) }},
			{Name: "renew", Request: on(catalog.Renew, seats), Paid: setsRenewal, Effects: terms, Finish: nextTerm},
			{Name: "renew with fewer seats", Request: on(catalog.Renew, users), Paid: setsRenewal, Effects: terms, Finish: nextTerm},
			{Name: "renew after a lapse", Request: on(catalog.Renew, seats+1, ended), Effects: terms},
			{Name: "renew after a suspension", Request: on(catalog.Renew, seats, ended, suspended), Paid: posts("/activate"), Effects: terms},
			{
				Name: "set_quantity", Request: on(catalog.SetQuantity, seats+5), Paid: posts("/changeSeats"),
				Effects: func(g *fake.Google, _ upstream.Request) int { return g.Counts().SeatChanges },
			},
			{
				Name: "stop_renewal", Request: on(catalog.StopRenewal, seats, renewing), Paid: posts("/changeRenewalSettings"),
				Effects: func(g *fake.Google, _ upstream.Request) int { return g.Counts().RenewalChanges },
			},
			{
				Name: "suspend", Request: on(catalog.Suspend, seats), Paid: posts("/suspend"),
				Effects: func(g *fake.Google, _ upstream.Request) int { return g.Counts().Suspensions },
			},
			{
				Name: "resume", Request: on(catalog.Resume, seats, suspended), Paid: posts("/activate"),
				Effects: func(g *fake.Google, _ upstream.Request) int { return g.Counts().Activations },
			},
			{Name: "release after the term", Request: on(catalog.Release, seats, ended), NoCall: true},
		},
	})
}
