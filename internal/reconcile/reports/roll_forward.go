package reports

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/wallet"
)

var rollForward = Report{
	Name:        "roll-forward",
	Description: "All wallets in each currency: opening + credits - charges + refunds - chargebacks - payouts + adjustments = closing, with holds and debts apart.",
	Params:      []Param{{Kind: ParamPeriod}},
	Columns: slices.Concat(
		columns(tabular.TypeText, "currency"),
		columns(tabular.TypeAmount, "opening", "credits", "charges", "refunds", "chargebacks", "payouts", "adjustments", "closing",
			"held", "debts", "imported", "reinstated", "unexplained")),
	Rows: rollForwardRows,
}

// The two balances come from the statements' running balances and the movements
// from their amounts, so that the one checks the other. OFFSET keeps each
// balance from being looked up again at every use.
var standingQuery = `
SELECT w.currency, coalesce(sum(w.opening), 0), sum(w.closing), coalesce(sum(h.amount), 0), -sum(least(w.closing, 0))
FROM (SELECT c.id, c.currency, ` + balanceBefore("@start") + ` AS opening, ` + balanceBefore("@end") + ` AS closing FROM customers c ORDER BY c.id OFFSET 0) w
LEFT JOIN ` + heldAtEnd + ` h ON h.customer_id = w.id
WHERE w.closing IS NOT NULL
GROUP BY w.currency ORDER BY w.currency`

const movementQuery = `
SELECT currency, kind, sum(amount) FROM ledger_transactions WHERE posted_at >= @start AND posted_at < @end GROUP BY currency, kind`

func rollForwardRows(ctx context.Context, run *Run) error {
	type sort struct {
		currency money.Currency
		kind     wallet.Kind
	}
	type movement struct {
		Currency money.Currency
		Kind     wallet.Kind
		Amount   decimal.Decimal
	}
	args := pgx.NamedArgs{"start": run.Period.Start, "end": run.Period.End}
	moved := map[sort]decimal.Decimal{}
	err := Each(ctx, run, movementQuery, args, func(m movement) error {
		moved[sort{m.Currency, m.Kind}] = m.Amount
		return nil
	})
	if err != nil {
		return err
	}

	type standing struct {
		Currency                      money.Currency
		Opening, Closing, Held, Debts decimal.Decimal
	}
	return Each(ctx, run, standingQuery, args, func(s standing) error {
		of := func(kind wallet.Kind) decimal.Decimal { return moved[sort{s.Currency, kind}] }
		// Write-offs and gateway fees are the reseller's costs, and move no wallet.
		var (
			credits     = of(wallet.Credit)
			charges     = of(wallet.Charge).Neg()
			refunds     = of(wallet.Refund)
			chargebacks = of(wallet.Chargeback).Add(of(wallet.Reinstatement)).Neg()
			payouts     = of(wallet.Payout).Neg()
			adjustments = of(wallet.Adjustment).Add(of(wallet.Opening))
		)
		unexplained := s.Closing.Sub(s.Opening.Add(credits).Sub(charges).Add(refunds).Sub(chargebacks).Sub(payouts).Add(adjustments))
		if !unexplained.IsZero() {
			run.Note("The movements leave %s unexplained. Run `api verify`.", money.New(unexplained, s.Currency))
		}
		cells := []tabular.Cell{text(s.Currency)}
		for _, value := range []decimal.Decimal{
			s.Opening, credits, charges, refunds, chargebacks, payouts, adjustments, s.Closing,
			s.Held, s.Debts, of(wallet.Opening), of(wallet.Reinstatement), unexplained,
		} {
			cells = append(cells, amount(value, s.Currency))
		}
		return run.Row(cells...)
	})
}
