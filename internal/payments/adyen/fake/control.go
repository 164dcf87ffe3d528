package fake

import (
	"slices"
	"strings"
)

// The controls name a payment by its link's reference.

func (a *Account) link(reference string) *link {
	return a.links[slices.IndexFunc(a.links, func(l *link) bool { return l.payment.reference == reference })]
}

// modification returns a new entry against a link's payment.
func (a *Account) modification(l *link, cents int64) entry {
	return entry{psp: a.newID(), original: l.payment.psp, reference: l.payment.reference, currency: l.payment.currency, cents: cents}
}

// BeginDebit has a link wait for a method whose result takes days.
func (a *Account) BeginDebit(reference string) {
	a.Lock()
	defer a.Unlock()
	a.link(reference).status = "paymentPending"
}

// Pay collects an amount for a link, after one refused attempt, and returns the
// payment's id. Called again, it reports the same payment with that amount.
func (a *Account) Pay(reference string, cents int64) string {
	a.Lock()
	defer a.Unlock()
	l := a.link(reference)
	l.status, l.payment.cents = "completed", cents
	refused := l.payment
	refused.psp = a.newID()
	a.notify("AUTHORISATION", refused, object{"success": "false", "reason": "CVC Declined"})

	more := object{}
	if l.shopper != "" {
		token := "TOKEN" + l.payment.psp
		a.tokens[token], more["tokenization.storedPaymentMethodId"] = l.shopper, token
	}
	a.payments[l.payment.psp] = l.payment
	a.notify("AUTHORISATION", l.payment, object{"additionalData": more})
	return l.payment.psp
}

// Decline has every charge of a stored card refused, or with "" no longer. The
// code authentication_required becomes the reason "Authentication required".
func (a *Account) Decline(code string) {
	a.Lock()
	defer a.Unlock()
	if a.decline = strings.ReplaceAll(code, "_", " "); code != "" {
		a.decline = strings.ToUpper(a.decline[:1]) + a.decline[1:]
	}
}

// RefundInDashboard refunds an amount under a reference that an operator typed.
func (a *Account) RefundInDashboard(reference string, cents int64) {
	a.Lock()
	defer a.Unlock()
	a.notify("REFUND", a.modification(a.link(reference), cents), object{"merchantReference": "goodwill"})
}

// EndRefund has the latest refund succeed or fail. It may fail after it has succeeded.
func (a *Account) EndRefund(succeed bool) {
	a.Lock()
	defer a.Unlock()
	code := "REFUND_FAILED"
	if succeed {
		code = "REFUND"
	}
	a.notify(code, a.refunds[len(a.refunds)-1], object{})
}

// ChargeBack withdraws an amount.
func (a *Account) ChargeBack(reference string, cents int64) {
	a.Lock()
	defer a.Unlock()
	l := a.link(reference)
	l.dispute = a.modification(l, cents)
	a.notify("CHARGEBACK", l.dispute, object{})
}

// WinDispute returns the latest chargeback. As by default at Adyen, the notices do not name the payment.
func (a *Account) WinDispute(reference string) {
	a.Lock()
	defer a.Unlock()
	dispute := a.link(reference).dispute
	dispute.original = ""
	a.notify("CHARGEBACK_REVERSED", dispute, object{})
	a.notify("PREARBITRATION_WON", dispute, object{})
}

// Counts returns how many pages, payments and refunds the account has made.
func (a *Account) Counts() (pages, payments, refunds int) {
	a.Lock()
	defer a.Unlock()
	return len(a.links), len(a.payments), len(a.refunds)
}
