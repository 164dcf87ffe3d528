package orders

import (
	"fmt"
	"strconv"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/upstream"
)

// alarm is a kind of discrepancy that an order can raise.
type alarm = discrepancies.Kind

const (
	noAlarm         alarm = ""
	unresolved            = discrepancies.OrderUnresolved
	boughtLate            = discrepancies.BoughtAfterRelease
	stalled         alarm = "order_stalled"
	supplierAccount alarm = "supplier_account"
	boughtTwice     alarm = "bought_twice"
	overCeiling     alarm = "cost_over_ceiling"
	unreadableCost  alarm = upstream.CodeUnreadableCost
)

// finding words an alarm for an operator.
func (r *record) finding(kind alarm, result upstream.Result, today clock.Date) discrepancies.Finding {
	finding := discrepancies.Finding{
		Topic:    discrepancies.Topic{Kind: kind, Subject: string(r.ID)},
		Upstream: r.Supplier, Customer: r.Customer, Order: r.ID, Service: r.Service, AtRisk: r.Total,
		Evidence: map[string]string{"supplier_said": string(result.Outcome)},
	}
	for name, value := range map[string]string{"code": result.Code, "message": result.Message, "supplier_order_id": r.SupplierOrderID} {
		if value != "" {
			finding.Evidence[name] = value
		}
	}
	if r.Cost != nil {
		finding.Evidence["cost"] = r.Cost.String()
	}

	switch kind {
	case unresolved:
		finding.Summary = r.Describe() + ": the supplier's records do not show whether it was carried out."
		finding.NextStep = "Ask the supplier, then resolve the order as fulfilled or failed. The money stays held and reads go on."
	case boughtLate:
		finding.Summary = r.Describe() + " was carried out after its money had been released."
		finding.NextStep = "Charge it, as debt if the wallet is short, or write it off."
	case stalled:
		finding.Summary = fmt.Sprintf("%s has been open since %s.", r.Describe(), r.CreatedAt.Format("2006-01-02 15:04 MST"))
		finding.NextStep = "Read its timeline and check on the supplier. This clears when the order ends."
	case supplierAccount:
		// One for the supplier, not one for each order that is waiting on it.
		finding.Subject = fmt.Sprintf("%s %s %s", r.Supplier, result.Code, today)
		finding.Summary = fmt.Sprintf("%s is turning our calls away (%s), so its orders wait.", r.Supplier, result.Code)
		finding.NextStep = "Top up the reseller's account there, or mend the credentials. Orders then go on by themselves."
	case boughtTwice:
		finding.Evidence["extra_purchases"] = strconv.Itoa(result.Duplicates)
		finding.Summary = r.Describe() + " was carried out more than once. The customer paid once."
		finding.NextStep = "Ask the supplier to refund the extra, and check that settle_window is long enough for it."
	case overCeiling:
		finding.AtRisk = r.Cost.Sub(r.sought.MaxCost.Money)
		finding.Summary = fmt.Sprintf("%s cost %s, above its ceiling of %s.", r.Describe(), r.Cost, r.sought.MaxCost)
		finding.NextStep = "Take it up with the supplier, or raise the product's price or max_cost."
	case unreadableCost:
		finding.Subject = fmt.Sprintf("%s %s", r.Supplier, today) // the same slip will be in every order
		finding.Summary = r.Supplier + " gives costs that cannot be read, so its orders' margins and ceilings are not checked."
		finding.NextStep = "Mend the supplier's bridge. This order is the first of the day; its statement will show what they cost."
	default:
	}
	return finding
}
