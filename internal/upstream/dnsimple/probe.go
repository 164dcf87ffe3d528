package dnsimple

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	sdk "github.com/dnsimple/dnsimple-go/v9/dnsimple"
)

// Probe implements upstream.Prober. It reads all that a look-up needs. Whether
// the token may write, and the card can pay, no read can tell.
func (s *supplier) Probe(ctx context.Context) error {
	who, err := get[sdk.WhoamiData](ctx, s, "/whoami")
	switch {
	case err != nil:
		return cannot("check the token", err)
	case who.Account != nil && strconv.FormatInt(who.Account.ID, 10) != s.AccountID:
		return fmt.Errorf("account_id: the token is for account %d, not %s", who.Account.ID, s.AccountID)
	}
	readable := func(what string, path ...string) error {
		_, err := get[[]json.RawMessage](ctx, s, s.route(path...)+"?per_page=1")
		return cannot("read the account's "+what, err)
	}
	return errors.Join(
		readable("domains", "domains"),
		readable("contacts", "contacts"),
		readable("charges", "billing", "charges"),
		s.probeWebhook(ctx))
}

func (s *supplier) probeWebhook(ctx context.Context) error {
	if len(s.WebhookSecrets) == 0 {
		return nil
	}
	hooks, err := get[[]struct {
		URL          string `json:"url"`
		SuppressedAt string `json:"suppressed_at"`
	}](ctx, s, s.route("webhooks"))
	if err != nil {
		return cannot("read the account's webhooks", err)
	}
	problem := errors.New("webhook_secrets: the account has no webhook at " + cmp.Or(s.webhookURL, "this server") + "/ followed by one of these")
	for _, hook := range hooks {
		for _, secret := range s.WebhookSecrets {
			switch {
			case !strings.HasSuffix(hook.URL, s.webhookURL+"/"+string(secret)):
			case hook.SuppressedAt == "":
				return nil
			default:
				problem = errors.New("DNSimple has suppressed the webhook after repeated failures: clear that in its web interface")
			}
		}
	}
	return problem
}

func cannot(task string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s: %w", task, err)
}
