package httpapi

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// NewTopUpRefund is the body of a refund to source.
type NewTopUpRefund struct {
	Amount *string `json:"amount,omitempty" doc:"All that is left of the top-up if left out." example:"10.00"`
	Reason
}

// TopUpRuling is the body of an operator's resolution.
type TopUpRuling struct {
	payments.Ruling
	Reason
}

func (s *server) topUpRoutes() {
	write(s, route{path: "/v1/customers/{id}/top-ups", id: "createTopUp", summary: "Get a page on which the customer pays into their wallet", needs: access.Sell, status: http.StatusCreated, movesMoney: true},
		func(ctx context.Context, tx *postgres.Tx, _ access.Caller, in *onID[id.Customer, payments.NewTopUp]) (payments.TopUp, error) {
			return s.Payments.Create(ctx, tx, in.ID, in.Body)
		})

	type listTopUps struct {
		page.Request
		payments.Filter
	}
	read(s, route{path: "/v1/top-ups", id: "listTopUps", summary: "List top-ups, newest first"},
		func(ctx context.Context, in *listTopUps) (page.Page[payments.TopUp], error) {
			return s.Payments.List(ctx, s.DB, in.Filter, in.Request)
		})

	read(s, route{path: "/v1/top-ups/{id}", id: "getTopUp", summary: "Read a top-up, with its refunds and all that its gateway has reported"},
		func(ctx context.Context, in *byID[payments.TopUpID]) (payments.TopUp, error) {
			return s.Payments.Get(ctx, s.DB, in.ID)
		})

	write(s, route{path: "/v1/top-ups/{id}/refunds", id: "refundTopUp", summary: "Hold unspent money and send it back to its source", needs: access.Correct, status: http.StatusAccepted, movesMoney: true},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[payments.TopUpID, NewTopUpRefund]) (payments.TopUpRefund, error) {
			return s.Payments.Refund(ctx, tx, caller.Because(in.Body.Reason.Reason), in.ID, in.Body.Amount)
		})

	write(s, route{path: "/v1/top-ups/{id}/reread", id: "rereadTopUp", summary: "Have the gateway asked about a top-up now", needs: access.Correct},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[payments.TopUpID, *OptionalReason]) (payments.TopUp, error) {
			return s.Payments.Reread(ctx, tx, caller.Because(in.Body.Reason), in.ID)
		})

	write(s, route{path: "/v1/top-ups/{id}/resolve", id: "resolveTopUp", summary: "End a top-up, or its pending refund, on an operator's word", needs: access.Correct, movesMoney: true},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[payments.TopUpID, TopUpRuling]) (payments.TopUp, error) {
			return s.Payments.Resolve(ctx, tx, caller.Because(in.Body.Reason.Reason), in.ID, in.Body.Ruling)
		})

	const automatic = "/v1/customers/{id}/auto-top-up"
	write(s, route{method: http.MethodPut, path: automatic, id: "setAutoTopUp", summary: "Turn automatic top-up on", needs: access.Sell},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *onID[id.Customer, payments.NewAutoTopUp]) (payments.AutoTopUp, error) {
			return s.Payments.SetAutoTopUp(ctx, tx, caller.Because(""), in.ID, in.Body)
		})

	read(s, route{path: automatic, id: "getAutoTopUp", summary: "Read a customer's automatic top-up"},
		func(ctx context.Context, in *byID[id.Customer]) (payments.AutoTopUp, error) {
			return payments.GetAutoTopUp(ctx, s.DB, in.ID)
		})

	write(s, route{method: http.MethodDelete, path: automatic, id: "endAutoTopUp", summary: "Turn automatic top-up off", needs: access.Sell},
		func(ctx context.Context, tx *postgres.Tx, caller access.Caller, in *byID[id.Customer]) (payments.AutoTopUp, error) {
			return payments.EndAutoTopUp(ctx, tx, caller.Because(""), in.ID)
		})
}

// payerRoutes are for customers' browsers, and need no key. They show only a top-up's state.
func (s *server) payerRoutes(router chi.Router) {
	router.Get("/pay/{id}", func(w http.ResponseWriter, r *http.Request) { s.pay(w, r, true) })
	router.Get("/pay/{id}/status", func(w http.ResponseWriter, r *http.Request) { s.pay(w, r, false) })
	for name, link := range s.Payments.Gateways {
		if pages, ok := link.Adapter.(http.Handler); ok { // the sandbox's, when it runs in this process
			prefix := "/sandbox/gateways/" + name
			router.Handle(prefix+"/pages/*", http.StripPrefix(prefix, pages))
		}
	}
}

var payerTexts = map[payments.State]string{
	payments.Creating:   "Your payment page is being prepared.",
	payments.Open:       "No payment has been confirmed yet.",
	payments.Processing: "Your payment is being processed.",
	payments.Paid:       "Thank you. Your payment is in your wallet.",
	payments.Failed:     "This top-up did not go through.",
	payments.Expired:    "This payment page has expired. Please start a new top-up.",
}

func (s *server) pay(w http.ResponseWriter, r *http.Request, redirect bool) {
	enough, cancel := context.WithTimeout(s.Stopping, 10*time.Second)
	defer cancel()
	state, gatewayPage, err := s.Payments.Page(r.Context(), payments.TopUpID(postgres.Text(chi.URLParam(r, "id"), 64)), enough.Done())
	switch {
	case err != nil:
		s.fail(w, r, err)
		return
	case state == payments.Open && redirect:
		http.Redirect(w, r, gatewayPage, http.StatusSeeOther) //nolint:gosec // the gateway gave this address, not the caller
		return
	case state == payments.Creating, state == payments.Open, state == payments.Processing:
		w.Header().Set("Refresh", "3")
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, payerTexts[state]+"\n")
}
