package sandbox_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
)

func TestExpiriesKeepTheirDayAndGuardRenewals(t *testing.T) {
	t.Parallel()
	rig := newSupplierRig(t, sandbox.SupplierOptions{})
	bought := rig.send(orderFor(catalog.Purchase, catalog.Number, "+12025550142"), upstream.Fulfilled).Resource
	require.Equal(t, "2027-02-28", bought.ExpiresAt.Format(time.DateOnly))

	renewal := orderFor(catalog.Renew, catalog.Number, bought.Name)
	renewal.ResourceID, renewal.CurrentExpiry = bought.ID, bought.ExpiresAt.Truncate(24*time.Hour)
	require.Equal(t, "2027-03-31", rig.send(renewal, upstream.Fulfilled).Resource.ExpiresAt.Format(time.DateOnly))
	require.Contains(t, rig.send(underNewKey(renewal), upstream.Refused).Message, "renewed already")

	require.True(t, rig.RenewResource(catalog.Number, bought.Name, 2))
	require.Equal(t, "2027-05-31", rig.adapter.Inspect(t.Context(), renewal).Resource.ExpiresAt.Format(time.DateOnly))
	require.Len(t, rig.Charges(), 3)

	require.True(t, rig.RemoveResource(catalog.Number, bought.Name))
	require.Equal(t, upstream.Absent, rig.adapter.Inspect(t.Context(), renewal).Outcome)
	require.Contains(t, rig.send(underNewKey(renewal), upstream.Refused).Message, "not in this account")
}

func TestActionsChangeTheResource(t *testing.T) {
	t.Parallel()
	rig := newSupplierRig(t, sandbox.SupplierOptions{})
	act := func(action catalog.Action, kind catalog.Kind, quantity int, details catalog.Details) sandbox.Resource {
		request := orderFor(action, kind, "example.com")
		request.Quantity, request.Details = quantity, details
		rig.send(request, upstream.Fulfilled)
		held, _ := rig.Resource(kind, request.Name)
		return held
	}
	var none catalog.Details
	servers := []string{"a.example.net", "b.example.net"}
	require.True(t, act(catalog.Purchase, catalog.Domain, 1, catalog.Details{TransferLock: new(true)}).TransferLock)
	require.Equal(t, servers, act(catalog.Update, catalog.Domain, 1, catalog.Details{NameServers: servers}).NameServers)
	require.False(t, act(catalog.TransferOut, catalog.Domain, 1, none).TransferLock)
	require.Equal(t, 2, act(catalog.Purchase, catalog.Licence, 2, none).Quantity)

	rig.business.Advance(14 * 24 * time.Hour)
	require.Equal(t, 5, act(catalog.SetQuantity, catalog.Licence, 5, none).Quantity)
	require.Equal(t, "6.00 EUR", rig.Charges()[2].Amount.String(), "three seats at 4.00 for half of February")
	require.True(t, act(catalog.Suspend, catalog.Licence, 5, none).Suspended)
	require.False(t, act(catalog.Resume, catalog.Licence, 5, none).Suspended)
	require.True(t, rig.SetQuantity("example.com", 9))
	stopped := act(catalog.StopRenewal, catalog.Licence, 5, none)
	require.Equal(t, []any{true, 9}, []any{stopped.RenewalStopped, stopped.Quantity})
	require.Zero(t, act(catalog.Release, catalog.Licence, 5, none))
	require.Len(t, rig.Resources(), 1)

	require.Contains(t, rig.send(orderFor("steal", catalog.Domain, "example.com"), upstream.Refused).Message, "action: ")
}

func TestOrdinaryNamesStayBelowAnyCeilingAndOthersDoNot(t *testing.T) {
	t.Parallel()
	rig := newSupplierRig(t, sandbox.SupplierOptions{})
	rig.SetCost("raised.com", *costOf("12.01", "EUR"))
	for name, c := range map[string]struct {
		ceiling *money.Cost
		cost    string
	}{
		"plain.com":     {costOf("12", "EUR"), "8.00 EUR"},
		"cheap.com":     {costOf("0.99", "USD"), "0.79 USD"},
		"yen.com":       {costOf("1200", "JPY"), "800 JPY"},
		"premium-1.com": {costOf("500", "EUR"), "500.00 EUR"},
		"premium-2.com": {costOf("1200", "JPY"), ""},
		"raised.com":    {costOf("12", "EUR"), ""},
	} {
		request := orderFor(catalog.Purchase, catalog.Domain, name)
		request.MaxCost = c.ceiling
		offer, err := rig.adapter.(upstream.Pricer).Price(t.Context(), request)
		require.NoError(t, err)
		if c.cost == "" {
			require.True(t, offer.Cost.Exceeds(c.ceiling), name)
			require.Equal(t, upstream.CodePriceChanged, rig.send(request, upstream.Refused).Code, name)
			continue
		}
		require.Equal(t, c.cost, offer.Cost.String(), name)
		require.Equal(t, c.cost, rig.send(request, upstream.Fulfilled).Cost.String(), name)
	}
}

func TestSearchOffersOnlyWhatCanBeBought(t *testing.T) {
	t.Parallel()
	rig := newSupplierRig(t, sandbox.SupplierOptions{})
	search := func(query upstream.Query) []upstream.Offer {
		offers, err := rig.adapter.(upstream.Searcher).Search(t.Context(), query)
		require.NoError(t, err)
		return offers
	}
	for _, country := range []string{"US", "NL", "GB"} {
		query := upstream.Query{Kind: catalog.Number, Country: country, Text: "77", Limit: 3}
		offers := search(query)
		require.Len(t, offers, 3)
		name, err := catalog.Product{Kind: catalog.Number, Country: country}.NormaliseName(offers[0].Name)
		require.NoError(t, err)
		require.Contains(t, name, "77")
		rig.send(orderFor(catalog.Purchase, catalog.Number, name), upstream.Fulfilled)
		require.Equal(t, offers[1].Name, search(query)[0].Name)
	}
	require.True(t, search(upstream.Query{Kind: catalog.Domain, Text: "premium.com"})[0].Premium)
	require.False(t, search(upstream.Query{Kind: catalog.Domain, Text: "refused.com"})[0].Available)
}

func TestListingsPageFilterAndBreak(t *testing.T) {
	t.Parallel()
	ctx, rig := t.Context(), newSupplierRig(t, sandbox.SupplierOptions{PageSize: 2})
	rig.SetBalance(decimal.NewFromInt(10))
	start, wallStart := rig.business.Now(), rig.wall.Now()
	for i := range 5 {
		rig.send(orderFor(catalog.Purchase, catalog.Domain, fmt.Sprintf("name%d.com", i)), upstream.Fulfilled)
		rig.ReceiveSMS("+12025550100", "+12025550142", fmt.Sprint("text ", i), sandbox.NoFault)
		rig.business.Advance(time.Hour)
		rig.wall.Advance(time.Minute)
	}
	rig.AddCharge(sandbox.Charge{Name: "name1.com", Amount: *costOf("-0.125", "EUR"), At: start.Add(time.Hour)})
	rig.EditCharges(func(lines []sandbox.Charge) []sandbox.Charge {
		lines[2].Amount = *costOf("9.50", "EUR")
		return lines
	})

	charges, err := readAll(rig.adapter.(upstream.Biller).Charges(ctx, start.Add(time.Hour), start.Add(3*time.Hour)))
	require.NoError(t, err)
	var lines []string
	for _, charge := range charges {
		lines = append(lines, charge.Name+" "+charge.Amount.Text())
	}
	require.Equal(t, []string{"name1.com 8.00", "name2.com 9.50", "name1.com -0.125"}, lines)
	balance, err := rig.adapter.(upstream.Balancer).Balance(ctx)
	require.NoError(t, err)
	require.Equal(t, "-29.875 EUR", balance.String())

	past, err := readAll(rig.adapter.(upstream.Historian).Orders(ctx, wallStart.Add(2*time.Minute)))
	require.NoError(t, err)
	require.Len(t, past, 3)
	require.Equal(t, []any{"name2.com", catalog.Purchase, upstream.Fulfilled}, []any{past[0].Name, past[0].Action, past[0].Outcome})
	messages, err := readAll(rig.adapter.(upstream.Inbox).Messages(ctx, start.Add(time.Hour)))
	require.NoError(t, err)
	require.Len(t, messages, 4)
	require.Equal(t, "text 1", messages[0].Body)

	rig.RemoveResource(catalog.Domain, "name3.com")
	resources, err := readAll(rig.adapter.(upstream.Inventory).Resources(ctx))
	require.NoError(t, err)
	require.Len(t, resources, 4)
	rig.BreakListings(true)
	resources, err = readAll(rig.adapter.(upstream.Inventory).Resources(ctx))
	require.Error(t, err)
	require.Len(t, resources, 1)
}

// The time for each order should not grow with -benchtime.
func BenchmarkSupplierPurchase(b *testing.B) {
	rig := newSupplierRig(b, sandbox.SupplierOptions{})
	for i := 0; b.Loop(); i++ {
		rig.send(orderFor(catalog.Purchase, catalog.Domain, fmt.Sprintf("name%d.com", i)), upstream.Fulfilled)
	}
}
