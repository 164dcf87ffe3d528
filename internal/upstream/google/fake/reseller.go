package fake

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	lapsed     = "RENEWAL_WITH_TYPE_CANCEL"
	byReseller = "RESELLER_INITIATED"
)

var (
	skus         = []string{"1010020027", "1010020028", "1010020025", "1010020026", "1010020020"}
	renewalTypes = regexp.MustCompile(`^((AUTO_RENEW|RENEW_CURRENT_USERS)_(MONTHLY|YEARLY)_PAY|RENEW_ON_PROPOSED_OFFER|SWITCH_TO_PAY_AS_YOU_GO|CANCEL)$`)
)

func invalid(message string) (int, object) { return refuse(http.StatusBadRequest, "invalid", message) }

func notFound() (int, object) { return refuse(http.StatusNotFound, "notFound", "Not Found") }

func suspended() (int, object) {
	return refuse(http.StatusBadRequest, "badRequest", "The subscription is suspended")
}

func decode(r *http.Request, into any) bool { return json.NewDecoder(r.Body).Decode(into) == nil }

// managed answers for a tenant that the reseller may act on.
func (g *Google) managed(key string, answer func(*Tenant) (int, object)) (int, object) {
	tenant := g.find(key)
	switch {
	case tenant == nil:
		return notFound()
	case tenant.Closed:
		return refuse(http.StatusForbidden, "forbidden", "Forbidden")
	}
	return answer(tenant)
}

func (g *Google) getTenant(r *http.Request) (int, object) {
	tenant := g.find(r.PathValue("tenant"))
	if tenant == nil {
		return notFound()
	}
	return http.StatusOK, tenant.show()
}

func (t *Tenant) show() object {
	record := object{"kind": "reseller#customer", "customerId": t.ID, "customerDomain": t.Domain, "customerType": "domain"}
	if !t.Closed {
		record["postalAddress"] = object{"kind": "customers#address", "addressLine3": t.AddressLine3}
	}
	return record
}

func (g *Google) insertTenant(r *http.Request) (int, object) {
	var body struct {
		CustomerDomain, AlternateEmail string
		PostalAddress                  map[string]string
	}
	if !decode(r, &body) || body.CustomerDomain == "" {
		return invalid("Invalid customer")
	}
	for _, field := range []string{"contactName", "organizationName", "postalCode", "countryCode"} {
		if body.PostalAddress[field] == "" {
			return invalid("Missing " + field)
		}
	}
	switch {
	case body.AlternateEmail == "" || strings.HasSuffix(body.AlternateEmail, "@"+body.CustomerDomain):
		return invalid("Invalid alternate email " + body.AlternateEmail)
	case g.find(body.CustomerDomain) != nil:
		return refuse(http.StatusConflict, "duplicate", "Resource already exists")
	}
	g.counts.Tenants++
	return http.StatusOK, g.add(&Tenant{Domain: body.CustomerDomain, AddressLine3: body.PostalAddress["addressLine3"]}).show()
}

func (g *Google) list(r *http.Request) (int, object) {
	if key := r.FormValue("customerId"); key != "" {
		return g.managed(key, func(tenant *Tenant) (int, object) { return g.page(r, tenant) })
	}
	return g.page(r, g.tenants...)
}

func (g *Google) page(r *http.Request, tenants ...*Tenant) (int, object) {
	var all []object
	for _, tenant := range tenants {
		for _, sub := range tenant.Subscriptions {
			if !tenant.Closed {
				all = append(all, g.show(tenant, sub))
			}
		}
	}
	size, badSize := strconv.Atoi(cmp.Or(r.FormValue("maxResults"), "20"))
	from, badToken := strconv.Atoi(cmp.Or(r.FormValue("pageToken"), "0"))
	if badSize != nil || badToken != nil || size < 1 || size > 100 || from < 0 || from > len(all) {
		return invalid("Invalid page")
	}
	to := min(from+min(size, cmp.Or(g.behaviour.PageSize, size)), len(all))
	page := object{"kind": "reseller#subscriptions"}
	if to > from {
		page["subscriptions"] = all[from:to]
	}
	if to < len(all) {
		page["nextPageToken"] = strconv.Itoa(to)
	}
	return http.StatusOK, page
}

func (s *Subscription) annual() bool { return strings.HasPrefix(s.Plan, "ANNUAL") }

func (g *Google) show(tenant *Tenant, sub *Subscription) object {
	plan := object{"planName": strings.TrimSuffix(sub.Plan, "_MONTHLY_PAY"), "isCommitmentPlan": sub.annual()}
	seats := object{"kind": "subscriptions#seats", "licensedNumberOfSeats": sub.Users}
	record := object{
		"kind": "reseller#subscription", "customerId": tenant.ID, "customerDomain": tenant.Domain,
		"subscriptionId": sub.ID, "skuId": sub.SKU, "purchaseOrderId": sub.PurchaseOrder,
		"plan": plan, "seats": seats, "billingMethod": "ONLINE", "status": cmp.Or(sub.Status, "ACTIVE"),
	}
	if len(sub.Suspensions) > 0 {
		record["status"], record["suspensionReasons"] = cmp.Or(sub.Status, "SUSPENDED"), sub.Suspensions
	}
	if !sub.annual() {
		seats["maximumNumberOfSeats"] = sub.Seats
		return record
	}
	seats["numberOfSeats"] = sub.Seats
	record["renewalSettings"] = object{"kind": "subscriptions#renewalSettings", "renewalType": sub.RenewalType}
	if g.behaviour.Offline {
		record["billingMethod"] = "OFFLINE"
		return record
	}
	plan["commitmentInterval"] = object{
		"startTime": strconv.FormatInt(sub.End.AddDate(-1, 0, 0).UnixMilli(), 10),
		"endTime":   strconv.FormatInt(sub.End.UnixMilli(), 10),
	}
	return record
}

func (g *Google) written(tenant *Tenant, sub *Subscription) object {
	g.touch(sub)
	record := g.show(tenant, sub)
	if g.behaviour.SparseReplies {
		delete(record, "status")
		delete(record, "purchaseOrderId")
	}
	return record
}

type seatsBody struct{ NumberOfSeats, MaximumNumberOfSeats, LicensedNumberOfSeats int }

func (s seatsBody) fitsAnnual() bool {
	return s.NumberOfSeats > 0 && s.MaximumNumberOfSeats == 0 && s.LicensedNumberOfSeats == 0
}

func (g *Google) insert(r *http.Request) (int, object) {
	var body struct {
		SkuID, PurchaseOrderID string
		Plan                   struct{ PlanName string }
		Seats                  seatsBody
		RenewalSettings        struct{ RenewalType string }
	}
	switch {
	case !decode(r, &body) || !body.Seats.fitsAnnual() || len(body.PurchaseOrderID) > 80 ||
		body.Plan.PlanName != "ANNUAL_MONTHLY_PAY" && body.Plan.PlanName != "ANNUAL_YEARLY_PAY":
		return invalid("Invalid subscription")
	case !slices.Contains(skus, body.SkuID):
		return refuse(http.StatusPreconditionFailed, "conditionNotMet", "The reseller may not sell this SKU")
	}
	sub := &Subscription{
		SKU: body.SkuID, Plan: body.Plan.PlanName, Seats: body.Seats.NumberOfSeats,
		PurchaseOrder: body.PurchaseOrderID, RenewalType: body.RenewalSettings.RenewalType,
	}
	if sub.RenewalType == "" || g.behaviour.IgnoresRenewalType {
		sub.RenewalType = "RENEW_CURRENT_USERS_MONTHLY_PAY"
	}
	if g.behaviour.TermsUnaccepted {
		sub.Suspensions = []string{"PENDING_TOS_ACCEPTANCE"}
	}
	return g.managed(r.PathValue("tenant"), func(tenant *Tenant) (int, object) {
		var kept []*Subscription
		for _, old := range tenant.Subscriptions {
			over := old.annual() && !g.Clock.Now().Before(old.End)
			switch {
			case old.Plan == "FREE", old.SKU == sub.SKU && !over && g.behaviour.Repeat == RepeatAdds:
				kept = append(kept, old)
			case over && g.behaviour.LapsedIsFinal,
				!over && old.SKU == sub.SKU && g.behaviour.Repeat == RepeatRefused,
				!over && old.SKU != sub.SKU && r.FormValue("action") == "buy":
				return invalid("The customer already has a subscription")
			case old.Users > sub.Seats:
				return invalid("The customer has more users than seats")
			default:
				sub.Users = old.Users
			}
		}
		tenant.Subscriptions = append(kept, sub) //nolint:gocritic // kept replaces the list
		g.startTerm(sub, g.Clock.Now())
		return http.StatusOK, g.written(tenant, sub)
	})
}

// update turns a change into a call. A change that succeeds returns no body.
func (g *Google) update(change func(*http.Request, *Subscription) (int, object)) call {
	return func(r *http.Request) (int, object) {
		return g.managed(r.PathValue("tenant"), func(tenant *Tenant) (int, object) {
			at := slices.IndexFunc(tenant.Subscriptions, func(sub *Subscription) bool { return sub.ID == r.PathValue("subscription") })
			if at < 0 {
				return notFound()
			}
			status, refusal := change(r, tenant.Subscriptions[at])
			if refusal != nil {
				return status, refusal
			}
			return status, g.written(tenant, tenant.Subscriptions[at])
		})
	}
}

func (g *Google) changeSeats(r *http.Request, sub *Subscription) (int, object) {
	var body seatsBody
	switch {
	case len(sub.Suspensions) > 0:
		return suspended()
	case !decode(r, &body) || !body.fitsAnnual() || !sub.annual():
		return invalid("Invalid seats")
	case body.NumberOfSeats < sub.Seats:
		return invalid("Seats cannot be reduced during a commitment")
	}
	sub.Seats = body.NumberOfSeats
	g.counts.SeatChanges++
	return http.StatusCreated, nil
}

func (g *Google) changeRenewal(r *http.Request, sub *Subscription) (int, object) {
	var body struct{ RenewalType string }
	switch {
	case !sub.annual():
		return refuse(http.StatusPreconditionFailed, "conditionNotMet", "The plan is not annual")
	case len(sub.Suspensions) > 0:
		return suspended()
	case !decode(r, &body) || !renewalTypes.MatchString(body.RenewalType):
		return invalid("Invalid renewal type")
	}
	sub.RenewalType = body.RenewalType
	g.counts.RenewalChanges++
	return http.StatusCreated, nil
}

func (g *Google) suspend(_ *http.Request, sub *Subscription) (int, object) {
	if len(sub.Suspensions) > 0 {
		return suspended()
	}
	sub.Suspensions = []string{byReseller}
	g.counts.Suspensions++
	return http.StatusOK, nil
}

func (g *Google) activate(_ *http.Request, sub *Subscription) (int, object) {
	if at := slices.Index(sub.Suspensions, byReseller); at >= 0 {
		sub.Suspensions = slices.Delete(slices.Clone(sub.Suspensions), at, at+1)
		g.counts.Activations++
		if now := g.Clock.Now(); sub.annual() && !now.Before(sub.End) {
			g.startTerm(sub, now)
		}
	}
	return http.StatusOK, nil
}
