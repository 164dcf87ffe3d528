package recovery

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/inventory"
	"github.com/holdfast/holdfast/internal/reconcile/recovery/internal/store"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/wallet"
)

// Adoption says whose a finding is.
type Adoption struct {
	Customer id.Customer `json:"customer_id,omitempty" maxLength:"64" doc:"For a purchase, a transfer or a payment."`
	SKU      string      `json:"sku,omitempty" maxLength:"100" doc:"For a purchase or a transfer."`
	Periods  int         `json:"periods,omitempty" minimum:"1" doc:"By default, as many as the supplier's expiry shows."`
	Quantity int         `json:"quantity,omitempty" minimum:"1" doc:"The total of seats. By default the supplier's."`
	NoCharge bool        `json:"no_charge,omitempty" doc:"The customer gets it free. Otherwise the wallet is debited at today's price."`

	Payment *payments.StatedPayment `json:"payment,omitempty" doc:"For the recovery_unlisted finding of a gateway that lists nothing: one payment from its dashboard. The finding stays open for the next."`
}

// inventoryActions is the order that each difference in an inventory points to.
var inventoryActions = map[discrepancies.Kind]catalog.Action{
	inventory.Unknown: catalog.Purchase, inventory.ExpiryDiffers: catalog.Renew, inventory.SeatsDiffer: catalog.SetQuantity, inventory.Missing: catalog.Release,
}

// Adopt enters what a finding shows in the books, and resolves it. Nothing is sent.
// An unlisted gateway's finding stands for any number of payments, so it stays open.
func (r *Recoverer) Adopt(ctx context.Context, tx *postgres.Tx, by access.Decision, findingID id.Discrepancy, adoption Adoption) (discrepancies.Discrepancy, error) {
	var none discrepancies.Discrepancy
	if err := by.RequireReason(); err != nil {
		return none, err
	}
	if _, err := lock(ctx, tx); err != nil {
		return none, err
	}
	if err := store.New(tx).FindingLock(ctx, findingID); err != nil {
		return none, err
	}
	f, err := discrepancies.Get(ctx, tx, findingID)
	action := cmp.Or(inventoryActions[f.Kind], catalog.Action(f.Evidence["action"]))
	switch {
	case err != nil:
	case f.State != discrepancies.Open:
		err = fault.Refused("already_closed", "this finding is already %s", f.State)
	case f.Kind == LostPayment && f.Evidence["kind"] == string(payments.Payment):
		err = r.adoptPayment(ctx, tx, f, adoption.Customer)
	case f.Kind == Unlisted && r.Payments.Unlisted(f.Upstream) && adoption.Payment != nil:
		return f, r.adoptStated(ctx, tx, by, f.Upstream, adoption)
	case action != "":
		err = r.adoptOrder(ctx, tx, by, f, action, adoption)
	default:
		err = fault.Refused("not_adoptable", "there is nothing here to adopt. %s", f.NextStep)
	}
	if err != nil {
		return none, err
	}
	if err := discrepancies.ResolveTopics(ctx, tx, by, f.Topic); err != nil {
		return none, err
	}
	if err := access.Audit(ctx, tx, by, "recovery.adopt", findingID); err != nil {
		return none, err
	}
	return discrepancies.Get(ctx, tx, findingID)
}

var errNoPayer = fault.Invalid("customer_id", "is needed, to say whose payment this is")

func (r *Recoverer) adoptStated(ctx context.Context, tx *postgres.Tx, by access.Decision, gateway string, adoption Adoption) error {
	if adoption.Customer == "" {
		return errNoPayer
	}
	return r.Payments.AdoptStated(ctx, tx, by, gateway, adoption.Customer, *adoption.Payment)
}

func (r *Recoverer) adoptPayment(ctx context.Context, tx *postgres.Tx, f discrepancies.Discrepancy, customer id.Customer) error {
	if customer == "" {
		return errNoPayer
	}
	purse, err := wallet.Get(ctx, tx, customer)
	if err != nil {
		return err
	}
	if err := purse.CheckCurrency(string(f.Currency)); err != nil {
		return err
	}
	found := payments.Begun{
		ID: f.Evidence["gateway_id"], TopUp: payments.TopUpID(f.Evidence["top_up_id"]), Amount: f.AtRisk,
		Stage: cmp.Or(payments.Stage(f.Evidence["stage"]), payments.StageComplete), Automatic: f.Evidence["automatic"] == "true",
	}
	found.At, _ = time.Parse(time.RFC3339, f.Evidence["began_at"])
	return r.Payments.Adopt(ctx, tx, f.Upstream, customer, found)
}

// foundIn reads a finding's evidence. Whatever it lacks stays zero.
func foundIn(f discrepancies.Discrepancy, zone *time.Location) orders.Found {
	found := orders.Found{
		Pending:         f.Kind == LostOrder && f.Evidence["outcome"] != string(upstream.Fulfilled),
		SupplierOrderID: f.Evidence["supplier_order_id"], Resource: upstream.Resource{ID: f.Evidence["resource_id"]},
	}
	if reference := f.Evidence["reference"]; id.Order(reference).WellFormed() {
		found.Reference = id.Order(reference)
	}
	if inventoryActions[f.Kind] == "" && f.Currency != "" {
		found.Cost = &money.Cost{Money: f.AtRisk}
	}
	found.Resource.Quantity, _ = strconv.Atoi(f.Evidence["seats_there"])
	found.Resource.ExpiresAt, _ = time.Parse(time.RFC3339, f.Evidence["expires_at"])
	if day, err := clock.ParseDate(f.Evidence["expires_there"]); err == nil {
		found.Resource.ExpiresAt = day.Start(zone)
	}
	return found
}

func (r *Recoverer) adoptOrder(ctx context.Context, tx *postgres.Tx, by access.Decision, f discrepancies.Discrepancy, action catalog.Action, adoption Adoption) error {
	found := foundIn(f, tx.Zone)
	adoption.Quantity = cmp.Or(adoption.Quantity, found.Resource.Quantity)
	draftOf := r.draftChange
	if action.Acquires() {
		draftOf = draftPurchase
	}
	draft, err := draftOf(ctx, tx, f, action, adoption, found.Resource.ExpiresAt)
	if err != nil {
		return err
	}
	if adoption.NoCharge {
		nothing := money.Zero(draft.Net.Currency)
		draft.Net, draft.Tax, draft.PeriodNets = nothing, nothing, nil
	}
	if _, err := r.Orders.Adopt(ctx, tx, by, draft, found); err != nil {
		return err
	}
	return clearAlike(ctx, tx, f, action)
}

// clearAlike closes the findings of other kinds that may show the order just adopted.
// If the inventory still differs, the next check says so.
func clearAlike(ctx context.Context, tx *postgres.Tx, f discrepancies.Discrepancy, action catalog.Action) error {
	kinds := []discrepancies.Kind{LostCharge} // it shows no expiry, so nothing else would stop a second debit
	for kind, shown := range inventoryActions {
		if shown == action || shown.Acquires() && action.Acquires() {
			kinds = append(kinds, kind)
		}
	}
	var same []discrepancies.Topic
	for _, kind := range kinds {
		if kind == f.Kind {
			continue
		}
		subjects, err := store.New(tx).FindingsOnName(ctx, store.FindingsOnNameParams{Kind: string(kind), Upstream: f.Upstream, Name: f.Evidence["name"]})
		if err != nil {
			return err
		}
		for _, subject := range subjects {
			same = append(same, discrepancies.Topic{Kind: kind, Subject: subject})
		}
	}
	return discrepancies.Clear(ctx, tx, "Its order was adopted.", same...)
}

func draftPurchase(ctx context.Context, tx *postgres.Tx, f discrepancies.Discrepancy, action catalog.Action, adoption Adoption, expiry time.Time) (orders.Draft, error) {
	if adoption.Customer == "" || adoption.SKU == "" {
		return orders.Draft{}, fault.Invalid("customer_id", "is needed with a sku, to say whose purchase this is, and of what")
	}
	product, err := catalog.Get(ctx, tx, adoption.SKU)
	if err != nil {
		return orders.Draft{}, err
	}
	if product.Supplier != f.Upstream {
		return orders.Draft{}, fault.Invalid("sku", "is sold by %s, and this is at %s", product.Supplier, f.Upstream)
	}
	item := catalog.Item{Customer: adoption.Customer, SKU: adoption.SKU, Name: f.Evidence["name"], Periods: new(cmp.Or(adoption.Periods, 1))}
	if adoption.Periods == 0 && action == catalog.Purchase && !expiry.IsZero() {
		item.Periods = new(max(periodsUntil(product.Period, tx.Today(), clock.DateOf(expiry, tx.Zone)), 1))
	}
	if product.Kind == catalog.Licence {
		if adoption.Quantity == 0 {
			return orders.Draft{}, errNoQuantity
		}
		item.Quantity = &adoption.Quantity
	}
	draft, err := orders.DraftNew(ctx, tx, item)
	draft.Action = action
	return draft, err
}

var errNoQuantity = fault.Invalid("quantity", "is needed: this finding does not say how many seats there are")

// draftChange refuses what the service already shows, so two findings of one thing make one debit.
func (r *Recoverer) draftChange(ctx context.Context, tx *postgres.Tx, f discrepancies.Discrepancy, action catalog.Action, adoption Adoption, expiry time.Time) (orders.Draft, error) {
	service, err := lockService(ctx, tx, f, action)
	if err != nil {
		return orders.Draft{}, err
	}
	switch action {
	case catalog.Renew:
		periods := 1
		if !expiry.IsZero() {
			periods = periodsUntil(service.Period, service.PaidThrough, clock.DateOf(expiry, tx.Zone))
		}
		if periods < 1 {
			return orders.Draft{}, fault.Refused("already_renewed", "%s is already paid through %s; resolve this instead", service.Name, service.PaidThrough)
		}
		return r.Renewals.Draft(ctx, tx, service.ID, cmp.Or(adoption.Periods, periods))
	case catalog.SetQuantity:
		switch adoption.Quantity {
		case 0:
			return orders.Draft{}, errNoQuantity
		case service.Quantity:
			return orders.Draft{}, fault.Refused("no_change", "%s already has %d seat(s); resolve this instead", service.Name, service.Quantity)
		}
		return r.Orders.DraftSeats(ctx, tx, service, adoption.Quantity)
	case catalog.Suspend, catalog.Resume, catalog.Release, catalog.Update, catalog.TransferOut, catalog.StopRenewal:
		product, err := catalog.Get(ctx, tx, service.SKU)
		return orders.On(service, product, action), err
	default:
		return orders.Draft{}, fault.Refused("not_adoptable", "%q is not an action that is ordered here; resolve this instead", action)
	}
}

// lockService finds the live service that a finding is about. A domain and a licence may share a name.
func lockService(ctx context.Context, tx *postgres.Tx, f discrepancies.Discrepancy, action catalog.Action) (services.Service, error) {
	live, err := services.Live(ctx, tx, []string{f.Evidence["name"]})
	if err != nil {
		return services.Service{}, err
	}
	var candidates []id.Service
	for _, service := range live {
		switch {
		case service.Supplier != f.Upstream, action == catalog.SetQuantity && service.Kind != catalog.Licence:
		case service.ID == f.Service, service.ResourceID != "" && service.ResourceID == f.Evidence["resource_id"]:
			return services.LockOne(ctx, tx, service.ID)
		default:
			candidates = append(candidates, service.ID)
		}
	}
	if len(candidates) != 1 {
		return services.Service{}, fault.Refused("no_service", "%d live services here are named %s; adopt its purchase first", len(candidates), f.Evidence["name"])
	}
	return services.LockOne(ctx, tx, candidates[0])
}

// periodsUntil returns the nearest whole number of periods from one date to another.
func periodsUntil(period catalog.Period, from, to clock.Date) int {
	const daysInFourYears, monthsInFourYears = 1461, 48
	length := daysInFourYears * period.Months()
	return (from.DaysUntil(to)*monthsInFourYears + length/2) / length
}
