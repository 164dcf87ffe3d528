package console_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/sandbox"
)

func siteWithGateway(t *testing.T) (*site, *sandbox.Gateway) {
	wall := clock.NewFake(apptest.Start)
	gateway := sandbox.NewGateway(wall)
	server := httptest.NewServer(gateway)
	t.Cleanup(server.Close)
	settings := config.Table{"gateways": config.Table{"cards": config.Table{"type": "sandbox", "base_url": server.URL}}}
	return newSite(t, apptest.Options{Clock: wall, Settings: settings}), gateway
}

func (s *site) topUp(customer, amount string) string {
	topUp := s.Post("/v1/customers/"+customer+"/top-ups", apptest.JSON{"amount": amount, "currency": "EUR"}).Want(http.StatusCreated).Text("id")
	s.Settle()
	return topUp
}

func TestATopUpIsFoundByItsPaymentRefundedAndResolved(t *testing.T) {
	t.Parallel()
	s, gateway := siteWithGateway(t)
	v, customer := s.as(access.Finance), s.Customer("0")
	paid := s.topUp(customer, "40.00")
	require.NoError(t, gateway.Pay(payments.TopUpID(paid)))
	s.Settle()
	v.get("/top-ups/"+paid+"/reread").submit("reason", "They say they paid.").is(http.StatusOK)
	s.Settle()
	require.Contains(t, v.get("/search?q="+s.Get("/v1/top-ups/"+paid).Text("payment_id")).links(), "/top-ups/"+paid)

	refund := v.get("/top-ups/"+paid+"/refund").submit("amount", "41.00", "reason", "Leaving.").faults("amount", "40.00")
	refund.submit("amount", "15.00").says("Held 0.00 +15.00").submit().says("Refunds asked for here", "Pending")
	s.Settle()
	s.WantWallet(customer, "25.00", "0.00")

	v.get("/top-ups/"+s.topUp(customer, "10.00")+"/resolve").submit("outcome", "failed", "reason", "Abandoned.").says("Balance 25.00 none").submit().says("Failed")
	v.get("/top-ups").says("Failed cards 10.00 EUR", "Paid cards 40.00 EUR")
}
