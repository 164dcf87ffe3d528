package orders_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/platform/clock"
	dnsimplefake "github.com/holdfast/holdfast/internal/upstream/dnsimple/fake"
	googlefake "github.com/holdfast/holdfast/internal/upstream/google/fake"
	twiliofake "github.com/holdfast/holdfast/internal/upstream/twilio/fake"
)

var holder = apptest.JSON{
	"first_name": "Marit", "last_name": "Vandersloot", "organization": "Acme BV", "job_title": "Director", "email": "marit@mail.example",
	"phone": "+31612345678", "address1": "Keizersgracht 1", "city": "Amsterdam", "region": "NH", "postal_code": "1015 CJ", "country": "NL",
}

// lossy stands before a supplier's fake, and loses the reply to the first purchase.
type lossy struct {
	paidPath string
	acts     bool // the supplier gets that request
	lost     atomic.Bool
	requests atomic.Int64
}

func (l *lossy) serve(t *testing.T, fake http.Handler) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l.requests.Add(1)
		if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, l.paidPath) || l.lost.Swap(true) {
			fake.ServeHTTP(w, r)
			return
		}
		if l.acts {
			fake.ServeHTTP(httptest.NewRecorder(), r)
		}
		panic(http.ErrAbortHandler)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// lostOrder is an instance whose one order, for 20.00 of 100.00, is in doubt at a real adapter.
type lostOrder struct {
	*apptest.World
	customer, order string
	purchases       func() int
}

func loseOrder(t *testing.T, wall *clock.Fake, supplier table, product apptest.JSON, name string, details apptest.JSON, purchases func() int) lostOrder {
	w := apptest.New(t, apptest.Options{Clock: wall, Settings: table{"suppliers": table{"real": supplier}}})
	product["supplier"] = "real"
	w.PutProduct("real", "20.00", product)
	customer := w.Customer("100.00")
	order := w.Order(customer, "real", name, apptest.JSON{"details": details}).Accepted()
	w.Settle()
	w.WantOrder(order, "in_doubt")
	w.WantWallet(customer, "100.00", "20.00")
	return lostOrder{w, customer, order, purchases}
}

func loseDomain(t *testing.T, acts bool, behaviour dnsimplefake.Behaviour) (lostOrder, *dnsimplefake.Server, *lossy) {
	wall, wire := clock.NewFake(apptest.Start), &lossy{paidPath: "/registrations", acts: acts}
	fake := dnsimplefake.New(wall)
	fake.Behave(behaviour)
	return loseOrder(t, wall,
		table{"type": "dnsimple", "account_id": dnsimplefake.Account, "token": dnsimplefake.Token, "base_url": wire.serve(t, fake)},
		apptest.JSON{"kind": "domain", "period": "year", "tld": "nl"},
		"example.nl", apptest.JSON{"registrant": holder, "name_servers": []string{"ns1.first.example", "ns2.first.example"}},
		func() int { return fake.Count(dnsimplefake.Registration, "example.nl") }), fake, wire
}

func loseNumber(t *testing.T, acts bool) lostOrder {
	const number = "+14155550123"
	wall, wire := clock.NewFake(apptest.Start), &lossy{paidPath: "/IncomingPhoneNumbers.json", acts: acts}
	fake := twiliofake.New(twiliofake.Options{Clock: wall, ListingLag: 2})
	fake.Stock(twiliofake.Number{PhoneNumber: number})
	return loseOrder(t, wall,
		table{"type": "twilio", "account_sid": twiliofake.AccountSID, "auth_token": twiliofake.AuthToken, "base_url": wire.serve(t, fake)},
		apptest.JSON{"kind": "number", "period": "month", "country": "US", "supplier_sku": "local"},
		number, apptest.JSON{}, func() int { return fake.Purchases(number) })
}

func loseLicence(t *testing.T, acts bool) (lostOrder, *googlefake.Google) {
	fake := googlefake.New(googlefake.Behaviour{Repeat: googlefake.RepeatAdds})
	fake.Clock = clock.NewFake(apptest.Start)
	address := (&lossy{paidPath: "/subscriptions", acts: acts}).serve(t, fake)
	return loseOrder(t, fake.Clock,
		table{
			"type": "google", "credentials": googlefake.Credentials(), "admin_email": googlefake.AdminEmail,
			"base_url": address, "token_url": address + googlefake.TokenPath, "certs_url": address + googlefake.CertsPath,
		},
		apptest.JSON{"kind": "licence", "period": "year", "supplier_sku": "1010020027"},
		"acme.example", apptest.JSON{"contact": holder}, func() int { return fake.Counts().Terms }), fake
}

// settleOnce lets the doubt end in one debit and one purchase, and returns the service's path.
func (l lostOrder) settleOnce() string {
	l.T.Helper()
	l.Pass(2 * time.Hour)
	service := l.WantOrder(l.order, "fulfilled").Text("service_id")
	l.WantWallet(l.customer, "80.00", "0.00")
	require.Equal(l.T, 1, l.purchases())
	require.Empty(l.T, l.OpenDiscrepancies())
	return "/v1/services/" + service
}

func TestEachRealAdapterBuysOnceThoughTheReplyIsLost(t *testing.T) {
	t.Parallel()
	domain, _, _ := loseDomain(t, true, dnsimplefake.Behaviour{})
	licence, _ := loseLicence(t, true)
	for _, lost := range []lostOrder{domain, licence, loseNumber(t, true), loseNumber(t, false)} {
		lost.settleOnce()
	}
}

// An order that was sent twice is watched for a month, in case both took effect.
func TestWatchingADomainsPurchaseDoesNotUndoALaterUpdate(t *testing.T) {
	t.Parallel()
	w, fake, _ := loseDomain(t, false, dnsimplefake.Behaviour{})
	hosts := []string{"ns1.second.example", "ns2.second.example"}
	update := w.Post(w.settleOnce()+"/updates", apptest.JSON{"details": apptest.JSON{"name_servers": hosts}}).Accepted()
	w.Pass(3 * time.Hour)
	w.WantOrder(update, "fulfilled")
	require.Equal(t, hosts, fake.Domain("example.nl").NameServers)
}

func TestADomainThatStaysHostedSparesTheRequestBudgetAndReachesAPerson(t *testing.T) {
	t.Parallel()
	w, fake, wire := loseDomain(t, true, dnsimplefake.Behaviour{Slow: true})
	w.Pass(3 * time.Hour)
	before := wire.requests.Load()
	for range 20 {
		w.Clock.Advance(time.Minute)
		w.Settle()
	}
	require.LessOrEqual(t, wire.requests.Load()-before, int64(1))
	require.Equal(t, []string{"order_unresolved"}, w.OpenDiscrepancies())

	fake.Complete("example.nl")
	w.settleOnce()
}

// So it is with an imported service, until someone switches that off.
func TestAServiceThatItsSupplierWouldRenewUnaskedIsRaised(t *testing.T) {
	t.Parallel()
	domain, dnsimple, _ := loseDomain(t, true, dnsimplefake.Behaviour{})
	licence, google := loseLicence(t, true)
	for w, renews := range map[*lostOrder]func(bool){
		&domain: func(on bool) {
			entry := dnsimple.Domain("example.nl")
			entry.AutoRenew = on
			dnsimple.Put(entry)
		},
		&licence: func(on bool) {
			google.Edit("acme.example", func(tenant *googlefake.Tenant) {
				tenant.Subscriptions[0].RenewalType = map[bool]string{true: "RENEW_CURRENT_USERS_MONTHLY_PAY", false: "CANCEL"}[on]
			})
		},
	} {
		w.settleOnce()
		renews(true)
		w.RunJob("inventory_real")
		require.Equal(t, []string{"renews_unasked"}, w.OpenDiscrepancies())
		renews(false)
		w.RunJob("inventory_real")
		require.Empty(t, w.OpenDiscrepancies())
	}

	licence.Clock.Advance(362 * 24 * time.Hour)
	licence.Renew()
	require.Equal(t, "AUTO_RENEW_MONTHLY_PAY", google.Subscription("acme.example").RenewalType)
	licence.RunJob("inventory_real")
	require.Empty(t, licence.OpenDiscrepancies(), "a funded renewal was asked for")
}
