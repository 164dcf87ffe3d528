package wallet

import (
	"cmp"
	"context"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// NewCredit is money that was received elsewhere.
type NewCredit struct {
	Amount      string `json:"amount" example:"50.00"`
	Currency    string `json:"currency" doc:"Must be the wallet's." example:"EUR"`
	Reference   string `json:"reference" doc:"The payment's own id. It credits once, for ever, across all customers."`
	Description string `json:"description,omitempty" maxLength:"200" doc:"For the statement."`
}

// Receive credits a wallet, once for each reference. A repeat returns the first
// credit, and one that differs from it is refused with reference_conflict.
func Receive(ctx context.Context, tx *postgres.Tx, by access.Actor, customer id.Customer, credit NewCredit) (Transaction, error) {
	reference, err := parseReference("reference", credit.Reference)
	if err != nil {
		return Transaction{}, err
	}
	book, err := Lock(ctx, tx, customer)
	if err != nil {
		return Transaction{}, err
	}
	amount, err := book.Wallet(customer).parse(credit.Amount, credit.Currency, money.ParsePositive)
	if err != nil {
		return Transaction{}, err
	}
	return book.postOnce(ctx, access.Decision{Actor: by, Reason: amount.String() + ", " + reference}, Posting{
		Customer: customer, Kind: Credit, Reference: reference, Amount: amount,
		Description: cmp.Or(credit.Description, "Payment received"),
	}, nil)
}

// parse reads an amount that must be in the wallet's currency.
func (w Wallet) parse(amount, currency string, read func(field, text string, in money.Currency) (money.Money, error)) (money.Money, error) {
	if err := w.CheckCurrency(currency); err != nil {
		return money.Money{}, err
	}
	return read("amount", amount, w.Currency)
}

// CheckCurrency refuses a currency that is not the wallet's.
func (w Wallet) CheckCurrency(code string) error {
	currency, err := money.ParseCurrency("currency", code)
	if err == nil && currency != w.Currency {
		return fault.Invalid("currency", "the wallet is in %s, not %s", w.Currency, currency)
	}
	return err
}
