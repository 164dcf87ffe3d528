package twilio_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/twilio/fake"
)

func dollars(t *testing.T, amount string) *money.Cost {
	t.Helper()
	cost, err := money.CostText{Amount: amount, Currency: "USD"}.Parse("max_cost")
	require.NoError(t, err)
	return cost
}

func TestCheckRefusesWhatTwilioCannotDo(t *testing.T) {
	t.Parallel()
	_, supplier := start(t, fake.Options{})
	for want, spoil := range map[string]func(*upstream.Request){
		"not a domain":                func(r *upstream.Request) { r.Kind = catalog.Domain },
		"set_quantity is not offered": func(r *upstream.Request) { r.Action = catalog.SetQuantity },
		"release it instead":          func(r *upstream.Request) { r.Action = catalog.StopRenewal },
		"supplier_sku":                func(r *upstream.Request) { r.SKU = "number-us" },
		"is not a local number":       func(r *upstream.Request) { r.Name = "+18005550123" },
		"quantity":                    func(r *upstream.Request) { r.Quantity = 2 },
		"details.address_id":          func(r *upstream.Request) { r.Details.AddressID = bundleSID },
		"details.bundle_id":           func(r *upstream.Request) { r.Details.BundleID = "BU1" },
	} {
		request := order(catalog.Purchase, "")
		spoil(&request)
		err := supplier.Check(request)
		require.ErrorContains(t, err, want)
		require.NotNil(t, fault.As(err))
	}
}

func TestPurchaseTagsTheNumberAndRoutesItsMessages(t *testing.T) {
	t.Parallel()
	account, supplier := start(t, fake.Options{})
	request := order(catalog.Purchase, "")
	request.Periods = 3
	result := expect(t, supplier.Send(t.Context(), request), upstream.Fulfilled, "")
	require.Equal(t, "3.45 USD", result.Cost.String())

	bought, _ := account.Owned(number)
	require.Equal(t, string(request.Reference), bought.FriendlyName)
	require.Equal(t, webhookURL+"#ct=2000&rt=5000&rc=3&rp=ct,rt,5xx", bought.SMSURL)
	require.Equal(t, &upstream.Resource{ID: bought.SID, Name: number, Quantity: 1, Reference: request.Reference}, result.Resource)
	require.Equal(t, result, supplier.LookUp(t.Context(), request))
}

func TestRegulatedNumberNeedsAddressAndBundle(t *testing.T) {
	t.Parallel()
	account, supplier := start(t, fake.Options{})
	request := order(catalog.Purchase, "")
	request.Name = "+442079460123"
	account.Stock(fake.Number{PhoneNumber: request.Name, Country: "GB", NeedsAddress: true, NeedsBundle: true})
	expect(t, supplier.Send(t.Context(), request), upstream.Refused, "address_required")
	request.Details.AddressID = addressSID
	expect(t, supplier.Send(t.Context(), request), upstream.Refused, "bundle_required")
	request.Details.BundleID = bundleSID
	expect(t, supplier.Send(t.Context(), request), upstream.Fulfilled, "")
	bought, _ := account.Owned(request.Name)
	require.Equal(t, []string{addressSID, bundleSID}, []string{bought.AddressSID, bought.BundleSID})
}

func TestNothingIsBoughtAboveTheCeilingOrWithNoPrice(t *testing.T) {
	t.Parallel()
	account, supplier := start(t, fake.Options{})
	request := order(catalog.Purchase, "")
	request.MaxCost = dollars(t, "1.14")
	expect(t, supplier.Send(t.Context(), request), upstream.Refused, upstream.CodePriceChanged)
	request.MaxCost, request.SKU = dollars(t, "1.15"), "mobile"
	expect(t, supplier.Send(t.Context(), request), upstream.Refused, upstream.CodeNotAvailable)
	require.Zero(t, account.Purchases(number))
	request.SKU = "local"
	expect(t, supplier.Send(t.Context(), request), upstream.Fulfilled, "")
}

func TestTakenNumberIsRefusedAndTrialAccountWaits(t *testing.T) {
	t.Parallel()
	account, supplier := start(t, fake.Options{})
	account.Remove(number)
	expect(t, supplier.Send(t.Context(), order(catalog.Purchase, "")), upstream.Refused, upstream.CodeNotAvailable)
	_, supplier = start(t, fake.Options{Trial: true})
	expect(t, supplier.Send(t.Context(), order(catalog.Purchase, "")), upstream.Deferred, "trial_account")
}

func TestResendAfterALaggingListingBuysOnce(t *testing.T) {
	t.Parallel()
	for rebuy, answer := range map[fake.Rebuy]upstream.Outcome{
		fake.RebuyRefused: upstream.Refused, fake.RebuyReturns: upstream.Fulfilled, fake.RebuyRenames: upstream.Fulfilled,
	} {
		account, supplier := start(t, fake.Options{Rebuy: rebuy, ListingLag: 1})
		request := order(catalog.Purchase, "")
		supplier.Send(t.Context(), request)
		expect(t, supplier.LookUp(t.Context(), request), upstream.Absent, "")
		require.Equal(t, answer, supplier.Send(t.Context(), request).Outcome)
		expect(t, supplier.LookUp(t.Context(), request), upstream.Fulfilled, "")
		require.Equal(t, 1, account.Purchases(number))
	}
}

func TestNumberAlreadyInTheAccountIsSeenFirstAndNeverHandedOver(t *testing.T) {
	t.Parallel()
	account, supplier := start(t, fake.Options{Rebuy: fake.RebuyReturns})
	sid := account.Own(fake.Number{PhoneNumber: number, FriendlyName: "Ada's desk"})
	request := order(catalog.Purchase, "")
	require.True(t, supplier.Traits(request.Kind, request.Action).Baseline)
	seen := expect(t, supplier.Inspect(t.Context(), request), upstream.Seen, "")
	require.Equal(t, &upstream.Resource{ID: sid, Name: number, Quantity: 1}, seen.Resource)
	expect(t, supplier.Send(t.Context(), request), upstream.Conflict, "not_this_order")
	require.NotContains(t, expect(t, supplier.LookUp(t.Context(), request), upstream.Conflict, "not_this_order").Message, "Ada")
}

func TestLookUpComparesWholeNumbersOnEveryPage(t *testing.T) {
	t.Parallel()
	account, supplier := start(t, fake.Options{PageSize: 1})
	request := order(catalog.Purchase, "")
	account.Own(fake.Number{PhoneNumber: number + "4", FriendlyName: string(request.Reference)})
	expect(t, supplier.LookUp(t.Context(), request), upstream.Absent, "")
	sid := account.Own(fake.Number{PhoneNumber: number, FriendlyName: string(request.Reference)})
	require.Equal(t, sid, expect(t, supplier.LookUp(t.Context(), request), upstream.Fulfilled, "").Resource.ID)
}

func TestRenewalReportsTheRentUntilTheNumberLeaves(t *testing.T) {
	t.Parallel()
	account, supplier := start(t, fake.Options{})
	account.SetRent("US", "local", "4.0075")
	for _, sid := range []string{account.Own(fake.Number{PhoneNumber: number}), ""} {
		request := order(catalog.Renew, sid)
		request.MaxCost = dollars(t, "3.00")
		require.Equal(t, "4.0075 USD", expect(t, supplier.Send(t.Context(), request), upstream.Fulfilled, "").Cost.String())
	}
	request := order(catalog.Renew, account.Own(fake.Number{PhoneNumber: number}))
	request.SKU = "imported"
	require.Nil(t, expect(t, supplier.Send(t.Context(), request), upstream.Fulfilled, "").Cost)

	account.Remove(number)
	expect(t, supplier.Send(t.Context(), request), upstream.Refused, "not_in_account")
	expect(t, supplier.LookUp(t.Context(), request), upstream.Failed, "not_in_account")
}

func TestWrongSIDIsNeitherBilledNorReleased(t *testing.T) {
	t.Parallel()
	account, supplier := start(t, fake.Options{})
	formerSID := account.Own(fake.Number{PhoneNumber: number})
	account.Own(fake.Number{PhoneNumber: number})
	anothersSID := account.Own(fake.Number{PhoneNumber: sender})
	for _, sid := range []string{formerSID, anothersSID} {
		for _, action := range []catalog.Action{catalog.Renew, catalog.Release} {
			expect(t, supplier.Send(t.Context(), order(action, sid)), upstream.Conflict, "resource_mismatch")
		}
	}
	require.Zero(t, account.Releases(number)+account.Releases(sender))
}

func TestReleaseWaitsForTheEmergencyAddressAndAcceptsANumberThatIsGone(t *testing.T) {
	t.Parallel()
	account, supplier := start(t, fake.Options{})
	request := order(catalog.Release, account.Own(fake.Number{PhoneNumber: number, EmergencyAddressSID: addressSID}))
	expect(t, supplier.Send(t.Context(), request), upstream.Deferred, "emergency_address")
	account.Remove(number)
	expect(t, supplier.Send(t.Context(), request), upstream.Fulfilled, "")
}

func TestRepliesThatOnlyLookLikeAnAnswerProveNothing(t *testing.T) {
	t.Parallel()
	const loop = "/2010-04-01/Accounts/" + fake.AccountSID + "/IncomingPhoneNumbers.json?Page=1"
	for _, c := range []struct {
		status int
		body   string
	}{
		{200, `{}`},
		{200, `null`},
		{200, `{"incoming_phone_numbers":null,"next_page_uri":null}`},
		{200, `{"incoming_phone_numbers":[]}`},
		{200, `{"incoming_phone_numbers":[{}],"next_page_uri":null}`},
		{200, `{"incoming_phone_numbers":[],"next_page_uri":"` + loop + `"}`},
		{200, `{"incoming_phone_numbers":[],"next_page_uri":"@127.0.0.1:1/"}`},
		{404, `{"code":20404,"status":404}`},
		{404, `<html>Not found</html>`},
		{403, `<html>Blocked</html>`},
	} {
		account := fake.New(fake.Options{})
		sid := account.Own(fake.Number{PhoneNumber: number})
		supplier := open(t, serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, "/v1/") {
				account.ServeHTTP(w, r)
				return
			}
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}), nil))
		for _, action := range []catalog.Action{catalog.Purchase, catalog.Renew, catalog.Release} {
			require.Equal(t, upstream.Unknown, supplier.LookUp(t.Context(), order(action, sid)).Outcome, "%s: %s", action, c.body)
		}
		require.Equal(t, upstream.Deferred, supplier.Send(t.Context(), order(catalog.Release, sid)).Outcome, c.body)
		if !strings.Contains(c.body, "20404") {
			require.Equal(t, upstream.Unknown, supplier.Send(t.Context(), order(catalog.Purchase, "")).Outcome, c.body)
		}
	}
}
