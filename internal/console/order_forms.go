package console

import (
	"context"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

// orderForm registers an action on an order.
func (s *server) orderForm(action string, needs access.Permission, describe func(context.Context, *postgres.Tx, orders.Order) (form, error)) {
	s.form("/orders/{id}/"+action, needs, func(ctx context.Context, tx *postgres.Tx, r *request) (form, error) {
		order, err := orders.Get(ctx, tx, named[id.Order](r))
		if err != nil {
			return form{}, err
		}
		owner, err := customers.Get(ctx, tx, order.Customer)
		if err != nil {
			return form{}, err
		}
		f, err := describe(ctx, tx, order)
		state := words(string(order.State))
		if order.Late != "" {
			state += ", then carried out: " + separators.Replace(string(order.Late))
		}
		f.Back, f.subject = pathOf(order.ID), string(order.ID)
		f.Facts = append([]fact{{"Order", order.Describe()}, {"Customer", owner.Name}, {"State", state}, {"Total", formatMoney(order.Total)}}, f.Facts...)
		return f, err
	})
}

type orderDecision func(context.Context, *postgres.Tx, access.Decision, id.Order) (orders.Order, error)

func (s *server) orderForms() {
	decide := func(action string, needs access.Permission, movesMoney bool, decision orderDecision, f form) {
		s.orderForm(action, needs, func(_ context.Context, _ *postgres.Tx, order orders.Order) (form, error) {
			f := f
			if movesMoney {
				f.wallet = order.Customer
			}
			f.do = func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				return onlyError(decision(ctx, tx, in.by, order.ID))
			}
			return f, nil
		})
	}
	rule := func(ruling orders.Ruling) orderDecision {
		return func(ctx context.Context, tx *postgres.Tx, by access.Decision, order id.Order) (orders.Order, error) {
			return s.Orders.Resolve(ctx, tx, by, order, orders.Resolution{Outcome: ruling})
		}
	}

	decide("reread", access.Correct, false, s.Orders.Reread, form{
		Title: "Read again", done: "The order will be read again in a moment. Reload to see what the supplier says.",
		About: "Asks the supplier about this order now, not at the next scheduled read. Money moves only if the answer settles it.",
	})
	decide("fail", access.Correct, true, rule(orders.RuleFailed), form{
		Title: "Fail and release", Danger: true, done: "The order failed and its hold was released.",
		About: "Do this only when the supplier has confirmed that nothing was bought. Reads go on for 30 days, in case it was.",
	})
	decide("charge", access.Correct, true, rule(orders.RuleCharge), form{
		Title: "Charge", done: "The customer was charged.",
		About: "The supplier carried this order out after it had failed here. The customer gets it and pays for it, as debt if the wallet is short.",
	})
	decide("write-off", access.Correct, true, rule(orders.RuleWriteOff), form{
		Title: "Write off", Danger: true, done: "The purchase was written off.",
		About: "The supplier carried this order out after it had failed here. You bear the cost; the customer gets it, if that is still possible, and pays nothing.",
	})
	decide("consent", access.Correct, false, s.Orders.Consent, form{
		Title: "Allow new attempts", done: "Automatic orders may try again.",
		About: "This order failed but may have reached the supplier, so automatic attempts have stopped. Allow them once you know that it bought nothing.",
	})
	decide("cancel", access.Sell, true, s.Orders.Cancel, form{
		Title: "Cancel order", Danger: true, done: "The order was cancelled.",
		About: "The order has not been sent. Cancelling it releases its hold.",
	})
	s.orderForm("fulfil", access.Correct, s.fulfilForm)
	s.orderForm("refund", access.Correct, refundForm)
}

func refundForm(ctx context.Context, tx *postgres.Tx, order orders.Order) (form, error) {
	refunds, err := orders.GetRefunds(ctx, tx, order.ID)
	return form{
		Title: "Refund", done: "The refund is in the wallet.", wallet: order.Customer,
		About:  "Gives money back to the wallet, with tax in proportion. The service stays as it is, and the supplier is not told.",
		Facts:  []fact{{"Left to refund", formatMoney(refunds.Refundable)}},
		Fields: withCorrection(field{Name: "amount", Label: "Amount in " + string(order.Currency), Value: refunds.Refundable.Text(), Hint: "Tax included."}),
		do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
			return blameCorrection(orders.Refund(ctx, tx, in.by, order.ID, wallet.Portion{Correction: in.correction(), Amount: new(in.get("amount"))}))
		},
	}, err
}

func (s *server) fulfilForm(_ context.Context, _ *postgres.Tx, order orders.Order) (form, error) {
	return form{
		Title: "Mark fulfilled", done: "The order was marked fulfilled.", wallet: order.Customer,
		About: "Do this only when the supplier has confirmed that it was carried out. The held money is taken, and the customer gets what was ordered.",
		Fields: []field{
			{Name: "resource_id", Label: "Supplier's id for it", Optional: true, Hint: "Later renewals and changes may need it."},
			{Name: "cost.amount", Label: "Supplier's charge", Hint: "If you know it.", Optional: true, Narrow: true},
			{Name: "cost.currency", Label: "Its currency", Optional: true, Narrow: true},
		},
		do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
			resolution := orders.Resolution{Outcome: orders.RuleFulfilled, ResourceID: in.get("resource_id"), Cost: in.cost("cost")}
			return onlyError(s.Orders.Resolve(ctx, tx, in.by, order.ID, resolution))
		},
	}, nil
}

// cost reads a pair of fields, or returns nil if the amount was left empty.
func (s *submission) cost(name string) *money.CostText {
	if s.get(name+".amount") == "" {
		return nil
	}
	return &money.CostText{Amount: s.get(name + ".amount"), Currency: s.get(name + ".currency")}
}
