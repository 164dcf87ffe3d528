package payments_test

import (
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	adyenfake "github.com/holdfast/holdfast/internal/payments/adyen/fake"
	"github.com/holdfast/holdfast/internal/payments/gatewaytest"
	stripefake "github.com/holdfast/holdfast/internal/payments/stripe/fake"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
)

type (
	table = config.Table
	body  = apptest.JSON
)

const day = 24 * time.Hour

// account is what the scenarios need of a fake.
type account interface {
	http.Handler
	Break(ending string, faults ...gatewaytest.Fault)
	SetDown(bool)
	Webhooks() []gatewaytest.Webhook
	BeginDebit(reference string)
	Pay(reference string, cents int64) string
	Decline(code string)
	RefundInDashboard(reference string, cents int64)
	EndRefund(succeed bool)
	ChargeBack(reference string, cents int64)
	WinDispute(reference string)
	Counts() (pages, payments, refunds int)
}

// vendor is one sort of gateway.
type vendor struct {
	name                 string
	pagePath, chargePath string
	open                 func(wall clock.Clock, live bool) account
	settings             func(live bool) table
}

var (
	stripe = vendor{"stripe", "/sessions", "/confirm",
		func(wall clock.Clock, live bool) account {
			fake := stripefake.New(wall)
			fake.Live = live
			return fake
		},
		func(live bool) table {
			key := map[bool]string{false: stripefake.TestKey, true: stripefake.LiveKey}[live]
			return table{"type": "stripe", "secret_key": key, "webhook_secrets": []string{stripefake.WebhookSecret}, "rate": 1000}
		}}
	adyen = vendor{"adyen", "/paymentLinks", "/payments",
		func(wall clock.Clock, live bool) account {
			fake := adyenfake.New(wall)
			fake.Live = live
			return fake
		},
		func(bool) table {
			return table{
				"type": "adyen", "api_key": adyenfake.APIKey, "merchant_account": adyenfake.Merchant, "hmac_keys": []string{adyenfake.HMACKey},
				"webhook_user": adyenfake.WebhookUser, "webhook_password": adyenfake.WebhookPassword, "rate": 1000,
			}
		}}
)

// serve starts a fake, and returns the settings that reach it as the gateway "pay".
func (v vendor) serve(t *testing.T, fake http.Handler, live bool) table {
	server := httptest.NewServer(fake)
	t.Cleanup(server.Close)
	settings := v.settings(live)
	settings["base_url"] = server.URL
	return table{"sandbox": !live, "gateways": table{"pay": settings}}
}

// shop is an instance with one gateway and one customer, whose wallet is empty.
type shop struct {
	*apptest.World
	vendor
	bank     account
	customer string
}

func (v vendor) shop(t *testing.T) *shop { return v.shopIn(t, false, false) }

func (v vendor) shopIn(t *testing.T, liveDatabase, liveAccount bool) *shop {
	wall := clock.NewFake(apptest.Start)
	s := &shop{vendor: v, bank: v.open(wall, liveAccount)}
	settings := v.serve(t, s.bank, liveDatabase)
	settings["reconcile"] = table{"interval": "1s"}
	s.World = apptest.New(t, apptest.Options{Clock: wall, Settings: settings})
	s.customer = s.Customer("0")
	return s
}

// both runs a scenario against each gateway.
func both(t *testing.T, scenario func(*testing.T, *shop)) {
	each(t, func(t *testing.T, v vendor) { scenario(t, v.shop(t)) })
}

func each(t *testing.T, scenario func(*testing.T, vendor)) {
	t.Parallel()
	for _, v := range []vendor{stripe, adyen} {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			scenario(t, v)
		})
	}
}

func (s *shop) ask(amount string, save bool) apptest.Response {
	return s.Post("/v1/customers/"+s.customer+"/top-ups", body{"amount": amount, "currency": "EUR", "save_method": save})
}

// page returns a top-up that is waiting to be paid.
func (s *shop) page(amount string) string {
	topUp := s.ask(amount, true).Want(http.StatusCreated).Text("id")
	s.Settle()
	s.want(topUp, "open")
	return topUp
}

// paid returns a top-up of 100.00 that has been credited, and has saved its method.
func (s *shop) paid() (topUp, payment string) {
	topUp = s.page("100.00")
	payment = s.bank.Pay(topUp, 100_00)
	s.deliver()
	s.want(topUp, "paid")
	return topUp, payment
}

func (s *shop) want(topUp, state string) apptest.Response {
	s.T.Helper()
	return s.Get("/v1/top-ups/"+topUp).Want(http.StatusOK).Has("state", state)
}

func (s *shop) wallet(balance, held string) {
	s.T.Helper()
	s.WantWallet(s.customer, balance, held)
}

func (s *shop) statement() []string {
	return s.Get("/v1/customers/" + s.customer + "/statement").List("data.#.kind")
}

func (s *shop) spend(amount string) {
	s.Post("/v1/customers/"+s.customer+"/charges", body{"amount": amount, "currency": "EUR", "reference": "spent " + s.Clock.Now().String(), "reason": "a test"}).Want(http.StatusCreated)
	s.Clock.Advance(time.Second)
}

func send(request *http.Request) int {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// sendAll delivers webhooks all at once.
func sendAll(t testing.TB, url string, webhooks []gatewaytest.Webhook) {
	statuses := make([]int, len(webhooks))
	var sending sync.WaitGroup
	for i, webhook := range webhooks {
		sending.Go(func() { statuses[i] = send(webhook(url + "/webhooks/pay")) })
	}
	sending.Wait()
	require.Equal(t, slices.Repeat([]int{http.StatusOK}, len(webhooks)), statuses)
}

// deliver sends every waiting webhook twice, and does the work that follows.
func (s *shop) deliver() {
	sendAll(s.T, s.URL, slices.Repeat(s.bank.Webhooks(), 2))
	s.Settle()
}

// deliverShuffled sends them one by one, twice each, in an order that the seed picks.
func (s *shop) deliverShuffled(seed uint64) {
	webhooks := slices.Repeat(s.bank.Webhooks(), 2)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(webhooks), func(i, j int) { webhooks[i], webhooks[j] = webhooks[j], webhooks[i] })
	for i := range webhooks {
		sendAll(s.T, s.URL, webhooks[i:i+1])
	}
	s.Settle()
}

// jump lets time pass in one stride.
func (s *shop) jump(span time.Duration) {
	s.Clock.Advance(span)
	s.Settle()
}

func (s *shop) wantCounts(pages, payments, refunds int) {
	s.T.Helper()
	a, b, c := s.bank.Counts()
	require.Equal(s.T, []int{pages, payments, refunds}, []int{a, b, c}, "pages, payments and refunds at the gateway")
}

func (s *shop) wantOpen(kinds ...string) {
	s.T.Helper()
	require.Equal(s.T, kinds, s.OpenDiscrepancies())
}
