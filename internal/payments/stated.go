package payments

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// StatedPayment is a successful payment as an operator read it in a gateway's dashboard.
type StatedPayment struct {
	GatewayID string    `json:"gateway_id" maxLength:"150" doc:"The gateway's id for it: at Adyen, the PSP reference."`
	TopUp     TopUpID   `json:"top_up_id" maxLength:"64" doc:"Our reference for it: at Adyen, the merchant reference."`
	Amount    string    `json:"amount" example:"50.00"`
	Currency  string    `json:"currency" doc:"Must be the wallet's." example:"EUR"`
	PaidAt    time.Time `json:"paid_at"`
	Automatic bool      `json:"automatic,omitempty" doc:"It was a charge of the saved method, and counts towards daily_limit."`
}

// Unlisted reports whether a gateway is configured, and cannot list its payments.
func (e *Engine) Unlisted(gateway string) bool {
	link, configured := e.Gateways[gateway]
	_, lists := link.Adapter.(Lister)
	return configured && !lists
}

// AdoptStated is Adopt on an operator's word, for a gateway that is Unlisted. A repeat changes nothing.
func (e *Engine) AdoptStated(ctx context.Context, tx *postgres.Tx, by access.Decision, gateway string, customer id.Customer, stated StatedPayment) error {
	_, amount, err := e.payable(ctx, tx, customer, gateway, stated.Amount, stated.Currency)
	found := Begun{
		ID: postgres.Text(strings.TrimSpace(stated.GatewayID), maxGatewayID), TopUp: stated.TopUp, Stage: StageComplete,
		Amount: amount, Automatic: stated.Automatic, At: stated.PaidAt,
	}
	switch {
	case err != nil:
		return err
	case found.ID == "":
		return fault.Invalid("gateway_id", "is needed, so that a late notice does not count again")
	case !found.TopUp.WellFormed():
		return fault.Invalid("top_up_id", "must be the payment's reference at the gateway, which begins with top_")
	case found.At.IsZero(), found.At.After(e.DB.Clock.Now()):
		return fault.Invalid("paid_at", "must be a moment in the past")
	}
	if err := checkStated(ctx, store.New(tx), gateway, found); err != nil {
		return err
	}
	if err := e.Adopt(ctx, tx, gateway, customer, found); err != nil {
		return err
	}
	return access.Audit(ctx, tx, by, "top_up.adopt", found.TopUp)
}

// checkStated refuses what contradicts the books. From a gateway that would be a
// fact to keep and flag, but from a person it is more likely a slip.
func checkStated(ctx context.Context, queries *store.Queries, gateway string, found Begun) error {
	if err := queries.PaymentLock(ctx, LedgerReference(gateway, found.ID)); err != nil {
		return err
	}
	noticed, err := queries.FactListUnclaimedPayments(ctx, store.FactListUnclaimedPaymentsParams{Gateway: gateway, Payment: found.ID, Reference: string(found.TopUp)})
	if err != nil {
		return err
	}
	if len(noticed) > 0 && !slices.ContainsFunc(noticed, found.agreesWith) {
		notice := noticed[0]
		return fault.Refused("reference_conflict", "the gateway's own notice says that %s paid %s for %s",
			notice.GatewayID, money.New(notice.Amount, notice.Currency), notice.Reference)
	}
	switch owner, err := queries.TopUpIdentify(ctx, store.TopUpIdentifyParams{Gateway: gateway, Payment: found.ID}); {
	case postgres.IsNoRows(err):
	case err != nil:
		return err
	case TopUpID(owner) != found.TopUp:
		return fault.Refused("reference_conflict", "%s is already on record for top-up %s", found.ID, owner)
	}
	switch known, err := queries.TopUpGet(ctx, string(found.TopUp)); {
	case postgres.IsNoRows(err):
	case err != nil:
		return err
	case known.Gateway != gateway, !known.Amount.Equal(found.Amount.Amount), known.Payment != "" && known.Payment != found.ID:
		return fault.Refused("reference_conflict", "top-up %s is already on record with another gateway, amount or payment", known.ID)
	}
	return nil
}

func (b Begun) agreesWith(notice store.PaymentFact) bool {
	return notice.GatewayID == b.ID && notice.Reference == string(b.TopUp) && notice.Currency == b.Amount.Currency && notice.Amount.Equal(b.Amount.Amount)
}
