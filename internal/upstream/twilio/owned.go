package twilio

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"regexp"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/upstream"
)

const ownedNumbers = "IncomingPhoneNumbers"

// ownedNumber is a number in the account.
type ownedNumber struct {
	SID              string `json:"sid"`
	PhoneNumber      string `json:"phone_number"`
	FriendlyName     string `json:"friendly_name"`
	EmergencyAddress string `json:"emergency_address_sid"`
}

func (n ownedNumber) complete() bool { return isSID("PN", n.SID) && n.PhoneNumber != "" }

// A friendly name is free text, and may as well be a person's name.
var orderTag = regexp.MustCompile(`^` + id.Order("").Prefix() + `_[0-9a-z]+$`)

func (n ownedNumber) resource() upstream.Resource {
	return upstream.Resource{ID: n.SID, Name: n.PhoneNumber, Quantity: 1, Reference: id.Order(orderTag.FindString(n.FriendlyName))}
}

func (n ownedNumber) as(outcome upstream.Outcome) upstream.Result {
	return upstream.Result{Outcome: outcome, Resource: new(n.resource())}
}

func (s *supplier) owned(ctx context.Context, filter url.Values) iter.Seq2[ownedNumber, error] {
	return list[ownedNumber](ctx, s, ownedNumbers, "incoming_phone_numbers", filter)
}

func (s *supplier) Resources(ctx context.Context) iter.Seq2[upstream.Resource, error] {
	return convert(s.owned(ctx, url.Values{}), func(n ownedNumber) (upstream.Resource, bool) { return n.resource(), true })
}

// findByName returns nil if a whole listing does not have the number.
func (s *supplier) findByName(ctx context.Context, name string) (*ownedNumber, error) {
	for number, err := range s.owned(ctx, url.Values{"PhoneNumber": {name}}) {
		if err != nil {
			return nil, err
		}
		if number.PhoneNumber == name { // the filter also matches parts of numbers
			return &number, nil
		}
	}
	return nil, nil
}

// findService returns a service's number, or nil if it has left the account.
func (s *supplier) findService(ctx context.Context, request upstream.Request) (*ownedNumber, error) {
	if !isSID("PN", request.ResourceID) { // an imported service may have no SID
		return s.findByName(ctx, request.Name)
	}
	number, err := fetch[ownedNumber](ctx, s, s.accountURL(ownedNumbers+"/"+request.ResourceID))
	switch {
	case isNotFound(err):
		return nil, s.confirmGone(ctx, request.Name, request.ResourceID)
	case err != nil:
		return nil, err
	case number.PhoneNumber != request.Name:
		return nil, upstream.Conflict.Because("resource_mismatch", "at Twilio %s is %s, not %s", request.ResourceID, number.PhoneNumber, request.Name).Err()
	}
	return &number, nil
}

// confirmGone checks a 404 against the listing, as a wrong path gives one too.
func (s *supplier) confirmGone(ctx context.Context, name, sid string) error {
	listed, err := s.findByName(ctx, name)
	switch {
	case err != nil || listed == nil:
		return err
	case listed.SID == sid:
		return upstream.Unknown.Because("still_listed", "Twilio cannot find %s, but still lists it", sid).Err()
	}
	return upstream.Conflict.Because("resource_mismatch", "%s is in the Twilio account as %s, not as %s", name, listed.SID, sid).Err()
}

// renew only reads, since Twilio takes the rent by itself. For the same reason
// it ignores the ceiling: refusing would lose the revenue and keep the cost.
func (s *supplier) renew(ctx context.Context, request upstream.Request, ifGone upstream.Outcome) upstream.Result {
	number, err := s.findService(ctx, request)
	switch {
	case err != nil:
		return upstream.FromError(err)
	case number == nil:
		return ifGone.Because("not_in_account", "%s is no longer in the Twilio account", request.Name)
	}
	result := number.as(upstream.Fulfilled)
	if result.Cost, err = s.cost(ctx, request); err != nil {
		return upstream.FromError(err)
	}
	return result
}

var released = upstream.Result{Outcome: upstream.Fulfilled}

func (s *supplier) release(ctx context.Context, request upstream.Request) upstream.Result {
	// A release cannot be undone, so first see that the SID is this number's.
	number, err := s.findService(ctx, request)
	switch {
	case err != nil:
		return upstream.FromError(err).Unspent()
	case number == nil:
		return released
	}
	err = s.call(ctx, http.MethodDelete, s.accountURL(ownedNumbers+"/"+number.SID), nil, nil)
	switch {
	case err == nil:
		return released
	case isNotFound(err): // it was there a moment ago, so leave it to a look-up
		return upstream.FromError(err)
	}
	result := fromWriteError(err)
	if result.Outcome == upstream.Refused && number.EmergencyAddress != "" {
		return upstream.Deferred.Because("emergency_address", "remove the number's emergency address in the Twilio Console: %s", result.Message)
	}
	return result
}

func (s *supplier) lookUpRelease(ctx context.Context, request upstream.Request) upstream.Result {
	number, err := s.findService(ctx, request)
	switch {
	case err != nil:
		return upstream.FromError(err)
	case number == nil:
		return released
	}
	return upstream.Result{Outcome: upstream.Absent}
}
