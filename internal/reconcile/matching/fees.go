package matching

import (
	"context"
	"slices"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

// recordFees posts the fees that a gateway reports nowhere but in its statement,
// once each, on the payments that we have credited. No wallet's balance changes.
func (s *Statement) recordFees(ctx context.Context, tx *postgres.Tx) error {
	const atOnce = 2000
	for lines := range slices.Chunk(s.lines, atOnce) {
		var charged []line
		var credits, references []string
		for _, l := range lines {
			if l.fee != nil {
				charged = append(charged, l)
				credits = append(credits, payments.LedgerReference(s.upstream, l.name))
				references = append(references, payments.LedgerReference(s.upstream, l.id))
			}
		}
		if len(charged) == 0 {
			continue
		}
		credited, err := wallet.ByReference(ctx, tx, wallet.Credit, credits...)
		if err != nil {
			return err
		}
		posted, err := wallet.ByReference(ctx, tx, wallet.GatewayFee, references...)
		if err != nil {
			return err
		}
		var fees []wallet.Posting
		for i, l := range charged {
			credit, ours := credited[credits[i]]
			if _, known := posted[references[i]]; known || !ours {
				continue
			}
			fee := wallet.Posting{
				Customer: credit.Customer, Kind: wallet.GatewayFee, Reference: references[i], Description: "Gateway fee", Cost: &money.Cost{Money: *l.fee},
			}
			fees, posted[fee.Reference] = append(fees, fee), wallet.Transaction{Posting: fee}
		}
		if err := wallet.PostUnannounced(ctx, tx, fees); err != nil {
			return err
		}
	}
	return nil
}
