package console_test

import (
	"net/http"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/sandbox"
)

func TestAReviewChangesNothingAndADoubleClickActsOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	customer := s.Customer("50.00")
	order := "/orders/" + s.bought(customer, "example.com")
	v := s.as(access.Finance)

	review := v.get(order+"/refund").submit("amount", "5.00", "reason", "Goodwill.").says("Balance 38.00 +5.00 43.00")
	s.WantWallet(customer, "38.00", "0.00")
	require.NotContains(t, v.get("/audit").source, "Goodwill")
	require.Equal(t, "5.00", review.submit("step", "edit").values().Get("amount"))

	pages := make([]shown, 4)
	var clicks sync.WaitGroup
	for i := range pages {
		clicks.Go(func() { pages[i] = review.submit() })
	}
	clicks.Wait()
	for _, page := range pages {
		page.at(order).says("Refunded 5.00 EUR")
	}
	review.submit("amount", "6.00").is(http.StatusUnprocessableEntity).says("carried out already")
	s.WantWallet(customer, "43.00", "0.00")
	v.get("/audit?actor=operator:finance").says("operator:finance", "Goodwill.")
}

func TestAStalePageChangesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	customer := s.Customer("50.00")
	v := s.as(access.Finance)

	adjust := func() shown {
		return v.get("/customers/"+customer+"/adjust").submit("amount", "-3.00", "reason", "Ticket 7.")
	}
	first, second := adjust(), adjust()
	first.submit().says("The balance was adjusted")
	stale := second.submit().is(http.StatusUnprocessableEntity).says("changed after you opened the page")
	s.WantWallet(customer, "47.00", "0.00")
	stale.submit().says("Balance 47.00 −3.00 44.00")

	order := s.doubtful(customer, "example.com")
	review := v.get("/orders/"+order+"/fail").submit("reason", "They say no.").says("Held 12.00 −12.00 0.00")
	s.Pass(time.Hour)
	review.submit().is(http.StatusUnprocessableEntity).says("changed after you opened the page", "Fulfilled")
	s.WantWallet(customer, "35.00", "0.00")
}

func TestBadInputComesBackBesideItsFieldWithWhatWasTyped(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	v := s.as(access.Admin)
	refund := v.get("/orders/" + s.bought(s.Customer("50.00"), "example.com") + "/refund")
	refund.submit().faults("reason", "Say why")
	refund.submit("amount", "12.01", "reason", "Too much.").faults("amount", "12.00")
	again := refund.submit("amount", "1,5", "reason", "A <b>typo</b>").faults("amount", "not a decimal").values()
	require.Equal(t, []string{"1,5", "A <b>typo</b>"}, []string{again.Get("amount"), again.Get("reason")})
	refund.submit("reason", "a\x00b").says("not text")

	// The first line is emptied, so the fault is in the first price but on the second line.
	edit := v.get("/products/com/edit").submit("reason", "Dollars only.",
		"prices[0].currency", "", "prices[0].purchase", "", "prices[0].renewal", "", "prices[0].transfer", "",
		"prices[1].currency", "USD", "prices[1].purchase", "13.00", "prices[1].renewal", "free").faults("prices[1].renewal", "not a decimal")
	edit.submit("prices[1].renewal", "15.00").at("/products")
	s.Get("/v1/products/com").Has("prices.#", "1", "prices.0.currency", "USD", "prices.0.renewal", "15.00")

	added := v.get("/products/new").submit("reason", "New.", "sku", "com", "tld", "org").faults("sku", "exists already")
	added.submit("sku", "org", "prices[0].currency", "EUR", "prices[0].purchase", "9", "prices[0].renewal", "9").at("/products").says("org", "9.00 EUR")
}

func TestALatePurchaseIsChargedOrWrittenOffFromTheQueue(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	customer := s.Customer("20.00")
	v := s.as(access.Finance)
	for _, step := range []struct{ name, action, effect string }{
		{"first.com", "write-off", "Balance 20.00 none 20.00"},
		{"second.com", "charge", "Balance 20.00 −12.00 8.00"},
	} {
		s.Supplier.Script(step.name, catalog.Purchase, sandbox.RequestLost)
		order := s.bought(customer, step.name)
		v.get("/orders/"+order+"/fail").submit("reason", "They say no.").submit().says("Failed", "Hold released")
		require.True(t, s.Supplier.ActLate(id.Order(order)))
		s.Clock.Advance(time.Second)
		v.get("/orders/"+order+"/reread").submit("reason", "It resolves.").is(http.StatusOK)
		s.Settle()

		discrepancy := "/discrepancies/" + s.Get("/v1/discrepancies?state=open").Text("data.0.id")
		v.get("/").says("Money at risk 12.00 EUR", step.name+" was carried out after")
		page := v.get(discrepancy+"/note").submit("reason", "Asked the customer.").at(discrepancy).says("Evidence", "Asked the customer.")
		require.Contains(t, page.links(), "/orders/"+order+"/"+step.action)
		v.get("/orders/"+order+"/"+step.action).submit("reason", "Decided.").says(step.effect).submit().is(http.StatusOK)
		require.Empty(t, s.OpenDiscrepancies())
	}
	s.WantWallet(customer, "8.00", "0.00")
}

func TestANewKeyIsShownOnceWorksAndCanBeRevoked(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	v := s.as(access.Admin)
	form, secretIn := v.get("/keys/new"), regexp.MustCompile(`hf_\w+`).FindString
	secret := secretIn(form.submit("client", "shop", "reason", "New shop.").source)
	require.Equal(t, secret, secretIn(form.submit("client", "shop", "reason", "New shop.").source), "a double click makes one key")
	require.Empty(t, secretIn(v.get("/keys").source))
	var stored int
	require.NoError(t, s.DB.QueryRow(t.Context(), "SELECT count(*) FROM idempotency_keys WHERE position($1::bytea IN body) > 0", []byte(secret)).Scan(&stored))
	require.Zero(t, stored)

	shop := apptest.NewClient(t, s.URL, secret)
	shop.Get("/v1/orders").Want(http.StatusOK)
	v.get("/keys/"+s.Get("/v1/keys").Text("data.1.id")+"/revoke").submit("reason", "Leaked.").at("/keys")
	shop.Get("/v1/orders").Want(http.StatusUnauthorized)
}

func TestWalletAndServiceFormsReachTheirUseCases(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	customer, v := s.Customer("50.00"), s.as(access.Admin)
	service := s.Buy(customer, "com", "example.com")

	v.get("/services/"+service+"/price").submit("price", "10.00", "reason", "Agreed.").says("Own price 10.00 EUR")
	v.get("/services/"+service+"/renewal").submit("renewal", "cancel", "reason", "Asked to.").says("Cancelled: it ends then")
	v.get("/services/"+service+"/lift-hold").submit("reason", "Try.").says("has no billing hold")

	payment := s.Credit(customer, "20.00").Text("reference")
	v.get("/customers/"+customer+"/reverse?against="+payment).submit("reason", "Recalled.").says("−20.00").submit().is(http.StatusOK)
	s.WantWallet(customer, "38.00", "0.00")

	v.get("/customers/"+customer+"/freeze").submit("reason", "Fraud check.").says("Frozen")
	s.Order(customer, "com", "other.com").WantProblem(http.StatusUnprocessableEntity, "wallet_frozen")
	v.get("/customers/"+customer+"/unfreeze").submit("reason", "Cleared.")
	order := s.Order(customer, "com", "other.com").Accepted()
	v.get("/orders/"+order+"/cancel").submit("reason", "Typo.").submit().says("Cancelled")
}

func TestARefusedNoteIsShownToNobodyElse(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	s.Post("/v1/statements/acme?currency=EUR", "date,name,amount\n2027-01-02,x.com,4.00").Want(http.StatusOK)
	note := "/discrepancies/" + s.Get("/v1/discrepancies?state=open").Text("data.0.id") + "/note"
	first, second := s.as(access.Finance), s.as(access.Admin)
	opened := second.get(note)

	refused := first.get(note).submit("reason", "Private.", "seen", "earlier").is(http.StatusUnprocessableEntity)
	require.Equal(t, "Private.", refused.values().Get("reason"))
	require.Empty(t, second.get(note).values().Get("reason"))
	opened.submit("reason", "Asked them.").is(http.StatusOK).says("The note was added")
}
