package wallet

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

func parseReference(field, text string) (string, error) {
	// Spaces around a pasted reference must not make it a second payment.
	reference := strings.TrimSpace(text)
	if reference == "" || utf8.RuneCountInString(reference) > 200 {
		return "", fault.Invalid(field, "must be 1 to 200 characters")
	}
	return reference, nil
}

// postOnce records and audits what someone asked for, and saves the Book. A
// repeat of the kind and reference gets the first transaction instead.
//
// admit, if there is one, may refuse a new posting or fill in the rest of it. A
// repeat never reaches it, since the first may have used up what it checks.
func (b *Book) postOnce(ctx context.Context, by access.Decision, asked Posting, admit func(*Posting) error) (Transaction, error) {
	conflict := fault.Refused("reference_conflict", "reference %q already names a different %s: another amount, customer or subject", asked.Reference, asked.Kind)
	earlier, err := ByReference(ctx, b.tx, asked.Kind, asked.Reference)
	if err != nil {
		return Transaction{}, err
	}
	if first, repeat := earlier[asked.Reference]; repeat {
		if !first.answers(asked) {
			return Transaction{}, conflict
		}
		return first, nil
	}

	if admit != nil {
		if err := admit(&asked); err != nil {
			return Transaction{}, err
		}
	}
	posted := b.Post(asked)
	switch err := b.Save(ctx); {
	case postgres.Violates(err, "ledger_reference"): // another customer's got there first
		return Transaction{}, conflict
	case err != nil:
		return Transaction{}, err
	}
	return *posted, access.Audit(ctx, b.tx, by, "wallet."+string(asked.Kind), asked.Customer)
}

// answers reports whether t is what was asked for. No amount asks for whatever was left.
func (t Transaction) answers(asked Posting) bool {
	if t.Customer != asked.Customer || t.Against != asked.Against {
		return false
	}
	amount := t.Amount
	if t.Kind == Charge { // asked for net, and the tax rate may have changed since
		amount = amount.Sub(t.Tax)
	}
	return asked.Amount.IsZero() || amount.Cmp(asked.Amount) == 0
}
