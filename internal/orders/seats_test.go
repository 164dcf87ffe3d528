package orders_test

import (
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/sandbox"
)

// licence is 10 seats of "mail", bought on 1 April from a wallet of 1000.00.
type licence struct {
	*apptest.World
	customer, service, purchase string
}

const licensed = "seats.example"

type licenceOptions struct {
	world             apptest.Options
	customer, order   apptest.JSON
	purchase, renewal string // prices, in place of 6.00
}

func startLicence(t *testing.T, options licenceOptions) licence {
	t.Helper()
	l := licence{World: apptest.New(t, options.world)}
	l.MoveTo("2027-04-01")
	if options.purchase != "" {
		l.reprice(options.purchase, options.renewal)
	}
	l.customer = l.Customer("1000.00", options.customer)
	l.purchase = l.Order(l.customer, "mail", licensed, apptest.JSON{"quantity": 10}, options.order).Accepted()
	l.Settle()
	l.service = l.WantOrder(l.purchase, "fulfilled").Text("service_id")
	return l
}

func (l licence) reprice(purchase, renewal string) {
	l.PutProduct("mail", "", apptest.JSON{
		"kind": "licence", "period": "month", "reduction_days": 7,
		"prices": []apptest.JSON{{"currency": "EUR", "purchase": purchase, "renewal": renewal}},
	})
}

func (l licence) read() apptest.Response { return l.Get("/v1/services/" + l.service) }

func (l licence) ask(from, to int) apptest.Response {
	return l.Post("/v1/services/"+l.service+"/seats", apptest.JSON{"quantity": to, "current_quantity": from})
}

// set changes the seats, and sees the order fulfilled.
func (l licence) set(from, to int) apptest.Response {
	l.T.Helper()
	order := l.ask(from, to).Accepted()
	l.Settle()
	return l.WantOrder(order, "fulfilled")
}

func (l licence) preview(quantity string) apptest.Response {
	return l.Get("/v1/services/" + l.service + "/seats/preview?quantity=" + quantity)
}

func (l licence) wantBalance(balance string) {
	l.T.Helper()
	l.WantWallet(l.customer, balance, "0.00")
}

func (l licence) alter(assignments string) {
	_, err := l.DB.Exec(l.T.Context(), "UPDATE services SET "+assignments)
	require.NoError(l.T, err)
}

func TestMoreSeatsAreProratedByWholeDaysFromTheSeatsPaidFor(t *testing.T) {
	t.Parallel()
	l := startLicence(t, licenceOptions{customer: apptest.JSON{"tax_rate": "21"}})
	l.MoveTo("2027-04-16")
	l.preview("12").Has("net", "6.00", "tax", "1.26", "total", "7.26", "credit", "0.00", "scheduled", "false", "effective_on", "2027-04-16")
	l.set(10, 12).Has("action", "set_quantity", "total", "7.26", "period_start", "2027-04-16", "period_end", "2027-05-01")

	l.MoveTo("2027-04-30")
	l.Supplier.SetCost(licensed, money.Cost{Money: money.New(decimal.NewFromInt(500), "EUR")})
	dear := l.ask(12, 13).Accepted()
	l.Settle()
	l.WantOrder(dear, "failed").Has("net", "0.20", "failure.code", "price_changed")

	l.read().Has("quantity", "12", "paid_through", "2027-05-01")
	l.wantBalance("920.14")
	require.Equal(t, 1, l.CountEvents("licence.seats_changed"))
}

func TestFewerSeatsAreCreditedOnlyOnceTheSupplierConfirms(t *testing.T) {
	t.Parallel()
	l := startLicence(t, licenceOptions{})
	l.MoveTo("2027-04-04")
	l.preview("7").Has("credit", "16.20", "total", "0.00")
	l.Supplier.Script(licensed, catalog.SetQuantity, sandbox.Refused, sandbox.Pending)
	refused := l.ask(10, 7).Accepted()
	l.Settle()
	l.WantOrder(refused, "failed")

	order := l.ask(10, 7).Accepted()
	l.Settle()
	l.WantOrder(order, "pending")
	l.wantBalance("940.00")

	l.MoveTo("2027-04-09") // the supplier's delay is not the customer's
	l.Supplier.Finish(id.Order(order))
	l.Pass(time.Minute)
	l.wantBalance("956.20")
	l.read().Has("quantity", "7")
	l.Get("/v1/orders/"+l.purchase+"/refunds").Has("charged", "60.00", "refunded", "16.20", "refundable", "43.80", "data.#", "1")
}

func TestAReductionAfterTheWindowIsScheduledAndCanBeChangedOrWithdrawn(t *testing.T) {
	t.Parallel()
	l := startLicence(t, licenceOptions{})
	l.MoveTo("2027-04-07")
	l.preview("5").Has("scheduled", "false", "credit", "24.00")
	l.MoveTo("2027-04-08")
	l.preview("5").Has("scheduled", "true", "credit", "0.00", "effective_on", "2027-05-01")

	scheduled := l.ask(10, 5).Want(202).Has("action", "schedule_quantity", "state", "fulfilled", "quantity", "5", "total", "0.00")
	l.Get(scheduled.Header.Get("Location")).Has("state", "fulfilled")
	l.read().Has("quantity", "10", "scheduled_quantity", "5")
	l.set(10, 8)
	l.read().Has("scheduled_quantity", "8")
	l.set(10, 10)
	l.read().Has("scheduled_quantity", "")
	l.ask(10, 10).WantProblem(422, "no_change")
	l.wantBalance("940.00")
	require.Zero(t, l.Supplier.Requests(licensed, catalog.SetQuantity))
	require.Equal(t, 3, l.CountEvents("licence.seats_scheduled"))

	l.set(10, 5)
	l.set(10, 11)
	l.read().Has("quantity", "11", "scheduled_quantity", "")
}

func TestAFixedTermTakesNoReductionBeforeItsRenewal(t *testing.T) {
	t.Parallel()
	l := startLicence(t, licenceOptions{world: apptest.Options{Settings: table{"suppliers": table{"acme": table{"fixed_term": true}}}}})
	l.set(10, 9).Has("action", "schedule_quantity")
	l.wantBalance("940.00")
}

func TestAnOpenSeatChangeAnswers409BeforeAStaleTotalIsJudged(t *testing.T) {
	t.Parallel()
	l := startLicence(t, licenceOptions{})
	l.Supplier.Script(licensed, catalog.SetQuantity, sandbox.ReplyLost)
	require.Equal(t, map[int]int{202: 1, 409: 4}, together(5, func(int) apptest.Response { return l.ask(10, 12) }))

	next := func() apptest.Response {
		return l.PostKey("second-change", "/v1/services/"+l.service+"/seats", apptest.JSON{"quantity": 13, "current_quantity": 12})
	}
	next().WantProblem(409, "order_in_progress")
	l.Settle()
	next().WantProblem(409, "licence_charge_in_doubt")
	l.Pass(time.Minute)
	l.ask(10, 12).WantProblem(422, "quantity_changed")
	order := next().Accepted()
	l.Settle()

	require.Equal(t, order, next().Accepted())
	l.Get("/v1/orders?idempotency_key=second-change").Has("data.0.id", order)
	l.wantBalance("922.00")
	require.Equal(t, 2, l.Supplier.Count(licensed, catalog.SetQuantity))
}

func TestSeatsPaidAheadAreCreditedAtWhatEachPeriodCost(t *testing.T) {
	t.Parallel()
	l := startLicence(t, licenceOptions{purchase: "3.00", renewal: "6.00", order: apptest.JSON{"periods": 3}})
	l.wantBalance("850.00")
	l.MoveTo("2027-04-04")
	l.preview("11").Has("net", "14.70") // 27/30 of 3.00, and two months at 6.00

	l.reprice("20.00", "10.00")
	l.preview("9").Has("credit", "14.70")
	l.set(10, 12).Has("net", "76.00")
	l.preview("11").Has("credit", "38.00") // the newest seats go first

	l.MoveTo("2027-06-01")
	l.preview("13").Has("net", "10.00")
	l.set(12, 9)
	l.wantBalance("800.00") // two at 10.00 and one at 6.00
	l.preview("8").Has("credit", "6.00")
}

func TestSeatsAddedAndRemovedOnOneDayCostNothing(t *testing.T) {
	t.Parallel()
	l := startLicence(t, licenceOptions{purchase: "0.99", renewal: "0.99", customer: apptest.JSON{"tax_rate": "21"}})
	l.MoveTo("2027-04-03")
	added := l.set(10, 17).Text("id")
	l.set(17, 10)
	l.wantBalance("988.02")
	l.Get("/v1/orders/"+added+"/refunds").Has("refundable", "0.00")
}

func TestASeatCreditAndRefundsDrawOnTheSameCharge(t *testing.T) {
	t.Parallel()
	l := startLicence(t, licenceOptions{customer: apptest.JSON{"tax_rate": "21"}})
	refund(l.Client, l.purchase, "60.50").Want(201)
	l.set(10, 9)
	refund(l.Client, l.purchase, "4.85").WantProblem(422, "exceeds_charge")
	l.preview("1").Has("credit", "4.84")
	l.set(9, 2)
	l.set(2, 1)
	l.wantBalance("1000.00")
}

func TestAnImportedLicenceHasItsOwnPriceAndNothingToCredit(t *testing.T) {
	t.Parallel()
	l := startLicence(t, licenceOptions{})
	l.alter("paid_through = '2027-06-01', price = 3.10") // no order paid for May
	defer l.alter("paid_through = '2027-05-01'")         // which `api verify` would find
	l.MoveTo("2027-05-02")
	l.set(10, 11).Has("net", "3.00")
	l.preview("5").Has("credit", "3.00")
	l.set(11, 5)
	l.wantBalance("940.00")
}

func TestALicenceThatIsNotRunningTakesNoMoreSeats(t *testing.T) {
	t.Parallel()
	l := startLicence(t, licenceOptions{})
	l.alter("state = 'suspended'")
	l.ask(10, 11).WantProblem(422, "service_suspended")
	l.set(10, 9).Has("action", "schedule_quantity")

	l.MoveTo("2027-05-01")
	l.alter("state = 'past_due'")
	l.ask(10, 11).WantProblem(422, "renewal_due")
	l.set(10, 2).Has("action", "schedule_quantity")

	l.alter("state = 'ended', ended_at = now()")
	l.ask(10, 1).WantProblem(422, "service_ended")
	l.wantBalance("940.00")
}

func TestABadSeatChangeHoldsNothing(t *testing.T) {
	t.Parallel()
	l := startLicence(t, licenceOptions{})
	path := "/v1/services/" + l.service + "/seats"
	l.ask(10, 0).WantProblem(400, "invalid_request").Has("field", "quantity")
	l.ask(10, catalog.MaxSeats+1).WantProblem(400, "invalid_request").Has("field", "quantity")
	l.Post(path, apptest.JSON{"quantity": 11}).WantProblem(400, "invalid_request").Has("field", "current_quantity")
	l.Post(path, apptest.JSON{"quantity": 11, "current_quantity": 10, "max_total": "5.99"}).WantProblem(422, "price_changed")
	l.Do("POST", path, apptest.JSON{"quantity": 11, "current_quantity": 10}).WantProblem(400, "idempotency_key_missing")
	l.As(access.Finance).Post(path, apptest.JSON{"quantity": 11, "current_quantity": 10}).Want(403)
	l.ask(10, 1000).WantProblem(402, "insufficient_funds")
	l.wantBalance("940.00")

	l.service = l.Buy(l.customer, "com", "example.com")
	l.ask(1, 2).WantProblem(400, "invalid_request")
	l.service = "svc_none"
	l.ask(1, 2).Want(404)
}
