package payments_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/sandbox"
)

func sandboxShop(t *testing.T, wall *clock.Fake, gateway table) *shop {
	s := &shop{World: apptest.New(t, apptest.Options{Clock: wall, Settings: table{"gateways": table{"pay": gateway}}})}
	s.customer = s.Customer("0")
	return s
}

func TestCustomerPaysOnTheSandboxPage(t *testing.T) {
	t.Parallel()
	s := sandboxShop(t, nil, table{"type": "sandbox"})
	topUp := s.ask("50.00", false).Want(http.StatusCreated)
	s.Settle()

	shown, err := http.Get(topUp.Text("payment_url"))
	require.NoError(t, err)
	defer shown.Body.Close()
	page, _ := io.ReadAll(shown.Body)
	require.Contains(t, string(page), "Pay 50.00 EUR")
	returned, err := http.PostForm(shown.Request.URL.String(), url.Values{"outcome": {"pay"}})
	require.NoError(t, err)
	defer returned.Body.Close()
	s.Settle()
	require.Contains(t, s.Get(returned.Request.URL.Path).Body, "in your wallet")
	s.wallet("50.00", "0.00")
}

func TestSandboxGatewayLosesRepliesRefundsAndChargesBack(t *testing.T) {
	t.Parallel()
	wall := clock.NewFake(apptest.Start)
	gateway := sandbox.NewGateway(wall)
	server := httptest.NewServer(gateway)
	t.Cleanup(server.Close)
	s := sandboxShop(t, wall, table{"type": "sandbox", "base_url": server.URL})

	topUp := payments.TopUpID(s.page("100.00"))
	require.NoError(t, gateway.Pay(topUp))
	require.Error(t, gateway.Pay(topUp))
	s.Settle()
	s.automate(body{"threshold": "90.00"}).Want(http.StatusOK)

	gateway.SetFaults(sandbox.GatewayFaults{LoseReplies: 3, DropWebhooks: true})
	s.refund(string(topUp), "20.00").Want(http.StatusAccepted)
	s.look()
	s.Pass(time.Minute)
	s.wallet("130.00", "0.00")

	require.NoError(t, gateway.Refund(topUp, decimal.NewFromInt(5)))
	require.NoError(t, gateway.ChargeBack(topUp, decimal.NewFromInt(30)))
	require.NoError(t, gateway.WinDispute(topUp, decimal.NewFromInt(10)))
	s.RunJob("read_gateway_notices")
	s.Settle()
	s.wallet("105.00", "0.00")
	require.Len(t, gateway.Facts(), 2)
}

func TestGatewaySettingsAreChecked(t *testing.T) {
	t.Parallel()
	pay := table{"pay": table{"type": "sandbox"}}
	for complaint, given := range map[string]table{
		"gateways.pay.type: the sandbox gateway": {"public_url": "https://api.example.com", "gateways": pay},
		"gateways.pay: a supplier has this name": {"sandbox": true, "gateways": pay, "suppliers": table{"pay": table{"type": "generic"}}},
		"public_url: is required":                {"gateways": table{"pay": stripe.settings(true)}},
	} {
		settings, err := app.ParseSettings(given)
		require.NoError(t, err)
		_, err = app.ConnectGateways(settings, clock.System{})
		require.ErrorContains(t, err, complaint)
	}
}
