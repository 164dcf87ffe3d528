package renewals_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
)

func TestThreeYearsOfACustomer(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("100.00")
	// has lets what was just asked for happen, and requires the balance.
	has := func(balance string) {
		t.Helper()
		w.Renew()
		w.WantWallet(customer, balance, "0.00")
	}
	on := func(date, balance string) {
		t.Helper()
		w.MoveTo(date)
		has(balance)
	}

	// 2027: a domain at 12.00 a year, a number at 3.00 a month, then mail at 6.00 a seat.
	domain, phone := w.Buy(customer, "com", "example.com"), w.Buy(customer, "gb", number)
	has("85.00")
	on("2027-02-04", "82.00")
	on("2027-04-01", "79.00")
	mail := w.Buy(customer, "mail", "example.com", body{"quantity": 10})
	seats := func(from, to int) { w.do(mail, "seats", body{"current_quantity": from, "quantity": to}).Accepted() }
	has("19.00")

	// Three seats go back in time for a credit. Two more must wait for the renewal.
	on("2027-04-04", "16.00")
	seats(10, 7)
	has("32.20")
	on("2027-04-20", "32.20")
	seats(7, 5)
	has("32.20")
	on("2027-05-01", "2.20")
	w.service(mail).Has("quantity", "5", "scheduled_quantity", "")

	// The money runs short, and comes within the grace.
	on("2027-05-04", "2.20")
	w.service(phone).Has("state", "past_due")
	on("2027-05-06", "2.20")
	w.Credit(customer, "400.00")
	has("399.20")

	// A sixth seat for half of June, and 10.00 back for a bad day in July.
	on("2027-06-16", "366.20")
	seats(5, 6)
	has("363.20")
	on("2027-07-01", "327.20")
	w.Post("/v1/orders/"+w.orders(mail, "id")[0]+"/refunds", body{"amount": "10.00", "reference": "outage", "reason": "mail was down"}).Want(http.StatusCreated)
	has("337.20")
	on("2027-12-20", "139.20") // five months of mail, six of the number
	on("2027-12-21", "127.20") // the domain, two weeks ahead

	// 2028: mail is cancelled, numbers go up to 4.00, and the domain is renewed early.
	w.do(mail, "cancel", nil).Want(http.StatusOK)
	w.PutProduct("gb", "4.00", body{"kind": "number", "period": "month", "country": "GB"})
	on("2028-01-01", "127.20")
	w.service(mail).Has("state", "ended")
	on("2028-06-04", "103.20")
	w.do(domain, "renewals", body{"periods": 1, "paid_through": "2029-01-04"}).Accepted()
	has("91.20")
	on("2028-12-21", "67.20") // the number alone
	w.Post("/v1/customers/"+customer+"/payouts", body{"amount": "60.00", "currency": "EUR", "reference": "bank-1", "reason": "asked for it"}).Want(http.StatusCreated)
	has("7.20")

	// 2029: the number is suspended, paid up, and at last given back.
	on("2029-01-04", "3.20")
	on("2029-02-04", "3.20")
	on("2029-02-11", "3.20")
	on("2029-04-10", "3.20")
	w.service(phone).Has("state", "suspended", "paid_through", "2029-02-04")
	w.Credit(customer, "50.00")
	has("41.20")
	w.service(phone).Has("state", "active", "paid_through", "2029-05-04")
	on("2029-09-20", "21.20")
	w.do(phone, "release", nil).Accepted()
	has("21.20")
	on("2029-12-21", "9.20")
	on("2030-01-04", "9.20")

	w.service(domain).Has("state", "active", "paid_through", "2031-01-04")
	require.Len(t, w.Supplier.Resources(), 1)
	require.Equal(t, 32, w.Supplier.Count(number, catalog.Renew))
	require.Equal(t, 3+8, w.Supplier.Count("example.com", catalog.Renew))
	w.wantEvents(map[string]int{"service.past_due": 2, "service.suspended": 1, "service.resumed": 1, "service.ended": 2})
	require.Empty(t, w.OpenDiscrepancies())
}
