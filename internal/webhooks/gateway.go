package webhooks

import (
	"context"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/upstream"
)

// FromGateway returns the Source for a payment gateway.
func FromGateway(link upstream.Link[payments.Gateway], engine *payments.Engine) Source {
	return Source{
		Acknowledgement: link.Adapter.Acknowledgement(),
		Verify: func(ctx context.Context, request upstream.Inbound) ([]Prompt, error) {
			notices, err := link.Adapter.Notices(ctx, request)
			prompts := make([]Prompt, len(notices))
			for i, notice := range notices {
				prompts[i] = Prompt{ID: notice.ID, Apply: func(ctx context.Context, tx *postgres.Tx) error {
					return engine.Notify(ctx, tx, link.Name, notice)
				}}
			}
			return prompts, err
		},
	}
}
