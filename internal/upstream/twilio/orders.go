package twilio

import (
	"context"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/upstream"
)

const codeUnsupported = "unsupported_action"

func (s *supplier) Check(request upstream.Request) error {
	if request.Kind != catalog.Number {
		return fault.Refused(codeUnsupported, "Twilio sells phone numbers, not a %s", request.Kind)
	}
	switch request.Action {
	case catalog.Purchase:
		return checkPurchase(request)
	case catalog.Renew, catalog.Release, catalog.Suspend, catalog.Resume:
		return nil
	case catalog.StopRenewal:
		return fault.Refused(codeUnsupported, "Twilio charges for a number until it is released, so release it instead")
	default:
		return fault.Refused(codeUnsupported, "Twilio numbers can be bought, renewed, suspended, resumed and released, but %s is not offered", request.Action)
	}
}

func (s *supplier) Terms(catalog.Kind) upstream.Terms { return upstream.Terms{RenewsItself: true} }

// Traits lets every action be sent afresh: a number cannot be rented or released
// twice, and the other actions change nothing at Twilio.
func (s *supplier) Traits(_ catalog.Kind, action catalog.Action) upstream.Traits {
	traits := upstream.Traits{AbsenceConclusive: true}
	if action == catalog.Purchase || action == catalog.Release {
		traits.SettleWindow = s.SettleWindow
	}
	// Twilio does not say what buying a number that the account already has does.
	// Were it to rename the number, our tag would prove nothing.
	traits.Baseline = action == catalog.Purchase
	return traits
}

func (s *supplier) Inspect(ctx context.Context, request upstream.Request) upstream.Result {
	number, err := s.findByName(ctx, request.Name)
	switch {
	case err != nil:
		return upstream.FromError(err)
	case number == nil:
		return upstream.Result{Outcome: upstream.Absent}
	}
	return number.as(upstream.Seen)
}

func (s *supplier) Send(ctx context.Context, request upstream.Request) upstream.Result {
	if err := s.Check(request); err != nil {
		return upstream.Refused.Because(fault.Code(err), "%v", err)
	}
	switch request.Action {
	case catalog.Purchase:
		return s.purchase(ctx, request)
	case catalog.Renew:
		return s.renew(ctx, request, upstream.Refused).Unspent()
	case catalog.Release:
		return s.release(ctx, request)
	default:
		return nothingToSend
	}
}

func (s *supplier) LookUp(ctx context.Context, request upstream.Request) upstream.Result {
	switch request.Action {
	case catalog.Purchase:
		return s.lookUpPurchase(ctx, request)
	case catalog.Renew:
		return s.renew(ctx, request, upstream.Failed)
	case catalog.Release:
		return s.lookUpRelease(ctx, request)
	case catalog.Suspend, catalog.Resume:
		return nothingToSend
	default:
		return upstream.Result{Outcome: upstream.Absent}
	}
}

// nothingToSend answers suspend and resume. Twilio cannot pause one number, and
// taking its SMS address away would only lose messages that are still paid for.
var nothingToSend = upstream.Fulfilled.Because("no_call", "Twilio cannot pause a number, so it stays in the account and is charged for")
