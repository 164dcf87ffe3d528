package inventory

import (
	"fmt"
	"strconv"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/reconcile/inventory/internal/store"
)

// The kinds of discrepancy that a comparison raises and clears.
const (
	Missing       discrepancies.Kind = "missing_at_supplier"
	Unknown       discrepancies.Kind = "unknown_resource"
	ExpiryDiffers discrepancies.Kind = "expiry_differs"
	SeatsDiffer   discrepancies.Kind = "seats_differ"
	RenewsUnasked discrepancies.Kind = "renews_unasked"
)

// finding words a difference for an operator. What is at risk is one period of the service.
func finding(supplier string, d store.DifferenceListRow) discrepancies.Finding {
	f := discrepancies.Finding{
		Topic:    discrepancies.Topic{Kind: discrepancies.Kind(d.Kind), Subject: d.Subject},
		Upstream: supplier, Customer: id.Customer(d.Customer), Service: d.ServiceID, AtRisk: money.New(d.Renewal, d.Currency),
		Evidence: map[string]string{"name": d.Name},
	}
	if d.ResourceID != "" {
		f.Evidence["resource_id"] = d.ResourceID
	}
	if !d.ExpiresOn.IsZero() {
		f.Evidence["expires_there"] = d.ExpiresOn.String()
	}
	if d.ServiceID != "" {
		f.Evidence["paid_through"] = d.PaidThrough.String()
	}

	switch {
	case f.Kind == Missing:
		f.Summary = fmt.Sprintf("%s is live here, but %s does not list it. It is not renewed or billed meanwhile.", d.Name, supplier)
		f.NextStep = "Ask the supplier where it went, and end the service if it has left. This clears if it is listed again."
	case f.Kind == Unknown:
		f.Summary = fmt.Sprintf("%s lists %s, which is no live service here. Whatever it costs is unbilled.", supplier, d.Name)
		f.NextStep = "Import it as a customer's service, or give it up at the supplier. Resolve this if it is the reseller's own."
	case f.Kind == SeatsDiffer:
		f.Evidence["seats_here"], f.Evidence["seats_there"] = strconv.Itoa(d.OurQuantity), strconv.Itoa(d.TheirQuantity)
		f.Summary = fmt.Sprintf("%s has %d seats at %s, and is billed here for %d.", d.Name, d.TheirQuantity, supplier, d.OurQuantity)
		f.NextStep = "Change the seats on the side that is wrong."
	case f.Kind == RenewsUnasked:
		f.Summary = fmt.Sprintf("%s is set to renew by itself at %s, which would charge for it whether or not the customer pays.", d.Name, supplier)
		f.NextStep = "Switch automatic renewal off at the supplier, unless a renewal is on order here by now. Holdfast renews it when it is paid for."
	case d.ExpiresOn.After(d.PaidThrough):
		f.Summary = fmt.Sprintf("%s runs to %s at %s, but is paid only through %s. The customer was not charged, so the extra term is unbilled cost.",
			d.Name, d.ExpiresOn, supplier, d.PaidThrough)
		f.NextStep = "Renew it here if the customer wants it. Otherwise ask the supplier for a refund, and to stop renewing it."
	default:
		f.Summary = fmt.Sprintf("%s expires on %s at %s, but is paid through %s.", d.Name, d.ExpiresOn, supplier, d.PaidThrough)
		f.NextStep = "Have the supplier extend it before it expires: the customer has paid for longer."
	}
	return f
}
