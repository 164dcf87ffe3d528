package wallet

import (
	"cmp"
	"context"
	"strings"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// Correction is what every manual movement of money states.
type Correction struct {
	Reference   string `json:"reference" doc:"Your own id for this, such as a ticket's or a dispute's. It posts once, for ever: a repeat gets the first transaction."`
	Description string `json:"description,omitempty" maxLength:"200" doc:"For the customer's statement, which never shows the reason."`
}

// begin checks a correction, locks its wallet, and starts its posting.
func (c Correction) begin(ctx context.Context, tx *postgres.Tx, by access.Decision, customer id.Customer, kind Kind, description string) (*Book, Posting, error) {
	reference, err := parseReference("reference", c.Reference)
	if err = cmp.Or(by.RequireReason(), err); err != nil {
		return nil, Posting{}, err
	}
	// It could take the place of an order's debit, which would then never settle.
	if prefix := id.Order("").Prefix() + "_"; strings.HasPrefix(reference, prefix) {
		return nil, Posting{}, fault.Invalid("reference", "must not begin with %s, which is kept for orders", prefix)
	}
	book, err := Lock(ctx, tx, customer)
	return book, Posting{Customer: customer, Kind: kind, Reference: reference, Description: cmp.Or(c.Description, description)}, err
}

// Portion is some or all of what is left of a credit or a charge.
type Portion struct {
	Correction
	Amount *string `json:"amount,omitempty" doc:"Tax included. All that is left if left out." example:"10.00"`
}

func (p Portion) parse(in money.Currency) (money.Money, error) {
	if p.Amount == nil {
		return money.Zero(in), nil
	}
	return money.ParsePositive("amount", *p.Amount, in)
}

// Undoing is a Portion of the transaction that it names.
type Undoing struct {
	Against string `json:"against" minLength:"1" maxLength:"200" doc:"The reference of the credit or charge."`
	Portion
}

// Reverse takes a credit back, as a chargeback does, even into debt. More than
// is left of it is refused with exceeds_credit.
func Reverse(ctx context.Context, tx *postgres.Tx, by access.Decision, customer id.Customer, reversal Undoing) (Transaction, error) {
	book, asked, err := reversal.begin(ctx, tx, by, customer, Chargeback, "Payment reversed")
	if err != nil {
		return Transaction{}, err
	}
	amount, err := reversal.parse(book.Wallet(customer).Currency)
	if err != nil {
		return Transaction{}, err
	}
	asked.Against, asked.Amount = strings.TrimSpace(reversal.Against), amount.Neg()
	return book.postOnce(ctx, by, asked, func(posting *Posting) error {
		_, taken, err := draw(ctx, tx, customer, Credit, posting.Against, amount)
		posting.Amount = taken.Neg()
		return err
	})
}

// Reinstate undoes the reversal that has the correction's reference, as when a dispute is won.
func Reinstate(ctx context.Context, tx *postgres.Tx, by access.Decision, customer id.Customer, correction Correction) (Transaction, error) {
	book, asked, err := correction.begin(ctx, tx, by, customer, Reinstatement, "Payment reinstated")
	if err != nil {
		return Transaction{}, err
	}
	found, err := ByReference(ctx, tx, Chargeback, asked.Reference)
	if err != nil {
		return Transaction{}, err
	}
	reversal := found[asked.Reference]
	if reversal.Customer != customer {
		return Transaction{}, fault.Invalid("reference", "the customer has no reversal with the reference %q", asked.Reference)
	}
	asked.Against, asked.Amount = reversal.Against, reversal.Amount.Neg()
	return book.postOnce(ctx, by, asked, nil)
}

// RefundCharge gives a charge back to the wallet, with tax in proportion. More
// than is left of it is refused with exceeds_charge.
func RefundCharge(ctx context.Context, tx *postgres.Tx, by access.Decision, customer id.Customer, refund Undoing) (Transaction, error) {
	book, asked, err := refund.begin(ctx, tx, by, customer, Refund, "")
	if err != nil {
		return Transaction{}, err
	}
	asked.Against = strings.TrimSpace(refund.Against)
	if asked.Amount, err = refund.parse(book.Wallet(customer).Currency); err != nil {
		return Transaction{}, err
	}
	return book.postOnce(ctx, by, asked, func(posting *Posting) error {
		left, total, err := draw(ctx, tx, customer, Charge, asked.Against, asked.Amount)
		if err == nil {
			*posting = left.refundOfTotal(total, asked.Reference, cmp.Or(asked.Description, "Refund: "+left.Of.Description))
		}
		return err
	})
}

// Sum is a Correction of a stated amount.
type Sum struct {
	Correction
	Amount   string `json:"amount" example:"10.00"`
	Currency string `json:"currency" doc:"Must be the wallet's." example:"EUR"`
}

// NewPayout is unspent money that was returned to the customer elsewhere.
type NewPayout struct {
	Sum
	Against string `json:"against,omitempty" maxLength:"200" doc:"The reference of the credit that is being returned, if it is one in particular."`
}

// PayOut records a payout, if the wallet can Afford it.
func PayOut(ctx context.Context, tx *postgres.Tx, by access.Decision, customer id.Customer, payout NewPayout) (Transaction, error) {
	book, asked, err := payout.begin(ctx, tx, by, customer, Payout, "Paid out")
	if err != nil {
		return Transaction{}, err
	}
	amount, err := book.Wallet(customer).parse(payout.Amount, payout.Currency, money.ParsePositive)
	if err != nil {
		return Transaction{}, err
	}
	asked.Against, asked.Amount = strings.TrimSpace(payout.Against), amount.Neg()
	return book.postOnce(ctx, by, asked, func(*Posting) (err error) {
		if asked.Against != "" {
			_, _, err = draw(ctx, tx, customer, Credit, asked.Against, amount)
		}
		return cmp.Or(err, book.Wallet(customer).Afford(amount))
	})
}

// ChargeOnce takes a net amount and its tax for something that is not an order,
// if the wallet can Afford it.
func ChargeOnce(ctx context.Context, tx *postgres.Tx, by access.Decision, customer id.Customer, charge Sum) (Transaction, error) {
	book, asked, err := charge.begin(ctx, tx, by, customer, Charge, "One-off charge")
	if err != nil {
		return Transaction{}, err
	}
	net, err := book.Wallet(customer).parse(charge.Amount, charge.Currency, money.ParsePositive)
	if err != nil {
		return Transaction{}, err
	}
	asked.Amount = net.Neg()
	return book.postOnce(ctx, by, asked, func(posting *Posting) error {
		payer, err := customers.Get(ctx, tx, customer)
		if err != nil {
			return err
		}
		tax := payer.Tax(net)
		posting.Amount, posting.Tax = net.Add(tax).Neg(), tax.Neg()
		return book.Wallet(customer).Afford(net.Add(tax))
	})
}

// Adjust corrects a balance either way, with no tax. It may leave debt, and a
// frozen wallet does not stop it.
func Adjust(ctx context.Context, tx *postgres.Tx, by access.Decision, customer id.Customer, adjustment Sum) (Transaction, error) {
	book, asked, err := adjustment.begin(ctx, tx, by, customer, Adjustment, "Adjustment")
	if err != nil {
		return Transaction{}, err
	}
	if asked.Amount, err = book.Wallet(customer).parse(adjustment.Amount, adjustment.Currency, money.Parse); err != nil {
		return Transaction{}, err
	}
	if asked.Amount.IsZero() {
		return Transaction{}, fault.Invalid("amount", "must not be zero")
	}
	return book.postOnce(ctx, by, asked, nil)
}
