// Package seed fills an empty database with a year of made-up business, for
// benchmarks and tests of whatever reads the books.
package seed

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

//go:embed seed.sql
var script string

// Two of the customers.
const (
	// Busiest has a tenth of the orders.
	Busiest id.Customer = "cus_00000000000000000000000000"
	// Typical has as many as the others.
	Typical id.Customer = "cus_00000000000000000000000003"
)

// Size is how much business to make. Orders come ten at a time to each customer
// in turn, so with fewer than about 11 for each, some customers have none.
type Size struct {
	Orders    int
	Customers int
}

// Fill writes the year that ends now, in UTC, for the suppliers "acme" and
// "globex". Every invariant holds afterwards, and the tables are vacuumed.
func Fill(ctx context.Context, db *postgres.DB, size Size) error {
	if size.Orders < 1 || size.Customers < 4 {
		return errors.New("seed: needs at least 1 order and 4 customers")
	}
	err := db.Tx(ctx, func(tx *postgres.Tx) error {
		var used bool
		if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM customers) OR EXISTS (SELECT FROM events)`).Scan(&used); err != nil {
			return err
		}
		if used {
			return errors.New("the database is not empty")
		}
		_, err := tx.Exec(ctx, `CREATE TEMPORARY TABLE size ON COMMIT DROP AS SELECT $1::int AS orders, $2::int AS customers, $3::timestamptz AS now`,
			size.Orders, size.Customers, tx.Now)
		if err == nil {
			_, err = tx.Exec(ctx, script)
		}
		return err
	})
	if err == nil {
		_, err = db.Exec(ctx, `VACUUM ANALYZE customers, wallets, products, prices, orders, order_steps, services, holds,
			ledger_transactions, ledger_entries, idempotency_keys, events, event_batches, discrepancies`)
	}
	if err != nil {
		return fmt.Errorf("seed: %w", err)
	}
	return nil
}
