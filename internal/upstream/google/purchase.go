package google

import (
	"context"
	"slices"

	reseller "google.golang.org/api/reseller/v1"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/upstream"
)

func (s *supplier) purchase(ctx context.Context, r upstream.Request) upstream.Result {
	t, err := s.tenant(ctx, r.Name)
	switch {
	case err != nil:
		return s.failure(err, r).Unspent()
	case t == nil:
		if t, err = s.createTenant(ctx, r); err != nil {
			return s.failure(err, r).Unspent()
		}
	case len(t.boughtBy(r)) > 0:
		return s.judgePurchases(ctx, r, t.boughtBy(r))
	case !t.belongsTo(r.Customer) || domainName(t.CustomerDomain) != r.Name || s.firstLive(t.subs) != nil:
		// One answer for all, so that it tells nobody whose the domain is.
		return upstream.Refused.Because(upstream.CodeNotAvailable, "the domain is already in use at Google Workspace")
	}
	return s.wrote(ctx, r)(s.insert(ctx, r, resourceID{t.CustomerId, r.SKU}))
}

// insert starts a term. Without action=buy it could end another subscription.
func (s *supplier) insert(ctx context.Context, r upstream.Request, wanted resourceID) (*reseller.Subscription, error) {
	return s.api.Subscriptions.Insert(wanted.tenant, &reseller.Subscription{
		CustomerId:      wanted.tenant,
		SkuId:           wanted.sku,
		Plan:            &reseller.SubscriptionPlan{PlanName: s.plan},
		Seats:           &reseller.Seats{NumberOfSeats: int64(r.Quantity)},
		RenewalSettings: &reseller.RenewalSettings{RenewalType: renewCancel},
		PurchaseOrderId: purchaseOrderID(r),
	}).Action("buy").Context(ctx).Do()
}

func (s *supplier) inspectDomain(ctx context.Context, r upstream.Request) upstream.Result {
	t, err := s.tenant(ctx, r.Name)
	if err != nil {
		return s.failure(err, r)
	}
	if t != nil {
		if sub := s.firstLive(t.subs); sub != nil {
			return sub.result(upstream.Seen)
		}
	}
	return upstream.Result{Outcome: upstream.Absent}
}

func (s *supplier) lookUpPurchase(ctx context.Context, r upstream.Request) upstream.Result {
	t, err := s.tenant(ctx, r.Name)
	switch {
	case err != nil:
		return s.unread(err, r)
	case t == nil:
		return upstream.Result{Outcome: upstream.Absent}
	case t.closed:
		return upstream.Conflict.Because(codeForbidden,
			"Google will not list this domain's subscriptions: it is another reseller's, or has switched reseller access off")
	}
	return s.judgePurchases(ctx, r, t.boughtBy(r))
}

func (t *tenant) boughtBy(r upstream.Request) []*subscription {
	return slices.DeleteFunc(slices.Clone(t.subs), func(sub *subscription) bool { return sub.order() != r.Reference })
}

func (s *supplier) judgePurchases(ctx context.Context, r upstream.Request, bought []*subscription) upstream.Result {
	if len(bought) == 0 {
		return upstream.Result{Outcome: upstream.Absent}
	}
	result := s.finish(ctx, r, bought[0])
	result.Duplicates = len(bought) - 1
	return result
}

// finish concludes an order whose term has begun. It is Fulfilled only once
// Google will not go on to a term that nobody has paid for.
func (s *supplier) finish(ctx context.Context, r upstream.Request, sub *subscription) upstream.Result {
	if sub.annual() && sub.renewalType() != renewCancel {
		reply, err := s.setRenewal(ctx, sub, renewCancel)
		if err != nil {
			stuck := s.failure(err, r)
			outcome := upstream.Pending
			if stuck.Outcome == upstream.Refused {
				outcome = upstream.Conflict
			}
			result := outcome.Because("still_renews", "the term has begun, but its renewal is not switched off: %s", stuck.Message)
			result.RetryAfter = stuck.RetryAfter
			return result
		}
		if reply == nil || (&subscription{reply}).renewalType() != renewCancel {
			return upstream.Pending.Because("still_renews", "the term has begun, but its renewal does not show as switched off yet")
		}
	}
	switch {
	case !sub.annual() || r.Action.Acquires() && sub.SkuId != r.SKU:
		return upstream.Conflict.Because("wrong_plan", "Google has SKU %.40s on the plan %.40s, which is not what was ordered", sub.SkuId, sub.Plan.PlanName)
	case sub.seats() < r.Quantity:
		outcome := upstream.Conflict
		if r.Action == catalog.Renew { // a renewal with fewer seats falls to the count of users
			outcome = upstream.Unfinished
		}
		return outcome.Because(codeSeatsShort, "the term began with %d of the %d seats ordered", sub.seats(), r.Quantity)
	case sub.seats() > r.Quantity:
		return upstream.Conflict.Because("seats_over", "the term began with %d seats, but only %d were ordered", sub.seats(), r.Quantity)
	}
	result := sub.result(upstream.Fulfilled)
	if result.Resource.Name == "" {
		result.Resource.Name = r.Name
	}
	return result
}
