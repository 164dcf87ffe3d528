package payments

import (
	"cmp"
	"context"
	"net/url"
	"time"

	"github.com/google/uuid"

	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

// State is how far a top-up has come.
type State string

// The states. Only Paid is for ever: a payment that turns up late is still credited.
const (
	Creating   State = "creating"   // the gateway has not answered yet
	Open       State = "open"       // its page waits for the customer
	Processing State = "processing" // the payment may have been made, and is not confirmed
	Paid       State = "paid"
	Failed     State = "failed"
	Expired    State = "expired"
)

// Stripe allows a page a day at most, counted from when it hears of it.
const pageLifetime = 23 * time.Hour

// TopUp is one request to pay money into a wallet.
type TopUp struct {
	ID         TopUpID        `json:"id"`
	Customer   id.Customer    `json:"customer_id"`
	Gateway    string         `json:"gateway"`
	State      State          `json:"state" enum:"creating,open,processing,paid,failed,expired"`
	Amount     money.Money    `json:"amount"`
	Currency   money.Currency `json:"currency"`
	Automatic  bool           `json:"automatic"`
	SaveMethod bool           `json:"save_method"`
	PaymentURL string         `json:"payment_url,omitempty" doc:"Send the customer here. It leads to the gateway's page."`
	ExpiresAt  *time.Time     `json:"expires_at,omitempty" doc:"Of the page."`
	Payment    string         `json:"payment_id,omitempty" doc:"The gateway's id for the payment."`
	Failure    *TopUpFailure  `json:"failure"`
	CreatedAt  time.Time      `json:"created_at"`
	FinishedAt *time.Time     `json:"finished_at"`

	Refunds []TopUpRefund `json:"refunds,omitempty" doc:"Those asked for here. Left out of lists."`
	Facts   []TopUpFact   `json:"facts,omitempty" doc:"What the gateway has reported. Left out of lists and events."`
}

// TopUpFailure is why a top-up failed.
type TopUpFailure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

const (
	codeGatewayUnavailable = "gateway_unavailable"
	codeMismatch           = "payment_mismatch"
)

var stateEvents = map[State]events.Type[TopUp]{
	Paid:    events.Define[TopUp]("top_up.paid", "A top-up was paid, and the wallet credited."),
	Failed:  events.Define[TopUp]("top_up.failed", "A top-up was declined, or could not be started."),
	Expired: events.Define[TopUp]("top_up.expired", "A top-up's page expired unpaid."),
}

// NewTopUp asks for a payment page.
type NewTopUp struct {
	Amount     string `json:"amount" example:"50.00"`
	Currency   string `json:"currency" doc:"Must be the wallet's." example:"EUR"`
	Gateway    string `json:"gateway,omitempty" maxLength:"40" doc:"May be left out if only one is configured."`
	ReturnURL  string `json:"return_url,omitempty" maxLength:"1000" doc:"Where the customer goes afterwards. Arriving there does not mean that they paid."`
	SaveMethod bool   `json:"save_method,omitempty" doc:"Keep the means of payment for automatic top-ups. Get the customer's consent first."`
}

// Create stores a top-up with its gateway key. The gateway is called once tx has committed.
func (e *Engine) Create(ctx context.Context, tx *postgres.Tx, customer id.Customer, wanted NewTopUp) (TopUp, error) {
	if to, err := url.Parse(wanted.ReturnURL); wanted.ReturnURL != "" && (err != nil || to.Host == "" || to.Scheme != "https" && to.Scheme != "http") {
		return TopUp{}, fault.Invalid("return_url", "must be an address like https://shop.example.com/wallet")
	}
	gateway, amount, err := e.payable(ctx, tx, customer, wanted.Gateway, wanted.Amount, wanted.Currency)
	if err != nil {
		return TopUp{}, err
	}
	return e.insert(ctx, tx, store.TopUpInsertParams{
		CustomerID: customer, Gateway: gateway, Amount: amount.Amount, Currency: amount.Currency,
		SaveMethod: wanted.SaveMethod, ReturnUrl: wanted.ReturnURL,
	})
}

// payable reads an amount that suits both the wallet and the gateway.
func (e *Engine) payable(ctx context.Context, tx *postgres.Tx, customer id.Customer, gateway, text, currency string) (name string, amount money.Money, err error) {
	purse, err := wallet.Get(ctx, tx, customer)
	if err != nil {
		return "", amount, err
	}
	if err := purse.CheckCurrency(currency); err != nil {
		return "", amount, err
	}
	if amount, err = money.ParsePositive("amount", text, purse.Currency); err != nil {
		return "", amount, err
	}
	link, err := e.gateway(gateway)
	if err != nil {
		return "", amount, err
	}
	return link.Name, amount, link.Adapter.Check(amount)
}

func (e *Engine) insert(ctx context.Context, tx *postgres.Tx, fresh store.TopUpInsertParams) (TopUp, error) {
	fresh.ID, fresh.GatewayKey = string(id.New[TopUpID]()), uuid.NewString()
	fresh.CreatedAt, fresh.AskedAt = tx.Now, e.DB.Clock.Now()
	fresh.ReturnUrl = cmp.Or(fresh.ReturnUrl, e.paymentURL(fresh.ID)+"/status")
	queries := store.New(tx)
	row, err := queries.TopUpInsert(ctx, fresh)
	if err != nil {
		return TopUp{}, err
	}
	e.wakeAfter(tx, fresh.Gateway)
	// A gateway's notices matter from its first top-up on.
	return e.view(row), queries.CursorStart(ctx, store.CursorStartParams{Gateway: fresh.Gateway, ReadThrough: fresh.AskedAt})
}

// paymentURL is known before the gateway is called, so the first answer and its
// replays can all carry it.
func (e *Engine) paymentURL(topUp string) string { return e.PublicURL + "/pay/" + topUp }

func (e *Engine) view(row store.TopUp) TopUp {
	topUp := TopUp{
		ID: TopUpID(row.ID), Customer: row.CustomerID, Gateway: row.Gateway, State: State(row.State),
		Amount: money.New(row.Amount, row.Currency), Currency: row.Currency, Automatic: row.Automatic, SaveMethod: row.SaveMethod,
		Payment: row.Payment, CreatedAt: row.CreatedAt, FinishedAt: row.FinishedAt,
	}
	if !row.Automatic {
		topUp.PaymentURL, topUp.ExpiresAt = e.paymentURL(row.ID), new(row.AskedAt.Add(pageLifetime))
	}
	if topUp.State == Failed {
		topUp.Failure = &TopUpFailure{Code: row.FailureCode, Message: row.FailureMessage}
	}
	return topUp
}
