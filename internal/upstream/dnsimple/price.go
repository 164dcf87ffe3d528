package dnsimple

import (
	"context"
	"net/url"
	"strings"
	"sync"
	"time"

	sdk "github.com/dnsimple/dnsimple-go/v9/dnsimple"
	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
)

func dollars(amount decimal.Decimal) money.Cost { return money.Cost{Money: money.New(amount, "USD")} }

// quote is what a paid action would cost.
type quote struct {
	cost    *money.Cost
	premium bool
}

// confirmation is the premium_price to send. An ordinary name takes none.
func (q quote) confirmation() string {
	if !q.premium {
		return ""
	}
	return q.cost.Text()
}

// quote prices a request, and refuses one for which DNSimple would deliver or
// charge anything other than the years asked for.
func (s *supplier) quote(ctx context.Context, req upstream.Request) (quote, error) {
	if err := s.checkTLD(ctx, req); err != nil {
		return quote{}, err
	}
	prices, err := get[struct {
		Premium      *bool            `json:"premium"`
		Registration *decimal.Decimal `json:"registration_price"`
		Renewal      *decimal.Decimal `json:"renewal_price"`
		Transfer     *decimal.Decimal `json:"transfer_price"`
	}](ctx, s, s.registrar(req.Name, "prices"))
	if err != nil {
		return quote{}, err
	}
	yearly := map[catalog.Action]*decimal.Decimal{
		catalog.Purchase: prices.Registration, catalog.Renew: prices.Renewal, catalog.Transfer: prices.Transfer,
	}[req.Action]
	switch {
	case prices.Premium == nil, yearly == nil && req.Action != catalog.Transfer, yearly != nil && yearly.IsNegative():
		return quote{}, unreadable("the reply has no price for the domain")
	case yearly == nil:
		return quote{}, unsupported("DNSimple has no transfer price for the domain")
	case *prices.Premium && req.Periods > 1:
		// It is not documented whether the price to confirm is a year's or the total.
		return quote{}, unsupported("the domain is a premium name: renew it one year at a time")
	}
	return quote{cost: &money.Cost{Money: dollars(*yearly).Times(req.Periods)}, premium: *prices.Premium}, nil
}

// affordable is quote, held to the order's ceiling.
func (s *supplier) affordable(ctx context.Context, req upstream.Request) (quote, error) {
	q, err := s.quote(ctx, req)
	switch {
	case err != nil:
		return q, err
	case q.cost.Exceeds(req.MaxCost):
		return q, upstream.Refused.Because(upstream.CodePriceChanged, "the domain costs more at DNSimple than this order allows").Err()
	case q.premium && (req.MaxCost == nil || req.MaxCost.Currency != q.cost.Currency):
		return q, upstream.Refused.Because(upstream.CodePriceChanged, "the domain is a premium name, and the product has no max_cost in USD").Err()
	}
	return q, nil
}

func (s *supplier) checkTLD(ctx context.Context, req upstream.Request) error {
	name := tldOf(req.Name)
	tld, err := s.tlds.get(name, s.clock.Now(), func() (sdk.Tld, error) {
		tld, err := get[sdk.Tld](ctx, s, "/tlds/"+url.PathEscape(name))
		if err == nil && tld.Tld == "" {
			err = unreadable("the reply is not about a TLD")
		}
		return tld, err
	})
	offered := map[catalog.Action]bool{
		catalog.Purchase: tld.RegistrationEnabled, catalog.Renew: tld.RenewalEnabled, catalog.Transfer: tld.TransferEnabled,
	}
	switch {
	case err != nil && upstream.FromError(err).Code == codeNoAccess: // this route is outside any account
		return unsupported("DNSimple does not sell .%s", name)
	case err != nil:
		return err
	case !offered[req.Action]:
		return unsupported("DNSimple offers no %s for .%s", req.Action, name)
	case tld.AutoRenewOnly:
		return unsupported(".%s can be renewed only by DNSimple's auto-renewal, which no wallet pays for", name)
	case tld.TrusteeServiceRequired:
		return unsupported(".%s needs DNSimple's trustee service, which is charged on top", name)
	case req.Periods < tld.MinimumRegistration:
		return unsupported(".%s has a minimum term of %d years, and this order is for %d", name, tld.MinimumRegistration, req.Periods)
	}
	return nil
}

func unsupported(format string, args ...any) error {
	return upstream.Refused.Because(codeUnsupported, format, args...).Err()
}

// tldOf returns all but the first label: co.uk as well as com.
func tldOf(name string) string {
	_, tld, _ := strings.Cut(name, ".")
	return tld
}

// memo keeps facts about TLDs for an hour, to spare the request budget.
type memo[T any] struct{ entries sync.Map }

type remembered[T any] struct {
	value T
	until time.Time
}

func (m *memo[T]) get(key string, now time.Time, fetch func() (T, error)) (T, error) {
	stored, _ := m.entries.Load(key)
	if entry, ok := stored.(remembered[T]); ok && now.Before(entry.until) {
		return entry.value, nil
	}
	value, err := fetch()
	if err == nil {
		m.entries.Store(key, remembered[T]{value, now.Add(time.Hour)})
	}
	return value, err
}
