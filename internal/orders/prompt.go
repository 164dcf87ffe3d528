package orders

import (
	"context"

	"github.com/holdfast/holdfast/internal/orders/internal/store"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Notify makes a re-read due for the orders that a supplier's notice is about.
// It believes nothing else in the notice, and one that names no order of that
// supplier does nothing.
func (e *Engine) Notify(ctx context.Context, tx *postgres.Tx, supplier string, notice upstream.Notice) error {
	var ids []id.Order
	var err error
	switch queries := store.New(tx); {
	case notice.Reference != "":
		var found map[id.Order]Order
		found, err = GetAll(ctx, tx, []id.Order{notice.Reference})
		if found[notice.Reference].Supplier == supplier {
			ids = append(ids, notice.Reference)
		}
	case notice.Name != "":
		ids, err = queries.OrderGetDueByName(ctx, store.OrderGetDueByNameParams{Supplier: supplier, Name: notice.Name})
	case notice.ResourceID != "":
		ids, err = queries.OrderGetDueByResource(ctx, store.OrderGetDueByResourceParams{Supplier: supplier, ResourceID: notice.ResourceID})
	}
	if err != nil || len(ids) == 0 {
		return err
	}
	return e.prompt(ctx, tx, ids, Step{Kind: StepWebhook, Code: notice.Type, Message: notice.ID})
}

func (e *Engine) prompt(ctx context.Context, tx *postgres.Tx, ids []id.Order, why Step) error {
	rows, err := store.New(tx).OrderPrompt(ctx, store.OrderPromptParams{Ids: id.Strings(ids), Now: e.DB.Clock.Now()})
	if err != nil {
		return err
	}
	var steps timeline
	for _, row := range rows {
		steps.add(Order{ID: row.ID, State: State(row.State)}, why)
		e.wakeAfter(tx, row.Supplier)
	}
	return steps.save(ctx, tx)
}
