package twilio_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/twilio/fake"
)

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func TestSearchOffersNumbersWithTheirRentAndNeeds(t *testing.T) {
	t.Parallel()
	account, supplier := start(t, fake.Options{NumericPrices: true, UpperCaseCapabilities: true})
	account.Stock(
		fake.Number{PhoneNumber: "+14155550124", NeedsAddress: true},
		fake.Number{PhoneNumber: "+14155550125", VoiceOnly: true},
		fake.Number{PhoneNumber: sender},
		fake.Number{PhoneNumber: "+18005550123", Type: "toll free"})
	search := func(supplier adapter, sku, text string, limit int) []upstream.Offer {
		offers, err := supplier.Search(t.Context(), upstream.Query{Kind: catalog.Number, Country: "US", SKU: sku, Text: text, Limit: limit})
		require.NoError(t, err)
		return offers
	}
	rent := dollars(t, "1.15")
	require.Equal(t, []upstream.Offer{
		{Name: number, Available: true, Cost: rent},
		{Name: "+14155550124", Available: true, Cost: rent, Requires: []string{"address_id"}},
	}, search(supplier, "local", "+1415", 0))
	require.Len(t, search(supplier, "local", "", 1), 1)
	require.Equal(t, "2.15 USD", search(supplier, "toll_free", "", 0)[0].Cost.String())
	require.Empty(t, search(supplier, "mobile", "", 0))
	require.Len(t, search(open(t, serve(t, account, config.Table{"sms_only": false})), "local", "415", 0), 3)

	_, err := supplier.Search(t.Context(), upstream.Query{Kind: catalog.Number, Country: "US", SKU: "local", Text: "41*"})
	require.True(t, fault.Is(err, fault.KindInvalid), err)
}

func TestPriceIsForTheNumbersOwnCountryAndTheWholeTerm(t *testing.T) {
	t.Parallel()
	account, supplier := start(t, fake.Options{})
	request := order(catalog.Purchase, "")
	request.Name, request.Period = "+14165550123", catalog.Year
	account.Stock(fake.Number{PhoneNumber: request.Name, Country: "CA"})
	offer, err := supplier.Price(t.Context(), request)
	require.NoError(t, err)
	require.True(t, offer.Available)
	require.Equal(t, "15.00 USD", offer.Cost.String())

	account.Remove(request.Name)
	offer, err = supplier.Price(t.Context(), request)
	require.NoError(t, err)
	require.False(t, offer.Available)
}

func TestEachDaysRentIsChargedInExactlyOneSpan(t *testing.T) {
	t.Parallel()
	account, supplier := start(t, fake.Options{Clock: clock.NewFake(noon), PageSize: 1})
	account.Stock(fake.Number{PhoneNumber: sender})
	request := order(catalog.Purchase, "")
	for _, request.Name = range []string{number, sender} {
		expect(t, supplier.Send(t.Context(), request), upstream.Fulfilled, "")
	}
	require.Empty(t, collect(t, supplier.Charges(t.Context(), noon.AddDate(0, 0, -2), noon)))
	charges := collect(t, supplier.Charges(t.Context(), noon, noon.AddDate(0, 0, 2)))
	require.Len(t, charges, 1)
	require.Equal(t, "phonenumbers/2027-03-01", charges[0].ID)
	require.Equal(t, "2.30 USD", charges[0].Amount.String())

	balance, err := supplier.Balance(t.Context())
	require.NoError(t, err)
	require.Equal(t, "97.70 USD", balance.String())
	require.Len(t, collect(t, supplier.Resources(t.Context())), 2)
}
