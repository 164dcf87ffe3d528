package dnsimple

import (
	"context"
	"math"
	"time"

	sdk "github.com/dnsimple/dnsimple-go/v9/dnsimple"

	"github.com/holdfast/holdfast/internal/upstream"
)

func (s *supplier) renew(ctx context.Context, req upstream.Request) (upstream.Result, error) {
	early, cancel := preparing(ctx)
	defer cancel()
	q, err := s.affordable(early, req)
	if err != nil {
		return upstream.Result{}, unspent(err)
	}
	// DNSimple takes no expected expiry, and a deferred order's baseline may be
	// days old. So look once more, as late as can be.
	found, err := s.heldDomain(early, req.Name)
	if err != nil {
		return upstream.Result{}, unspent(err)
	}
	if yearsAdded(req, found) != 0 {
		return upstream.Refused.Because("expiry_changed", "the expiry has moved to %s since the renewal was ordered",
			found.ExpiresAt.Format(time.DateOnly)), nil
	}
	return s.place(ctx, req, q, sdk.RenewDomainInput{Period: req.Periods, PremiumPrice: q.confirmation()})
}

func (s *supplier) findRenewal(ctx context.Context, req upstream.Request) (upstream.Result, error) {
	if req.SupplierOrderID != "" {
		return s.readOrder(ctx, req)
	}
	found, err := s.domain(ctx, req.Name)
	if err != nil {
		return upstream.Result{}, err
	}
	if !found.held() {
		return upstream.Conflict.Because(codeNotFound, "the domain is no longer registered in the account"), nil
	}
	switch years := yearsAdded(req, found); years {
	case req.Periods:
		return s.qualified(ctx, req, s.priced(ctx, req, s.finish(ctx, req, found))), nil
	case 0:
		paid, err := s.charged(ctx, req)
		if paid {
			return upstream.Pending.Because("charged", "DNSimple has charged for the renewal, but the expiry has not moved yet"), nil
		}
		return upstream.Absent.Because("", "the expiry has not moved and there is no charge, which is also how an open renewal looks"), err
	default:
		return wrongTerm(req, years), nil
	}
}

// qualified warns whoever reads a late finding that it may be another renewal's
// work. It cannot be ruled out as this one's, which may simply have been slow.
func (s *supplier) qualified(ctx context.Context, req upstream.Request, result upstream.Result) upstream.Result {
	if result.Outcome != upstream.Fulfilled || s.clock.Now().Sub(req.FirstSentAt) < chargeWindow {
		return result
	}
	if paid, err := s.charged(ctx, req); err == nil && !paid {
		result.Code = "renewed_later"
		result.Message = "the expiry has moved, but nothing was charged within a day of this order: a later renewal may have moved it"
	}
	return result
}

// yearsAdded is how far the expiry has moved since before the order. It rounds,
// because registries shift the hour, and some count from the day of renewal.
func yearsAdded(req upstream.Request, d *domain) int {
	before := req.CurrentExpiry
	if req.Baseline != nil {
		before = req.Baseline.ExpiresAt
	}
	const year = 8766 * time.Hour
	return int(math.Round(float64(d.ExpiresAt.Sub(before)) / float64(year)))
}
