package payments

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/payments/internal/store"
)

func TestAnyOrderOfFactsLeavesTheSameAndNeverPassesTheCredit(t *testing.T) {
	t.Parallel()
	random, credit := rand.New(rand.NewPCG(1, 2)), decimal.NewFromInt(100)
	kinds := []Kind{Refunded, RefundFailure, Void, Chargeback, SecondChargeback, Reinstatement}
	for range 1000 {
		all := make(facts, 1+random.IntN(8))
		for i := range all {
			all[i] = store.PaymentFact{
				Kind: string(kinds[random.IntN(len(kinds))]), GatewayID: strconv.Itoa(random.IntN(3)), Amount: decimal.NewFromInt(1 + random.Int64N(120)),
			}
		}
		want := decimal.Max(credit.Sub(all.gone()), decimal.Zero)
		for range 3 {
			random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			left := credit
			for i := range all {
				all[i].Posted = decimal.NewNullDecimal(effect(all[:i], all[i], credit, left))
				left = left.Add(all[i].Posted.Decimal)
				require.False(t, left.IsNegative() || left.GreaterThan(credit), all)
			}
			require.Equal(t, want.String(), left.String(), all)
		}
	}
}
