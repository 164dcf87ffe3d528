package reports_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/bench/seed"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

func TestEveryKindOfMovementHasItsPlaceInTheRollForward(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer, debtor := w.Customer("100.00"), w.Customer("0")
	w.Customer("1200", fields{"currency": "JPY"})
	w.MoveTo("2027-02-10")
	correct := func(route string, body fields) {
		body["reason"] = "test"
		w.Post("/v1/customers/"+customer+"/"+route, body).Want(http.StatusCreated)
	}
	payment := w.Credit(customer, "64.00").Text("reference")
	correct("charges", fields{"reference": "set-up", "amount": "32.00", "currency": "EUR"})
	correct("refunds", fields{"reference": "r", "against": "set-up", "amount": "16.00"})
	correct("reversals", fields{"reference": "lost", "against": payment, "amount": "8.00"})
	correct("reversals", fields{"reference": "won", "against": payment, "amount": "4.00"})
	correct("reinstatements", fields{"reference": "won"})
	correct("payouts", fields{"reference": "p", "amount": "2.00", "currency": "EUR"})
	correct("adjustments", fields{"reference": "a", "amount": "-1.00", "currency": "EUR"})
	mustPost(w, debtor, wallet.Posting{Kind: wallet.Opening, Amount: eur(t, "-20.00")})
	mustPost(w, customer, wallet.Posting{Kind: wallet.WriteOff, Cost: &money.Cost{Money: eur(t, "9.00")}})
	mustPost(w, customer, wallet.Posting{Kind: wallet.GatewayFee, Cost: &money.Cost{Money: eur(t, "0.25")}})
	w.Order(customer, "com", "example.com").Accepted()

	require.Equal(t, `currency,opening,credits,charges,refunds,chargebacks,payouts,adjustments,closing,held,debts,imported,reinstated,unexplained
EUR,100.00,64.00,32.00,16.00,8.00,2.00,-21.00,117.00,12.00,20.00,-20.00,4.00,0.00
JPY,1200,0,0,0,0,0,0,1200,0,0,0,0,0
`, report(w, "roll-forward?format=csv").Body)
	require.Equal(t, []string{
		"credit cash -64.00 -", "charge revenue 32.00 -", "refund revenue -16.00 -", "chargeback cash 8.00 -", "chargeback cash 4.00 -",
		"reinstatement cash -4.00 -", "payout cash 2.00 -", "adjustment adjustments 1.00 -", "opening opening_balances 20.00 -",
		"write_off supplier_cost 0.00 9.00", "gateway_fee gateway_fees 0.00 0.25",
	}, lines(report(w, "journal"), "kind account total cost"))

	now := report(w, "balances")
	require.Equal(t, []string{"137.00 12.00 125.00", "-20.00 0.00 -20.00", "1200 0 1200"}, lines(now, "balance held available"))
	now.Has("notes.0", "Total: 117.00 EUR, 1200 JPY.")
	require.Equal(t, []string{debtor}, lines(report(w, "balances?only=debts"), "customer_id"))
	require.Equal(t, []string{"100.00 0.00", "0.00 0.00", "1200 0"}, lines(report(w, "balances?at=2027-02-10T11:59:59Z"), "balance held"))
}

func TestTheRollForwardIsTheSumOfTheStatements(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	require.NoError(t, seed.Fill(t.Context(), w.DB, seed.Size{Orders: 600, Customers: 8}))
	const period = "from=2026-05-10&to=2026-11-20"

	sums := map[string]decimal.Decimal{}
	for _, customer := range report(w, "balances").List("data.#.external_id") {
		statement := report(w, "statement?"+period+"&customer="+customer)
		amounts, balances := statement.List("data.#.amount"), statement.List("data.#.balance")
		amounts[0], amounts[len(amounts)-1] = balances[0], balances[len(amounts)-1]
		for i, kind := range statement.List("data.#.kind") {
			key := statement.Text("data.0.currency") + " " + kind
			sums[key] = sums[key].Add(decimal.RequireFromString(amounts[i]).Abs())
		}
	}
	rolled := report(w, "roll-forward?"+period)
	require.Equal(t, []string{"EUR", "JPY", "USD"}, rolled.List("data.#.currency"))
	for column, kind := range map[string]string{
		"opening": "opening_balance", "credits": "credit", "charges": "charge", "refunds": "refund", "closing": "closing_balance", "unexplained": "",
	} {
		for i, currency := range []money.Currency{"EUR", "JPY", "USD"} {
			require.Equal(t, money.New(sums[string(currency)+" "+kind], currency).Text(), rolled.List("data.#." + column)[i], column)
		}
	}

	// The seed's licences have no cost, and its .io domains cost dollars.
	margins := report(w, "margin?"+period)
	require.Subset(t, lines(margins, "sku currency cost_currency basis"),
		[]string{"seed-com EUR EUR cost_known", "seed-io USD USD cost_known"})
	require.Subset(t, lines(margins, "sku currency margin basis"),
		[]string{"seed-io EUR - cost_in_other_currency", "seed-mail EUR - cost_unknown"})
	require.Contains(t, lines(margins, "sku cost"), "seed-mail -")
}

func TestTaxAndCostAgreeInTheJournalAndTheMargin(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("100.00", fields{"tax_rate": "21", "name": "=1+1"})
	w.Buy(customer, "com", "kept.com")
	order := w.Order(customer, "com", "refunded.com").Accepted()
	w.Settle()
	refund(w, order)

	require.Equal(t, []string{
		"credit -100.00 0.00 -100.00 - - -",
		"charge 12.00 2.52 14.52 8.00 2027-01-04 2028-01-03",
		"charge 12.00 2.52 14.52 8.00 2027-01-04 2028-01-03",
		"refund -12.00 -2.52 -14.52 - 2027-01-04 2028-01-03",
	}, lines(report(w, "journal"), "kind net tax total cost service_from service_to"))
	require.Contains(t, report(w, "journal?format=csv").Body, ",'=1+1\n")
	require.Equal(t, []string{"com acme 2 24.00 12.00 12.00 16.00 -4.00"}, lines(report(w, "margin"), "sku supplier charges sales refunds net cost margin"))
	require.Empty(t, lines(report(w, "margin?upstream=other"), "sku"))
}

func TestAPeriodFollowsTheBusinessTimeZone(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{Settings: config.Table{"time_zone": "Europe/Amsterdam"}})
	customer := w.Customer("0")
	for _, moment := range []string{"2027-02-28T22:59:59Z", "2027-02-28T23:00:00Z", "2027-03-31T21:59:59Z", "2027-03-31T22:00:00Z"} {
		w.Post("/v1/sandbox/clock", fields{"now": moment}).Want(http.StatusOK)
		w.Credit(customer, "1.00")
	}
	require.Equal(t, []string{"2027-03-01T00:00:00+01:00", "2027-03-31T23:59:59+02:00"}, lines(report(w, "journal?month=2027-03"), "posted_at"))
	report(w, "balances?at=2027-03-31").Has("data.0.balance", "3.00")
	w.Post("/v1/closings", fields{"period": "2027-03"}).Want(http.StatusCreated).Has("through", "2027-03-31", "open_from", "2027-03-31T22:00:00Z")
}

func TestWhatNeedsAPersonIsListedWithItsAgeAndEvidence(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	order := w.Order(w.Customer("12.00"), "com", "lost-reply.com").Accepted()
	w.Settle()
	require.NoError(t, w.DB.Tx(t.Context(), func(tx *postgres.Tx) error {
		finding := func(subject, atRisk string) discrepancies.Finding {
			return discrepancies.Finding{
				Topic: discrepancies.Topic{Kind: "odd", Subject: subject}, AtRisk: eur(t, atRisk), Evidence: map[string]string{"ours": "1", "theirs": "2"},
			}
		}
		return discrepancies.Raise(t.Context(), tx, finding("small", "1.00"), finding("large", "-9.00"), finding("explained", "5.00"))
	}))
	w.Clock.Advance(5 * time.Hour)

	doubted := report(w, "in-doubt")
	require.Equal(t, []string{order + " 5 12.00 1"}, lines(doubted, "order_id age_hours at_risk attempts"))
	require.Contains(t, doubted.Text("data.0.evidence"), "reply unknown")

	w.Post("/v1/discrepancies/"+report(w, "discrepancies").Text("data.1.id")+"/resolve", fields{"reason": "a fee"}).Want(http.StatusOK)
	open := report(w, "discrepancies").Has("notes.0", "Discrepancies open: 2, with 10.00 EUR at risk.")
	require.Equal(t, []string{"5 -9.00 ours: 1; theirs: 2", "5 1.00 ours: 1; theirs: 2"}, lines(open, "age_hours at_risk evidence"))
	require.Equal(t, []string{"5.00 a fee"}, lines(report(w, "discrepancies?only=resolved"), "at_risk reason"))
}
