package dnsimple

import (
	"context"
	"fmt"
	"iter"
	"net/url"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/upstream"
)

type invoice struct {
	Reference string    `json:"reference"`
	State     string    `json:"state"`
	At        time.Time `json:"invoiced_at"`
	Items     []struct {
		Amount  *decimal.Decimal `json:"amount"`
		Type    string           `json:"product_type"`
		Product string           `json:"product_reference"`
	} `json:"items"`
}

var chargedActions = map[string]catalog.Action{
	"domain-registration": catalog.Purchase,
	"domain-renewal":      catalog.Renew,
	"domain-transfer":     catalog.Transfer,
}

// lines gives a refunded item twice, as charged and as paid back, so that a line
// which was read before the refund stays what it was. DNSimple does not date refunds.
func (i invoice) lines() ([]upstream.Charge, error) {
	if i.State != "collected" && i.State != "refunded" {
		return nil, unknownState("charge", i.State).Err()
	}
	var lines []upstream.Charge
	for n, item := range i.Items {
		if item.Amount == nil || i.Reference == "" || i.At.IsZero() {
			return nil, unreadable("the reply has a charge with no amount, reference or date")
		}
		line := upstream.Charge{
			ID: fmt.Sprintf("%s/%d", i.Reference, n+1), Action: chargedActions[item.Type], Amount: dollars(*item.Amount), At: i.At,
		}
		if names := catalog.Spellings(item.Product); strings.HasPrefix(item.Type, "domain-") && len(names) > 0 {
			line.Name = names[0]
		}
		lines = append(lines, line)
		if i.State == "refunded" {
			line.ID, line.Amount = line.ID+"/refund", dollars(item.Amount.Neg())
			lines = append(lines, line)
		}
	}
	return lines, nil
}

// Charges implements upstream.Biller. Subscriptions and the like have no Name.
func (s *supplier) Charges(ctx context.Context, from, to time.Time) iter.Seq2[upstream.Charge, error] {
	return s.charges(ctx, forListings, from, to)
}

func (s *supplier) charges(ctx context.Context, use priority, from, to time.Time) iter.Seq2[upstream.Charge, error] {
	// The filters take whole days, and may or may not include them.
	days := url.Values{
		"start_date": {from.UTC().AddDate(0, 0, -1).Format(time.DateOnly)},
		"end_date":   {to.UTC().AddDate(0, 0, 1).Format(time.DateOnly)},
	}
	return func(yield func(upstream.Charge, error) bool) {
		for entry, err := range list[invoice](ctx, s, use, s.route("billing", "charges"), days) {
			var lines []upstream.Charge
			if err == nil {
				lines, err = entry.lines()
			}
			if err != nil {
				yield(upstream.Charge{}, err)
				return
			}
			for _, line := range lines {
				if !line.At.Before(from) && line.At.Before(to) && !yield(line, nil) {
					return
				}
			}
		}
	}
}

const chargeWindow = 24 * time.Hour

// charged reports whether DNSimple took and kept money for this action on this
// name in the day after it was first sent. Later charges are likelier to be
// another order's, and reading them all would drain the request budget.
func (s *supplier) charged(ctx context.Context, req upstream.Request) (bool, error) {
	sent := req.FirstSentAt
	if sent.IsZero() {
		sent = s.clock.Now()
	}
	// A renewal may closely follow another, whose charge must not be taken for its own.
	from := sent.Add(-clockSkew)
	if req.Action == catalog.Renew {
		from = sent.Truncate(time.Second)
	}
	var kept decimal.Decimal
	for line, err := range s.charges(ctx, forLookUps, from, sent.Add(chargeWindow)) {
		if err != nil {
			return false, err
		}
		if line.Name == req.Name && line.Action == req.Action {
			kept = kept.Add(line.Amount.Amount)
		}
	}
	return kept.IsPositive(), nil
}
