package httpapi

import (
	"context"
	"net/http"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

// The bodies of the corrections.
type (
	// UndoingWithReason is the body of a reversal, or of a one-off charge's refund.
	UndoingWithReason struct {
		wallet.Undoing
		Reason
	}
	// PortionWithReason is the body of an order's refund.
	PortionWithReason struct {
		wallet.Portion
		Reason
	}
	// CorrectionWithReason is the body of a reinstatement.
	CorrectionWithReason struct {
		wallet.Correction
		Reason
	}
	// PayoutWithReason is the body of a payout.
	PayoutWithReason struct {
		wallet.NewPayout
		Reason
	}
	// SumWithReason is the body of a one-off charge or an adjustment.
	SumWithReason struct {
		wallet.Sum
		Reason
	}
)

// Threshold is the body that sets a low-balance threshold.
type Threshold struct {
	Amount *string `json:"amount" doc:"In the wallet's currency. Null removes the threshold." example:"20.00"`
}

// correction describes a route that moves money on a person's word.
func correction(path, operation, summary string) route {
	return route{path: path, id: operation, summary: summary, needs: access.Correct, status: http.StatusCreated, movesMoney: true}
}

func (s *server) correctionRoutes() {
	write(s, correction("/v1/orders/{id}/refunds", "refundOrder", "Give some or all of an order's charge back to the wallet"),
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Order, PortionWithReason]) (wallet.Transaction, error) {
			return orders.Refund(ctx, tx, caller.Because(in.Body.Reason.Reason), in.ID, in.Body.Portion)
		})

	read(s, route{path: "/v1/orders/{id}/refunds", id: "getRefunds", summary: "Read how much of an order has been given back"},
		func(ctx context.Context, in *byID[id.Order]) (orders.Refunds, error) {
			return orders.GetRefunds(ctx, s.DB, in.ID)
		})

	write(s, correction("/v1/customers/{id}/reversals", "reverseCredit", "Take back some or all of a credit, even into debt"),
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Customer, UndoingWithReason]) (wallet.Transaction, error) {
			return wallet.Reverse(ctx, tx, caller.Because(in.Body.Reason.Reason), in.ID, in.Body.Undoing)
		})

	write(s, correction("/v1/customers/{id}/reinstatements", "reinstateCredit", "Undo the reversal that has this reference"),
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Customer, CorrectionWithReason]) (wallet.Transaction, error) {
			return wallet.Reinstate(ctx, tx, caller.Because(in.Body.Reason.Reason), in.ID, in.Body.Correction)
		})

	write(s, correction("/v1/customers/{id}/payouts", "createPayout", "Record unspent money that was returned to the customer elsewhere"),
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Customer, PayoutWithReason]) (wallet.Transaction, error) {
			return wallet.PayOut(ctx, tx, caller.Because(in.Body.Reason.Reason), in.ID, in.Body.NewPayout)
		})

	write(s, correction("/v1/customers/{id}/charges", "createCharge", "Charge a net amount, plus tax, for something that is not an order"),
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Customer, SumWithReason]) (wallet.Transaction, error) {
			return wallet.ChargeOnce(ctx, tx, caller.Because(in.Body.Reason.Reason), in.ID, in.Body.Sum)
		})

	write(s, correction("/v1/customers/{id}/refunds", "refundCharge", "Give back some or all of a one-off charge"),
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Customer, UndoingWithReason]) (wallet.Transaction, error) {
			return wallet.RefundCharge(ctx, tx, caller.Because(in.Body.Reason.Reason), in.ID, in.Body.Undoing)
		})

	write(s, correction("/v1/customers/{id}/adjustments", "createAdjustment", "Correct the balance by a positive or negative amount"),
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Customer, SumWithReason]) (wallet.Transaction, error) {
			return wallet.Adjust(ctx, tx, caller.Because(in.Body.Reason.Reason), in.ID, in.Body.Sum)
		})

	write(s, route{path: "/v1/customers/{id}/wallet/freeze", id: "freezeWallet", summary: "Stop a wallet from spending", needs: access.Correct},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Customer, Reason]) (wallet.Wallet, error) {
			return wallet.SetFrozen(ctx, tx, caller.Because(in.Body.Reason), in.ID, true)
		})

	write(s, route{path: "/v1/customers/{id}/wallet/unfreeze", id: "unfreezeWallet", summary: "Let a frozen wallet spend again", needs: access.Correct},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Customer, Reason]) (wallet.Wallet, error) {
			return wallet.SetFrozen(ctx, tx, caller.Because(in.Body.Reason), in.ID, false)
		})

	write(s, route{method: http.MethodPut, path: "/v1/customers/{id}/wallet/threshold", id: "setThreshold", summary: "Set or remove the low-balance threshold", needs: access.Credit},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Customer, Threshold]) (wallet.Wallet, error) {
			return wallet.SetThreshold(ctx, tx, caller.Actor, in.ID, in.Body.Amount)
		})
}
