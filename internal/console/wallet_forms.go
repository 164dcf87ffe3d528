package console

import (
	"cmp"
	"context"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

// walletForm registers an action on a customer's wallet. The balance is not
// among its facts: a busy customer's would make every page stale.
func (s *server) walletForm(action string, describe func(customers.Customer, *request) form) {
	s.form("/customers/{id}/"+action, access.Correct, func(ctx context.Context, tx *postgres.Tx, r *request) (form, error) {
		customer, err := customers.Get(ctx, tx, named[id.Customer](r))
		f := describe(customer, r)
		f.Back, f.subject = pathOf(customer.ID), string(customer.ID)
		f.Facts = []fact{{"Customer", customer.Name}, {"External id", customer.ExternalID}}
		return f, err
	})
}

var correctionFields = []field{
	{Name: "description", Label: "Text on the statement", Optional: true, Hint: "The customer may see this, but never the reason."},
	{Name: "reference", Label: "Reference", Optional: true, Hint: "Such as a ticket's number. A reference posts once, for ever."},
}

// withCorrection returns the given fields, and then those that correction reads.
func withCorrection(fields ...field) []field { return append(fields, correctionFields...) }

func (s *submission) correction() wallet.Correction {
	return wallet.Correction{Reference: cmp.Or(s.get("reference"), "console-"+s.get("token")), Description: s.get("description")}
}

// blameCorrection puts a correction's refusals beside the fields that caused them.
func blameCorrection[T any](_ T, err error) error {
	return blame(blame(err, "amount", "exceeds_charge", "exceeds_credit"), "reference", "reference_conflict")
}

func (s *server) walletForms() {
	s.walletForm("adjust", func(customer customers.Customer, _ *request) form {
		return form{
			Title: "Adjust balance", done: "The balance was adjusted.", wallet: customer.ID,
			About:  "Corrects the balance either way, with no tax. To give a charge back, refund it instead.",
			Fields: withCorrection(field{Name: "amount", Label: "Amount in " + string(customer.Currency), Hint: "5.00 adds money and -5.00 takes it, even into debt."}),
			do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				sum := wallet.Sum{Correction: in.correction(), Amount: in.get("amount"), Currency: string(customer.Currency)}
				return blameCorrection(wallet.Adjust(ctx, tx, in.by, customer.ID, sum))
			},
		}
	})

	type undo func(context.Context, *postgres.Tx, access.Decision, id.Customer, wallet.Undoing) (wallet.Transaction, error)
	undoing := func(action string, post undo, f form) {
		s.walletForm(action, func(customer customers.Customer, r *request) form {
			f := f
			f.wallet = customer.ID
			f.Fields = withCorrection(
				field{Name: "against", Label: "Reference of the statement line", Value: r.query("against")},
				field{Name: "amount", Label: "Amount in " + string(customer.Currency), Optional: true, Hint: "Tax included. Empty means all that is left."})
			f.do = func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				portion := wallet.Portion{Correction: in.correction(), Amount: in.optional("amount")}
				return blameCorrection(post(ctx, tx, in.by, customer.ID, wallet.Undoing{Against: in.get("against"), Portion: portion}))
			}
			return f
		})
	}
	undoing("refund", wallet.RefundCharge, form{
		Title: "Refund a charge", done: "The charge was refunded to the wallet.",
		About: "Gives some or all of a charge back to the wallet, with tax in proportion.",
	})
	undoing("reverse", wallet.Reverse, form{
		Title: "Reverse a payment", Danger: true, done: "The payment was reversed.",
		About: "Takes some or all of a payment out of the wallet, even into debt, as when the bank has recalled it. No money is sent anywhere.",
	})

	freezing := func(action string, frozen bool, f form) {
		s.walletForm(action, func(customer customers.Customer, _ *request) form {
			f := f
			f.do = func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				return onlyError(wallet.SetFrozen(ctx, tx, in.by, customer.ID, frozen))
			}
			return f
		})
	}
	freezing("freeze", true, form{
		Title: "Freeze wallet", Danger: true, done: "The wallet is frozen.",
		About: "No money moves. The wallet will take money in but spend none, renewals included. Orders that already hold money go on.",
	})
	freezing("unfreeze", false, form{Title: "Unfreeze wallet", done: "The wallet may spend again.", About: "No money moves. The wallet may spend again."})
}
