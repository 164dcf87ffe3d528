// Package adyen takes top-ups through Adyen's payment links, and charges stored
// cards. Adyen has no call that reads a payment, so its verified notices are the record.
package adyen

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Driver builds the gateways of type "adyen".
var Driver = upstream.Driver[payments.Gateway]{
	Defaults: upstream.Settings{Type: "adyen", Timeout: 30 * time.Second, Concurrency: 8, Rate: 10},
	Open:     open,
}

type settings struct {
	BaseURL         string          `toml:"base_url"`
	APIKey          config.Secret   `toml:"api_key"`
	MerchantAccount string          `toml:"merchant_account"`
	HMACKeys        []config.Secret `toml:"hmac_keys"`
	WebhookUser     string          `toml:"webhook_user"`
	WebhookPassword config.Secret   `toml:"webhook_password"`
}

type gateway struct {
	settings
	client *http.Client
	keys   [][]byte
	live   bool
}

var _ upstream.Prober = (*gateway)(nil)

const testHost = "checkout-test.adyen.com"

func open(setup upstream.Setup) (payments.Gateway, error) {
	g := &gateway{client: upstream.NewHTTPClient(setup.Timeout), live: !setup.Sandbox}
	if setup.Sandbox {
		g.BaseURL = "https://" + testHost + "/v72"
	}
	if err := setup.Own.Decode(&g.settings); err != nil {
		return nil, err
	}
	switch {
	case g.BaseURL == "":
		return nil, errors.New("base_url: is required, like https://PREFIX-checkout-live.adyenpayments.com/checkout/v72")
	case g.APIKey == "":
		return nil, errors.New("api_key: is required")
	case g.MerchantAccount == "":
		return nil, errors.New("merchant_account: is required")
	case len(g.HMACKeys) == 0:
		return nil, errors.New("hmac_keys: is required, because Adyen reports payments only by webhook")
	case g.WebhookUser == "":
		return nil, errors.New("webhook_user: is required, because Adyen signs only part of a webhook")
	case g.WebhookPassword == "":
		return nil, errors.New("webhook_password: is required, because Adyen signs only part of a webhook")
	}
	for _, text := range g.HMACKeys {
		key, err := hex.DecodeString(string(text))
		if err != nil || len(key) < 16 {
			return nil, errors.New("hmac_keys: each must be the hexadecimal key that Adyen generated")
		}
		g.keys = append(g.keys, key)
	}

	base, err := upstream.ParseBaseURL("base_url", g.BaseURL)
	if err != nil {
		return nil, err
	}
	switch test := strings.EqualFold(base.Hostname(), testHost); {
	case setup.Sandbox && !test && !upstream.IsLocal(base):
		return nil, errors.New("base_url: must be Adyen's test address in sandbox mode, where no real money may move")
	case !setup.Sandbox && test:
		return nil, errors.New("base_url: is the test address, and test payments must not fill real wallets; use the live one, or set sandbox = true")
	}
	g.BaseURL = base.String()
	return g, nil
}

var digits = payments.Digits{"CLP": 2, "ISK": 2, "IDR": 0, "CVE": 0, "BIF": payments.Unsure, "MGA": payments.Unsure}

type amount struct {
	Value    int64  `json:"value"`
	Currency string `json:"currency"`
}

func amountOf(m money.Money) amount { return amount{digits.Units(m), string(m.Currency)} }

func (a amount) money() money.Money { return digits.Money(a.Value, a.Currency) }

func (*gateway) KeyLifetime() time.Duration { return 7 * 24 * time.Hour }

func (*gateway) Check(m money.Money) error {
	const most = 999_999_999_999
	return digits.Check(m, most)
}

func (g *gateway) Probe(ctx context.Context) error {
	query := url.Values{"merchantAccount": {g.MerchantAccount}, "shopperReference": {"holdfast-probe"}}
	return g.call(ctx, http.MethodGet, "/storedPaymentMethods?"+query.Encode(), "", nil, &struct{}{})
}

// call makes one request. Its error is for upstream.FromError.
func (g *gateway) call(ctx context.Context, method, path, key string, in, out any) error {
	var body io.Reader
	if in != nil {
		encoded, err := json.Marshal(in)
		if err != nil {
			return err
		}
		body = bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, g.BaseURL+path, body)
	if err != nil {
		return err
	}
	request.Header.Set("X-API-Key", string(g.APIKey))
	if in != nil {
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := g.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 {
		return json.NewDecoder(response.Body).Decode(out)
	}
	return refusal(response).Err()
}

// refusal goes by Adyen's code before the status: 704 comes as a validation
// error, yet the first request is running and may move money.
func refusal(response *http.Response) upstream.Result {
	var reply struct {
		Code    string `json:"errorCode"`
		Message string `json:"message"`
	}
	_ = json.NewDecoder(response.Body).Decode(&reply) // without a code, the outcome is unknown
	switch status := response.StatusCode; {
	case reply.Code == "704":
		return upstream.Unknown.Because("in_progress", "Adyen is still working on the first request")
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return upstream.Unavailable.Because(upstream.CodeUnauthorized, "Adyen does not accept api_key for this call and merchant_account")
	case status == http.StatusTooManyRequests:
		return upstream.Unavailable.Because(upstream.CodeRateLimited, "Adyen asks us to slow down")
	case reply.Code != "" && reply.Code != "703" && response.Header.Get("Transient-Error") != "true" &&
		slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity}, status):
		return upstream.Refused.Because("adyen_"+reply.Code, "%s", reply.Message)
	default:
		return upstream.Unknown.Because("adyen_"+cmp.Or(reply.Code, "error"), "Adyen answered %d", status)
	}
}

func failed(err error) payments.Report { return payments.Report{Result: upstream.FromError(err)} }
