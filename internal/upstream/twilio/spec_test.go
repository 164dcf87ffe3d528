package twilio_test

import (
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/reference"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/twilio/fake"
)

func specification(t *testing.T, name string) routers.Router {
	t.Helper()
	spec, err := openapi3.NewLoader().LoadFromFile(reference.Path(t, "twilio/twilio_"+name+".trimmed.json"))
	require.NoError(t, err)
	spec.Servers = nil // so that the paths match on any host
	for _, path := range spec.Paths.Map() {
		path.Servers = nil
	}
	router, err := gorillamux.NewRouter(spec)
	require.NoError(t, err)
	return router
}

// conform returns the operation that a request is. Unlike the validator, it
// also refuses a parameter that the operation does not have.
func conform(t *testing.T, router routers.Router, r *http.Request) string {
	route, inPath, err := router.FindRoute(r)
	if err == nil {
		err = openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{
			Request: r, PathParams: inPath, Route: route,
			Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
		})
	}
	if err == nil {
		err = r.ParseForm()
	}
	if err != nil {
		t.Errorf("%s %s: %v", r.Method, r.URL, err)
		return ""
	}
	for name := range r.URL.Query() {
		if route.Operation.Parameters.GetByInAndName("query", name) == nil {
			t.Errorf("%s has no parameter %s", route.Operation.OperationID, name)
		}
	}
	for name := range r.PostForm {
		if route.Operation.RequestBody.Value.Content.Get(r.Header.Get("Content-Type")).Schema.Value.Properties[name] == nil {
			t.Errorf("%s has no field %s", route.Operation.OperationID, name)
		}
	}
	return route.Operation.OperationID
}

func TestEveryRequestFitsTheSpecification(t *testing.T) {
	t.Parallel()
	api, pricing := specification(t, "api_v2010"), specification(t, "pricing_v1")
	account := fake.New(fake.Options{})
	account.Stock(fake.Number{PhoneNumber: number})
	var mu sync.Mutex
	called := map[string]bool{}
	supplier := open(t, serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if strings.HasPrefix(r.URL.Path, "/v1/") {
			called[conform(t, pricing, r)] = true
		} else {
			called[conform(t, api, r)] = true
		}
		account.ServeHTTP(w, r)
	}), nil))

	ctx := t.Context()
	account.SetRent("US", "mobile", "1")
	account.SetRent("US", "national", "1")
	for _, sku := range []string{"local", "national", "mobile", "toll_free"} {
		_, err := supplier.Search(ctx, upstream.Query{Kind: catalog.Number, Country: "US", SKU: sku, Text: "415", Limit: 5000})
		require.NoError(t, err)
	}
	purchase := order(catalog.Purchase, "")
	purchase.Details = catalog.Details{AddressID: addressSID, BundleID: bundleSID}
	_, err := supplier.Price(ctx, purchase)
	require.NoError(t, err)
	expect(t, supplier.Inspect(ctx, purchase), upstream.Absent, "")
	sid := expect(t, supplier.Send(ctx, purchase), upstream.Fulfilled, "").Resource.ID
	_, err = supplier.Notices(ctx, signed(account.Receive(sender, number, "hello"), fake.AuthToken))
	require.NoError(t, err)
	require.NoError(t, supplier.Probe(ctx))
	collect(t, supplier.Charges(ctx, noon, noon.Add(time.Hour)))
	expect(t, supplier.Send(ctx, order(catalog.Release, sid)), upstream.Fulfilled, "")

	mu.Lock()
	defer mu.Unlock()
	require.Equal(t, []string{
		"CreateIncomingPhoneNumber", "DeleteIncomingPhoneNumber", "FetchBalance", "FetchIncomingPhoneNumber", "FetchMessage",
		"FetchPhoneNumberCountry", "ListAvailablePhoneNumberLocal", "ListAvailablePhoneNumberMobile", "ListAvailablePhoneNumberNational",
		"ListAvailablePhoneNumberTollFree", "ListIncomingPhoneNumber", "ListMessage", "ListUsageRecordDaily",
	}, slices.Sorted(maps.Keys(called)))
}

// replay returns an adapter whose calls get the named examples, in order.
func replay(t *testing.T, examples ...string) adapter {
	t.Helper()
	replies := make(chan []byte, len(examples))
	for _, name := range examples {
		body, err := os.ReadFile(reference.Path(t, "twilio/examples/"+name+".json"))
		require.NoError(t, err)
		replies <- body
	}
	close(replies)
	t.Cleanup(func() { require.Empty(t, replies, "examples that were not read") })
	return open(t, serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusCreated)
		}
		_, _ = w.Write(<-replies)
	}), nil))
}

const examplePrices = "FetchPhoneNumberCountry.200.fetch"

func TestTwiliosExamplesOfNumbersAreRead(t *testing.T) {
	t.Parallel()
	ctx, rent := t.Context(), dollars(t, "1.00")
	want := upstream.Resource{ID: "PN" + strings.Repeat("a", 32), Name: "+18089255327", Quantity: 1}
	request := order(catalog.Purchase, "")
	request.Name, request.Reference = want.Name, "friendly_name"
	fulfilled := upstream.Result{Outcome: upstream.Fulfilled, Resource: &want, Cost: rent}

	require.Equal(t, fulfilled, replay(t, examplePrices, "CreateIncomingPhoneNumber.201.create").Send(ctx, request))
	expect(t, replay(t, "ListIncomingPhoneNumber.200.readEmpty").LookUp(ctx, request), upstream.Absent, "")
	expect(t, replay(t, "ListIncomingPhoneNumber.200.readFull").LookUp(ctx, request), upstream.Conflict, "not_this_order")
	require.Equal(t, []upstream.Resource{want}, collect(t, replay(t, "ListIncomingPhoneNumber.200.readFull").Resources(ctx)))
	request.Action, request.ResourceID = catalog.Renew, want.ID
	require.Equal(t, fulfilled, replay(t, "FetchIncomingPhoneNumber.200.fetch", examplePrices).Send(ctx, request))

	for example, want := range map[string][]upstream.Offer{"readEmpty": {}, "readFull": {{Name: "+18089251571", Available: true, Cost: rent}}} {
		offers, err := replay(t, examplePrices, "ListAvailablePhoneNumberLocal.200."+example).
			Search(ctx, upstream.Query{Kind: catalog.Number, Country: "US", SKU: "local"})
		require.NoError(t, err)
		require.Equal(t, want, offers)
	}
}

func TestTwiliosExamplesOfMoneyAndMessagesAreRead(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	balance, err := replay(t, "FetchBalance.200.fetch").Balance(ctx)
	require.NoError(t, err)
	require.Equal(t, "0.05 USD", balance.String())

	day := time.Date(2008, 1, 2, 0, 0, 0, 0, time.UTC)
	charges := collect(t, replay(t, "ListUsageRecord.200.readFull", "ListUsageRecord.200.readEmpty").Charges(ctx, day, day.AddDate(0, 0, 1)))
	require.Len(t, charges, 1)
	require.Equal(t, "2192.84855 USD", charges[0].Amount.String())

	require.Equal(t, []upstream.Message{{
		ID: "MMc26223853f8c46b4ab7dfaa6abba0a26", From: "+12019235161", To: "+18182008801",
		Body: "look mom I have media!", ReceivedAt: time.Date(2019, 5, 24, 17, 44, 46, 0, time.UTC),
	}}, collect(t, replay(t, "ListMessage.200.readFullPage1", "ListMessage.200.readEmptySentdateGreater").Messages(ctx, day)))

	hook := fake.New(fake.Options{}).Receive(sender, number, "")
	hook.URL = webhookURL
	notices, err := replay(t, "FetchMessage.200.fetch").Notices(ctx, signed(hook, fake.AuthToken))
	require.NoError(t, err)
	require.Empty(t, notices, "the example is of a message that was sent")
}
