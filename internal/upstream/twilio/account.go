package twilio

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"time"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
)

func (s *supplier) Balance(ctx context.Context) (money.Cost, error) {
	var reply struct {
		Balance  json.Number `json:"balance"`
		Currency string      `json:"currency"`
	}
	if err := s.get(ctx, s.accountURL("Balance"), &reply); err != nil {
		return money.Cost{}, err
	}
	return parseCost(reply.Balance, reply.Currency)
}

// usage is the total for one category on one day in GMT.
type usage struct {
	Category string      `json:"category"`
	Day      clock.Date  `json:"start_date"`
	Price    json.Number `json:"price"`
	Currency string      `json:"price_unit"`
}

func (u usage) complete() bool {
	_, err := parseCost(u.Price, u.Currency)
	return u.Category != "" && !u.Day.IsZero() && (u.Price == "" || err == nil)
}

// Charges gives each day's rent as one line, since Twilio has nothing per
// number. A line is dated at the end of its day, so that a span which ends in
// the past never includes a day that is still running.
func (s *supplier) Charges(ctx context.Context, from, to time.Time) iter.Seq2[upstream.Charge, error] {
	days := list[usage](ctx, s, "Usage/Records/Daily", "usage_records", url.Values{
		"Category":           {"phonenumbers"},
		"StartDate":          {clock.DateOf(from, time.UTC).String()},
		"EndDate":            {clock.DateOf(to, time.UTC).String()},
		"IncludeSubaccounts": {"false"},
	})
	return convert(days, func(day usage) (upstream.Charge, bool) {
		amount, _ := parseCost(day.Price, day.Currency) // a complete day has a good price, or none
		at := day.Day.AddDays(1).Start(time.UTC).Add(-time.Second)
		return upstream.Charge{ID: day.Category + "/" + day.Day.String(), Amount: amount, At: at},
			!amount.IsZero() && !at.Before(from) && at.Before(to)
	})
}

// Probe reads one thing of each sort that selling depends on, because an API
// key can be restricted to some of them.
func (s *supplier) Probe(ctx context.Context) error {
	if err := firstError(s.Resources(ctx)); err != nil {
		return fmt.Errorf("list the numbers of account %s: %w", s.AccountSID, err)
	}
	var faults []error
	try := func(what string, err error) {
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", what, err))
		}
	}
	_, err := fetch[priceList](ctx, s, s.PricingURL+"/v1/PhoneNumbers/Countries/US")
	try("read the price list", err)
	try("list messages", firstError(s.Messages(ctx, s.clock.Now())))
	_, err = s.Balance(ctx)
	try("read the balance", err)
	if s.APIKey != "" && s.AuthToken != "" { // then only a webhook would show that the token is wrong
		withToken := *s
		withToken.APIKey, withToken.APISecret = "", ""
		_, err = withToken.Balance(ctx)
		try("try auth_token, which verifies webhooks", err)
	}
	return errors.Join(faults...)
}

func firstError[T any](listing iter.Seq2[T, error]) error {
	for _, err := range listing {
		return err
	}
	return nil
}
