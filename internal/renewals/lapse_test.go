package renewals_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/sandbox"
)

func TestATopUpInGracePaysOnceAndKeepsTheDate(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("4.00")
	w.MoveTo("2027-02-01")
	service := w.Buy(customer, "gb", number)

	w.RenewOn("2027-02-21")
	w.wantEvents(map[string]int{"service.low_funds": 0})
	w.RenewOn("2027-02-22", "2027-02-25", "2027-03-01", "2027-03-02", "2027-03-03")
	w.service(service).Has("state", "past_due", "grace_until", "2027-03-08", "amount_due", "3.00", "waiting_for", "insufficient_funds")

	w.Credit(customer, "10.00")
	w.Renew()
	w.WantWallet(customer, "8.00", "0.00")
	w.MoveTo("2027-03-15")
	w.Credit(customer, "10.00")
	w.Renew()
	w.WantWallet(customer, "18.00", "0.00")
	w.service(service).Has("state", "active", "paid_through", "2027-04-01", "grace_until", "", "amount_due", "")
	w.wantEvents(map[string]int{"service.low_funds": 1, "service.past_due": 1, "service.suspended": 0})
}

func TestTheWarningCountsAllThatIsComing(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("14.00")
	w.Buy(customer, "gb", number)
	w.Buy(customer, "mail", "example.com")
	w.Credit(customer, "4.00")
	w.RenewOn("2027-01-29")
	w.wantEvents(map[string]int{"service.low_funds": 0})

	w.Buy(customer, "gb", "+442079460002") // leaves 6.00: enough for either, but not for both
	w.RenewOn("2027-01-30", "2027-01-31")
	w.wantEvents(map[string]int{"service.low_funds": 2})
}

func TestGraceCountsFromTheNoticeAndPaymentResumes(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("3.00")
	service := w.Buy(customer, "gb", number)
	suspendedThere := func() bool {
		held, _ := w.Supplier.Resource(catalog.Number, number)
		return held.Suspended
	}

	w.RenewOn("2027-02-20", "2027-02-26") // nothing ran on the 4th
	w.service(service).Has("state", "past_due", "grace_until", "2027-02-27")
	w.RenewOn("2027-02-27", "2027-03-10")
	require.True(t, suspendedThere())

	w.Credit(customer, "3.00") // one of the two months
	w.Renew()
	w.service(service).Has("state", "suspended", "paid_through", "2027-03-04")
	w.Credit(customer, "3.00")
	w.Renew()
	w.service(service).Has("state", "active", "paid_through", "2027-04-04")
	require.False(t, suspendedThere())
	w.wantEvents(map[string]int{"service.past_due": 1, "service.suspended": 1, "service.resumed": 1})
}

func TestReleasedMoneyGoesToWhatIsLostSoonest(t *testing.T) {
	w := start(t, nil)
	w.PutProduct("dear", "12.00", body{"kind": "number", "period": "month", "country": "GB"})
	customer := w.Customer("36.00")
	domain := w.Buy(customer, "com", "example.com")
	w.MoveTo("2027-12-01")
	phone := w.Buy(customer, "dear", number)
	w.Supplier.Script("other.com", catalog.Purchase, sandbox.Pending)
	other := w.Order(customer, "com", "other.com").Accepted()

	// The number is due first, but has until the 8th. The domain expires on the 4th.
	w.RenewOn("2028-01-01")
	w.service(phone).Has("state", "past_due")
	w.Supplier.Fail(id.Order(other))
	w.Pass(time.Minute)
	w.Renew()
	w.service(domain).Has("paid_through", "2029-01-04")
	w.service(phone).Has("state", "past_due")
}

func TestAnUnpaidNumberIsKeptAndItsRentReported(t *testing.T) {
	w := start(t, withTerms(table{"renews_itself": true}))
	service := w.Buy(w.Customer("3.00"), "gb", number)
	w.RenewOn("2027-02-04", "2027-02-11", "2027-02-24")
	require.Empty(t, w.OpenDiscrepancies())
	w.RenewOn("2027-02-25", "2028-02-25")
	require.Equal(t, []string{"suspend", "purchase"}, w.orders(service, "action"))
	require.Equal(t, []string{"unpaid_rent"}, w.OpenDiscrepancies())

	w.do(service, "release", nil).Accepted()
	w.Renew()
	w.service(service).Has("state", "ended")
	require.Empty(t, w.OpenDiscrepancies())
	require.Empty(t, w.Supplier.Resources())
	w.do(service, "auto-renew", body{"auto_renew": true}).WantProblem(422, "service_ended")
}

func TestThePolicyReleasesOnlyAfterItsNotice(t *testing.T) {
	w := start(t, table{"renewals": table{"release_after_days": 10}})
	payer := w.Customer("3.00")
	lost, saved := w.Buy(w.Customer("3.00"), "gb", number), w.Buy(payer, "gb", "+442079460002")
	w.RenewOn("2027-02-04", "2027-03-01", "2027-03-10")
	w.service(lost).Has("state", "suspended", "ends_on", "2027-03-11")

	w.Credit(payer, "6.00")
	w.RenewOn("2027-03-11")
	w.service(lost).Has("state", "ended")
	w.service(saved).Has("state", "active", "ends_on", "")
	require.Equal(t, 1, w.Supplier.Count("", catalog.Release))
	w.wantEvents(map[string]int{"service.ending": 2, "service.ended": 1})
}

func TestACancelledServiceLastsItsPeriod(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("50.00")
	phone, domain, kept := w.Buy(customer, "gb", number), w.Buy(customer, "com", "example.com"), w.Buy(customer, "gb", "+442079460002")
	for _, service := range []string{phone, domain, kept} {
		w.do(service, "cancel", nil).Want(http.StatusOK).Has("cancel_at_period_end", "true", "auto_renew", "false")
	}
	w.RenewOn("2027-02-03")
	w.service(phone).Has("state", "active")
	w.do(kept, "auto-renew", body{"auto_renew": true}).Want(http.StatusOK).Has("cancel_at_period_end", "false")

	w.MoveTo("2027-02-04")
	w.sweep()
	w.do(phone, "auto-renew", body{"auto_renew": true}).WantProblem(http.StatusConflict, "order_in_progress")
	w.Renew()
	w.service(phone).Has("state", "ended")
	w.service(kept).Has("paid_through", "2027-03-04")
	w.WantWallet(customer, "29.00", "0.00")

	w.do(kept, "cancel", nil).Want(http.StatusOK)
	w.RenewOn("2028-01-04")
	w.service(domain).Has("state", "ended")
	require.Equal(t, []string{"purchase"}, w.orders(domain, "action"), "a domain is left to expire")
	w.wantEvents(map[string]int{"domain.expired": 1})
}

func TestAnUnrenewedDomainIsRemindedOfAtICANNsTimes(t *testing.T) {
	w := start(t, nil)
	service := w.Buy(w.Customer("50.00"), "com", "example.com")
	w.do(service, "auto-renew", body{"auto_renew": false}).Want(http.StatusOK)
	for _, step := range []struct {
		date              string
		expiring, expired int
	}{
		{"2027-12-04", 0, 0}, {"2027-12-05", 1, 0}, {"2027-12-27", 1, 0}, {"2027-12-28", 2, 0},
		{"2028-01-04", 2, 0}, {"2028-01-05", 2, 1}, {"2028-01-11", 2, 1},
	} {
		w.RenewOn(step.date)
		w.wantEvents(map[string]int{"domain.expiring": step.expiring, "domain.expired": step.expired})
	}
	w.service(service).Has("state", "suspended", "ends_on", "2028-02-25")
	w.RenewOn("2028-02-25")
	w.service(service).Has("state", "ended")
	require.Zero(t, w.Supplier.Count("", catalog.Release))
}

func TestASettingOutOfRangeIsNamed(t *testing.T) {
	t.Parallel()
	_, err := app.ParseSettings(table{"renewals": table{"grace_days": 0}})
	require.EqualError(t, err, "renewals.grace_days: must be from 1 to 90")
}
