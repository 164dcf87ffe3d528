package wallet

import "github.com/holdfast/holdfast/internal/platform/money"

// CaptureAs is Capture for a debit whose reference was not known when its hold
// was placed, such as a refund that gets its id from a gateway.
func (b *Book) CaptureAs(hold string, held money.Money, debit Posting) *Transaction {
	b.resolve(debit.Customer, hold, held, "captured", debit.Amount)
	return b.record(debit)
}
