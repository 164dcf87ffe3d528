package wallet

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

var creditedEvent = events.Define[Transaction]("wallet.credited", "Money was received into a wallet.")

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
	// Spaces around a pasted reference must not make it a second payment.
	reference := strings.TrimSpace(credit.Reference)
	if reference == "" || utf8.RuneCountInString(reference) > 200 {
		return Transaction{}, fault.Invalid("reference", "must be 1 to 200 characters")
	}
	book, err := Lock(ctx, tx, customer)
	if err != nil {
		return Transaction{}, err
	}
	if err := book.Wallet(customer).CheckCurrency(credit.Currency); err != nil {
		return Transaction{}, err
	}
	amount, err := money.ParsePositive("amount", credit.Amount, book.Wallet(customer).Currency)
	if err != nil {
		return Transaction{}, err
	}

	conflict := fault.Refused("reference_conflict", "reference %q has already credited another amount or another customer", reference)
	earlier, err := ByReference(ctx, tx, Credit, reference)
	if err != nil {
		return Transaction{}, err
	}
	if first, repeat := earlier[reference]; repeat {
		if first.Customer != customer || first.Amount.Cmp(amount) != 0 {
			return Transaction{}, conflict
		}
		return first, nil
	}

	posted := book.Post(Posting{
		Customer: customer, Kind: Credit, Reference: reference, Amount: amount,
		Description: cmp.Or(credit.Description, "Payment received"),
	})
	switch err := book.Save(ctx); {
	case postgres.Violates(err, "ledger_reference"): // another customer's credit got there first
		return Transaction{}, conflict
	case err != nil:
		return Transaction{}, err
	}
	if err := access.Audit(ctx, tx, access.Decision{Actor: by, Reason: amount.String() + ", " + reference}, "wallet.credit", customer); err != nil {
		return Transaction{}, err
	}
	return *posted, events.Record(ctx, tx, creditedEvent.With(*posted))
}

// CheckCurrency refuses a currency that is not the wallet's.
func (w Wallet) CheckCurrency(code string) error {
	currency, err := money.ParseCurrency("currency", code)
	if err == nil && currency != w.Currency {
		return fault.Invalid("currency", "the wallet is in %s, not %s", w.Currency, currency)
	}
	return err
}
