// Package dnsimple buys domains from DNSimple.
//
// DNSimple takes no idempotency key and no reference, and cannot list orders.
// So each order that names a registrant makes a contact of its own, labelled
// with the order's id: a domain that has this contact is this order's work. A
// renewal leaves no such mark, and is known only by the expiry that it moves.
package dnsimple

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	sdk "github.com/dnsimple/dnsimple-go/v9/dnsimple"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Driver builds suppliers of type "dnsimple".
var Driver = upstream.Driver[upstream.Supplier]{
	// A paid call takes ten seconds or more, and several free ones surround it.
	// There is no Rate, because the limit is the account's and not an instance's.
	Defaults: upstream.Settings{Type: "dnsimple", Timeout: 90 * time.Second, Concurrency: 4},
	Open:     open,
}

const (
	liveHost    = "api.dnsimple.com"
	sandboxHost = "api.sandbox.dnsimple.com"
)

type settings struct {
	BaseURL        string          `toml:"base_url"`
	AccountID      string          `toml:"account_id"`
	Token          config.Secret   `toml:"token"`
	WebhookSecrets []config.Secret `toml:"webhook_secrets"`
	SettleWindow   time.Duration   `toml:"settle_window"`
}

type supplier struct {
	settings
	webhookURL string
	api        *sdk.Client
	budget     *budget
	clock      clock.Clock
	tlds       memo[sdk.Tld]
	attributes memo[[]sdk.TldExtendedAttribute]
}

var (
	accountID  = regexp.MustCompile(`^[1-9][0-9]{0,17}$`)
	token      = regexp.MustCompile(`^[!-~]+$`)
	pathSecret = regexp.MustCompile(`^[A-Za-z0-9_-]{32,}$`)
)

func open(setup upstream.Setup) (upstream.Supplier, error) {
	own := settings{BaseURL: "https://" + liveHost, SettleWindow: 15 * time.Minute}
	if setup.Sandbox {
		own.BaseURL = "https://" + sandboxHost
	}
	if err := setup.Own.Decode(&own); err != nil {
		return nil, err
	}
	if err := own.check(setup.Sandbox); err != nil {
		return nil, err
	}
	s := &supplier{settings: own, webhookURL: setup.WebhookURL, clock: setup.Clock, budget: &budget{clock: setup.Clock}}
	client := upstream.NewHTTPClient(setup.Timeout)
	client.Transport = metered{client.Transport, s.budget}
	s.api = sdk.NewClient(client)
	s.api.BaseURL = strings.TrimSuffix(strings.TrimSuffix(own.BaseURL, "/"), "/v2") + "/v2"
	s.api.SetUserAgent("holdfast")
	return s, nil
}

func (s settings) check(sandbox bool) error {
	base, err := upstream.ParseBaseURL("base_url", s.BaseURL)
	if err != nil {
		return err
	}
	testSystem := strings.EqualFold(strings.TrimSuffix(base.Hostname(), "."), sandboxHost)
	switch {
	case sandbox && !testSystem && !upstream.IsLocal(base):
		return fmt.Errorf("base_url: sandbox mode must not spend real money, so use https://%s or a local address", sandboxHost)
	case !sandbox && testSystem:
		return errors.New("base_url: DNSimple's sandbox registers nothing, so it needs sandbox mode")
	case !accountID.MatchString(s.AccountID):
		return errors.New(`account_id: must be the number of the DNSimple account, in quotes, like "1010"`)
	case !token.MatchString(string(s.Token)):
		return errors.New("token: must be an API access token, with no spaces or line breaks")
	case s.SettleWindow <= 0:
		return errors.New("settle_window: must be more than zero")
	}
	for _, secret := range s.WebhookSecrets {
		if !pathSecret.MatchString(string(secret)) {
			return errors.New("webhook_secrets: each needs at least 32 letters, digits, - or _; `openssl rand -hex 24` makes one")
		}
	}
	return nil
}

// Traits implements upstream.Supplier.
func (s *supplier) Traits(_ catalog.Kind, action catalog.Action) upstream.Traits {
	return upstream.Traits{
		SettleWindow: s.SettleWindow,
		// A name can be registered only once, and the free actions are harmless to
		// repeat. But a renewal that is under way looks like one that was never sent.
		AbsenceConclusive: action != catalog.Renew,
		Baseline:          action.Acquires() || action == catalog.Renew || action == catalog.TransferOut,
	}
}

// Inspect implements upstream.Supplier.
func (s *supplier) Inspect(ctx context.Context, req upstream.Request) upstream.Result {
	return s.step(ctx, req, forOrders, func(ctx context.Context, req upstream.Request) (upstream.Result, error) {
		found, err := s.domain(ctx, req.Name)
		if err != nil || !found.held() {
			return upstream.Absent.Because("", "the domain is not registered in the account"), err
		}
		seen := found.result(upstream.Seen)
		if req.Action == catalog.TransferOut {
			seen.Resource.Memo, err = s.lockMemo(ctx, req.Name)
		}
		return seen, err
	})
}

// Send implements upstream.Supplier.
func (s *supplier) Send(ctx context.Context, req upstream.Request) upstream.Result {
	if err := s.Check(req); err != nil {
		return upstream.Refused.Because(upstream.CodeInvalidRequest, "%v", err)
	}
	return s.step(ctx, req, forOrders, s.actions(req.Action).send)
}

// LookUp implements upstream.Supplier.
func (s *supplier) LookUp(ctx context.Context, req upstream.Request) upstream.Result {
	lookUp := s.actions(req.Action).lookUp
	if lookUp == nil {
		return upstream.Absent.Because("", "DNSimple has no such action as %s", req.Action)
	}
	if req.Delivered { // DNSimple's records cannot show a second purchase
		return upstream.Result{Outcome: upstream.Fulfilled}
	}
	result := s.step(ctx, req, forLookUps, lookUp)
	if result.Outcome == upstream.Refused || result.Outcome == upstream.Deferred {
		result.Outcome = upstream.Unknown // it was the question that was refused, not the order
	}
	if result.Outcome == upstream.Pending || result.Outcome == upstream.Conflict || result.Code == codeHosted {
		result.RetryAfter = max(result.RetryAfter, min(s.age(req)/2, longestPause))
	}
	return result
}

// longestPause is between reads of an order that takes days, as transfers do.
// Read every few minutes, two hundred of them would use the hour's requests up.
const longestPause = time.Hour

// age is how long ago an order was first sent.
func (s *supplier) age(req upstream.Request) time.Duration {
	if req.FirstSentAt.IsZero() {
		return 0
	}
	return s.clock.Now().Sub(req.FirstSentAt)
}

// work is one step of an order. If it gives an error, that decides the outcome.
type work func(context.Context, upstream.Request) (upstream.Result, error)

type action struct{ send, lookUp work }

func (s *supplier) actions(of catalog.Action) action {
	switch of {
	case catalog.Purchase, catalog.Transfer:
		return action{s.acquire, s.findAcquisition}
	case catalog.Renew:
		return action{s.renew, s.findRenewal}
	case catalog.Update:
		return action{s.update, s.findUpdate}
	case catalog.TransferOut:
		return action{s.transferOut, s.findTransferOut}
	case catalog.StopRenewal:
		return action{s.stopRenewal, s.findStopRenewal}
	default:
		return action{}
	}
}

// step asks the budget once, so that a step which has begun is not cut short.
func (s *supplier) step(ctx context.Context, req upstream.Request, use priority, do work) upstream.Result {
	if err := s.budget.admit(use); err != nil {
		return upstream.FromError(err)
	}
	result, err := do(ctx, req)
	if err != nil {
		result = upstream.FromError(err)
	}
	return result.Scrubbed(req.Details, string(s.Token))
}

// unspent is the error of a free call that came before anything was ordered.
func unspent(err error) error { return upstream.FromError(err).Unspent().Err() }

func refused(err error) bool {
	return err != nil && upstream.FromError(err).Outcome == upstream.Refused
}
