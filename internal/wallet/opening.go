package wallet

import (
	"context"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// PostUnannounced records movements that are no news to the customers, such as
// the balances that they had in a previous system. It sends no event.
func PostUnannounced(ctx context.Context, tx *postgres.Tx, postings []Posting) error {
	owners := make([]id.Customer, len(postings))
	for i, posting := range postings {
		owners[i] = posting.Customer
	}
	book, err := Lock(ctx, tx, owners...)
	if err != nil {
		return err
	}
	for _, posting := range postings {
		book.Post(posting)
	}
	book.announce = nil
	return book.Save(ctx)
}
