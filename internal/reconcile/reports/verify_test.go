package reports_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/bench/seed"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/platform/postgres/pgtest"
	"github.com/holdfast/holdfast/internal/reconcile"
)

const (
	aPurchase = `(SELECT min(id) FROM orders WHERE state = 'fulfilled' AND kind = 'domain')`
	aRenewal  = `(SELECT max(id) FROM orders WHERE action = 'renew')`
	itsDomain = `(SELECT service_id FROM orders WHERE id = ` + aPurchase + `)`
	itsDebit  = `(SELECT id FROM ledger_transactions WHERE reference = ` + aPurchase + `)`

	aTopUp = `INSERT INTO top_ups (id, customer_id, gateway, amount, currency, automatic, save_method, method, return_url, gateway_key, created_at, asked_at, waiting_since)
		SELECT 'top', id, 'pay', 10, currency, false, false, '', '', '', now(), now(), now() FROM customers LIMIT 1; `
	aRefund = `INSERT INTO top_up_refunds (id, top_up_id, amount, gateway_key, created_at, asked_at) VALUES ('r', 'top', 10, '', now(), now())`
	undoing = `INSERT INTO ledger_transactions (customer_id, kind, reference, against, description, currency, amount, tax, balance, posted_at) `
)

// corruptions has, for each invariant, ways to break it.
var corruptions = map[string][]string{
	"every ledger transaction sums to zero in each currency": {
		`UPDATE ledger_entries SET amount = amount + 0.01 WHERE account = 'revenue' AND transaction_id = ` + itsDebit,
	},
	"each wallet's balance is the sum of its ledger": {
		`UPDATE wallets SET balance = balance + 0.01`,
		undoing + `SELECT customer_id, 'adjustment', 'a', '', '', 'CHF', 0, 0, 0, now() FROM wallets LIMIT 1`,
		undoing + `VALUES ('cus_gone', 'adjustment', 'a', '', '', 'EUR', 1, 0, 1, now())`,
	},
	"each wallet's held amount is the sum of its open holds": {`UPDATE wallets SET held = 0`},
	"each order's hold, debit and timeline follow from its state": {
		`UPDATE holds SET state = 'released' WHERE reference = ` + aPurchase,
		`UPDATE orders SET net = net - 1, tax = tax + 1 WHERE id = ` + aPurchase,
		`DELETE FROM ledger_transactions WHERE id = ` + itsDebit,
		`DELETE FROM orders WHERE id = ` + aPurchase,
		`DELETE FROM holds WHERE reference = ` + aPurchase,
		`UPDATE holds SET customer_id = 'cus_other' WHERE reference = ` + aPurchase,
		`DELETE FROM order_steps WHERE kind = 'reply' AND order_id = ` + aPurchase,
		`UPDATE orders SET late = 'undecided' WHERE state = 'failed'`,
		`UPDATE orders SET sku = 'gone' WHERE id = ` + aPurchase,
	},
	"each ledger transaction's entries agree with it": {
		`UPDATE ledger_entries SET amount = amount * 2 WHERE transaction_id = ` + itsDebit,
		`UPDATE ledger_entries SET currency = 'CHF' WHERE transaction_id = ` + itsDebit,
		`DELETE FROM ledger_entries WHERE transaction_id = ` + itsDebit,
		`INSERT INTO ledger_entries VALUES (-1, 'cash', 'EUR', 1), (-1, 'revenue', 'EUR', -1)`,
	},
	"each running balance follows from the one before": {
		`UPDATE ledger_transactions SET balance = balance + 0.01 WHERE id = ` + itsDebit,
		`UPDATE ledger_transactions SET posted_at = '2000-01-01' WHERE id = ` + itsDebit,
		`UPDATE ledger_transactions SET id = 0 WHERE id = ` + itsDebit,
	},
	"all of a customer's money is in their wallet's currency": {
		`UPDATE services SET currency = 'CHF'`,
		`UPDATE orders SET customer_id = 'cus_gone' WHERE id = ` + aPurchase,
	},
	"every hold is for something": {`UPDATE holds SET reference = 'ord_gone' WHERE reference = ` + aPurchase},
	"each paid top-up has its credit, and each refund of one its hold": {
		aTopUp + `UPDATE top_ups SET state = 'paid', payment = 'p1', finished_at = now()`,
		aTopUp + aRefund,
	},
	"refunds never exceed their charge": {
		undoing + `SELECT customer_id, 'refund', 'r', reference, '', currency, 0.01 - amount, -tax, 0, now() FROM ledger_transactions WHERE id = ` + itsDebit,
		undoing + `SELECT customer_id, 'refund', 'r', '', '', currency, 1, 0, 0, now() FROM ledger_transactions WHERE id = ` + itsDebit,
	},
	"reversals and payouts never exceed their credit": {
		undoing + `SELECT customer_id, k, k, reference, '', currency, -amount, 0, 0, now() FROM ledger_transactions, unnest('{chargeback,payout}'::text[]) k WHERE id = 1`,
		undoing + `SELECT 'cus_other', 'chargeback', 'r', reference, '', currency, -1, 0, 0, now() FROM ledger_transactions WHERE id = 1`,
		undoing + `SELECT customer_id, 'reinstatement', 'r', reference, '', currency, 1, 0, 0, now() FROM ledger_transactions WHERE id = 1`,
	},
	"each service agrees with its orders, which acquired it once and paid for each period once": {
		`DELETE FROM services WHERE id = ` + itsDomain,
		`UPDATE orders SET service_id = NULL WHERE id = ` + aRenewal,
		`UPDATE services SET name = 'other.com' WHERE id = ` + itsDomain,
		`UPDATE orders SET customer_id = 'cus_other' WHERE id = ` + aRenewal,
		`DELETE FROM orders WHERE id = ` + aPurchase,
		`UPDATE orders SET action = 'purchase' WHERE id = ` + aRenewal,
		`UPDATE services SET paid_through = paid_through + 1 WHERE id = ` + itsDomain,
		`UPDATE services SET paid_through = paid_through - 1 WHERE id = ` + itsDomain,
		`UPDATE orders SET period_start = period_start - 1 WHERE id = ` + aRenewal,
		`UPDATE services SET sku = 'gone'`,
	},
	"every open top-up, pending refund and live service will be looked at again": {
		aTopUp,
		aTopUp + `UPDATE top_ups SET state = 'expired', finished_at = now(), prompts = 1`,
		aTopUp + `UPDATE top_ups SET state = 'paid', payment = 'p1', finished_at = now(); ` + aRefund,
		`UPDATE services SET review_at = NULL WHERE state <> 'ended'`,
	},
	"the event feed has lost nothing": {
		`DELETE FROM events WHERE id = (SELECT min(id) FROM events)`,
		`UPDATE event_feed SET head = head + 1`,
		`INSERT INTO event_arrivals (stem, size, types, created_at) VALUES ('evt_gone', 1, '{}', now())`,
	},
	"idempotency keys answer with real orders": {`UPDATE idempotency_keys SET order_id = 'ord_gone' WHERE order_id = ` + aPurchase},
	"every reference leads to a row": {
		`UPDATE ledger_transactions SET order_id = 'ord_gone' WHERE id = ` + itsDebit,
		`UPDATE ledger_transactions SET order_id = reference WHERE kind = 'credit'`,
		`UPDATE order_steps SET order_id = 'ord_gone' WHERE order_id = ` + aPurchase,
		`UPDATE discrepancies SET order_id = 'ord_gone'`,
		`UPDATE discrepancies SET service_id = 'svc_gone'`,
		`DELETE FROM clients`,
	},
	"nothing was posted into a closed period": {`INSERT INTO closings VALUES (now(), now(), 'test', 5)`},
	"the database's guards are in place": {
		`ALTER TABLE ledger_entries DISABLE TRIGGER append_only`,
		`DROP TRIGGER open_period ON ledger_transactions`,
		`DROP INDEX orders_one_open`,
	},
}

func TestEachCheckFindsItsCorruption(t *testing.T) {
	t.Parallel()
	ctx, db := t.Context(), pgtest.Open(t)
	require.NoError(t, seed.Fill(ctx, db, seed.Size{Orders: 100, Customers: 5}))
	apptest.RequireInvariants(t, db)

	var names []string
	for _, invariant := range reconcile.Invariants() {
		names = append(names, invariant.Name)
		for _, corruption := range corruptions[invariant.Name] {
			tx, err := db.Begin(ctx)
			require.NoError(t, err)
			defer tx.Rollback(ctx) //nolint:errcheck // for a failed test; each round rolls back below
			// A replica's session fires no triggers.
			_, err = tx.Exec(ctx, `SET LOCAL session_replication_role = replica; `+corruption)
			require.NoError(t, err, corruption)
			breaches, err := invariant.Breaches(ctx, tx)
			require.NoError(t, err)
			require.NotEmpty(t, breaches, "%s: %s", invariant.Name, corruption)
			require.NoError(t, tx.Rollback(ctx))
		}
	}
	require.ElementsMatch(t, names, slices.Collect(maps.Keys(corruptions)), "each invariant needs a corruption")
}
