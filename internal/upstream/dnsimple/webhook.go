package dnsimple

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Notices implements upstream.Notifier. DNSimple signs nothing, so the proof is
// a secret in the path. All that a forger who knew it could do is cause a re-read.
func (s *supplier) Notices(_ context.Context, in upstream.Inbound) ([]upstream.Notice, error) {
	if !slices.ContainsFunc(s.WebhookSecrets, func(secret config.Secret) bool {
		return subtle.ConstantTimeCompare([]byte(secret), []byte(in.Path)) == 1
	}) {
		return nil, upstream.ErrUnverified
	}
	var event struct {
		Name    string `json:"name"`
		Request string `json:"request_identifier"`
		Account struct {
			ID json.Number `json:"id"`
		} `json:"account"`
		Data struct {
			Domain struct {
				Name string `json:"name"`
			} `json:"domain"`
		} `json:"data"`
	}
	usable := json.Unmarshal(in.Body, &event) == nil && event.Account.ID.String() == s.AccountID &&
		strings.HasPrefix(event.Name, "domain.") && event.Request != "" && event.Data.Domain.Name != ""
	if !usable {
		return nil, nil
	}
	name := strings.ToLower(event.Data.Domain.Name)
	// One request can cause several events, which share its identifier.
	return []upstream.Notice{{ID: event.Request + "/" + event.Name + "/" + name, Type: event.Name, ResourceID: name, Name: name}}, nil
}

// Acknowledgement implements upstream.Notifier. DNSimple wants only the 200.
func (*supplier) Acknowledgement() upstream.Acknowledgement { return upstream.Acknowledgement{} }
