package dnsimple_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/dnsimple/fake"
	"github.com/holdfast/holdfast/internal/upstream/suppliertest"
)

func writesTo(route string) func(*http.Request) bool {
	return func(r *http.Request) bool {
		return r.Method != http.MethodGet && strings.HasSuffix(r.URL.Path, "/"+route)
	}
}

func TestContract(t *testing.T) {
	t.Parallel()
	sample := func(title, route string, counted fake.Action, behaviour fake.Behaviour, action catalog.Action, details catalog.Details) suppliertest.Case[*fake.Server] {
		return suppliertest.Case[*fake.Server]{
			Name: title,
			Paid: writesTo(route),
			Request: func(_ *testing.T, f *fake.Server) upstream.Request {
				f.Behave(behaviour)
				return stage(f, clock.System{}, action, details)
			},
			Effects: func(f *fake.Server, r upstream.Request) int { return f.Count(counted, r.Name) },
			Finish:  func(_ *testing.T, f *fake.Server, r upstream.Request) { f.Complete(r.Name) },
		}
	}
	usual := fake.Behaviour{AutoRenewsNew: true}
	suppliertest.Run(t, suppliertest.Harness[*fake.Server]{
		NewFake: func(*testing.T) *fake.Server { return fake.New(clock.System{}) },
		Open: func(t *testing.T, _ *fake.Server, url string) upstream.Supplier {
			return open(t, url, clock.System{}, nil)
		},
		Secrets: []string{fake.Token},
		Webhook: func(t *testing.T, f *fake.Server) upstream.Inbound {
			f.Put(fake.Domain{Name: name, State: "hosted"})
			body, err := f.Event("domain.register:started", name)
			require.NoError(t, err)
			return upstream.Inbound{Path: webhookSecret, Body: body}
		},
		Cases: []suppliertest.Case[*fake.Server]{
			sample("purchase", "registrations", fake.Registration, usual, catalog.Purchase, catalog.Details{Registrant: holder(), NameServers: hosts}),
			sample("transfer", "transfers", fake.Transfer, usual, catalog.Transfer, catalog.Details{Registrant: holder(), AuthCode: authCode}),
			sample("renew", "renewals", fake.Renewal, usual, catalog.Renew, catalog.Details{}),
			sample("name servers", "delegation", fake.Delegation, usual, catalog.Update, catalog.Details{NameServers: hosts}),
			sample("lock", "transfer_lock", fake.LockChange, usual, catalog.Update, catalog.Details{TransferLock: new(false)}),
			sample("registrant", "registrant_changes", fake.RegistrantChange, usual, catalog.Update, catalog.Details{Registrant: holder()}),
			sample("slow registrant and name servers", "registrant_changes", fake.RegistrantChange, fake.Behaviour{Slow: true},
				catalog.Update, catalog.Details{Registrant: holder(), NameServers: hosts}),
			sample("transfer out", "authorize_transfer_out", fake.AuthCodeEmail, usual, catalog.TransferOut, catalog.Details{}),
			sample("stop renewal", "auto_renewal", fake.AutoRenewalStop, usual, catalog.StopRenewal, catalog.Details{}),
		},
	})
}
