package wallet

import (
	"context"
	"fmt"

	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet/internal/store"
)

// Book is a set of locked wallets. Its methods work in memory, each against the
// running balance that the one before left, and Save writes it all with a few
// statements, however many orders it is for.
type Book struct {
	tx      *postgres.Tx
	wallets map[id.Customer]*Wallet

	changed      map[id.Customer]*Wallet
	placed       store.HoldInsertParams
	resolved     store.HoldResolveParams
	transactions []*Transaction
	announce     []events.Draft
}

// Lock opens a Book on the customers' wallets. They are locked in id order, and
// after every other row that the transaction locks.
func Lock(ctx context.Context, tx *postgres.Tx, customers ...id.Customer) (*Book, error) {
	rows, err := store.New(tx).WalletLock(ctx, id.Strings(customers))
	if err != nil {
		return nil, fmt.Errorf("lock wallets: %w", err)
	}
	book := &Book{tx: tx, wallets: make(map[id.Customer]*Wallet, len(rows)), changed: map[id.Customer]*Wallet{}}
	for _, row := range rows {
		book.wallets[row.CustomerID] = new(walletFromRow(row))
	}
	for _, customer := range customers {
		if book.wallets[customer] == nil {
			return nil, fault.NotFound("customer", customer)
		}
	}
	return book, nil
}

// Wallet returns one of the wallets as it now stands.
func (b *Book) Wallet(customer id.Customer) Wallet { return *b.wallets[customer] }

// Hold reserves amount under a reference, if the wallet can Afford it. Nothing
// is recorded for a zero amount, here or when it is captured or released.
func (b *Book) Hold(customer id.Customer, reference string, amount money.Money) error {
	if err := b.wallets[customer].Afford(amount); err != nil || amount.IsZero() {
		return err
	}
	b.move(customer, money.Money{}, amount)
	b.placed.Refs = append(b.placed.Refs, reference)
	b.placed.CustomerIds = append(b.placed.CustomerIds, string(customer))
	b.placed.Amounts = append(b.placed.Amounts, amount.Amount)
	return nil
}

// Release gives a hold back.
func (b *Book) Release(customer id.Customer, reference string, amount money.Money) {
	b.resolve(customer, reference, amount, "released", money.Money{})
}

// Capture turns the hold under the posting's reference into that debit.
func (b *Book) Capture(debit Posting) *Transaction {
	b.resolve(debit.Customer, debit.Reference, debit.Amount.Neg(), "captured", debit.Amount)
	return b.record(debit)
}

// Post records a movement with no hold. It may leave the wallet in debt, so to
// spend, ask Afford first. The result has its ID once the Book is saved.
func (b *Book) Post(posting Posting) *Transaction {
	b.move(posting.Customer, posting.Amount, money.Money{})
	return b.record(posting)
}

func (b *Book) resolve(customer id.Customer, reference string, amount money.Money, state string, debit money.Money) {
	if amount.IsZero() {
		return
	}
	b.move(customer, debit, amount.Neg())
	b.resolved.Refs = append(b.resolved.Refs, reference)
	b.resolved.CustomerIds = append(b.resolved.CustomerIds, string(customer))
	b.resolved.Amounts = append(b.resolved.Amounts, amount.Amount)
	b.resolved.States = append(b.resolved.States, state)
}

func (b *Book) move(customer id.Customer, balance, held money.Money) {
	wallet := b.wallets[customer]
	wallet.Balance, wallet.Held = wallet.Balance.Add(balance), wallet.Held.Add(held)
	wallet.Available = wallet.Balance.Sub(wallet.Held)
	b.changed[customer] = wallet

	wasLow := wallet.low
	wallet.low = wallet.LowBalance != nil && wallet.Available.Cmp(*wallet.LowBalance) < 0
	if wallet.low && !wasLow {
		b.announce = append(b.announce, lowBalanceEvent.With(*wallet))
	}
}

func (b *Book) record(posting Posting) *Transaction {
	wallet := b.wallets[posting.Customer]
	// Instances' clocks differ, and a statement must not run backwards.
	if b.tx.Now.After(wallet.postedAt) {
		wallet.postedAt = b.tx.Now
	}
	none := money.Zero(wallet.Currency)
	posting.Amount, posting.Tax = none.Add(posting.Amount), none.Add(posting.Tax)
	transaction := &Transaction{Posting: posting, Currency: wallet.Currency, Balance: wallet.Balance, PostedAt: wallet.postedAt}
	if !posting.Amount.IsZero() || posting.Cost != nil && !posting.Cost.IsZero() {
		b.transactions = append(b.transactions, transaction)
		b.changed[posting.Customer] = wallet
	}
	return transaction
}

// Save writes what was done, and its events. The Book is not used afterwards.
func (b *Book) Save(ctx context.Context) error {
	if len(b.changed) == 0 {
		return nil
	}
	queries := store.New(b.tx)
	if err := b.saveHolds(ctx, queries); err != nil {
		return err
	}
	if err := b.saveLedger(ctx, queries); err != nil {
		return err
	}
	var rows store.WalletUpdateParams
	for customer, wallet := range b.changed {
		rows.CustomerIds = append(rows.CustomerIds, string(customer))
		rows.Balances = append(rows.Balances, wallet.Balance.Amount)
		rows.Held = append(rows.Held, wallet.Held.Amount)
		rows.Low = append(rows.Low, wallet.low)
		rows.PostedAt = append(rows.PostedAt, wallet.postedAt)
	}
	if err := queries.WalletUpdate(ctx, rows); err != nil {
		return fmt.Errorf("update wallets: %w", err)
	}
	var moved []events.Draft
	for _, t := range b.transactions {
		if event, announced := t.event(); announced {
			moved = append(moved, event)
		}
	}
	return events.Record(ctx, b.tx, append(moved, b.announce...)...)
}

func (b *Book) saveHolds(ctx context.Context, queries *store.Queries) error {
	b.placed.Now, b.resolved.Now = b.tx.Now, b.tx.Now
	if len(b.placed.Refs) > 0 {
		if err := queries.HoldInsert(ctx, b.placed); err != nil {
			return fmt.Errorf("place holds: %w", err)
		}
	}
	if len(b.resolved.Refs) == 0 {
		return nil
	}
	count, err := queries.HoldResolve(ctx, b.resolved)
	if err != nil {
		return fmt.Errorf("resolve holds: %w", err)
	}
	if int(count) != len(b.resolved.Refs) {
		return fmt.Errorf("resolve holds: only %d of %v are open for the stated amount", count, b.resolved.Refs)
	}
	return nil
}

func (b *Book) saveLedger(ctx context.Context, queries *store.Queries) error {
	if len(b.transactions) == 0 {
		return nil
	}
	var rows store.TransactionInsertParams
	for _, t := range b.transactions {
		if !t.Amount.Fits() || !t.Tax.Fits() {
			return fmt.Errorf("post %s %s: %s is finer than its currency", t.Kind, t.Reference, t.Amount)
		}
		rows.CustomerIds = append(rows.CustomerIds, string(t.Customer))
		rows.Kinds = append(rows.Kinds, string(t.Kind))
		rows.Refs = append(rows.Refs, t.Reference)
		rows.Against = append(rows.Against, t.Against)
		rows.OrderIds = append(rows.OrderIds, string(t.Order))
		rows.Descriptions = append(rows.Descriptions, t.Description)
		rows.Currencies = append(rows.Currencies, string(t.Currency))
		rows.Amounts = append(rows.Amounts, t.Amount.Amount)
		rows.Taxes = append(rows.Taxes, t.Tax.Amount)
		rows.Balances = append(rows.Balances, t.Balance.Amount)
		rows.PostedAt = append(rows.PostedAt, t.PostedAt)
	}
	posted, err := queries.TransactionInsert(ctx, rows)
	if err != nil {
		return fmt.Errorf("post to the ledger: %w", err)
	}

	var entries store.EntryInsertParams
	for i, t := range b.transactions {
		t.ID, t.PostedAt = transactionID(posted[i].ID), posted[i].PostedAt
		for _, side := range t.entries() {
			if side.amount.IsZero() {
				continue
			}
			entries.TransactionIds = append(entries.TransactionIds, posted[i].ID)
			entries.Accounts = append(entries.Accounts, string(side.account))
			entries.Currencies = append(entries.Currencies, string(side.amount.Currency))
			entries.Amounts = append(entries.Amounts, side.amount.Amount)
		}
	}
	if err := queries.EntryInsert(ctx, entries); err != nil {
		return fmt.Errorf("post ledger entries: %w", err)
	}
	return nil
}
