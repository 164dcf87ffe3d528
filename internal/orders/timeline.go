package orders

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/orders/internal/store"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/upstream"
)

// StepKind is the sort of thing that happened to an order.
type StepKind string

// The kinds of step.
const (
	StepInspection StepKind = "inspection" // a read before sending
	StepAttempt    StepKind = "attempt"    // recorded before it is sent
	StepReply      StepKind = "reply"      // what came of the attempt
	StepLookUp     StepKind = "look_up"
	StepWebhook    StepKind = "webhook"
	StepDecision   StepKind = "decision"
)

var stepKinds = map[call]StepKind{inspect: StepInspection, send: StepReply, read: StepLookUp}

// Step is one line of an order's timeline.
type Step struct {
	At      time.Time        `json:"at"`
	Kind    StepKind         `json:"kind" enum:"inspection,attempt,reply,look_up,webhook,decision"`
	Outcome upstream.Outcome `json:"outcome,omitempty" doc:"What a call to the supplier showed."`
	Code    string           `json:"code,omitempty"`
	Message string           `json:"message,omitempty"`
	Actor   access.Actor     `json:"actor,omitempty"`
	State   State            `json:"state" doc:"The order's state afterwards."`

	position int64
}

// timeline gathers steps to be written together.
type timeline store.StepInsertParams

func (t *timeline) add(order Order, step Step) {
	t.OrderIds = append(t.OrderIds, string(order.ID))
	t.Kinds = append(t.Kinds, string(step.Kind))
	t.Outcomes = append(t.Outcomes, string(step.Outcome))
	t.Codes = append(t.Codes, step.Code)
	t.Messages = append(t.Messages, step.Message)
	t.Actors = append(t.Actors, string(step.Actor))
	t.States = append(t.States, string(order.State))
}

func (t *timeline) save(ctx context.Context, tx *postgres.Tx) error {
	if len(t.OrderIds) == 0 {
		return nil
	}
	t.At = tx.Now
	if err := store.New(tx).StepInsert(ctx, store.StepInsertParams(*t)); err != nil {
		return fmt.Errorf("write timelines: %w", err)
	}
	return nil
}

// Timeline returns every attempt, observation and decision of an order, oldest first.
func Timeline(ctx context.Context, q postgres.Querier, orderID id.Order, request page.Request) (page.Page[Step], error) {
	after, err := request.AfterNumber()
	if err != nil {
		return page.Page[Step]{}, err
	}
	if _, err := Get(ctx, q, orderID); err != nil {
		return page.Page[Step]{}, err
	}
	rows, err := store.New(q).StepList(ctx, store.StepListParams{OrderID: orderID, After: after, RowLimit: request.Fetch()})
	return page.Of(request, rows, func(row store.OrderStep) Step {
		return Step{
			At: row.At, Kind: StepKind(row.Kind), Outcome: upstream.Outcome(row.Outcome), Code: row.Code, Message: row.Message,
			Actor: access.Actor(row.Actor), State: State(row.State), position: row.ID,
		}
	}, func(step Step) string { return strconv.FormatInt(step.position, 10) }), err
}
