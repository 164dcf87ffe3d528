// Package stripe takes top-ups through Stripe Checkout, and charges saved methods
// with PaymentIntents. Its events are prompts: every fact comes from a read.
package stripe

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Driver builds the gateways of type "stripe". One step is up to four requests.
var Driver = upstream.Driver[payments.Gateway]{
	Defaults: upstream.Settings{Type: "stripe", Timeout: 30 * time.Second, Concurrency: 8, Rate: 5},
	Open:     open,
}

type settings struct {
	SecretKey      config.Secret   `toml:"secret_key"`
	WebhookSecrets []config.Secret `toml:"webhook_secrets"`
	BaseURL        string          `toml:"base_url"`
}

type gateway struct {
	client  *sdk.Client
	secrets []config.Secret
	live    bool
}

var (
	_ payments.Confirmer = (*gateway)(nil)
	_ payments.Historian = (*gateway)(nil)
	_ payments.Lister    = (*gateway)(nil)
	_ payments.Settler   = (*gateway)(nil)
	_ upstream.Prober    = (*gateway)(nil)
)

// The names under which our ids are kept in Stripe's metadata.
const (
	topUpField  = "holdfast_top_up"
	refundField = "holdfast_refund"
)

var secretKey = regexp.MustCompile(`^[sr]k_(live|test)_\w+$`)

func open(setup upstream.Setup) (payments.Gateway, error) {
	own := settings{BaseURL: sdk.APIURL}
	if err := setup.Own.Decode(&own); err != nil {
		return nil, err
	}
	// Stripe has one address for both modes, so the key alone says whether money is real.
	switch mode := secretKey.FindStringSubmatch(string(own.SecretKey)); {
	case mode == nil:
		return nil, errors.New("secret_key: must be a secret or restricted key, which begins with sk_ or rk_")
	case setup.Sandbox && mode[1] == "live":
		return nil, errors.New("secret_key: must be a test key in sandbox mode, where no real money may move")
	case !setup.Sandbox && mode[1] == "test":
		return nil, errors.New("secret_key: is a test key, and test payments must not fill real wallets; use a live key, or set sandbox = true")
	case slices.ContainsFunc(own.WebhookSecrets, func(s config.Secret) bool { return !strings.HasPrefix(string(s), "whsec_") || s == "whsec_" }):
		return nil, errors.New("webhook_secrets: each must be an endpoint's signing secret, which begins with whsec_")
	}
	base, err := upstream.ParseBaseURL("base_url", own.BaseURL)
	if err != nil {
		return nil, err
	}
	backends := sdk.NewBackendsWithConfig(&sdk.BackendConfig{
		URL: new(base.String()), HTTPClient: upstream.NewHTTPClient(setup.Timeout),
		MaxNetworkRetries: new(int64(0)), // every attempt must be one that we recorded
		EnableTelemetry:   new(false), LeveledLogger: &sdk.LeveledLogger{Level: sdk.LevelNull},
	})
	return &gateway{client: sdk.NewClient(string(own.SecretKey), sdk.WithBackends(backends)), secrets: own.WebhookSecrets, live: !setup.Sandbox}, nil
}

// Stripe's documentation gives UGX both no decimal places and two.
var digits = payments.Digits{"ISK": 2, "MGA": 0, "UGX": payments.Unsure}

func (*gateway) KeyLifetime() time.Duration { return 24 * time.Hour }

func (*gateway) Check(amount money.Money) error {
	const most = 99_999_999
	if amount.Currency.Digits() == 3 && !amount.Amount.Shift(2).IsInteger() {
		return fault.Invalid("amount", "this gateway takes %s only with a last digit of 0", amount.Currency)
	}
	return digits.Check(amount, most)
}

func (g *gateway) Probe(ctx context.Context) error {
	first := sdk.ListParams{Limit: new(int64(1))}
	err := cmp.Or(
		g.client.V1CheckoutSessions.List(ctx, &sdk.CheckoutSessionListParams{ListParams: first}).Err(),
		g.client.V1Refunds.List(ctx, &sdk.RefundListParams{ListParams: first}).Err(),
		g.client.V1Disputes.List(ctx, &sdk.DisputeListParams{ListParams: first}).Err(),
		g.client.V1Events.List(ctx, &sdk.EventListParams{ListParams: first}).Err())
	if err != nil {
		return failed(err).Err()
	}
	return nil
}

// failed says what an error shows. A 500 is undecided, and stored under its key.
func failed(err error) payments.Report {
	refusal, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		result := upstream.FromError(err)
		if result.Code == "unreadable_reply" { // the library's error quotes the reply
			result.Message = "the reply was not Stripe's JSON"
		}
		return payments.Report{Result: result}
	}
	var result upstream.Result
	switch status, code := refusal.HTTPStatusCode, cmp.Or(string(refusal.Code), string(refusal.Type)); {
	case status == http.StatusUnauthorized, status == http.StatusForbidden: // its message quotes part of the key
		result = upstream.Unavailable.Because(upstream.CodeUnauthorized, "Stripe does not accept secret_key for this call")
	case status == http.StatusTooManyRequests:
		result = upstream.Unavailable.Because(upstream.CodeRateLimited, "Stripe asks us to slow down")
	case refusal.Type != sdk.ErrorTypeIdempotency && slices.Contains([]int{http.StatusBadRequest, http.StatusPaymentRequired, http.StatusNotFound}, status):
		result = upstream.Refused.Because(code, "%s", refusal.Msg)
	default:
		result = upstream.Unknown.Because(code, "Stripe answered %d", status)
	}
	return payments.Report{Result: result}
}
