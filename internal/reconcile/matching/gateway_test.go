package matching_test

import (
	"context"
	"fmt"
	"iter"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/wallet"
)

// post puts a gateway's money on the ledger, as a top-up's facts do.
func (s shop) post(kind wallet.Kind, reference, against, amount string) {
	s.T.Helper()
	ctx, customer := s.T.Context(), id.Customer(s.customer)
	require.NoError(s.T, s.DB.Tx(ctx, func(tx *postgres.Tx) error {
		book, err := wallet.Lock(ctx, tx, customer)
		if err != nil {
			return err
		}
		book.Post(wallet.Posting{Customer: customer, Kind: kind, Reference: reference, Against: against, Amount: euros(amount).Money})
		return book.Save(ctx)
	}))
}

// settler is a gateway that lists its balance transactions.
type settler struct {
	payments.Gateway
	moved []payments.Movement
}

func (g settler) Movements(context.Context, time.Time, time.Time) iter.Seq2[payments.Movement, error] {
	return func(yield func(payments.Movement, error) bool) {
		_ = slices.ContainsFunc(g.moved, func(m payments.Movement) bool { return !yield(m, nil) })
	}
}

func TestAGatewaysMovementsAreMatchedWithWallets(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	s.MoveTo("2027-03-10")
	s.post(wallet.Credit, "cards:pi_1", "", "50.00")
	s.post(wallet.Credit, "cards:pi_2", "", "20.00")
	s.post(wallet.Credit, "acme:1", "", "5.00") // no supplier's business, whatever it looks like
	s.post(wallet.Payout, "cards:re_1", "cards:pi_1", "-10.00")
	s.post(wallet.Chargeback, "cards:txn_1", "cards:pi_1", "-40.00")
	s.post(wallet.Reinstatement, "cards:txn_1", "cards:pi_1", "40.00")
	moved := func(kind payments.Kind, gatewayID, payment, gross string) payments.Movement {
		return payments.Movement{Kind: kind, ID: gatewayID, Payment: payment, Gross: euros(gross).Money, At: time.Date(2027, 3, 10, 11, 0, 0, 0, time.UTC)}
	}
	s.App.Matcher.Sources["cards"] = matching.Gateway(upstream.Link[payments.Gateway]{Adapter: settler{moved: []payments.Movement{
		moved(payments.Payment, "pi_1", "pi_1", "50.00"), moved(payments.Refunded, "re_1", "pi_1", "-10.00"),
		moved(payments.Chargeback, "txn_1", "pi_1", "-40.00"), moved(payments.Reinstatement, "txn_2", "pi_1", "40.00"),
		moved(payments.Payment, "pi_3", "pi_3", "7.00"), moved(payments.Fee, "txn_3", "", "0"),
	}}})
	s.MoveTo("2027-03-20")
	s.RunJob("match_cards")

	require.Equal(t, []string{
		"matched pi_1 50.00  ", "matched pi_1 -10.00  ", "matched pi_1 -40.00  ", "matched pi_1 40.00  ", "unknown_to_us pi_3 7.00  ", "not_billed pi_2   ",
	}, s.report("match?upstream=cards&month=2027-03", "class", "name", "theirs", "live", "note"))
	s.wantOpen("unknown_to_us 7.00", "not_billed 20.00")
	require.Empty(t, s.lines("2027-03"))

	s.post(wallet.Credit, "cards:pi_3", "", "7.00")
	s.RunJob("match_cards")
	s.wantOpen("not_billed 20.00")
}

func TestAdyensReportIsReadInItsOwnTimeZone(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	s.App.Matcher.Sources["adyen"] = matching.Gateway(upstream.Link[payments.Gateway]{Settings: upstream.Settings{Type: "adyen"}})
	upload := func(query string, rows ...string) apptest.Response {
		return s.Post("/v1/statements/adyen"+query, "Merchant Account,Psp Reference,Creation Date,TimeZone,Type,Modification Reference,"+
			"Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Debit (NC),Net Credit (NC),Commission (NC),Net Currency\n"+strings.Join(rows, "\n"))
	}
	s.MoveTo("2027-03-29")
	s.post(wallet.Credit, "adyen:8835000000000001", "", "5.00")
	s.MoveTo("2027-03-31")
	s.post(wallet.Credit, "adyen:8835000000000002", "", "30.00")
	s.post(wallet.Chargeback, "adyen:8835000000000009", "adyen:8835000000000001", "-5.00")
	s.MoveTo("2027-04-20")

	batch := []string{
		"Shop,8835000000000001,2027-03-31 09:00:00,CEST,Settled,8835000000000007,EUR,,5.00,,4.88,0.12,EUR",
		"Shop,8835000000000001,2027-04-01 01:30:00,CEST,Chargeback,8835000000000008,EUR,5,,12.5,,7.5,USD",
		"Shop,,2027-04-01 02:00:00,CEST,MerchantPayout,TX1,,,,100.00,,,EUR",
	}
	upload("", batch...).Want(200).Has("added", "2")
	upload("", batch...).Want(200).Has("added", "0")
	require.Equal(t, []string{"matched 2027-03-31T07:00:00Z", "matched 2027-03-31T23:30:00Z", "not_billed "},
		s.report("match?upstream=adyen&month=2027-03", "class", "stated_at"))
	var fees string
	require.NoError(t, s.DB.QueryRow(t.Context(),
		"SELECT string_agg(amount || ' ' || currency, ', ' ORDER BY currency) FROM ledger_entries WHERE account = 'gateway_fees'").Scan(&fees))
	require.Equal(t, "-0.12 EUR, -7.5 USD", fees, "each fee is posted once")
	s.wantOpen() // the second payment may be in the next batch

	const later = "Shop,8835000000000003,2027-04-09 09:00:00,CDT,Settled,,EUR,,9.00,,8.88,0.12,EUR"
	require.Contains(t, upload("", later).Want(400).Text("detail"), "time_zone")
	upload("?time_zone=America/Chicago", later).Want(200)
	require.Equal(t, []string{"2027-04-09T14:00:00Z"}, s.report("match?upstream=adyen&month=2027-04", "stated_at"))
	s.wantOpen("unknown_to_us 9.00", "not_billed 30.00")
}

func TestWhatATopUpPostsMatchesItsGatewaysOwnBooks(t *testing.T) {
	t.Parallel()
	wall := clock.NewFake(apptest.Start)
	gateway := sandbox.NewGateway(wall)
	server := httptest.NewServer(gateway)
	t.Cleanup(server.Close)
	s := newShop(t, apptest.Options{Clock: wall, Settings: config.Table{
		"gateways": config.Table{"cards": config.Table{"type": "sandbox", "base_url": server.URL}},
	}})
	topUp := payments.TopUpID(s.Post("/v1/customers/"+s.customer+"/top-ups", apptest.JSON{"amount": "50.00", "currency": "EUR"}).Text("id"))
	s.Settle()
	require.NoError(t, gateway.Pay(topUp))
	require.NoError(t, gateway.Refund(topUp, euros("10.00").Amount))
	require.NoError(t, gateway.ChargeBack(topUp, euros("40.00").Amount))
	s.Pass(time.Minute)
	require.NoError(t, gateway.WinDispute(topUp, euros("40.00").Amount))
	s.Pass(time.Minute)
	s.WantWallet(s.customer, "1040.00", "0.00")

	file := "date,name,reference,amount"
	for _, fact := range gateway.Facts()[topUp] {
		sign := map[payments.Kind]string{payments.Refunded: "-", payments.Chargeback: "-"}[fact.Kind]
		file += fmt.Sprintf("\n2027-01-04,%s,%s,%s%s", fact.Payment, fact.ID, sign, fact.Amount)
	}
	s.Post("/v1/statements/cards", file).Want(200)
	require.Equal(t, []string{"matched 4 40.00", "total 4 40.00"}, s.report("match-summary?upstream=cards", "class", "lines", "theirs"))
	s.wantOpen()
}
