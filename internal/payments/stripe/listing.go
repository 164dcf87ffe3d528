package stripe

import (
	"context"
	"iter"

	sdk "github.com/stripe/stripe-go/v85"
)

// listing yields what pick keeps of a list, and ends with an error if the list breaks off.
// Nothing is asked of Stripe until it is ranged over.
func listing[Params, Item, Kept any](
	ctx context.Context, list func(context.Context, Params) *sdk.V1List[Item], params Params, pick func(Item) (Kept, bool),
) iter.Seq2[Kept, error] {
	return func(yield func(Kept, error) bool) {
		for item, err := range list(ctx, params).All(ctx) {
			if err != nil {
				var none Kept
				yield(none, failed(err).Err())
				return
			}
			if kept, ok := pick(item); ok && !yield(kept, nil) {
				return
			}
		}
	}
}
