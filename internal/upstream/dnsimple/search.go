package dnsimple

import (
	"context"
	"net/url"
	"slices"

	sdk "github.com/dnsimple/dnsimple-go/v9/dnsimple"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Search implements upstream.Searcher, for exactly the name that is asked about.
func (s *supplier) Search(ctx context.Context, query upstream.Query) ([]upstream.Offer, error) {
	offer, err := s.price(ctx, forSearches, upstream.Request{Action: catalog.Purchase, Kind: query.Kind, Name: query.Text, Periods: 1})
	if err != nil {
		return nil, err
	}
	return []upstream.Offer{offer}, nil
}

// Price implements upstream.Pricer. What Send would refuse for its TLD or its
// term is not available.
func (s *supplier) Price(ctx context.Context, req upstream.Request) (upstream.Offer, error) {
	return s.price(ctx, forListings, req)
}

func (s *supplier) price(ctx context.Context, use priority, req upstream.Request) (upstream.Offer, error) {
	if req.Kind != catalog.Domain || !req.Action.Acquires() && req.Action != catalog.Renew {
		return upstream.Offer{}, upstream.ErrUnsupported
	}
	if err := s.budget.admit(use); err != nil {
		return upstream.Offer{}, err
	}
	offer, err := s.offer(ctx, req)
	switch {
	case refused(err):
		return upstream.Offer{Name: req.Name}, nil
	case err != nil:
		return upstream.Offer{}, err
	}
	return offer, nil
}

func (s *supplier) offer(ctx context.Context, req upstream.Request) (upstream.Offer, error) {
	q, err := s.quote(ctx, req)
	offer := upstream.Offer{Name: req.Name, Available: true, Premium: q.premium, Cost: q.cost}
	if err != nil || req.Action == catalog.Renew {
		return offer, err
	}
	free, err := s.unregistered(ctx, req.Name)
	if refused(err) { // the registry could not be asked, which is no answer either way
		return offer, upstream.Unknown.Because("not_checked", "DNSimple could not check the domain").Err()
	}
	if err != nil {
		return offer, err
	}
	offer.Available = req.Periods == 1 && free == (req.Action == catalog.Purchase)
	offer.Requires, err = s.requires(ctx, req)
	return offer, err
}

// unregistered asks the registry. DNSimple limits this route more tightly than
// the others, so no order waits on it.
func (s *supplier) unregistered(ctx context.Context, name string) (bool, error) {
	check, err := get[struct {
		Available *bool `json:"available"`
	}](ctx, s, s.registrar(name, "check"))
	if err != nil {
		return false, err
	}
	if check.Available == nil {
		return false, unreadable("the reply does not say whether the domain is available")
	}
	return *check.Available, nil
}

func (s *supplier) requires(ctx context.Context, req upstream.Request) ([]string, error) {
	tld := tldOf(req.Name)
	attributes, err := s.attributes.get(tld, s.clock.Now(), func() ([]sdk.TldExtendedAttribute, error) {
		return get[[]sdk.TldExtendedAttribute](ctx, s, "/tlds/"+url.PathEscape(tld)+"/extended_attributes")
	})
	fields := []string{"registrant"}
	if slices.ContainsFunc(attributes, func(a sdk.TldExtendedAttribute) bool { return a.Required }) {
		fields = append(fields, "attributes")
	}
	if needsAuthCode(req) {
		fields = append(fields, "auth_code")
	}
	return fields, err
}
