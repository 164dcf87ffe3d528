package google

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"cloud.google.com/go/auth"
	"google.golang.org/api/option"
	reseller "google.golang.org/api/reseller/v1"

	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Driver builds the supplier of type "google".
var Driver = upstream.Driver[upstream.Supplier]{
	Defaults: upstream.Settings{Type: "google", Timeout: time.Minute, Concurrency: 4, Rate: 2},
	Open:     open,
}

type settings struct {
	Credentials     config.Secret `toml:"credentials"`
	CredentialsFile string        `toml:"credentials_file"`
	AdminEmail      string        `toml:"admin_email"`
	Plan            string        `toml:"plan"`
	PushEmail       string        `toml:"push_email"`
	PushAudience    string        `toml:"push_audience"`
	BaseURL         string        `toml:"base_url"`
	TokenURL        string        `toml:"token_url"`
	CertsURL        string        `toml:"certs_url"`
}

func open(setup upstream.Setup) (upstream.Supplier, error) {
	own := settings{ //nolint:gosec // addresses, not credentials
		Plan:     planMonthlyPay,
		BaseURL:  "https://reseller.googleapis.com",
		TokenURL: "https://oauth2.googleapis.com/token",
		CertsURL: "https://www.googleapis.com/oauth2/v3/certs",
	}
	if err := setup.Own.Decode(&own); err != nil {
		return nil, err
	}
	own.PushAudience = cmp.Or(own.PushAudience, setup.WebhookURL)
	if err := own.check(setup.Sandbox); err != nil {
		return nil, err
	}
	key, err := own.key()
	if err != nil {
		return nil, err
	}

	// Given no logger, Google's libraries can be made to log tokens and contacts.
	silent := slog.New(slog.DiscardHandler)
	plain := upstream.NewHTTPClient(setup.Timeout)
	tokens, err := auth.New2LOTokenProvider(&auth.Options2LO{
		Email: key.Email, PrivateKey: []byte(key.PrivateKey), PrivateKeyID: key.ID,
		Subject: own.AdminEmail, Scopes: []string{reseller.AppsOrderScope},
		TokenURL: own.TokenURL, Client: plain, Logger: silent,
	})
	if err != nil {
		return nil, fmt.Errorf("credentials: %w", err)
	}
	signed, signer := *plain, &bearer{tokens: tokens, next: plain.Transport}
	signed.Transport = signer
	// With a client of ours, the library looks for no credentials of its own.
	api, err := reseller.NewService(context.Background(),
		option.WithHTTPClient(&signed), option.WithEndpoint(own.BaseURL+"/"), option.WithLogger(silent))
	if err != nil {
		return nil, fmt.Errorf("base_url: %w", err)
	}
	return &supplier{
		api: api, auth: signer, plan: own.Plan, clock: setup.Clock,
		push: &pushVerifier{email: own.PushEmail, audience: own.PushAudience, certsURL: own.CertsURL, client: plain},
	}, nil
}

// check also puts the addresses in canonical form.
func (s *settings) check(sandbox bool) error {
	for _, address := range []struct {
		setting string
		text    *string
		used    bool
	}{{"base_url", &s.BaseURL, true}, {"token_url", &s.TokenURL, true}, {"certs_url", &s.CertsURL, s.PushEmail != ""}} {
		parsed, err := upstream.ParseBaseURL(address.setting, *address.text)
		if err != nil {
			return err
		}
		if sandbox && address.used && !upstream.IsLocal(parsed) {
			return fmt.Errorf("%s: a sandbox must use a fake on this machine or a private network, as Google has no test address", address.setting)
		}
		*address.text = parsed.String()
	}
	switch {
	case s.AdminEmail == "":
		return errors.New("admin_email: is required: the administrator of your reseller domain whom the service account acts as")
	case s.Plan != planMonthlyPay && s.Plan != planYearlyPay:
		return fmt.Errorf("plan: must be %s or %s", planMonthlyPay, planYearlyPay)
	case s.PushEmail != "" && s.PushAudience == "":
		return errors.New("push_audience: is required with push_email when there is no public_url")
	}
	return nil
}

// accountKey is the JSON key of a service account. The addresses in it are ignored.
type accountKey struct {
	Type       string `json:"type"`
	Email      string `json:"client_email"`
	ID         string `json:"private_key_id"`
	PrivateKey string `json:"private_key"`
}

func (s *settings) key() (key accountKey, err error) {
	if (s.Credentials == "") == (s.CredentialsFile == "") {
		return key, errors.New("credentials: give a service account's JSON key in either credentials or credentials_file")
	}
	setting, text := "credentials", []byte(s.Credentials)
	if s.CredentialsFile != "" {
		setting = "credentials_file"
		if text, err = os.ReadFile(s.CredentialsFile); err != nil {
			return key, fmt.Errorf("%s: %w", setting, errors.Unwrap(err)) // without the path, in case it is the key itself
		}
	}
	if json.Unmarshal(text, &key) != nil || key.Type != "service_account" || key.Email == "" {
		return key, fmt.Errorf("%s: is not the JSON key of a service account", setting)
	}
	if block, _ := pem.Decode([]byte(key.PrivateKey)); block == nil {
		return key, fmt.Errorf("%s: its private_key is not in PEM form", setting)
	}
	return key, nil
}
