// Package generic is the adapter for Holdfast's own supplier protocol, which the
// sandbox speaks, and through which a small bridge attaches any other supplier.
// The protocol is in docs/supplier-protocol.md.
package generic

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/signature"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Driver builds suppliers of type "generic".
var Driver = upstream.Driver[upstream.Supplier]{
	Defaults: upstream.Settings{Type: "generic", Timeout: 30 * time.Second, Concurrency: 2048},
	Open:     open,
}

type settings struct {
	BaseURL        string          `toml:"base_url"`
	Token          config.Secret   `toml:"token"`
	WebhookSecrets []config.Secret `toml:"webhook_secrets"`
	KeyLifetime    time.Duration   `toml:"key_lifetime"`
	SettleWindow   time.Duration   `toml:"settle_window"`
	RenewsItself   bool            `toml:"renews_itself"`
	CutOff         time.Duration   `toml:"cut_off"`
	FixedTerm      bool            `toml:"fixed_term"`
}

type supplier struct {
	client      *http.Client
	clock       clock.Clock
	base, token string
	webhookKeys signature.Keys
	traits      upstream.Traits
	terms       upstream.Terms
}

var _ interface {
	upstream.Supplier
	upstream.Termed
	upstream.Searcher
	upstream.Pricer
	upstream.Inventory
	upstream.Biller
	upstream.Historian
	upstream.Balancer
	upstream.Inbox
	upstream.Prober
	upstream.Notifier
} = (*supplier)(nil)

func open(setup upstream.Setup) (upstream.Supplier, error) {
	own := settings{KeyLifetime: 24 * time.Hour, SettleWindow: 10 * time.Minute}
	if err := setup.Own.Decode(&own); err != nil {
		return nil, err
	}
	base, err := upstream.ParseBaseURL("base_url", own.BaseURL)
	if err != nil {
		return nil, err
	}
	token := string(own.Token)
	switch {
	case setup.Sandbox && !upstream.IsLocal(base):
		return nil, errors.New("base_url: in sandbox mode it must be on this machine or a private network, so that no real money is spent")
	case token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("token: is required, and must be printable ASCII with no spaces or line ends")
	case own.KeyLifetime < 0:
		return nil, errors.New("key_lifetime: must not be negative")
	case own.SettleWindow < 0:
		return nil, errors.New("settle_window: must not be negative")
	case own.CutOff < 0 || own.CutOff > 90*24*time.Hour:
		return nil, errors.New(`cut_off: must be from "0s" to "2160h", which is 90 days`)
	case own.CutOff > 0 && !own.RenewsItself:
		return nil, errors.New("cut_off: applies only with renews_itself = true")
	}
	keys, err := signature.Parse(own.WebhookSecrets...)
	if err != nil {
		return nil, fmt.Errorf("webhook_secrets: %w", err)
	}
	if setup.Clock == nil {
		setup.Clock = clock.System{}
	}
	return &supplier{
		client:      upstream.NewHTTPClient(setup.Timeout),
		clock:       setup.Clock,
		base:        base.String(),
		token:       token,
		webhookKeys: keys,
		traits:      upstream.Traits{KeyLifetime: own.KeyLifetime, SettleWindow: own.SettleWindow, AbsenceConclusive: true},
		terms:       upstream.Terms{RenewsItself: own.RenewsItself, CutOff: own.CutOff, FixedTerm: own.FixedTerm},
	}, nil
}

// Check refuses nothing: only the bridge knows what its supplier can do.
func (*supplier) Check(upstream.Request) error { return nil }

// Traits is the same for every action, as every order carries our reference.
func (s *supplier) Traits(catalog.Kind, catalog.Action) upstream.Traits { return s.traits }

// Terms is as configured, for every kind.
func (s *supplier) Terms(catalog.Kind) upstream.Terms { return s.terms }
