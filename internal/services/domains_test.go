package services_test

import (
	"bytes"
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
)

type JSON = apptest.JSON

const authCode = "Xq7-secret-code"

var (
	ours   = []string{"ns1.example.net", "ns2.example.net"}
	theirs = []string{"a.example.org", "b.example.org"}
)

func holder(lastName string) JSON {
	return JSON{"first_name": "Ada", "last_name": lastName, "email": "ada@example.org", "address1": "1 Main Street", "city": "Delft", "country": "nl"}
}

func transfer(details JSON) JSON { return JSON{"action": "transfer", "details": details} }

// requireUnreadable requires that no table shows the text, as it is or as bytes.
func requireUnreadable(t *testing.T, w *apptest.World, text string) {
	t.Helper()
	for _, table := range []string{"orders", "order_steps", "events", "audit_log", "discrepancies", "domain_settings", "idempotency_keys"} {
		var rows int
		require.NoError(t, w.DB.QueryRow(t.Context(),
			"SELECT count(*) FROM "+table+" r WHERE strpos(r::text, $1) > 0 OR strpos(r::text, encode(convert_to($1, 'UTF8'), 'hex')) > 0", text).Scan(&rows))
		require.Zero(t, rows, table)
	}
}

func keepsAuthCode(t *testing.T, w *apptest.World, order string) bool {
	t.Helper()
	var sealed []byte
	require.NoError(t, w.DB.QueryRow(t.Context(), "SELECT details FROM orders WHERE id = $1", order).Scan(&sealed))
	if sealed == nil {
		return false
	}
	plain, err := w.App.Box.Open(order, sealed)
	require.NoError(t, err)
	return bytes.Contains(plain, []byte(authCode))
}

func TestSettingsChangeOnlyOnceTheSupplierHasTakenThem(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("15.00")
	path := "/v1/services/" + w.Buy(customer, "com", "example.com", JSON{"details": JSON{
		"registrant": holder("Lovelace"), "name_servers": ours, "attributes": JSON{"nexus": "C11"}, "transfer_lock": true,
	}})
	update := func(details JSON) apptest.Response { return w.Post(path+"/updates", JSON{"details": details}) }
	w.Get(path+"/domain").Has("registrant.last_name", "Lovelace", "registrant.country", "NL", "attributes.nexus", "C11", "transfer_lock", "true")

	w.Supplier.Script("example.com", catalog.Update, sandbox.Refused, sandbox.ReplyLost)
	refused := update(JSON{"name_servers": theirs}).Accepted()
	w.Settle()
	w.WantOrder(refused, "failed")
	doubted := update(JSON{"name_servers": theirs, "registrant": holder("Byronson")}).Accepted()
	w.Settle()
	w.WantOrder(doubted, "in_doubt")
	update(JSON{"transfer_lock": false}).WantProblem(http.StatusConflict, "order_in_progress")
	require.Equal(t, ours, w.Get(path+"/domain").List("name_servers"))

	w.Pass(time.Minute)
	now := w.Get(path+"/domain").Has("registrant.last_name", "Byronson", "attributes.nexus", "C11", "transfer_lock", "true")
	require.Equal(t, theirs, now.List("name_servers"))
	require.Equal(t, 1, w.Supplier.Count("example.com", catalog.Update))
	require.Equal(t, 1, w.CountEvents("domain.updated"))
	requireUnreadable(t, w, "Lovelace")
	requireUnreadable(t, w, "Byronson")

	for _, bad := range []JSON{{}, {"attributes": JSON{}}, {"name_servers": ours[:1]}, {"auth_code": authCode}, {"auth_code": []string{authCode}}, {"address_id": "AD1"}} {
		require.NotContains(t, update(bad).WantProblem(http.StatusBadRequest, "invalid_request").Body, authCode)
	}
	number := "/v1/services/" + w.Buy(customer, "gb", "+442079460001")
	w.Get(number+"/domain").WantProblem(http.StatusUnprocessableEntity, "wrong_kind")
	w.Post(number+"/transfer-out", nil).WantProblem(http.StatusUnprocessableEntity, "wrong_kind")
	w.WantWallet(customer, "0.00", "0.00")
}

func TestASlowTransferThatIsRejectedCanBeOrderedAgain(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	w.PutProduct("net", "10.00", JSON{"kind": "domain", "period": "year", "tld": "net"})
	customer, wanted := w.Customer("20.00"), transfer(JSON{"auth_code": authCode, "name_servers": ours})

	w.Supplier.Script("example.net", catalog.Transfer, sandbox.Pending)
	first := w.Order(customer, "net", "example.net", wanted).Accepted()
	for range 6 {
		w.Settle()
		require.NotContains(t, w.WantOrder(first, "pending").Body, authCode)
		w.WantWallet(customer, "20.00", "10.00")
		w.Clock.Advance(24 * time.Hour)
	}
	require.True(t, keepsAuthCode(t, w, first))
	requireUnreadable(t, w, authCode)
	w.Supplier.Fail(id.Order(first))
	w.Settle()
	w.WantOrder(first, "failed").Has("failure.code", "rejected")
	w.WantWallet(customer, "20.00", "0.00")

	cancelled := w.Order(customer, "net", "example.net", transfer(JSON{"auth_code": authCode})).Accepted()
	w.Post("/v1/orders/"+cancelled+"/cancel", nil).Want(http.StatusOK)
	second := w.Order(customer, "net", "example.net", wanted).Accepted()
	w.Settle()
	domain := w.Get("/v1/services/" + w.WantOrder(second, "fulfilled").Text("service_id") + "/domain")
	require.Equal(t, ours, domain.List("name_servers"))
	require.NotContains(t, domain.Body, authCode)
	for _, order := range []string{first, cancelled, second} {
		require.False(t, keepsAuthCode(t, w, order))
	}
	w.WantWallet(customer, "10.00", "0.00")
	require.Equal(t, 1, w.Supplier.Count("example.net", catalog.Transfer))
	require.Equal(t, 1, w.CountEvents("domain.transferred_in"))
}

func TestAPremiumNameIsNotTransferredAtListPrice(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	w.PutProduct("net", "15.00", JSON{"kind": "domain", "period": "year", "tld": "net"})
	customer := w.Customer("600.00")
	premium := w.Order(customer, "net", "premium.net", transfer(JSON{"auth_code": authCode})).Accepted()

	quote := w.Post("/v1/quotes", JSON{"customer_id": customer, "sku": "net", "name": "raised.net", "action": "transfer"}).Want(http.StatusCreated)
	w.Supplier.SetCost("raised.net", money.Cost{Money: money.New(decimal.NewFromInt(500), "EUR")})
	raised := w.Order(customer, "net", "raised.net", transfer(JSON{"auth_code": authCode}), JSON{"quote_id": quote.Text("id")}).Accepted()

	w.Settle()
	w.WantOrder(premium, "failed").Has("failure.code", "price_changed")
	w.WantOrder(raised, "failed").Has("failure.code", "price_changed")
	w.WantWallet(customer, "600.00", "0.00")
	require.Zero(t, w.Supplier.Count("", ""))
}

func TestALeavingDomainIsNotRenewedAndEndsOnlyOnceItHasGone(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	customer := w.Customer("50.00")
	path := "/v1/services/" + w.Buy(customer, "com", "example.com", JSON{"details": JSON{"transfer_lock": true}})
	gone := JSON{"reason": "The registry shows another registrar."}

	w.Post(path+"/transfer-out", nil).Accepted()
	w.Post(path+"/end", gone).WantProblem(http.StatusConflict, "order_in_progress")
	w.Settle()
	w.Get(path).Has("state", "active", "auto_renew", "false")
	w.Get(path+"/domain").Has("transfer_lock", "false", "leaving_since", "2027-01-04T09:00:00Z")
	require.Equal(t, 1, w.CountEvents("domain.transfer_out_started"))

	w.Post(path+"/updates", JSON{"details": JSON{"transfer_lock": true}}).Accepted()
	w.Settle()
	w.Get(path+"/domain").Has("transfer_lock", "true", "leaving_since", "")
	w.Post(path+"/transfer-out", nil).Accepted()
	w.Settle()

	w.RenewOn("2028-01-03")
	require.Zero(t, w.Supplier.Count("example.com", catalog.Renew))

	w.As(access.Storefront).Post(path+"/end", gone).WantProblem(http.StatusForbidden, "forbidden")
	w.Post(path+"/end", JSON{"reason": " "}).WantProblem(http.StatusBadRequest, "invalid_request")
	w.Post(path+"/end", gone).Want(http.StatusOK).Has("state", "ended")
	w.Post(path+"/end", gone).WantProblem(http.StatusUnprocessableEntity, "service_ended")
	w.Post(path+"/transfer-out", nil).WantProblem(http.StatusUnprocessableEntity, "service_ended")
	require.Zero(t, w.Step())
	require.Equal(t, 1, w.CountEvents("domain.transferred_out"))
	require.Equal(t, 1, w.CountEvents("service.ended"))
	w.WantWallet(customer, "38.00", "0.00")

	var reason string
	require.NoError(t, w.DB.QueryRow(t.Context(), "SELECT reason FROM audit_log WHERE action = 'service.end'").Scan(&reason))
	require.Equal(t, gone["reason"], reason)
}

// fussy registers domains, but will not set their name servers or lock.
type fussy struct{ upstream.Supplier }

func (f fussy) Send(ctx context.Context, request upstream.Request) upstream.Result {
	result := f.Supplier.Send(ctx, request)
	if request.Action.Acquires() {
		result.Code, result.Message = upstream.CodeSettingsRefused, "The name servers do not answer."
	}
	return result
}

func TestSettingsThatTheSupplierRefusedAreNotRecorded(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	link := w.App.Suppliers["acme"]
	link.Adapter = fussy{link.Adapter}
	w.App.Suppliers["acme"] = link
	w.App.Orders = orders.New(w.App.Orders.Options)

	path := "/v1/services/" + w.Buy(w.Customer("12.00"), "com", "example.com", JSON{"details": JSON{
		"registrant": holder("Lovelace"), "name_servers": theirs, "transfer_lock": true,
	}})
	w.Get(path+"/domain").Has("registrant.last_name", "Lovelace", "name_servers", "", "transfer_lock", "", "unapplied", `["name_servers","transfer_lock"]`)
	for _, details := range []JSON{{"name_servers": ours}, {"transfer_lock": true}} {
		require.Equal(t, []string{"settings_refused"}, w.OpenDiscrepancies())
		w.Post(path+"/updates", JSON{"details": details}).Accepted()
		w.Settle()
	}
	w.Get(path+"/domain").Has("name_servers.0", ours[0], "transfer_lock", "true", "unapplied", "")
	require.Empty(t, w.OpenDiscrepancies())
}
