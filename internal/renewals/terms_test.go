package renewals_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	dnsimplefake "github.com/holdfast/holdfast/internal/upstream/dnsimple/fake"
	googlefake "github.com/holdfast/holdfast/internal/upstream/google/fake"
	twiliofake "github.com/holdfast/holdfast/internal/upstream/twilio/fake"
)

func TestACommittingTermIsOrderedOrStoppedBeforeItsCutOff(t *testing.T) {
	w := start(t, withTerms(table{"renews_itself": true, "cut_off": "72h", "fixed_term": true}))
	short := w.Customer("6.00")
	funded, unfunded := w.Buy(w.Customer("12.00"), "mail", "funded.example"), w.Buy(short, "mail", "unfunded.example")
	cancelled := w.Buy(w.Customer("50.00"), "mail", "cancelled.example")
	w.do(cancelled, "release", nil).WantProblem(422, "fixed_term")
	w.do(funded, "renewals", body{"paid_through": "2027-02-04"}).WantProblem(422, "too_early")
	w.do(cancelled, "cancel", nil).Want(http.StatusOK)

	w.RenewOn("2027-01-30")
	require.Equal(t, []string{"stop_renewal", "purchase"}, w.orders(cancelled, "action"))
	require.Equal(t, []string{"purchase"}, w.orders(funded, "action"))
	w.RenewOn("2027-01-31", "2027-02-01")
	require.Equal(t, []string{"renew", "purchase"}, w.orders(funded, "action"))
	require.Equal(t, []string{"stop_renewal", "purchase"}, w.orders(unfunded, "action"))

	w.Credit(short, "6.00")
	w.RenewOn("2027-02-04")
	held, _ := w.Supplier.Resource(catalog.Licence, "unfunded.example")
	require.False(t, held.RenewalStopped)
	w.service(unfunded).Has("state", "active", "paid_through", "2027-03-04")
	w.service(cancelled).Has("state", "ended")
}

var contact = body{
	"first_name": "Ada", "last_name": "Example", "organization": "Acme BV", "email": "ada@mail.example", "phone": "+31612345678",
	"address1": "Kade 1", "city": "Amsterdam", "postal_code": "1015 CJ", "country": "NL", "region": "NH", "job_title": "Director",
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// live lets wall time, which the suppliers' fakes go by, run on to noon on each date.
func (w world) live(dates ...string) {
	w.T.Helper()
	for _, date := range dates {
		noon, err := time.Parse(time.RFC3339, date+"T12:00:00Z")
		require.NoError(w.T, err)
		w.Clock.Advance(noon.Sub(w.Clock.Now()))
		w.Renew()
	}
}

func TestATwilioNumberOwesEveryMonthUntilItIsReleased(t *testing.T) {
	t.Parallel()
	const line = "+14155550123"
	wall := clock.NewFake(apptest.Start)
	account := twiliofake.New(twiliofake.Options{Clock: wall})
	account.Stock(twiliofake.Number{PhoneNumber: line})
	w := world{apptest.New(t, apptest.Options{Clock: wall, Settings: table{"suppliers": table{"twilio": table{
		"type": "twilio", "account_sid": twiliofake.AccountSID, "auth_token": twiliofake.AuthToken, "base_url": serve(t, account),
	}}}})}
	w.PutProduct("us", "3.00", body{"kind": "number", "period": "month", "country": "US", "supplier": "twilio", "supplier_sku": "local"})
	customer := w.Customer("6.00")
	service := w.Buy(customer, "us", line)

	w.live("2027-02-04", "2027-03-04", "2027-03-11", "2027-04-20")
	w.service(service).Has("state", "suspended", "paid_through", "2027-03-04")
	require.Equal(t, []string{"unpaid_rent"}, w.OpenDiscrepancies())
	w.Credit(customer, "10.00")
	w.Renew()
	w.service(service).Has("state", "active", "paid_through", "2027-05-04")

	w.do(service, "cancel", nil).Want(http.StatusOK)
	w.live("2027-05-03")
	require.Zero(t, account.Releases(line))
	w.live("2027-05-04")
	require.Equal(t, []int{1, 1}, []int{account.Purchases(line), account.Releases(line)})
	w.service(service).Has("state", "ended")
	w.WantWallet(customer, "4.00", "0.00")
	require.Empty(t, w.OpenDiscrepancies())
}

func TestAWorkspaceTermBeginsOnlyWhenItIsPaidFor(t *testing.T) {
	t.Parallel()
	google := googlefake.New(googlefake.Behaviour{})
	google.Clock = clock.NewFake(apptest.Start)
	address := serve(t, google)
	w := world{apptest.New(t, apptest.Options{Clock: google.Clock, Settings: table{"suppliers": table{"google": table{
		"type": "google", "credentials": googlefake.Credentials(), "admin_email": googlefake.AdminEmail,
		"base_url": address, "token_url": address + googlefake.TokenPath, "certs_url": address + googlefake.CertsPath,
	}}}})}
	w.PutProduct("starter", "70.00", body{"kind": "licence", "period": "year", "supplier": "google", "supplier_sku": "1010020027"})
	customer := w.Customer("280.00")
	service := w.Buy(customer, "starter", "acme.example", body{"quantity": 2, "details": body{"contact": contact}})

	w.live("2027-12-31")
	w.WantWallet(customer, "140.00", "140.00")
	w.live("2028-01-04")
	w.service(service).Has("state", "active", "paid_through", "2029-01-04")

	w.live("2028-12-31", "2029-01-04", "2029-01-11", "2029-02-20")
	w.service(service).Has("state", "suspended")
	require.Equal(t, 2, google.Counts().Terms)
	w.Credit(customer, "140.00")
	w.Renew()
	w.service(service).Has("state", "active", "paid_through", "2030-02-20", "billing_day", "20")

	w.do(service, "cancel", nil).Want(http.StatusOK)
	w.live("2030-02-19", "2030-02-21")
	w.service(service).Has("state", "ended")
	require.Equal(t, 3, google.Counts().Terms)
	w.WantWallet(customer, "0.00", "0.00")
	require.Empty(t, w.OpenDiscrepancies())
}

func TestADomainThatCannotBeSuspendedLapsesHereAlone(t *testing.T) {
	t.Parallel()
	wall := clock.NewFake(apptest.Start)
	w := world{apptest.New(t, apptest.Options{Clock: wall, Settings: table{"suppliers": table{"dnsimple": table{
		"type": "dnsimple", "account_id": dnsimplefake.Account, "token": dnsimplefake.Token, "base_url": serve(t, dnsimplefake.New(wall)),
	}}}})}
	w.PutProduct("nl", "20.00", body{"kind": "domain", "period": "year", "tld": "nl", "supplier": "dnsimple"})
	customer := w.Customer("20.00")
	order := w.Order(customer, "nl", "example.nl", body{"details": body{"registrant": contact}}).Accepted()
	w.Pass(time.Minute)
	service := w.WantOrder(order, "fulfilled").Text("service_id")

	w.live("2027-12-21", "2028-01-04", "2028-01-11")
	w.service(service).Has("state", "suspended", "ends_on", "2028-02-25")
	w.Credit(customer, "20.00")
	w.live("2028-01-12", "2028-01-13")
	w.service(service).Has("state", "active", "paid_through", "2029-01-04")
	require.Equal(t, []string{"renew", "purchase"}, w.orders(service, "action"))
}
