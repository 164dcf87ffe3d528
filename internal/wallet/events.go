package wallet

import "github.com/holdfast/holdfast/internal/events"

var (
	lowBalanceEvent = events.Define[Wallet]("wallet.low_balance",
		"The available balance fell below the threshold. It is not sent again until the balance has recovered.")
	frozenEvent   = events.Define[Wallet]("wallet.frozen", "A wallet was frozen: it takes money in, and spends none.")
	unfrozenEvent = events.Define[Wallet]("wallet.unfrozen", "A frozen wallet may spend again.")
)

var postingEvents = map[Kind]events.Type[Transaction]{
	Credit:        events.Define[Transaction]("wallet.credited", "Money was received into a wallet."),
	Charge:        events.Define[Transaction]("wallet.charged", "A one-off charge was taken from a wallet."),
	Refund:        events.Define[Transaction]("wallet.refunded", "Some or all of a charge went back to the wallet: a refund, or the credit for fewer seats."),
	Chargeback:    events.Define[Transaction]("wallet.credit_reversed", "Some or all of a credit was taken back. The wallet may now be in debt."),
	Reinstatement: events.Define[Transaction]("wallet.credit_reinstated", "The reversal of a credit was undone."),
	Payout:        events.Define[Transaction]("wallet.paid_out", "Unspent money was returned to the customer. The amount is positive if a payout came back."),
	Adjustment:    events.Define[Transaction]("wallet.adjusted", "A wallet's balance was corrected."),
}

// event returns what announces a saved transaction. An order's own events speak for its debit.
func (t Transaction) event() (events.Draft, bool) {
	event, defined := postingEvents[t.Kind]
	return event.With(t), defined && !t.Amount.IsZero() && (t.Kind != Charge || t.Order == "")
}
