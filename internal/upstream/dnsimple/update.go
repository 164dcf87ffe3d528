package dnsimple

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	sdk "github.com/dnsimple/dnsimple-go/v9/dnsimple"

	"github.com/holdfast/holdfast/internal/upstream"
)

// update changes name servers, then the lock, then the registrant. That comes
// last because it can take days, so an order that has one under way has nothing
// else left to do, and its look-up need only read.
func (s *supplier) update(ctx context.Context, req upstream.Request) (upstream.Result, error) {
	found, err := s.heldDomain(ctx, req.Name)
	if err != nil {
		return upstream.Result{}, unspent(err)
	}
	if req.Details.Registrant == nil {
		return found.result(upstream.Fulfilled), s.applySettings(ctx, req)
	}
	// The contact is made first, so that one which is refused changes nothing.
	contact, err := s.createContact(ctx, req)
	if err != nil {
		return upstream.Result{}, unspent(err)
	}
	var change sdk.RegistrantChange
	if err = s.applySettings(ctx, req); err == nil {
		change, err = call[sdk.RegistrantChange](ctx, s, http.MethodPost, s.route("registrar", "registrant_changes"), registrantChange{
			DomainID: found.ID, ContactID: contact, Attributes: req.Details.Attributes,
		})
		err = partly(err, req.Details.NameServers != nil || req.Details.TransferLock != nil, "the registrant")
	}
	if err != nil {
		s.discardContact(ctx, contact, err)
		return upstream.Result{}, err
	}
	return followChange(change, found), nil
}

type registrantChange struct {
	DomainID   int64             `json:"domain_id"`
	ContactID  int64             `json:"contact_id"`
	Attributes map[string]string `json:"extended_attributes,omitempty"`
}

func (s *supplier) applySettings(ctx context.Context, req upstream.Request) error {
	if err := s.setNameServers(ctx, req.Name, req.Details.NameServers); err != nil {
		return err
	}
	return partly(s.setLock(ctx, req.Name, req.Details.TransferLock), req.Details.NameServers != nil, "the transfer lock")
}

// partly adds to a refusal that earlier parts of the update have been made.
func partly(err error, made bool, part string) error {
	if !made || !refused(err) {
		return err
	}
	result := upstream.FromError(err)
	result.Message = "the update was made up to " + part + ", which was refused: " + result.Message
	return result.Err()
}

func followChange(change sdk.RegistrantChange, d *domain) (result upstream.Result) {
	if change.Id == 0 {
		return upstream.FromError(unreadable("the reply has a change of registrant with no id"))
	}
	switch change.State {
	case "new", "pending", "cancelling":
		result = upstream.Pending.Because(change.State, "the change of registrant is under way")
	case "completed":
		result = d.result(upstream.Fulfilled)
	case "cancelled":
		result = upstream.Failed.Because(change.State, "the change of registrant was cancelled")
	default:
		result = unknownState("change of registrant", change.State)
	}
	result.SupplierOrderID = strconv.Itoa(change.Id)
	return result
}

// findUpdate writes nothing: it is still called after the order has failed, when
// a write would undo a later update.
func (s *supplier) findUpdate(ctx context.Context, req upstream.Request) (upstream.Result, error) {
	found, err := s.domain(ctx, req.Name)
	if err != nil || !found.held() {
		return gone(), err
	}
	if req.Details.Registrant != nil {
		return s.findRegistrantChange(ctx, req, found)
	}
	if wanted := req.Details.NameServers; wanted != nil {
		hosts, err := get[sdk.Delegation](ctx, s, s.registrar(req.Name, "delegation"))
		if err != nil || !sameHosts(hosts, wanted) {
			return upstream.Absent.Because("", "the name servers are not those asked for"), err
		}
	}
	if wanted := req.Details.TransferLock; wanted != nil {
		locked, err := s.lock(ctx, http.MethodGet, req.Name)
		if err != nil || locked != *wanted {
			return upstream.Absent.Because("", "the transfer lock is not as asked for"), err
		}
	}
	return found.result(upstream.Fulfilled), nil
}

func (s *supplier) findRegistrantChange(ctx context.Context, req upstream.Request, d *domain) (upstream.Result, error) {
	if req.SupplierOrderID != "" {
		change, err := get[sdk.RegistrantChange](ctx, s, s.route("registrar", "registrant_changes", req.SupplierOrderID))
		return followChange(change, d), err
	}
	if by, err := s.orderOf(ctx, d.RegistrantID); err != nil || by == req.Reference {
		return d.result(upstream.Fulfilled), err
	}
	// With no state, the listing has only the open ones. In this order, a change
	// that moves on between two reads is met in the later.
	for _, state := range [][]string{nil, {"cancelling"}, {"cancelled"}, {"completed"}} {
		filter := url.Values{"domain_id": {strconv.FormatInt(d.ID, 10)}, "state": state}
		for change, err := range list[sdk.RegistrantChange](ctx, s, forLookUps, s.route("registrar", "registrant_changes"), filter) {
			if err != nil {
				return upstream.Result{}, err
			}
			if made, err := time.Parse(time.RFC3339, change.CreatedAt); err == nil && made.Before(req.FirstSentAt.Add(-clockSkew)) {
				continue // older than this order, and its contact may be gone
			}
			if by, err := s.orderOf(ctx, int64(change.ContactId)); err != nil || by == req.Reference {
				return followChange(change, d), err
			}
		}
	}
	return upstream.Absent.Because("", "no change of registrant has this order's contact"), nil
}

// gone is the look-up of a free action on a domain that has left. Sent afresh,
// the action is refused for that reason.
func gone() upstream.Result {
	return upstream.Absent.Because(codeNotFound, "the domain is not registered in the account")
}
