package wallet

import (
	"context"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet/internal/store"
)

// SetFrozen freezes or unfreezes a wallet. Doing so again changes nothing, and
// orders that already hold money go on.
func SetFrozen(ctx context.Context, tx *postgres.Tx, by access.Decision, customer id.Customer, frozen bool) (Wallet, error) {
	if err := by.RequireReason(); err != nil {
		return Wallet{}, err
	}
	book, err := Lock(ctx, tx, customer)
	if err != nil {
		return Wallet{}, err
	}
	wallet := book.Wallet(customer)
	if wallet.Frozen == frozen {
		return wallet, nil
	}
	wallet.Frozen = frozen
	if err := store.New(tx).WalletSetFrozen(ctx, store.WalletSetFrozenParams{CustomerID: customer, Frozen: frozen}); err != nil {
		return Wallet{}, err
	}
	action, event := "wallet.unfreeze", unfrozenEvent
	if frozen {
		action, event = "wallet.freeze", frozenEvent
	}
	if err := access.Audit(ctx, tx, by, action, customer); err != nil {
		return Wallet{}, err
	}
	return wallet, events.Record(ctx, tx, event.With(wallet))
}

// SetThreshold sets the available balance below which wallet.low_balance is
// announced, or with nil removes it. A wallet that this puts below the threshold
// is announced at once.
func SetThreshold(ctx context.Context, tx *postgres.Tx, by access.Actor, customer id.Customer, amount *string) (Wallet, error) {
	book, err := Lock(ctx, tx, customer)
	if err != nil {
		return Wallet{}, err
	}
	wallet := book.wallets[customer]
	wallet.LowBalance = nil
	row, decision := store.WalletSetThresholdParams{CustomerID: customer}, access.Decision{Actor: by, Reason: "none"}
	if amount != nil {
		threshold, err := money.ParsePositive("amount", *amount, wallet.Currency)
		if err != nil {
			return Wallet{}, err
		}
		wallet.LowBalance, row.LowBalance, decision.Reason = &threshold, decimal.NewNullDecimal(threshold.Amount), threshold.String()
	}
	if err := store.New(tx).WalletSetThreshold(ctx, row); err != nil {
		return Wallet{}, err
	}
	if err := access.Audit(ctx, tx, decision, "wallet.threshold", customer); err != nil {
		return Wallet{}, err
	}
	book.move(customer, money.Money{}, money.Money{}) // judges the balance against the new threshold
	return *wallet, book.Save(ctx)
}
