package google

import (
	"context"
	"regexp"
	"slices"
	"time"

	reseller "google.golang.org/api/reseller/v1"

	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	planMonthlyPay = "ANNUAL_MONTHLY_PAY" // comes back as ANNUAL
	planYearlyPay  = "ANNUAL_YEARLY_PAY"
	planFree       = "FREE"

	renewCancel = "CANCEL"

	byReseller = "RESELLER_INITIATED"
	byLapse    = "RENEWAL_WITH_TYPE_CANCEL"
)

// resourceID names a subscription for its whole life, as subscriptionId does not.
type resourceID struct{ tenant, sku string }

var resourceIDForm = regexp.MustCompile(`^(\w+)/([\w-]+)$`)

func parseResourceID(text string) (resourceID, bool) {
	parts := resourceIDForm.FindStringSubmatch(text)
	if parts == nil {
		return resourceID{}, false
	}
	return resourceID{parts[1], parts[2]}, true
}

func (i resourceID) String() string { return i.tenant + "/" + i.sku }

// subscription is a record that is whole enough to be evidence.
type subscription struct{ *reseller.Subscription }

func readSubscription(record *reseller.Subscription) (*subscription, error) {
	switch {
	case record == nil || record.CustomerId == "" || record.SubscriptionId == "" || record.SkuId == "" || record.Plan == nil:
		return nil, malformed("a subscription lacks its ids or its plan")
	case record.Status != "ACTIVE" && record.Status != "SUSPENDED":
		return nil, malformed("a subscription has the unknown status %.40q", record.Status)
	case record.Status == "SUSPENDED" && len(record.SuspensionReasons) == 0:
		return nil, malformed("a subscription is suspended for no stated reason")
	case record.Plan.IsCommitmentPlan && (record.Seats == nil || record.Seats.NumberOfSeats < 1):
		return nil, malformed("an annual subscription has no seats")
	}
	return &subscription{record}, nil
}

func (s *subscription) annual() bool { return s.Plan.IsCommitmentPlan }

func (s *subscription) seats() int {
	if s.Seats == nil {
		return 0
	}
	if s.annual() {
		return int(s.Seats.NumberOfSeats)
	}
	return int(s.Seats.MaximumNumberOfSeats)
}

// end is zero if the plan has no term, or the reseller is billed offline.
func (s *subscription) end() time.Time {
	if term := s.Plan.CommitmentInterval; term != nil && term.EndTime != 0 {
		return time.UnixMilli(term.EndTime).UTC()
	}
	return time.Time{}
}

func (s *subscription) renewalType() string {
	if s.RenewalSettings == nil {
		return ""
	}
	return s.RenewalSettings.RenewalType
}

func (s *subscription) suspendedFor(reason string) bool {
	return slices.Contains(s.SuspensionReasons, reason)
}

func (s *subscription) lapsed() bool { return s.suspendedFor(byLapse) }

// over reports whether the last term has run out with no other after it.
func (s *subscription) over(now time.Time) bool {
	return s.lapsed() || s.suspendedFor(byReseller) && !s.end().IsZero() && now.After(s.end())
}

func (s *subscription) resource() upstream.Resource {
	return upstream.Resource{
		ID:        resourceID{s.CustomerId, s.SkuId}.String(),
		Name:      domainName(s.CustomerDomain),
		Quantity:  s.seats(),
		ExpiresAt: s.end(),
		Reference: s.order(),
	}
}

func (s *subscription) result(outcome upstream.Outcome) upstream.Result {
	return upstream.Result{Outcome: outcome, Resource: new(s.resource())}
}

func (s *subscription) doneIf(done bool) upstream.Result {
	if done {
		return s.result(upstream.Fulfilled)
	}
	return upstream.Result{Outcome: upstream.Absent}
}

// subscription reads the one that a service stands for, or nil if there is none.
func (s *supplier) subscription(ctx context.Context, r upstream.Request) (*subscription, error) {
	wanted, ok := parseResourceID(r.ResourceID)
	if !ok { // an empty customer id would list every tenant
		return nil, upstream.Refused.Because(upstream.CodeInvalidRequest, "the service has no valid id at Google").Err()
	}
	subs, err := s.tenantSubscriptions(ctx, wanted.tenant)
	if err != nil {
		return nil, err
	}
	if boughtForAnother(subs, r.Customer) {
		return nil, upstream.Refused.Because(codeOtherOwner, "the service's id at Google names another customer's tenant").Err()
	}
	var found *subscription
	for _, sub := range subs {
		if sub.SkuId == wanted.sku && (found == nil || sub.end().After(found.end())) {
			found = sub
		}
	}
	if found == nil && s.firstLive(subs) != nil {
		return nil, upstream.Refused.Because(codeOtherSKU, "the tenant has moved to another SKU at Google").Err()
	}
	return found, nil
}

// firstLive returns a subscription that costs money, or nil.
func (s *supplier) firstLive(subs []*subscription) *subscription {
	for _, sub := range subs {
		if s.live(sub) {
			return sub
		}
	}
	return nil
}

func (s *supplier) live(sub *subscription) bool {
	return sub.Plan.PlanName != planFree && !sub.over(s.clock.Now())
}

func (s *supplier) changeSeats(ctx context.Context, sub *subscription, total int) (*reseller.Subscription, error) {
	return s.api.Subscriptions.ChangeSeats(sub.CustomerId, sub.SubscriptionId,
		&reseller.Seats{NumberOfSeats: int64(total)}).Context(ctx).Do()
}

func (s *supplier) setRenewal(ctx context.Context, sub *subscription, renewalType string) (*reseller.Subscription, error) {
	return s.api.Subscriptions.ChangeRenewalSettings(sub.CustomerId, sub.SubscriptionId,
		&reseller.RenewalSettings{RenewalType: renewalType}).Context(ctx).Do()
}

func (s *supplier) activate(ctx context.Context, sub *subscription) (*reseller.Subscription, error) {
	return s.api.Subscriptions.Activate(sub.CustomerId, sub.SubscriptionId).Context(ctx).Do()
}
