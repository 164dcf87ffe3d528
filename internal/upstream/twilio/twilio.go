// Package twilio sells phone numbers from Twilio.
//
// Twilio takes no idempotency key and keeps no orders. So a purchase names one
// exact number, which cannot be rented twice, and puts our order id in the
// number's friendly name, where a look-up can find it after a lost reply.
package twilio

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Driver builds the suppliers of type "twilio". Twilio limits how many requests
// are under way at once, not how many are made in a second.
var Driver = upstream.Driver[upstream.Supplier]{
	Defaults: upstream.Settings{Type: "twilio", Timeout: 30 * time.Second, Concurrency: 8},
	Open:     open,
}

type settings struct {
	AccountSID      string        `toml:"account_sid"`
	AuthToken       config.Secret `toml:"auth_token"`
	SecondAuthToken config.Secret `toml:"second_auth_token"`
	APIKey          string        `toml:"api_key"`
	APISecret       config.Secret `toml:"api_secret"`
	SMSOnly         bool          `toml:"sms_only"`
	SettleWindow    time.Duration `toml:"settle_window"`
	BaseURL         string        `toml:"base_url"`
	PricingURL      string        `toml:"pricing_url"`
}

type supplier struct {
	settings
	client     *http.Client
	clock      clock.Clock
	webhookURL string
}

var (
	_ upstream.Termed    = (*supplier)(nil)
	_ upstream.Searcher  = (*supplier)(nil)
	_ upstream.Pricer    = (*supplier)(nil)
	_ upstream.Inventory = (*supplier)(nil)
	_ upstream.Biller    = (*supplier)(nil)
	_ upstream.Balancer  = (*supplier)(nil)
	_ upstream.Inbox     = (*supplier)(nil)
	_ upstream.Prober    = (*supplier)(nil)
	_ upstream.Notifier  = (*supplier)(nil)
)

func open(setup upstream.Setup) (upstream.Supplier, error) {
	own := settings{SMSOnly: true, SettleWindow: 5 * time.Minute, BaseURL: "https://api.twilio.com"}
	if err := setup.Own.Decode(&own); err != nil {
		return nil, err
	}
	if err := own.check(setup.WebhookURL != ""); err != nil {
		return nil, err
	}
	base, err := address("base_url", own.BaseURL, setup.Sandbox)
	if err != nil {
		return nil, err
	}
	own.BaseURL = base.String()
	if upstream.IsLocal(base) { // a stand-in's credentials must not go to the live price list
		own.PricingURL = cmp.Or(own.PricingURL, own.BaseURL)
	}
	pricing, err := address("pricing_url", cmp.Or(own.PricingURL, "https://pricing.twilio.com"), setup.Sandbox)
	if err != nil {
		return nil, err
	}
	own.PricingURL = pricing.String()
	return &supplier{
		settings:   own,
		client:     upstream.NewHTTPClient(setup.Timeout),
		clock:      setup.Clock,
		webhookURL: setup.WebhookURL,
	}, nil
}

func (s settings) check(receivesWebhooks bool) error {
	switch {
	case !isSID("AC", s.AccountSID):
		return errors.New("account_sid: must be AC followed by 32 hexadecimal digits")
	case s.APIKey != "" && !isSID("SK", s.APIKey):
		return errors.New("api_key: must be SK followed by 32 hexadecimal digits")
	case (s.APIKey == "") != (s.APISecret == ""):
		return errors.New("api_secret: goes with api_key, so give both or neither")
	case s.AuthToken == "" && s.APIKey == "":
		return errors.New("auth_token: is required, unless api_key and api_secret are given")
	case s.AuthToken == "" && receivesWebhooks:
		return errors.New("auth_token: is required with public_url, because Twilio signs webhooks with it and not with an API key")
	case s.SettleWindow <= 0:
		return errors.New("settle_window: must be more than zero")
	}
	return nil
}

func address(setting, text string, sandbox bool) (*url.URL, error) {
	base, err := upstream.ParseBaseURL(setting, text)
	if err == nil && sandbox && !upstream.IsLocal(base) {
		return nil, fmt.Errorf("%s: must be on this machine or a private network in sandbox mode, where nothing live may be bought", setting)
	}
	return base, err
}

var sidDigits = regexp.MustCompile(`^[0-9a-fA-F]{32}$`)

// isSID reports whether text is a Twilio id of the sort that prefix names.
func isSID(prefix, text string) bool {
	digits, found := strings.CutPrefix(text, prefix)
	return found && sidDigits.MatchString(digits)
}
