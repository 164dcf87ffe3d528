package dnsimple

import (
	"context"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/upstream"
)

// acquisition is the body of a registration or a transfer.
type acquisition struct {
	RegistrantID int64             `json:"registrant_id"`
	AutoRenew    bool              `json:"auto_renew"` // always false, and always sent
	AuthCode     string            `json:"auth_code,omitempty"`
	Attributes   map[string]string `json:"extended_attributes,omitempty"`
	PremiumPrice string            `json:"premium_price,omitempty"`
}

// acquire registers a domain, or transfers it in.
func (s *supplier) acquire(ctx context.Context, req upstream.Request) (upstream.Result, error) {
	early, cancel := preparing(ctx)
	defer cancel()
	q, err := s.affordable(early, req)
	if err != nil {
		return upstream.Result{}, unspent(err)
	}
	contact, err := s.createContact(early, req)
	if err != nil {
		return upstream.Result{}, unspent(err)
	}
	result, err := s.place(ctx, req, q, acquisition{
		RegistrantID: contact, AuthCode: req.Details.AuthCode, Attributes: req.Details.Attributes, PremiumPrice: q.confirmation(),
	})
	if err == nil {
		return result, nil
	}
	s.discardContact(ctx, contact, err)
	// A name that is taken gets the same 400 as any other mistake.
	if req.Action == catalog.Purchase && upstream.FromError(err).Code == upstream.CodeInvalidRequest {
		if free, unchecked := s.unregistered(ctx, req.Name); unchecked == nil && !free {
			return upstream.Refused.Because(upstream.CodeNotAvailable, "the domain is not available"), nil
		}
	}
	return result, err
}

func (s *supplier) findAcquisition(ctx context.Context, req upstream.Request) (upstream.Result, error) {
	if req.SupplierOrderID != "" {
		return s.readOrder(ctx, req)
	}
	found, err := s.domain(ctx, req.Name)
	switch {
	case err != nil:
		return upstream.Result{}, err
	case found == nil:
		// A domain that the token may not see is also "not found".
		paid, err := s.charged(ctx, req)
		if paid {
			return upstream.Conflict.Because("charged_but_missing", "DNSimple charged for the domain, but does not show it in the account"), nil
		}
		return upstream.Absent.Because("", "the account has neither the domain nor a charge for it"), err
	case !found.held():
		outcome := upstream.Unknown
		if s.age(req) > s.SettleWindow { // only a person can tell which, and DNSimple is not at fault
			outcome = upstream.Conflict
		}
		return outcome.Because(codeHosted, "the domain is in the account but not registered: an order may be under way, or cancelled"), nil
	}
	buyer, err := s.orderOf(ctx, found.RegistrantID)
	switch {
	case err != nil:
		return upstream.Result{}, err
	case buyer == req.Reference:
		return s.priced(ctx, req, s.finish(ctx, req, found)), nil
	case buyer != "":
		return upstream.Absent.Because("", "the domain has the registrant of another order, %s", buyer), nil
	}
	return upstream.Conflict.Because("other_registrant", "the domain is registered in the account, to a contact that no order made"), nil
}
