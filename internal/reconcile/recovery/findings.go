package recovery

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/inventory"
	"github.com/holdfast/holdfast/internal/upstream"
)

// The kinds of discrepancy that a check raises, besides those of package inventory.
const (
	LostOrder   discrepancies.Kind = "recovery_order"
	LostCharge  discrepancies.Kind = "recovery_charge"
	LostPayment discrepancies.Kind = "recovery_payment"
	Unlisted    discrepancies.Kind = "recovery_unlisted"
)

var (
	ownKinds       = []discrepancies.Kind{LostOrder, LostCharge, LostPayment, Unlisted}
	inventoryKinds = []discrepancies.Kind{inventory.Unknown, inventory.ExpiryDiffers, inventory.SeatsDiffer, inventory.Missing}
)

// text makes an upstream's words safe to store.
func text[T ~string](words T) string { return postgres.Text(string(words), 300) }

// orderFinding's evidence has the same names as an inventory's, so that either can be adopted.
func orderFinding(supplier string, past upstream.PastOrder) discrepancies.Finding {
	at := past.At.UTC().Format(time.RFC3339)
	f := discrepancies.Finding{
		Topic:    discrepancies.Topic{Kind: LostOrder, Subject: supplier + " " + text(cmp.Or(string(past.Reference), past.SupplierOrderID, past.Name+" "+at))},
		Upstream: supplier,
		Summary:  fmt.Sprintf("%s took an order that the backup lacks: %s of %s, at %s.", supplier, text(past.Action), text(past.Name), at),
		NextStep: "Adopt it for its customer with `api recover adopt`. If it is only resolved, a repeat of its request is sent to the supplier again.",
		Evidence: map[string]string{
			"name": text(past.Name), "action": text(past.Action), "outcome": string(past.Outcome),
			"reference": text(past.Reference), "supplier_order_id": text(past.SupplierOrderID),
		},
	}
	if past.Cost != nil {
		f.AtRisk = past.Cost.Money
	}
	if held := past.Resource; held != nil {
		f.Evidence["resource_id"], f.Evidence["seats_there"] = text(held.ID), strconv.Itoa(held.Quantity)
		if !held.ExpiresAt.IsZero() {
			f.Evidence["expires_at"] = held.ExpiresAt.UTC().Format(time.RFC3339)
		}
	}
	return f
}

func chargeFinding(supplier string, charge upstream.Charge) discrepancies.Finding {
	return discrepancies.Finding{
		Topic:    discrepancies.Topic{Kind: LostCharge, Subject: supplier + " " + text(charge.ID)},
		Upstream: supplier, AtRisk: charge.Amount.Money,
		Summary:  fmt.Sprintf("%s charged %s for %s after the backup, and no order here explains it.", supplier, charge.Amount, text(charge.Name)),
		NextStep: "Adopt it with `api recover adopt` if it was a customer's order. Otherwise resolve it.",
		Evidence: map[string]string{"name": text(charge.Name), "action": text(charge.Action), "reference": text(charge.Reference)},
	}
}

func paymentFinding(gateway string, moved payments.Movement) discrepancies.Finding {
	reference := payments.LedgerReference(gateway, text(moved.ID))
	f := discrepancies.Finding{
		Topic:    discrepancies.Topic{Kind: LostPayment, Subject: string(moved.Kind) + " " + reference},
		Upstream: gateway, AtRisk: moved.Gross,
		Summary:  fmt.Sprintf("%s has a %s of %s that no wallet shows.", gateway, moved.Kind, moved.Gross),
		NextStep: "Have its top-up read again, or else enter it by hand under the reference " + reference + ". The next check clears this.",
		Evidence: map[string]string{"kind": string(moved.Kind), "gateway_id": text(moved.ID), "payment_id": text(moved.Payment), "reference": reference},
	}
	switch {
	case moved.Kind == payments.Payment:
		f.NextStep = "Look up its customer at the gateway, and credit it with `api recover adopt`."
	case moved.Gross.IsNegative() && moved.Payment != "": // without against, it could be refunded again
		entry := "reversal"
		if moved.Kind == payments.Refunded {
			entry = "payout"
		}
		f.NextStep = fmt.Sprintf("Have its top-up read again, or else enter a %s with reference=%s and against=%s. The next check clears this.",
			entry, reference, payments.LedgerReference(gateway, text(moved.Payment)))
	}
	return f
}

func movementOf(begun payments.Begun) payments.Movement {
	return payments.Movement{Kind: payments.Payment, ID: begun.ID, Payment: begun.ID, Gross: begun.Amount}
}

// begunFinding has the topic of the payment's movement, which it may come before.
func begunFinding(gateway string, begun payments.Begun) discrepancies.Finding {
	f := paymentFinding(gateway, movementOf(begun))
	f.Evidence["top_up_id"], f.Evidence["stage"] = text(begun.TopUp), string(begun.Stage)
	f.Evidence["automatic"], f.Evidence["began_at"] = strconv.FormatBool(begun.Automatic), begun.At.Format(time.RFC3339)
	if begun.Stage == payments.StageProcessing {
		f.Summary = fmt.Sprintf("%s is collecting a payment of %s that no top-up follows.", gateway, begun.Amount)
		f.NextStep = "Look up its customer at the gateway, and adopt it with `api recover adopt`. It is credited when it arrives. If it is only resolved, the customer may be debited again."
	}
	return f
}

// unlistedFinding is raised anew in each recovery, whatever was resolved in an earlier one.
func (c *check) unlistedFinding(name, listing string, cause error) discrepancies.Finding {
	since := c.BackupAt.Format(time.RFC3339)
	nextStep := "Check again. Failing that, go through its own records since " + since + ", enter what is missing by hand, and resolve this."
	if c.Payments.Unlisted(name) {
		nextStep = "Go through its dashboard since " + since + ". Enter each payment that is missing with `api recover adopt` and its --payment flags, " +
			"and refunds and chargebacks by hand. Then resolve this. Its automatic top-ups wait until a day after the restore."
	}
	return discrepancies.Finding{
		Topic:    discrepancies.Topic{Kind: Unlisted, Subject: fmt.Sprintf("%s %s %d", name, listing, c.BeganAt.UnixMicro())},
		Upstream: name,
		Summary:  fmt.Sprintf("The %s of %s could not be listed whole, so it may hold more than is found here.", listing, name),
		NextStep: nextStep,
		Evidence: map[string]string{"cause": text(fmt.Sprint(cause))},
	}
}
