package dnsimple

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	sdk "github.com/dnsimple/dnsimple-go/v9/dnsimple"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/upstream"
)

// createContact makes the order's own contact, labelled with its reference.
func (s *supplier) createContact(ctx context.Context, req upstream.Request) (int64, error) {
	c := req.Details.Registrant
	made, err := call[sdk.Contact](ctx, s, http.MethodPost, s.route("contacts"), sdk.Contact{
		Label:     string(req.Reference),
		FirstName: c.FirstName, LastName: c.LastName, Organization: c.Organization, JobTitle: c.JobTitle,
		Email: c.Email, Phone: c.Phone,
		Address1: c.Address1, Address2: c.Address2, City: c.City,
		StateProvince: c.Region, PostalCode: c.PostalCode, Country: c.Country,
	})
	if err == nil && made.ID == 0 {
		return 0, unreadable("the new contact has no id")
	}
	return made.ID, err
}

// discardContact removes the contact of an attempt that was surely not acted
// on, so that retries do not pile up copies of a person's details. It may fail:
// a spare contact does no harm to the order.
func (s *supplier) discardContact(ctx context.Context, contact int64, cause error) {
	if outcome := upstream.FromError(cause).Outcome; outcome == upstream.Refused || outcome == upstream.Deferred {
		_ = s.command(ctx, http.MethodDelete, s.route("contacts", strconv.FormatInt(contact, 10)))
	}
}

// orderOf returns the order that made a contact, or none if no order did.
func (s *supplier) orderOf(ctx context.Context, contact int64) (id.Order, error) {
	if contact == 0 {
		return "", nil
	}
	found, err := get[sdk.Contact](ctx, s, s.route("contacts", strconv.FormatInt(contact, 10)))
	switch {
	case err != nil:
		return "", err
	case found.ID != contact:
		return "", unreadable("the reply is not about contact %d", contact)
	case !strings.HasPrefix(found.Label, id.Order("").Prefix()+"_"):
		return "", nil
	}
	return id.Order(found.Label), nil
}
