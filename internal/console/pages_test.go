package console_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/sandbox"
)

const markup = `<script>alert("x")</script>`

// crawl opens every page that links lead to, and returns them by address.
func (v *visitor) crawl() map[string]shown {
	pages := map[string]shown{}
	for queue := []string{"/", "/search?q=" + url.QueryEscape(markup)}; len(queue) > 0; queue = queue[1:] {
		if _, seen := pages[queue[0]]; !seen {
			pages[queue[0]] = v.get(queue[0]).is(http.StatusOK)
			queue = append(queue, pages[queue[0]].links()...)
		}
	}
	return pages
}

func TestEveryLinkWorksTextStaysTextAndRolesHold(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	admin, viewer := s.as(access.Admin), s.as(access.Viewer)
	customer := s.Customer("50.00", apptest.JSON{"name": markup, "external_id": markup})
	s.bought(customer, "example.com")
	s.doubtful(customer, "unsure.com")
	s.Post("/v1/webhook-endpoints", apptest.JSON{"url": s.url + "/unused", "description": markup}).Want(http.StatusCreated)
	s.change(func(tx *postgres.Tx, _ access.Decision) error {
		return discrepancies.Raise(t.Context(), tx, discrepancies.Finding{
			Topic: discrepancies.Topic{Kind: "odd", Subject: markup}, Summary: markup, Evidence: map[string]string{markup: markup},
		})
	})
	s.RunJob("check_books")
	s.RunJob("probe_suppliers")

	for path, page := range viewer.crawl() {
		require.False(t, page.values().Has("token"), "a viewer is offered %s", path)
	}
	var forms int
	for path, page := range admin.crawl() {
		require.NotContains(t, page.source, "<script", path)
		if values := page.values("reason", "Trying.", "step", "confirm"); values.Has("token") {
			forms++
			viewer.get(path).is(http.StatusForbidden)
			viewer.post(path, values).is(http.StatusForbidden)
			s.stranger().post(path, values).at("/sign-in")
		}
	}
	require.Greater(t, forms, 20)
	admin.get("/orders/ord_none").is(http.StatusNotFound)
	admin.get("/nowhere").is(http.StatusNotFound)
	admin.get("/orders?cursor=!").is(http.StatusUnprocessableEntity)
}

func TestSearchFindsThingsByWhatACustomerWouldQuote(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	customer := s.Customer("0", apptest.JSON{"name": "Van der Berg & Zonen B.V.", "external_id": "shop-77"})
	s.Customer("0", apptest.JSON{"name": "Somebody Else"})
	s.Post("/v1/customers/"+customer+"/credits", apptest.JSON{"amount": "50.00", "currency": "EUR", "reference": "NL-2027/001"})
	order := s.PostKey("basket-1234", "/v1/orders", apptest.JSON{"customer_id": customer, "sku": "com", "name": "bücher.com"}).Accepted()
	service := s.Buy(customer, "gb", "+447400123456")
	v := s.as(access.Viewer)

	for text, want := range map[string]string{
		"berg zon": "/customers/" + customer, "ZONEN B.V.": "/customers/" + customer, "shop-77": "/customers/" + customer,
		customer: "/customers/" + customer, "NL-2027/001": "/customers/" + customer,
		"Bücher.com": "/orders/" + order, "basket-1234": "/orders/" + order, " " + order + " ": "/orders/" + order,
		"+44 7400 123456": "/services/" + service, "+4474": "/services/" + service, service: "/services/" + service,
	} {
		page := v.get("/search?q=" + url.QueryEscape(text))
		require.Contains(t, page.links(), want, text)
		require.NotContains(t, page.source, "Somebody Else")
	}
	for _, text := range []string{"", "%", `' | !\`, ":*", "nobody"} {
		v.get("/search?q=" + url.QueryEscape(text)).is(http.StatusOK).says("Nothing found")
	}
}

func TestAnOrdersTimelineSaysWhyItWasCharged(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	s.Supplier.Script("example.com", catalog.Purchase, sandbox.Pending)
	order := s.bought(s.Customer("50.00", apptest.JSON{"tax_rate": "21"}), "example.com")
	s.Pass(time.Minute)
	s.Supplier.Finish(s.Supplier.Orders()[0].Reference)
	s.Pass(5 * time.Minute)
	s.as(access.Viewer).get("/orders/"+order).says("12.00 EUR plus 2.52 EUR tax", "14.52 EUR of the wallet was put on hold",
		"Sent to the supplier", "Reply: pending", "Read again: pending", "more, until", "Read again: fulfilled", "Balance afterwards: 35.48 EUR", "−14.52 EUR")
}

func TestTheOverviewCountsEachOrderOnceAndReportsBrokenBooks(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{Corrupt: true})
	v, customer := s.as(access.Viewer), s.Customer("50.00")
	v.get("/").says("Not checked yet", "Nothing needs you", "No orders or payments")
	s.bought(customer, "example.com")
	s.bought(customer, "refused.com")
	s.doubtful(customer, "unsure.com")
	count := func() {
		for range 3 {
			s.RunJob("count_daily_figures")
		}
	}
	count()
	s.RunJob("check_books")
	v.get("/").says("Orders in doubt 1", "In balance", "Domain 3", "Fulfilled 1 Failed 1 Cancelled 0 Open 1", "Received 50.00 Refunded 0.00 Charged 12.00")

	s.Pass(time.Hour)
	count()
	_, err := s.DB.Exec(t.Context(), "UPDATE wallets SET balance = balance + 1")
	require.NoError(t, err)
	s.RunJob("check_books")
	v.get("/").says("Do not balance", "Domain 3", "Fulfilled 2 Failed 1 Cancelled 0 Open 0", "Charged 24.00")
	v.get("/books").says(customer, "Broken")
}

func TestTheQueuePagesByMoneyAtRisk(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	s.change(func(tx *postgres.Tx, _ access.Decision) error {
		findings := make([]discrepancies.Finding, 52)
		for i := range findings {
			one, _ := money.Parse("", "1.50", "EUR")
			findings[i] = discrepancies.Finding{Topic: discrepancies.Topic{Kind: "odd", Subject: strings.Repeat("x", i)}, AtRisk: one.Times(i + 1)}
		}
		return discrepancies.Raise(t.Context(), tx, findings...)
	})
	v := s.as(access.Viewer)
	links := v.get("/discrepancies?largest=EUR").says("78.00 EUR", "76.50 EUR", "4.50 EUR", "Next page").links()
	v.get(links[len(links)-1]).says("Age Odd 3.00 EUR <1 min Odd 1.50 EUR <1 min First page")
}

func TestEveryReportPreviewsAndDownloads(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	v, customer := s.as(access.Viewer), s.Customer("50.00")
	s.bought(customer, "example.com")
	for _, report := range s.App.Reports.All() {
		query := "?customer=" + customer + "&upstream=acme&format="
		v.get("/reports/" + report.Name + query + "preview").is(http.StatusOK)
		require.Contains(t, v.get("/reports/"+report.Name+query+"csv").is(http.StatusOK).header.Get("Content-Disposition"), report.Name+".csv")
	}
	v.get("/reports/statement?format=preview&customer="+customer).says("Purchase of example.com", "38.00")
	v.get("/reports/journal?format=csv&month=March").faults("month", "March")

	for range 99 {
		s.Credit(customer, "1.00")
	}
	v.get("/reports/journal?format=preview").says("These are the first 100 rows")
}

func TestAFailedDeliveryIsShownAndResent(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	var calls atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			http.Error(w, markup, http.StatusBadGateway)
		}
	}))
	defer receiver.Close()
	v := s.as(access.Admin)
	v.get("/webhooks/new").submit("reason", "Shop.", "url", "shop").faults("url", "").submit("url", receiver.URL, "event_types", "wallet.credited").says("whsec_")
	s.Customer("5.00")
	require.NoError(t, s.App.Sender.Flush(t.Context()))

	endpoint := "/webhooks/" + s.Get("/v1/webhook-endpoints").Text("data.0.id")
	page := v.get(endpoint).says("Failing", "wallet.credited", "HTTP 502", markup)
	v.get(regexp.MustCompile(`/webhooks/[\w/]+/resend`).FindString(page.source)).submit("reason", "Mended.").at(endpoint)
	require.NoError(t, s.App.Sender.Flush(t.Context()))
	v.get(endpoint).says("Delivered", "HTTP 502", "HTTP 200")

	for _, action := range []string{"test", "recover", "edit", "rotate", "disable", "enable", "delete"} {
		v.get(endpoint+"/"+action).submit("reason", "Trying "+action).is(http.StatusOK)
		v.get("/audit").says("Trying " + action)
	}
}

func TestTheOverviewWeighsASuppliersBalanceAgainstComingRenewals(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	s.Buy(s.Customer("50.00"), "com", "example.com") // at a cost of 8.00
	s.MoveTo("2027-12-20")
	s.Supplier.SetBalance(decimal.NewFromInt(3))
	s.RunJob("probe_suppliers")
	s.RunJob("forecast_renewals")
	v := s.as(access.Viewer)
	v.get("/").says("acme No trouble", "3.00 EUR", "5.00 EUR short", "8.00 EUR 1 to renew")

	s.Supplier.SetHealth(sandbox.Down)
	s.RunJob("probe_suppliers")
	v.get("/").says("acme Not answering")
}
