package renewals

import (
	"cmp"
	"context"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
)

// NewRenewal is a customer's request to pay for more periods now.
type NewRenewal struct {
	Periods     *int    `json:"periods,omitempty" minimum:"1" doc:"Years or months, as the product is sold; 1 if left out."`
	PaidThrough string  `json:"paid_through" format:"date" doc:"The service's paid_through as you last saw it, so that a repeat cannot buy another period."`
	MaxTotal    *string `json:"max_total,omitempty" doc:"Refuse with price_changed if the total, tax included, is above this."`

	IdempotencyKey string `json:"-"`
}

// Renew places a renewal on request.
func (r *Renewer) Renew(ctx context.Context, tx *postgres.Tx, service id.Service, wanted NewRenewal) (orders.Order, error) {
	seen, err := parseDate(wanted.PaidThrough)
	if err != nil {
		return orders.Order{}, err
	}
	t, err := r.lock(ctx, tx, service)
	if err != nil {
		return orders.Order{}, err
	}
	original, err := orders.Replayed(ctx, tx, t.Service, wanted.IdempotencyKey, func(o orders.Order) bool {
		return o.Action == catalog.Renew && o.PeriodStart == seen
	})
	if err != nil || original.ID != "" {
		return original, err
	}
	periods := *cmp.Or(wanted.Periods, new(1))
	limit, err := orders.ParseMaxTotal(wanted.MaxTotal, t.Currency)
	if err := cmp.Or(t.product.CheckPeriods(periods), err); err != nil {
		return orders.Order{}, err
	}

	draft, err := t.renewal(periods)
	today, opens := tx.Today(), t.renewsAt().Add(-drift)
	switch {
	case seen.Before(t.PaidThrough):
		err = fault.Refused("already_renewed", "the service is already paid through %s", t.PaidThrough)
	case seen.After(t.PaidThrough):
		err = fault.Refused("paid_through_mismatch", "the service is paid through %s, not %s", t.PaidThrough, seen)
	case t.open.ID != "":
		err = t.open.InTheWay()
	case t.BillingHold != "":
		err = fault.Refused("billing_hold", "the service is not billed until an operator lifts its hold")
	case draft.PeriodEnd.After(catalog.Year.After(today, catalog.MaxYears, today.Day())):
		err = fault.Refused("term_too_long", "this would pay through %s, which is more than %d years from now", draft.PeriodEnd, catalog.MaxYears)
	case t.terms.CutOff > 0 && tx.Now.Before(opens):
		// The order would stay open until the term ends, and bar every other.
		err = fault.Refused("too_early", "%s renews only at the end of the term; ask from %s", t.Supplier, clock.DateOf(opens, tx.Zone).AddDays(1))
	case err == nil:
		err = limit.Check(draft.Net.Add(draft.Tax))
	}
	if err != nil {
		return orders.Order{}, err
	}
	draft.IdempotencyKey = wanted.IdempotencyKey
	return r.Orders.PlaceOne(ctx, tx, draft)
}

// Release gives a service up now. It cannot be undone, and refunds nothing.
func (r *Renewer) Release(ctx context.Context, tx *postgres.Tx, by access.Decision, service id.Service, idempotencyKey string) (orders.Order, error) {
	t, err := r.lock(ctx, tx, service)
	if err != nil {
		return orders.Order{}, err
	}
	if t.terms.FixedTerm && tx.Now.Before(t.supplierEnd()) {
		return orders.Order{}, fault.Refused("fixed_term", "the term runs until %s; cancel at the end of the period instead", t.PaidThrough)
	}
	draft := orders.On(t.Service, t.product, catalog.Release)
	draft.IdempotencyKey = idempotencyKey
	order, err := r.Orders.PlaceOne(ctx, tx, draft)
	if err != nil {
		return orders.Order{}, err
	}
	return order, access.Audit(ctx, tx, by, "service.release", service)
}

// SetAutoRenew turns automatic renewal on or off. Either withdraws a cancellation.
func (r *Renewer) SetAutoRenew(ctx context.Context, tx *postgres.Tx, by access.Decision, service id.Service, on bool) (services.Service, error) {
	action := "service.auto_renew_off"
	if on {
		action = "service.auto_renew_on"
	}
	return r.change(ctx, tx, by, action, service, func(t *term) error {
		if t.open.Action == catalog.Release {
			return t.open.InTheWay() // too late to promise that it stays
		}
		t.AutoRenew, t.CancelAtPeriodEnd = on, false
		return nil
	})
}

// Cancel has a service end when its paid period does. For a number, that is the
// request to release it.
func (r *Renewer) Cancel(ctx context.Context, tx *postgres.Tx, by access.Decision, service id.Service) (services.Service, error) {
	return r.change(ctx, tx, by, "service.cancel", service, func(t *term) error {
		t.AutoRenew, t.CancelAtPeriodEnd = false, true
		return nil
	})
}

// SetPrice gives a service its own renewal price: net, per period and seat. A
// nil price returns it to the product's.
func (r *Renewer) SetPrice(ctx context.Context, tx *postgres.Tx, by access.Decision, service id.Service, price *string) (services.Service, error) {
	if err := by.RequireReason(); err != nil {
		return services.Service{}, err
	}
	return r.change(ctx, tx, by, "service.set_price", service, func(t *term) (err error) {
		if t.Price = money.Zero(t.Currency); price != nil {
			t.Price, err = money.ParsePositive("price", *price, t.Currency)
		}
		if setback, failed := t.Standing.Setbacks[catalog.Renew]; failed {
			setback.RetryAt, t.NextAttemptAt = tx.Now, tx.Now // its ceiling may have risen
			t.Standing.Setbacks[catalog.Renew] = setback
		}
		return err
	})
}

// LiftHold lets a held service be billed: from its old date, with every period
// since, or from a later one, with the days between forgiven.
func (r *Renewer) LiftHold(ctx context.Context, tx *postgres.Tx, by access.Decision, service id.Service, paidThrough string) (services.Service, error) {
	from, err := parseDate(paidThrough)
	if err := cmp.Or(by.RequireReason(), err); err != nil {
		return services.Service{}, err
	}
	return r.change(ctx, tx, by, "service.lift_hold", service, func(t *term) error {
		today := tx.Today()
		switch {
		case t.BillingHold == "":
			return fault.Refused("not_on_hold", "the service has no billing hold")
		case t.open.ID != "":
			return t.open.InTheWay()
		case from.Before(t.PaidThrough):
			return fault.Invalid("paid_through", "must not be before %s, which is paid for", t.PaidThrough)
		case from.After(catalog.Year.After(today, catalog.MaxYears, today.Day())):
			return fault.Invalid("paid_through", "is more than %d years from now", catalog.MaxYears)
		}
		t.BillingHold = ""
		if from == t.PaidThrough {
			return nil
		}
		if from.AddMonths(0, t.BillingDay) != from {
			t.BillingDay = from.Day()
		}
		return discrepancies.ResolveTopics(ctx, tx, by, t.PayThrough(from, today)...)
	})
}

// change edits a live service on a person's word. Saving it has it reviewed.
func (r *Renewer) change(ctx context.Context, tx *postgres.Tx, by access.Decision, action string, service id.Service, edit func(*term) error) (services.Service, error) {
	t, err := r.lock(ctx, tx, service)
	if err != nil {
		return services.Service{}, err
	}
	if err := edit(&t); err != nil {
		return services.Service{}, err
	}
	if err := services.Save(ctx, tx, t.Service); err != nil {
		return services.Service{}, err
	}
	return t.Service, access.Audit(ctx, tx, by, action, service)
}

// lock returns a service that has not ended.
func (r *Renewer) lock(ctx context.Context, tx *postgres.Tx, serviceID id.Service) (term, error) {
	service, err := services.LockOne(ctx, tx, serviceID)
	if err != nil {
		return term{}, err
	}
	if service.State == services.Ended {
		return term{}, fault.Refused("service_ended", "service %s has ended", serviceID)
	}
	loaded, err := r.load(ctx, tx, []services.Service{service})
	if err != nil {
		return term{}, err
	}
	return loaded[0], nil
}

func parseDate(text string) (clock.Date, error) {
	date, err := clock.ParseDate(text)
	if err != nil {
		return date, fault.Invalid("paid_through", "%v", err)
	}
	return date, nil
}
