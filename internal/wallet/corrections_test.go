package wallet_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/wallet"
)

// correct posts a correction under a fresh idempotency key, so that only its reference can spot a repeat.
func (a account) correct(route, reference string, fields ...body) apptest.Response {
	request := body{"reference": reference, "reason": "Agreed with finance."}
	for _, more := range fields {
		maps.Copy(request, more)
	}
	return a.Post(a.path+"/"+route, request)
}

func sum(amount string) body { return body{"amount": amount, "currency": "EUR"} }

func TestAChargebackLeavesDebtUntilTheDisputeIsWon(t *testing.T) {
	t.Parallel()
	a := open(t, "0")
	a.pay("P1", "100.00")
	a.PutProduct("big", "70.00", body{"kind": "licence", "period": "year"})
	service := a.Buy(a.customer, "big", "example.com")

	for range 2 {
		a.correct("reversals", "D1", body{"against": "P1"}).Want(201).Has("amount", "-100.00", "against", "P1")
	}
	a.wantBalance("-70.00")
	a.Order(a.customer, "com", "example.com").WantProblem(402, "insufficient_funds")
	a.Get("/v1/services/"+service).Has("state", "active")

	for range 2 {
		a.correct("reinstatements", "D1").Want(201)
	}
	a.correct("reversals", "D1", body{"against": "P1"}).Want(201) // a stale notice
	a.wantBalance("30.00")
	require.Equal(t, []string{"credit", "charge", "chargeback", "reinstatement"}, a.lines("kind"))
	require.Equal(t, 1, a.CountEvents("wallet.credit_reversed"))
	require.Equal(t, 1, a.CountEvents("wallet.credit_reinstated"))
	require.Zero(t, a.CountEvents("wallet.charged"))
}

func TestReversalsAndPayoutsTogetherNeverPassTheirCredit(t *testing.T) {
	t.Parallel()
	a := open(t, "500.00")
	a.pay("P1", "100.00")
	of := body{"against": "P1"}
	a.correct("reversals", "D1", of, body{"amount": "30.00"}).Want(201)
	a.correct("reversals", "D1", of, body{"amount": "31.00"}).WantProblem(422, "reference_conflict")
	a.correct("payouts", "T1", of, sum("50.00")).Want(201)
	a.correct("reversals", "D2", of, body{"amount": "20.01"}).WantProblem(422, "exceeds_credit")
	a.correct("payouts", "T2", of, sum("20.01")).WantProblem(422, "exceeds_credit")
	a.correct("reinstatements", "D1").Want(201)

	taken, err := wallet.TakenBack(t.Context(), a.DB, "P1")
	require.NoError(t, err)
	require.Equal(t, "50.00 EUR", taken.String())
	a.correct("reversals", "D2", of).Has("amount", "-50.00")
	a.correct("reversals", "D3", of).WantProblem(422, "exceeds_credit")
	a.wantBalance("500.00")

	stranger := a.another("100.00")
	stranger.correct("reversals", "D4", of).Want(400).Has("field", "against")
	stranger.correct("reinstatements", "D2").Want(400).Has("field", "reference")
}

func TestAOneOffChargeIsTaxedOnceAndRefundedAtThatRate(t *testing.T) {
	t.Parallel()
	a := open(t, "20.00", body{"tax_rate": "21"})
	a.correct("charges", "C1", sum("10.00")).Want(201).Has("amount", "-12.10", "tax", "-2.10")
	a.Do("PATCH", a.path, body{"tax_rate": "9"}).Want(200)
	a.correct("charges", "C1", sum("10.00")).Want(201).Has("amount", "-12.10")
	a.correct("charges", "C2", sum("7.90")).WantProblem(402, "insufficient_funds")
	a.correct("refunds", "R1", body{"against": "C1"}).Want(201).Has("tax", "2.10", "balance", "20.00")
	require.Equal(t, 1, a.CountEvents("wallet.charged"))
}

func TestNoCorrectionCanTakeAnOrdersMoneyOrReference(t *testing.T) {
	t.Parallel()
	a := open(t, "20.00")
	order := a.Order(a.customer, "com", "example.com").Accepted()
	a.correct("charges", order, sum("1.00")).Want(400).Has("field", "reference")
	a.correct("payouts", "T1", sum("8.01")).WantProblem(402, "insufficient_funds")
	a.correct("payouts", "T1", sum("8.00")).Want(201)
	a.correct("adjustments", "A1", sum("0.00")).Want(400)
	a.correct("adjustments", "A1", sum("-5.00")).Want(201)
	a.Settle()
	a.wantBalance("-5.00")
}

func TestAFrozenWalletTakesMoneyInAndSpendsNone(t *testing.T) {
	t.Parallel()
	a := open(t, "50.00")
	held := a.Order(a.customer, "com", "before.com").Accepted()
	for range 2 {
		a.Post(a.path+"/wallet/freeze", body{"reason": "Suspected fraud."}).Want(200).Has("frozen", "true")
	}
	a.Order(a.customer, "com", "after.com").WantProblem(422, "wallet_frozen")
	a.correct("payouts", "T1", sum("1.00")).WantProblem(422, "wallet_frozen")
	a.correct("charges", "C1", sum("1.00")).WantProblem(422, "wallet_frozen")
	a.pay("P1", "2.00").Want(201)
	a.Settle()
	a.WantOrder(held, "fulfilled")

	a.Post(a.path+"/wallet/unfreeze", body{"reason": "Cleared."}).Want(200).Has("frozen", "false")
	a.Buy(a.customer, "com", "after.com")
	a.wantBalance("28.00")
	require.Equal(t, 1, a.CountEvents("wallet.frozen"))
	require.Equal(t, 1, a.CountEvents("wallet.unfrozen"))
}

func TestEveryCorrectionNeedsFinanceAndAReasonAndIsAudited(t *testing.T) {
	t.Parallel()
	a := open(t, "0")
	a.pay("P1", "100.00")
	storefront, viewer, finance := a.As(access.Storefront), a.As(access.Viewer), a.As(access.Finance)
	for _, correction := range []struct {
		route   string
		request body
	}{
		{"reversals", body{"reference": "X", "against": "P1"}},
		{"reinstatements", body{"reference": "X"}},
		{"payouts", body{"reference": "X", "amount": "1", "currency": "EUR"}},
		{"charges", body{"reference": "X", "amount": "1", "currency": "EUR"}},
		{"refunds", body{"reference": "X", "against": "X"}},
		{"adjustments", body{"reference": "X", "amount": "1", "currency": "EUR"}},
		{"wallet/freeze", body{}},
		{"wallet/unfreeze", body{}},
	} {
		path, request := a.path+"/"+correction.route, correction.request
		request["reason"] = " "
		finance.Post(path, request).Want(400).Has("field", "reason")
		request["reason"] = "About " + correction.route
		storefront.Post(path, request).Want(403)
		viewer.Post(path, request).Want(403)
		for range 2 {
			require.Less(t, finance.Post(path, request).Status, 300, path)
		}

		var audited int
		require.NoError(t, a.DB.QueryRow(t.Context(), "SELECT count(*) FROM audit_log WHERE subject = $1 AND reason = $2", a.customer, request["reason"]).Scan(&audited))
		require.Equal(t, 1, audited, path)
	}
	a.wantBalance("100.00")
}
