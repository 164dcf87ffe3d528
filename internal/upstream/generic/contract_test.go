package generic_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/generic"
	"github.com/holdfast/holdfast/internal/upstream/suppliertest"
)

const (
	token  = "tok-5f1c9a77e2"
	secret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
)

func connect(baseURL string, own config.Table, sandboxed bool) (upstream.Link[upstream.Supplier], error) {
	table := config.Table{"base_url": baseURL, "token": token, "webhook_secrets": []any{secret}}
	maps.Copy(table, own)
	return upstream.Connect([]upstream.Driver[upstream.Supplier]{generic.Driver},
		upstream.Settings{Type: "generic", Own: table}, upstream.Setup{Name: "acme", Sandbox: sandboxed})
}

func open(t *testing.T, baseURL string, own config.Table) upstream.Supplier {
	t.Helper()
	link, err := connect(baseURL, own, true)
	require.NoError(t, err)
	return link.Adapter
}

func euros(amount string) *money.Cost {
	return &money.Cost{Money: money.New(decimal.RequireFromString(amount), "EUR")}
}

var contact = &catalog.Contact{
	FirstName: "Example", LastName: "Registrantson", Email: "holder@example.org", Phone: "+31612345678",
	Address1: "Voorbeeldstraat 12", City: "Utrecht", Country: "NL",
}

func sample(kind catalog.Kind, action catalog.Action, fault sandbox.Fault) suppliertest.Case[*sandbox.Supplier] {
	return suppliertest.Case[*sandbox.Supplier]{
		Name: fmt.Sprintf("%s %s", action, kind),
		Request: func(_ *testing.T, fake *sandbox.Supplier) upstream.Request {
			r := upstream.Request{Action: action, Kind: kind, SKU: "sku", Name: "example.com", Period: catalog.Month, Periods: 1, Quantity: 1, MaxCost: euros("12")}
			switch kind {
			case catalog.Domain:
				r.Period, r.Details.Registrant = catalog.Year, contact
			case catalog.Number:
				r.Name = "+12025550142"
			case catalog.Licence:
				r.Quantity, r.Details.Contact = 3, contact
			}
			if action == catalog.Transfer {
				r.Details.AuthCode = "x9!Kq-77zz"
			}
			if action.Acquires() { // so that the listings have several pages
				fake.AddResource(sandbox.Resource{Kind: catalog.Domain, Name: "other.com"})
				fake.AddCharge(sandbox.Charge{Amount: *euros("-1.5")})
			} else {
				held := fake.AddResource(sandbox.Resource{Kind: kind, Name: r.Name})
				r.ResourceID, r.CurrentExpiry, r.CurrentQuantity = held.ID, held.ExpiresAt, held.Quantity
			}
			fake.Script(r.Name, action, fault)
			return r
		},
		Effects: func(fake *sandbox.Supplier, r upstream.Request) int { return fake.Count(r.Name, r.Action) },
		Finish: func(t *testing.T, fake *sandbox.Supplier, r upstream.Request) {
			require.True(t, fake.Finish(r.Reference))
		},
	}
}

func harness(options sandbox.SupplierOptions, own config.Table, cases ...suppliertest.Case[*sandbox.Supplier]) suppliertest.Harness[*sandbox.Supplier] {
	options.Token, options.WebhookSecret, options.PageSize = token, secret, 1
	return suppliertest.Harness[*sandbox.Supplier]{
		NewFake: func(t *testing.T) *sandbox.Supplier {
			fake, err := sandbox.NewSupplier(options)
			require.NoError(t, err)
			t.Cleanup(fake.Close)
			return fake
		},
		Open: func(t *testing.T, _ *sandbox.Supplier, baseURL string) upstream.Supplier {
			return open(t, baseURL, own)
		},
		Paid: func(r *http.Request) bool { return r.Method == http.MethodPost && r.URL.Path == "/v1/orders" },
		ErrorBody: func(_ int, message string) string {
			return fmt.Sprintf(`{"code":"invalid_request","message":%q}`, message)
		},
		Secrets:       []string{token},
		Webhook:       receiveSMS,
		WebhookSigned: true,
		NoResourceIDs: options.Minimal,
		Cases:         cases,
	}
}

func receiveSMS(t *testing.T, fake *sandbox.Supplier) upstream.Inbound {
	arrived := make(chan upstream.Inbound, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		arrived <- upstream.Inbound{Header: r.Header, Body: body, Now: time.Now()}
	}))
	defer receiver.Close()
	fake.SetWebhookURL(receiver.URL)
	fake.ReceiveSMS("+12025550100", "+12025550142", "hello", sandbox.NoFault)
	require.Equal(t, 1, fake.FlushWebhooks())
	return <-arrived
}

func TestContract(t *testing.T) {
	t.Parallel()
	suppliertest.Run(t, harness(sandbox.SupplierOptions{}, nil,
		sample(catalog.Domain, catalog.Purchase, sandbox.NoFault),
		sample(catalog.Number, catalog.Purchase, sandbox.NoFault),
		sample(catalog.Licence, catalog.Purchase, sandbox.NoFault),
		sample(catalog.Domain, catalog.Transfer, sandbox.Pending),
		sample(catalog.Domain, catalog.Renew, sandbox.NoFault),
		sample(catalog.Licence, catalog.SetQuantity, sandbox.NoFault),
		sample(catalog.Licence, catalog.Suspend, sandbox.NoFault),
		sample(catalog.Licence, catalog.Resume, sandbox.NoFault),
		sample(catalog.Number, catalog.Release, sandbox.NoFault),
		sample(catalog.Domain, catalog.Update, sandbox.NoFault),
		sample(catalog.Domain, catalog.TransferOut, sandbox.NoFault),
		sample(catalog.Licence, catalog.StopRenewal, sandbox.NoFault),
	))
}

func TestContractWithABareBridgeThatHasNoKeys(t *testing.T) {
	t.Parallel()
	suppliertest.Run(t, harness(sandbox.SupplierOptions{Minimal: true, NoKeys: true, NoExpiryGuard: true}, config.Table{"key_lifetime": "0s"},
		sample(catalog.Domain, catalog.Purchase, sandbox.NoFault),
		sample(catalog.Domain, catalog.Renew, sandbox.NoFault),
	))
}
