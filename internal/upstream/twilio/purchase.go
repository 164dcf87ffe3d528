package twilio

import (
	"context"
	"net/http"
	"net/url"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/upstream"
)

// By default Twilio retries only a failed connection, once. All attempts must
// fit in 15 seconds, so the timeouts are cut to leave room for more.
const connectionOverrides = "#ct=2000&rt=5000&rc=3&rp=ct,rt,5xx"

func checkPurchase(request upstream.Request) error {
	sold, err := typeOfSKU(request.SKU)
	if err != nil {
		return err
	}
	number, err := parseName(request.Name)
	switch details := request.Details; {
	case err != nil:
		return err
	case !sold.couldBe(number):
		// It would be bought all the same, at another type's price.
		return fault.Invalid("name", "%s is not a %s number, which is what this product sells", request.Name, sold.priced)
	case request.Quantity > 1:
		return fault.Invalid("quantity", "an order buys one number")
	case details.AddressID != "" && !isSID("AD", details.AddressID):
		return fault.Invalid("details.address_id", "must be a Twilio address SID: AD followed by 32 hexadecimal digits")
	case details.BundleID != "" && !isSID("BU", details.BundleID):
		return fault.Invalid("details.bundle_id", "must be a Twilio bundle SID: BU followed by 32 hexadecimal digits")
	}
	return nil
}

func (s *supplier) purchase(ctx context.Context, request upstream.Request) upstream.Result {
	// The purchase itself neither takes a ceiling nor tells a price.
	cost, err := s.cost(ctx, request)
	switch {
	case err != nil:
		return upstream.FromError(err).Unspent()
	case cost == nil:
		return upstream.Refused.Because(upstream.CodeNotAvailable, "Twilio has no price for numbers of this type in this country")
	case cost.Exceeds(request.MaxCost):
		return upstream.Refused.Because(upstream.CodePriceChanged, "Twilio asks %s, which is above the ceiling of %s", cost, request.MaxCost)
	}

	var number ownedNumber
	if err := s.call(ctx, http.MethodPost, s.accountURL(ownedNumbers), s.purchaseForm(request), &number); err != nil {
		return fromWriteError(err)
	}
	if !number.complete() || number.PhoneNumber != request.Name {
		return upstream.FromError(unreadable("it does not name the number that was ordered"))
	}
	result := number.asEvidenceFor(request)
	if result.Outcome == upstream.Fulfilled {
		result.Cost = cost
	}
	return result
}

func (s *supplier) purchaseForm(request upstream.Request) url.Values {
	form := url.Values{"PhoneNumber": {request.Name}, "FriendlyName": {string(request.Reference)}}
	if s.webhookURL != "" {
		form.Set("SmsUrl", s.webhookURL+connectionOverrides)
		form.Set("SmsMethod", http.MethodPost)
	}
	if request.Details.AddressID != "" {
		form.Set("AddressSid", request.Details.AddressID)
	}
	if request.Details.BundleID != "" {
		form.Set("BundleSid", request.Details.BundleID)
	}
	return form
}

func (s *supplier) lookUpPurchase(ctx context.Context, request upstream.Request) upstream.Result {
	number, err := s.findByName(ctx, request.Name)
	switch {
	case err != nil:
		return upstream.FromError(err)
	case number == nil:
		return upstream.Result{Outcome: upstream.Absent}
	}
	result := number.asEvidenceFor(request)
	if result.Outcome == upstream.Fulfilled {
		result.Cost, _ = s.cost(ctx, request) // the proof stands without a price
	}
	return result
}

func (n ownedNumber) asEvidenceFor(request upstream.Request) upstream.Result {
	if n.FriendlyName != string(request.Reference) {
		return upstream.Conflict.Because("not_this_order",
			"%s is in the Twilio account as %s, but its friendly name is not this order's id", n.PhoneNumber, n.SID)
	}
	return n.as(upstream.Fulfilled)
}
