package console

import (
	"context"
	"slices"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

type topUpPage struct {
	payments.TopUp
	Owner customers.Customer
}

// Refunding reports whether one of its refunds is pending.
func (p topUpPage) Refunding() bool {
	return slices.ContainsFunc(p.Refunds, func(refund payments.TopUpRefund) bool { return refund.State == payments.RefundPending })
}

func ownerOfTopUp(topUp payments.TopUp) id.Customer { return topUp.Customer }

func (s *server) loadTopUp(ctx context.Context, tx *postgres.Tx, r *request) (p topUpPage, err error) {
	if p.TopUp, err = s.Payments.Get(ctx, tx, named[payments.TopUpID](r)); err != nil {
		return p, err
	}
	p.Owner, err = customers.Get(ctx, tx, p.Customer)
	return p, err
}

func (s *server) topUpPages() {
	s.page("/top-ups", access.Read, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		list, err := s.Payments.List(ctx, tx, payments.Filter{Customer: id.Customer(r.query("customer"))}, r.page())
		if err != nil {
			return view{}, err
		}
		shown, err := withOwners(ctx, tx, list, ownerOfTopUp)
		return show("top-ups", "Top-ups", shown), err
	})
	s.page("/top-ups/{id}", access.Read, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		p, err := s.loadTopUp(ctx, tx, r)
		return show("top-up", "Top-up of "+formatMoney(p.Amount), p), err
	})

	s.topUpForm("reread", func(p topUpPage) form {
		return form{
			Title: "Read again", done: "The gateway will be asked in a moment.", About: "Money moves only if the gateway reports something new.",
			do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				return onlyError(s.Payments.Reread(ctx, tx, in.by, p.ID))
			},
		}
	})
	s.topUpForm("refund", func(p topUpPage) form {
		return form{
			Title: "Refund to source", Danger: true, done: "The refund is on its way to the gateway.", wallet: p.Customer,
			About:  "Sends unspent money back to where it came from. It is held now, and leaves the wallet when the gateway confirms.",
			Fields: []field{{Name: "amount", Label: "Amount in " + string(p.Currency), Optional: true, Hint: "Empty means all that is left of this top-up."}},
			do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				return blameCorrection(s.Payments.Refund(ctx, tx, in.by, p.ID, in.optional("amount")))
			},
		}
	})
	s.topUpForm("resolve", func(p topUpPage) form {
		title := "Resolve top-up"
		if p.Refunding() {
			title = "Resolve refund"
		}
		return form{
			Title: title, done: "It was resolved.", wallet: p.Customer,
			About: "Say what the gateway's own dashboard shows. Whatever the gateway reports later is still applied.",
			Fields: []field{
				{Name: "outcome", Label: "Outcome", Choices: choices("failed", "succeeded")},
				{Name: "gateway_id", Label: "Gateway's id for it", Optional: true, Hint: "Needed if it succeeded, so that a late notice does not count again."},
			},
			do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				return onlyError(s.Payments.Resolve(ctx, tx, in.by, p.ID, payments.Ruling{Outcome: in.get("outcome"), GatewayID: in.get("gateway_id")}))
			},
		}
	})
}

func (s *server) topUpForm(action string, describe func(topUpPage) form) {
	s.form("/top-ups/{id}/"+action, access.Correct, func(ctx context.Context, tx *postgres.Tx, r *request) (form, error) {
		p, err := s.loadTopUp(ctx, tx, r)
		f := describe(p)
		f.Back, f.subject = pathOf(p.ID), string(p.ID)
		f.Facts = []fact{{"Top-up", formatMoney(p.Amount) + " through " + p.Gateway}, {"Customer", p.Owner.Name}, {"State", words(string(p.State))}}
		for _, refund := range p.Refunds {
			f.Facts = append(f.Facts, fact{"Refund", formatMoney(refund.Amount) + ", " + string(refund.State)})
		}
		return f, err
	})
}
