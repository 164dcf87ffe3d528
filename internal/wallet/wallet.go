// Package wallet keeps customers' prepaid money in an append-only, double-entry
// ledger. All of it moves through a Book.
package wallet

import (
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet/internal/store"
)

// Wallet is one customer's money.
type Wallet struct {
	Customer   id.Customer    `json:"customer_id"`
	Currency   money.Currency `json:"currency"`
	Balance    money.Money    `json:"balance" doc:"Below zero is debt."`
	Held       money.Money    `json:"held" doc:"Reserved for orders that are still open."`
	Available  money.Money    `json:"available" doc:"Balance less held."`
	Frozen     bool           `json:"frozen" doc:"A frozen wallet takes money in, and spends none."`
	LowBalance *money.Money   `json:"low_balance_threshold,omitempty"`

	low      bool // the threshold was crossed and announced
	postedAt time.Time
}

func walletFromRow(row store.Wallet) Wallet {
	wallet := Wallet{
		Customer: row.CustomerID, Currency: row.Currency, Frozen: row.Frozen,
		Balance: money.New(row.Balance, row.Currency), Held: money.New(row.Held, row.Currency),
		Available: money.New(row.Balance.Sub(row.Held), row.Currency),
		low:       row.Low, postedAt: row.PostedAt,
	}
	if row.LowBalance.Valid {
		wallet.LowBalance = new(money.New(row.LowBalance.Decimal, row.Currency))
	}
	return wallet
}

// Afford refuses, with wallet_frozen or insufficient_funds, to spend amount. A
// wallet in debt cannot even take what is free.
func (w Wallet) Afford(amount money.Money) error {
	switch {
	case w.Frozen:
		return fault.Refused("wallet_frozen", "the customer's wallet is frozen")
	case w.Available.Cmp(amount) < 0:
		return fault.New(fault.KindUnfunded, "insufficient_funds", "this needs %s, and the wallet has %s available", amount, w.Available)
	}
	return nil
}

// Enrol stores new customers, each with an empty wallet.
func Enrol(ctx context.Context, tx *postgres.Tx, all []customers.Customer) error {
	if err := customers.Insert(ctx, tx, all); err != nil {
		return err
	}
	rows := store.WalletInsertParams{Now: tx.Now}
	for _, customer := range all {
		rows.CustomerIds = append(rows.CustomerIds, string(customer.ID))
		rows.Currencies = append(rows.Currencies, string(customer.Currency))
	}
	return store.New(tx).WalletInsert(ctx, rows)
}

// Get returns a customer's wallet.
func Get(ctx context.Context, q postgres.Querier, customer id.Customer) (Wallet, error) {
	row, err := store.New(q).WalletGet(ctx, customer)
	if err != nil {
		return Wallet{}, postgres.OrNotFound(err, "customer", customer)
	}
	return walletFromRow(row), nil
}
