package matching_test

import (
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/payments/stripe/fake"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/wallet"
)

// bookFee posts a fee as a top-up's facts do.
func (s shop) bookFee(reference, amount string) {
	s.T.Helper()
	fee := wallet.Posting{Customer: id.Customer(s.customer), Kind: wallet.GatewayFee, Reference: reference, Cost: new(euros(amount))}
	require.NoError(s.T, s.DB.Tx(s.T.Context(), func(tx *postgres.Tx) error {
		return wallet.PostUnannounced(s.T.Context(), tx, []wallet.Posting{fee})
	}))
}

// list has the gateway "cards" list these movements, and matches them.
func (s shop) list(moved ...payments.Movement) {
	s.T.Helper()
	s.App.Matcher.Sources["cards"] = matching.Gateway(upstream.Link[payments.Gateway]{Adapter: settler{moved: moved}})
	s.RunJob("match_cards")
}

func movement(kind payments.Kind, gatewayID, payment, gross, fee string) payments.Movement {
	return payments.Movement{
		Kind: kind, ID: gatewayID, Payment: payment, Gross: euros(gross).Money, Fee: euros(fee).Money, At: time.Date(2027, 3, 10, 11, 0, 0, 0, time.UTC),
	}
}

func TestAListedFeeIsComparedWithTheOneBooked(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	s.MoveTo("2027-03-10")
	s.post(wallet.Credit, "cards:pi_1", "", "50.00")
	s.bookFee("cards:pi_1", "1.00")
	listWith := func(fee string) {
		paid := movement(payments.Payment, "pi_1", "pi_1", "50.00", fee)
		s.list(paid, paid, // a page that shifted
			movement(payments.Fee, "txn_1", "pi_1", "0", "15.00"),
			movement(payments.Fee, "txn_2", "", "0", "2.00"),
			movement(payments.Payment, "pi_2", "pi_2", "7.00", "0.30"))
	}
	s.MoveTo("2027-03-11")
	listWith("1.50")
	s.wantOpen("unknown_to_us 7.00")

	s.MoveTo("2027-03-20")
	listWith("1.50")
	listWith("1.50")
	s.wantOpen("unknown_to_us 7.00", "fee_differs 0.50", "fee_differs 15.00")
	s.wantFees("1.00")
	require.Equal(t, []string{"matched", "unknown_to_us"}, s.report("match?upstream=cards&month=2027-03", "class"))

	s.bookFee("cards:txn_1", "15.00")
	listWith("0")
	s.wantOpen("unknown_to_us 7.00", "fee_differs 1.00")
	listWith("1.00")
	s.wantOpen("unknown_to_us 7.00")
}

func TestTheFeesOfARefundAndItsFailureCountTogether(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	s.MoveTo("2027-03-10")
	s.post(wallet.Credit, "cards:pi_1", "", "50.00")
	s.post(wallet.Payout, "cards:re_1", "cards:pi_1", "-10.00")
	s.post(wallet.Payout, "cards:re_1:failed", "cards:pi_1", "10.00")
	paid := movement(payments.Payment, "pi_1", "pi_1", "50.00", "0")
	refund := movement(payments.Refunded, "re_1", "pi_1", "-10.00", "0.25")
	failure := movement(payments.RefundFailure, "re_1", "pi_1", "10.00", "-0.25")
	s.MoveTo("2027-03-20")
	for _, listed := range [][]payments.Movement{{paid, refund, failure}, {failure}, {refund}} {
		s.list(listed...)
		s.wantOpen()
	}

	failure.Fee = euros("0").Money
	s.list(refund, failure)
	s.wantOpen("fee_differs 0.25")
	s.list(failure)
	s.wantOpen("fee_differs 0.25")
}

func TestStripesFeesAreBookedOnceAndAgreeWithItsListing(t *testing.T) {
	t.Parallel()
	wall := clock.NewFake(apptest.Start)
	account := fake.New(wall)
	server := httptest.NewServer(account)
	t.Cleanup(server.Close)
	s := newShop(t, apptest.Options{Clock: wall, Settings: config.Table{"gateways": config.Table{"cards": config.Table{
		"type": "stripe", "base_url": server.URL, "secret_key": fake.TestKey, "webhook_secrets": []string{fake.WebhookSecret},
	}}}})
	topUp := s.Post("/v1/customers/"+s.customer+"/top-ups", apptest.JSON{
		"amount": "50.00", "currency": "EUR", "return_url": "https://shop.example.com/wallet",
	}).Text("id")
	s.Settle()
	account.Pay(topUp, 5000)
	account.RefundInDashboard(topUp, 1000)
	account.ChargeBack(topUp, 4000)
	s.Pass(time.Minute)
	s.wantFees("16.00")

	s.MoveTo("2027-01-10")
	s.Post("/v1/statements/cards/fetch", nil).Want(200).Has("lines", "3")
	s.wantFees("16.00")
	s.wantOpen()
}
