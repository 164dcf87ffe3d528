package webhooks

import (
	"context"

	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services/messages"
	"github.com/holdfast/holdfast/internal/upstream"
)

// FromSupplier returns the Source for a supplier. One that sends no webhooks accepts none.
func FromSupplier(link upstream.Link[upstream.Supplier], engine *orders.Engine, inbox *messages.Inbox) Source {
	notifier, ok := link.Adapter.(upstream.Notifier)
	if !ok {
		return Source{Verify: func(context.Context, upstream.Inbound) ([]Prompt, error) { return nil, upstream.ErrUnverified }}
	}
	return Source{
		Acknowledgement: notifier.Acknowledgement(),
		Verify: func(ctx context.Context, request upstream.Inbound) ([]Prompt, error) {
			notices, err := notifier.Notices(ctx, request)
			prompts := make([]Prompt, len(notices))
			for i, notice := range notices {
				prompts[i] = Prompt{ID: notice.ID, Apply: func(ctx context.Context, tx *postgres.Tx) error {
					if notice.Message != nil {
						if err := inbox.Receive(ctx, tx, link.Name, *notice.Message); err != nil {
							return err
						}
					}
					return engine.Notify(ctx, tx, link.Name, storable(notice))
				}}
			}
			return prompts, err
		},
	}
}

// storable keeps stray bytes from failing a notice that would then be sent again for days.
func storable(notice upstream.Notice) upstream.Notice {
	const longest = 300
	notice.ID, notice.Type = postgres.Text(notice.ID, longest), postgres.Text(notice.Type, longest)
	notice.Name, notice.ResourceID = postgres.Text(notice.Name, longest), postgres.Text(notice.ResourceID, longest)
	notice.Reference = id.Order(postgres.Text(string(notice.Reference), longest))
	return notice
}
