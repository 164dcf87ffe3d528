// Package google sells Google Workspace on annual plans, through the Reseller API.
//
// Google takes no idempotency key, cannot undo a term and renews by default.
// So every write follows a read, seats are sent as totals, and a subscription's
// renewal type rests at CANCEL except while a funded renewal is open.
package google

import (
	"context"
	"time"

	reseller "google.golang.org/api/reseller/v1"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	day          = 24 * time.Hour
	cutOff       = 3 * day
	settleWindow = 15 * time.Minute
)

type supplier struct {
	api   *reseller.Service
	auth  *bearer
	plan  string
	clock clock.Clock
	push  *pushVerifier
}

var _ interface {
	upstream.Supplier
	upstream.Termed
	upstream.Inventory
	upstream.Prober
	upstream.Notifier
} = (*supplier)(nil)

func (s *supplier) Check(r upstream.Request) error {
	if r.Kind != catalog.Licence {
		return unsupported("Google Workspace supplies licences, not a %s", r.Kind)
	}
	switch r.Action {
	case catalog.Purchase:
		if err := checkTerm(r); err != nil {
			return err
		}
		return checkContact(r)
	case catalog.Renew:
		if err := checkTerm(r); err != nil {
			return err
		}
	case catalog.SetQuantity:
		if r.Quantity < r.CurrentQuantity {
			return fault.Refused(codeFixedTerm, "Google Workspace seats cannot be reduced during an annual term, only at its renewal")
		}
	case catalog.Release:
		if r.CurrentExpiry.IsZero() || s.clock.Now().Before(r.CurrentExpiry) {
			return fault.Refused(codeFixedTerm, "Google Workspace cannot be cancelled during an annual term; cancel it at the end of the period instead")
		}
	case catalog.Suspend, catalog.Resume, catalog.StopRenewal:
	default:
		return unsupported("Google Workspace has no %s action", r.Action)
	}
	if _, ok := parseResourceID(r.ResourceID); !ok {
		return fault.Refused("invalid_resource_id",
			"the service's id at Google is %.80q, but must be a customer id and a SKU id, like C01abc234/1010020027", r.ResourceID)
	}
	return nil
}

func checkTerm(r upstream.Request) error {
	switch {
	case r.Period != catalog.Year:
		return unsupported("Google Workspace is sold on annual plans only, so the product's period must be a year")
	case r.Periods != 1:
		return fault.Invalid("periods", "Google Workspace is ordered one year at a time")
	case r.Quantity < 1:
		return fault.Invalid("quantity", "must be at least one seat")
	}
	return nil
}

func unsupported(format string, args ...any) error {
	return fault.Refused("unsupported", format, args...)
}

func (*supplier) Traits(_ catalog.Kind, action catalog.Action) upstream.Traits {
	return upstream.Traits{
		SettleWindow:      settleWindow,
		AbsenceConclusive: true,
		Baseline:          action == catalog.SetQuantity, // changeSeats takes no purchase order id
	}
}

func (*supplier) Terms(catalog.Kind) upstream.Terms {
	return upstream.Terms{RenewsItself: true, CutOff: cutOff, FixedTerm: true}
}

func (s *supplier) Inspect(ctx context.Context, r upstream.Request) upstream.Result {
	if r.Action == catalog.Purchase {
		return s.inspectDomain(ctx, r)
	}
	sub, err := s.subscription(ctx, r)
	switch {
	case err != nil:
		return s.failure(err, r)
	case sub == nil:
		return upstream.Result{Outcome: upstream.Absent}
	}
	return sub.result(upstream.Seen)
}

func (s *supplier) Send(ctx context.Context, r upstream.Request) upstream.Result {
	if err := s.Check(r); err != nil {
		return upstream.Refused.Because(upstream.CodeInvalidRequest, "%v", err)
	}
	if r.Action == catalog.Purchase {
		return s.purchase(ctx, r)
	}
	sub, err := s.subscription(ctx, r)
	if err != nil {
		return s.failure(err, r).Unspent()
	}
	// Nothing is written for an order whose effect shows already.
	shown := s.judge(ctx, r, sub)
	if shown.Outcome != upstream.Absent && shown.Code != codeSeatsShort && shown.Code != codeTooManyUsers {
		return shown
	}
	switch r.Action {
	case catalog.Renew:
		return s.renew(ctx, r, sub)
	case catalog.SetQuantity:
		return s.wrote(ctx, r)(s.changeSeats(ctx, sub, r.Quantity))
	case catalog.Suspend:
		return s.wrote(ctx, r)(s.api.Subscriptions.Suspend(sub.CustomerId, sub.SubscriptionId).Context(ctx).Do())
	case catalog.Resume:
		return s.resume(ctx, r, sub)
	default:
		return s.wrote(ctx, r)(s.setRenewal(ctx, sub, renewCancel))
	}
}

func (s *supplier) LookUp(ctx context.Context, r upstream.Request) upstream.Result {
	if r.Action == catalog.Purchase {
		return s.lookUpPurchase(ctx, r)
	}
	sub, err := s.subscription(ctx, r)
	if err != nil {
		return s.unread(err, r)
	}
	return s.judge(ctx, r, sub)
}

// judge says how far a subscription shows the order done. sub is nil if Google
// has none, and then only an order that can insert one is Absent.
func (s *supplier) judge(ctx context.Context, r upstream.Request, sub *subscription) upstream.Result {
	switch r.Action {
	case catalog.Purchase:
		return s.finish(ctx, r, sub)
	case catalog.Renew:
		return s.judgeRenewal(ctx, r, sub)
	case catalog.StopRenewal, catalog.Release:
		return judgeEnding(r, sub)
	}
	switch {
	case sub == nil:
		return upstream.Conflict.Because("subscription_gone", "Google no longer has this subscription")
	case r.Action == catalog.SetQuantity:
		return judgeSeats(r, sub)
	case r.Action == catalog.Suspend:
		return sub.doneIf(sub.suspendedFor(byReseller) || sub.lapsed())
	default:
		return sub.doneIf(!sub.suspendedFor(byReseller) && !sub.lapsed())
	}
}

// wrote returns what turns the reply to an order's write into its result.
func (s *supplier) wrote(ctx context.Context, r upstream.Request) func(*reseller.Subscription, error) upstream.Result {
	return func(reply *reseller.Subscription, err error) upstream.Result {
		if err != nil {
			return s.failure(err, r)
		}
		sub, err := readSubscription(reply)
		if err == nil && (r.Action != catalog.Purchase || sub.order() == r.Reference) {
			if shown := s.judge(ctx, r, sub); shown.Outcome != upstream.Absent {
				return shown
			}
		}
		// Google's replies to writes leave fields out, so read before giving up.
		shown := s.LookUp(ctx, r)
		if shown.Outcome == upstream.Absent || shown.Outcome == upstream.Unavailable {
			return upstream.Unknown.Because("unconfirmed", "Google accepted the call, but its effect does not show yet")
		}
		return shown
	}
}
