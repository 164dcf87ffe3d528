package payments

import (
	"context"
	"time"

	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// TopUpFact is a Fact on record.
type TopUpFact struct {
	Kind       Kind           `json:"kind" enum:"payment,decline,refund,refund_failure,chargeback,second_chargeback,reinstatement,void,fee,warning"`
	ID         string         `json:"gateway_id"`
	Amount     money.Money    `json:"amount"`
	Currency   money.Currency `json:"currency"`
	Posted     *money.Money   `json:"posted" doc:"Its change to the wallet. Null while it waits for the fact that it follows."`
	Note       string         `json:"note,omitempty"`
	RecordedAt time.Time      `json:"recorded_at"`
}

// Get returns a top-up with its refunds and facts.
func (e *Engine) Get(ctx context.Context, q postgres.Querier, topUpID TopUpID) (TopUp, error) {
	queries := store.New(q)
	row, err := queries.TopUpGet(ctx, string(topUpID))
	if err != nil {
		return TopUp{}, postgres.OrNotFound(err, "top-up", topUpID)
	}
	topUp := e.view(row)
	refunds, err := queries.RefundList(ctx, []string{row.ID})
	if err != nil {
		return TopUp{}, err
	}
	for _, refund := range refunds {
		topUp.Refunds = append(topUp.Refunds, refundView(row, refund))
	}
	facts, err := queries.FactList(ctx, row.ID)
	for _, f := range facts {
		shown := TopUpFact{Kind: Kind(f.Kind), ID: f.GatewayID, Amount: money.New(f.Amount, f.Currency), Currency: f.Currency, Note: f.Note, RecordedAt: f.RecordedAt}
		if f.Posted.Valid {
			shown.Posted = new(money.New(f.Posted.Decimal, row.Currency))
		}
		topUp.Facts = append(topUp.Facts, shown)
	}
	return topUp, err
}

// Filter narrows a list. Empty fields match everything.
type Filter struct {
	Customer  id.Customer `query:"customer_id" maxLength:"64"`
	GatewayID string      `query:"gateway_id" maxLength:"200" doc:"The gateway's id for a payment, refund or chargeback."`
}

// List returns top-ups, newest first.
func (e *Engine) List(ctx context.Context, q postgres.Querier, filter Filter, request page.Request) (page.Page[TopUp], error) {
	before, err := request.Before()
	if err != nil {
		return page.Page[TopUp]{}, err
	}
	rows, err := store.New(q).TopUpList(ctx, store.TopUpListParams{
		Before: before, OfCustomer: string(filter.Customer), GatewayID: filter.GatewayID, RowLimit: request.Fetch(),
	})
	return page.Of(request, rows, e.view, func(t TopUp) string { return string(t.ID) }), err
}

// Page returns the state of a top-up that a customer pays by hand and, while it is
// Open, the gateway's page. It waits for that to exist until enough is closed.
func (e *Engine) Page(ctx context.Context, topUpID TopUpID, enough <-chan struct{}) (State, string, error) {
	poll := time.NewTicker(100 * time.Millisecond)
	defer poll.Stop()
	for {
		row, err := store.New(e.DB).TopUpGet(ctx, string(topUpID))
		switch state := State(row.State); {
		case postgres.IsNoRows(err), row.Automatic:
			return "", "", fault.NotFound("top-up", topUpID)
		case err != nil, state != Creating:
			return state, row.PageUrl, err
		}
		select {
		case <-poll.C:
		case <-enough:
			return Creating, "", nil
		case <-ctx.Done():
			return "", "", ctx.Err()
		}
	}
}
