package renewals_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestNoticesDoNotWaitForTheSupplier(t *testing.T) {
	for name, obstruct := range map[string]func(world){
		"paused": func(w world) { w.Post("/v1/pauses/supplier:acme", because).Want(http.StatusOK) },
		"stuck": func(w world) {
			var numbers []string
			for i := range 4 {
				numbers = append(numbers, fmt.Sprint("+44207946010", i))
			}
			w.adopt(w.Customer("12.00"), "gb", "2027-01-04", "", numbers...)
			w.sweep()
			w.Clock.Advance(time.Hour)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, withTerms(table{"concurrency": int64(2)}))
			service := w.Buy(w.Customer("12.00"), "com", "example.com")
			obstruct(w)
			for _, date := range []string{"2027-12-05", "2027-12-14", "2027-12-15"} {
				w.MoveTo(date)
				w.RunJob("review_services")
			}
			w.wantEvents(map[string]int{"domain.expiring": 1, "service.low_funds": 1})

			w.MoveTo("2028-02-01")
			w.RunJob("review_services")
			w.wantEvents(map[string]int{"domain.expired": 1, "service.past_due": 0})
			w.service(service).Has("state", "active")
			require.Len(t, w.orders(service, "id"), 1)
		})
	}
}

func TestAServiceThatCannotBeReviewedHoldsUpNoOther(t *testing.T) {
	w := start(t, nil)
	customer := w.Customer("6.00")
	ids := w.adopt(customer, "gb", "2027-01-04", "", number, "+442079460002")
	_, err := w.DB.Exec(t.Context(), "ALTER TABLE orders ADD CONSTRAINT poison CHECK (name <> '"+number+"')")
	require.NoError(t, err)
	w.Renew()
	w.service(ids[1]).Has("paid_through", "2027-02-04")
	require.Equal(t, []string{"renewal_blocked"}, w.OpenDiscrepancies())

	_, err = w.DB.Exec(t.Context(), "ALTER TABLE orders DROP CONSTRAINT poison")
	require.NoError(t, err)
	w.RenewOn("2027-01-05")
	w.WantWallet(customer, "0.00", "0.00")
	require.Empty(t, w.OpenDiscrepancies())
}
