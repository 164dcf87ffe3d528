package dnsimple_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/reference"
	"github.com/holdfast/holdfast/internal/upstream"
)

// recording splits a recorded message at its blank line: some state a wrong length.
func recording(t *testing.T, path string) (head, body string) {
	t.Helper()
	raw, err := os.ReadFile(filepath.Clean(path))
	require.NoError(t, err)
	head, body, _ = strings.Cut(strings.ReplaceAll(string(raw), "\r\n", "\n"), "\n\n")
	return head, body
}

// replay answers each route with a recorded reply. A later pair of route and
// recording replaces an earlier one.
func replay(t *testing.T, pairs ...string) adapter {
	t.Helper()
	const registrar = "/v2/1010/registrar/domains/{name}"
	files := map[string]string{}
	pairs = append([]string{
		"GET /v2/tlds/{tld}", "getTld/success",
		"GET R/prices", "getDomainPrices/success",
		"GET A/domains/{name}", "getDomain/success",
		"POST A/contacts", "createContact/created",
	}, pairs...)
	for i := 0; i < len(pairs); i += 2 {
		files[strings.NewReplacer(" R", " "+registrar, " A", " /v2/1010").Replace(pairs[i])] = pairs[i+1]
	}
	routes := http.NewServeMux()
	for route, file := range files {
		head, body := recording(t, reference.Path(t, "dnsimple/fixtures/api/"+file+".http"))
		status, err := strconv.Atoi(strings.Fields(head)[1])
		require.NoError(t, err)
		routes.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		})
	}
	return open(t, serve(t, routes), clock.System{}, nil)
}

var recordedExpiry = time.Date(2021, 6, 5, 2, 15, 0, 0, time.UTC)

func TestRecordedRepliesToSend(t *testing.T) {
	t.Parallel()
	owner := catalog.Details{Registrant: holder(), AuthCode: authCode}
	delegated := catalog.Details{NameServers: []string{"ns4.dnsimple.com", "ns1.dnsimple.com", "ns2.dnsimple.com", "ns3.dnsimple.com"}}
	for _, c := range []struct {
		action      catalog.Action
		details     catalog.Details
		route, file string
		want        upstream.Outcome
		says        string
	}{
		{catalog.Purchase, owner, "POST R/registrations", "registerDomain/success", upstream.Pending, ""},
		{catalog.Purchase, owner, "POST R/registrations", "registerDomain/error-extended-attributes", upstream.Refused, "x-id-number: invalid number"},
		{catalog.Purchase, owner, "POST R/registrations", "badgateway", upstream.Unknown, ""},
		{catalog.Purchase, owner, "POST R/registrations", "method-not-allowed", upstream.Unknown, ""},
		{catalog.Purchase, owner, "POST A/contacts", "createContact/error-validation-errors", upstream.Refused, "is probably not a phone number"},
		{catalog.Purchase, owner, "POST A/contacts", "badgateway", upstream.Deferred, ""},
		{catalog.Purchase, owner, "GET R/prices", "getDomainPrices/failure", upstream.Refused, "not supported"},
		{catalog.Transfer, owner, "POST R/transfers", "transferDomain/success", upstream.Pending, ""},
		{catalog.Transfer, owner, "POST R/transfers", "transferDomain/error-indnsimple", upstream.Refused, "already in DNSimple"},
		{catalog.Transfer, owner, "POST R/transfers", "transferDomain/error-missing-authcode", upstream.Refused, "authorization code"},
		{catalog.Renew, catalog.Details{}, "POST R/renewals", "renewDomain/success", upstream.Pending, ""},
		{catalog.Renew, catalog.Details{}, "POST R/renewals", "renewDomain/error-tooearly", upstream.Refused, "may not be renewed"},
		{catalog.Renew, catalog.Details{}, "GET A/domains/{name}", "notfound-domain", upstream.Refused, "not registered"},
		{catalog.Update, owner, "POST A/registrar/registrant_changes", "createRegistrantChange/success", upstream.Pending, ""},
		{catalog.Update, delegated, "PUT R/delegation", "changeDomainDelegation/success", upstream.Fulfilled, ""},
		{catalog.Update, catalog.Details{TransferLock: new(true)}, "POST R/transfer_lock", "enableDomainTransferLock/success", upstream.Fulfilled, ""},
		{catalog.Update, catalog.Details{TransferLock: new(false)}, "DELETE R/transfer_lock", "disableDomainTransferLock/success", upstream.Fulfilled, ""},
		{catalog.TransferOut, catalog.Details{}, "POST R/authorize_transfer_out", "authorizeDomainTransferOut/success", upstream.Fulfilled, ""},
		{catalog.StopRenewal, catalog.Details{}, "DELETE R/auto_renewal", "disableDomainAutoRenewal/success", upstream.Fulfilled, ""},
	} {
		req := request(c.action, c.details)
		req.CurrentExpiry = recordedExpiry
		result := replay(t, c.route, c.file).Send(t.Context(), req)
		require.Equal(t, c.want, result.Outcome, "%s: %+v", c.file, result)
		require.Contains(t, result.Message, c.says, c.file)
	}
}

func TestRecordedRepliesToLookUp(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		action             catalog.Action
		order, route, file string
		want               upstream.Outcome
	}{
		{catalog.Purchase, "361", "GET R/registrations/361", "getDomainRegistration/success", upstream.Pending},
		{catalog.Purchase, "", "GET A/domains/{name}", "notfound-domain", upstream.Absent},
		{catalog.Purchase, "", "GET A/domains/{name}", "badgateway", upstream.Unknown},
		{catalog.Transfer, "361", "GET R/transfers/361", "getDomainTransfer/success", upstream.Failed},
		{catalog.Renew, "1", "GET R/renewals/1", "getDomainRenewal/success", upstream.Fulfilled},
		{catalog.Update, "101", "GET A/registrar/registrant_changes/101", "getRegistrantChange/success", upstream.Pending},
	} {
		req := request(c.action, catalog.Details{Registrant: holder()})
		req.SupplierOrderID, req.CurrentExpiry = c.order, recordedExpiry.AddDate(-1, 0, 0)
		result := replay(t, "GET A/billing/charges", "listCharges/success", c.route, c.file).LookUp(t.Context(), req)
		require.Equal(t, c.want, result.Outcome, "%s: %+v", c.file, result)
	}
}

func TestRecordedListingsAndPrices(t *testing.T) {
	t.Parallel()
	supplier := replay(t,
		"GET A/domains", "listDomains/success",
		"GET A/billing/charges", "listCharges/success",
		"GET R/check", "checkDomain/success",
		"GET /v2/tlds/{tld}/extended_attributes", "getTldExtendedAttributes/success")

	held, err := collect(supplier.Resources(t.Context()))
	require.NoError(t, err)
	require.Equal(t, []upstream.Resource{{ID: name, Name: name, Quantity: 1, ExpiresAt: recordedExpiry}}, held)

	charges, err := collect(supplier.Charges(t.Context(), recordedExpiry, recordedExpiry.AddDate(5, 0, 0)))
	require.NoError(t, err)
	var lines []string
	for _, c := range charges {
		lines = append(lines, strings.Join([]string{c.ID, string(c.Action), c.Name, c.Amount.String()}, "|"))
	}
	require.Equal(t, []string{
		"1-2/1|purchase|bubble-registered.com|14.50 USD",
		"2-2/1|purchase|example.com|14.50 USD",
		"2-2/1/refund|purchase|example.com|-14.50 USD",
		"4-2/1|||99999.99 USD",
		"4-2/2|||1000000.00 USD",
		"5-2/1|||20.00 USD",
	}, lines)

	offers, err := supplier.Search(t.Context(), upstream.Query{Kind: catalog.Domain, Text: "bingo.pizza"})
	require.NoError(t, err)
	require.True(t, offers[0].Available && offers[0].Premium)
	require.Equal(t, "20.00 USD", offers[0].Cost.String())

	err = replay(t,
		"GET /v2/whoami", "whoami/success-user",
		"GET A/domains", "listDomains/success",
		"GET A/contacts", "listContacts/success",
		"GET A/webhooks", "listWebhooks/success",
		"GET A/billing/charges", "listCharges/fail-403").Probe(t.Context())
	require.ErrorContains(t, err, "Required Scope: billing:*:read")
	require.NotContains(t, err.Error(), "contacts")
}

func TestRecordedWebhooks(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(reference.Path(t, "dnsimple/fixtures/webhooks/*/*.http"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	ids := map[string]bool{}
	for _, file := range files {
		_, body := recording(t, file)
		var event struct {
			Name    string
			Account struct{ ID json.Number }
		}
		require.NoError(t, json.Unmarshal([]byte(body), &event))
		read := func(account string) []upstream.Notice {
			supplier := open(t, "http://127.0.0.1:1", clock.System{}, config.Table{"account_id": account})
			notices, err := supplier.Notices(t.Context(), upstream.Inbound{Path: webhookSecret, Body: []byte(body)})
			require.NoError(t, err)
			return notices
		}
		require.Empty(t, read("9"), "another account's event")
		notices := read(event.Account.ID.String())
		if strings.HasPrefix(event.Name, "contact.") {
			require.Empty(t, notices, file)
			continue
		}
		require.Len(t, notices, 1, file)
		require.Equal(t, event.Name, notices[0].Type)
		require.Contains(t, body, strconv.Quote(notices[0].Name))
		require.False(t, ids[notices[0].ID], "different events have different ids: %s", file)
		ids[notices[0].ID] = true
	}
}
