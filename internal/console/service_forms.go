package console

import (
	"context"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
)

// serviceForm registers an action on a service.
func (s *server) serviceForm(action string, needs access.Permission, describe func(services.Service) form) {
	s.form("/services/{id}/"+action, needs, func(ctx context.Context, tx *postgres.Tx, r *request) (form, error) {
		service, err := services.Get(ctx, tx, named[id.Service](r))
		f := describe(service)
		f.Back, f.subject = pathOf(service.ID), string(service.ID)
		f.Facts = []fact{{"Service", service.Name}, {"State", words(string(service.State))}, {"Next period", formatDate(service.PaidThrough)}}
		return f, err
	})
}

func (s *server) serviceForms() {
	s.serviceForm("lift-hold", access.Correct, func(service services.Service) form {
		return form{
			Title: "Lift billing hold", done: "The service is billed again.",
			About:  "No money moves now, but every period from the date below falls due and is then charged. A later date forgives the days in between.",
			Fields: []field{{Name: "paid_through", Label: "Bill from", Type: "date", Value: service.PaidThrough.String()}},
			do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				return onlyError(s.Renewals.LiftHold(ctx, tx, in.by, service.ID, in.get("paid_through")))
			},
		}
	})

	s.serviceForm("price", access.Correct, func(service services.Service) form {
		price := field{Name: "price", Label: "Price in " + string(service.Currency), Optional: true, Hint: "Net, per period and seat. Empty means the product's."}
		if service.Price.IsPositive() {
			price.Value = service.Price.Text()
		}
		return form{
			Title: "Set own price", done: "The price was saved.", About: "Applies to its renewals from now on. No money moves now.", Fields: []field{price},
			do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				return onlyError(s.Renewals.SetPrice(ctx, tx, in.by, service.ID, in.optional("price")))
			},
		}
	})

	s.serviceForm("renewal", access.Sell, func(service services.Service) form {
		const automatic, onRequest, cancel = "automatic", "on_request", "cancel"
		renewal := field{Name: "renewal", Label: "At the end of the period", Value: onRequest, Choices: []choice{
			{automatic, "Renew automatically"}, {onRequest, "Renew only on request"}, {cancel, "End the service, and release a number"},
		}}
		if service.CancelAtPeriodEnd {
			renewal.Value = cancel
		} else if service.AutoRenew {
			renewal.Value = automatic
		}
		return form{
			Title: "Change renewal", done: "The renewal was changed.", About: "No money moves now, but an automatic renewal that is due is then placed.", Fields: []field{renewal},
			do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				if in.get("renewal") == cancel {
					return onlyError(s.Renewals.Cancel(ctx, tx, in.by, service.ID))
				}
				return onlyError(s.Renewals.SetAutoRenew(ctx, tx, in.by, service.ID, in.get("renewal") == automatic))
			},
		}
	})
}
