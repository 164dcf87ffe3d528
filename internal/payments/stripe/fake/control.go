package fake

// The controls name a payment by its session's client_reference_id.

func (a *Account) session(reference string) object {
	return a.all("checkout.session", "client_reference_id", reference)[0]
}

func (a *Account) intent(reference string) object {
	return a.byID(a.session(reference)["payment_intent"])
}

// BeginDebit completes a session with a method whose result takes days.
func (a *Account) BeginDebit(reference string) {
	a.Lock()
	defer a.Unlock()
	a.complete(a.session(reference))
}

func (a *Account) complete(session object) {
	intent := a.add("payment_intent", "pi", object{
		"status": "processing", "amount": session["amount_total"], "currency": session["currency"], "metadata": session["fake_intent_metadata"],
	})
	if session["fake_saves"] == true {
		intent["customer"] = a.add("customer", "cus", object{})["id"]
		intent["payment_method"] = a.add("payment_method", "pm", object{"customer": intent["customer"]})["id"]
		intent["setup_future_usage"] = "off_session"
	}
	session["status"], session["url"], session["payment_intent"] = "complete", nil, intent["id"]
	a.announce(session, "checkout.session.completed")
}

// Pay collects an amount for a session, and returns the payment's id. Called
// again, it changes what the same payment says.
func (a *Account) Pay(reference string, cents int64) string {
	a.Lock()
	defer a.Unlock()
	session := a.session(reference)
	if session["status"] == "open" {
		a.complete(session)
	}
	session["payment_status"] = "paid"
	a.collect(a.intent(reference), cents)
	return session["payment_intent"].(string)
}

// Decline has every charge of a saved method declined with a code, or with "" no longer.
func (a *Account) Decline(code string) {
	a.Lock()
	defer a.Unlock()
	a.decline = code
}

// DebitSlowly has every charge of a saved method stay processing until EndDebits.
func (a *Account) DebitSlowly() {
	a.Lock()
	defer a.Unlock()
	a.slow = true
}

// EndDebits has every payment that is processing succeed or fail.
func (a *Account) EndDebits(succeed bool) {
	a.Lock()
	defer a.Unlock()
	for _, intent := range a.all("payment_intent", "status", "processing") {
		if succeed {
			a.collect(intent, intent["amount"].(int64))
			continue
		}
		intent["status"] = "requires_payment_method"
		a.announce(intent, "payment_intent.payment_failed")
	}
}

// RefundInDashboard refunds an amount with no metadata.
func (a *Account) RefundInDashboard(reference string, cents int64) {
	a.Lock()
	defer a.Unlock()
	a.refund(a.intent(reference), cents, "succeeded", nil)
}

// RunShort has every new refund wait for funds, with no balance transaction unless it succeeds.
func (a *Account) RunShort() {
	a.Lock()
	defer a.Unlock()
	a.short = true
}

// EndRefund has the latest refund succeed or fail. It may fail after it has succeeded.
func (a *Account) EndRefund(succeed bool) {
	a.Lock()
	defer a.Unlock()
	refund := a.all("refund", "", nil)[0]
	if succeed {
		refund["status"] = "succeeded"
		a.withdraw(refund)
		a.announce(refund, "refund.updated")
		return
	}
	a.failRefund(refund)
}

// FailRefund has any refund fail, by its id.
func (a *Account) FailRefund(id string) {
	a.Lock()
	defer a.Unlock()
	a.failRefund(a.all("refund", "id", id)[0])
}

func (a *Account) failRefund(refund object) {
	refund["status"], refund["failure_reason"] = "failed", "expired_or_canceled_card"
	if refund["balance_transaction"] != nil {
		refund["failure_balance_transaction"] = a.enter(refund, "refund_failure", refund["amount"].(int64), 0)["id"]
	}
	a.announce(refund, "refund.updated", "refund.failed")
}

// ChargeBack opens a dispute and withdraws its amount.
func (a *Account) ChargeBack(reference string, cents int64) {
	a.Lock()
	defer a.Unlock()
	intent := a.intent(reference)
	dispute := a.add("dispute", "du", object{"status": "needs_response", "payment_intent": intent["id"], "amount": cents, "currency": intent["currency"]})
	dispute["balance_transactions"] = []object{a.enter(dispute, "dispute", -cents, DisputeFee)}
	a.announce(dispute, "charge.dispute.created", "charge.dispute.funds_withdrawn")
}

// WinDispute returns the amount of the payment's latest dispute.
func (a *Account) WinDispute(reference string) {
	a.Lock()
	defer a.Unlock()
	dispute := a.all("dispute", "payment_intent", a.intent(reference)["id"])[0]
	dispute["status"] = "won"
	dispute["balance_transactions"] = append(dispute["balance_transactions"].([]object), a.enter(dispute, "dispute_reversal", dispute["amount"].(int64), 0))
	a.announce(dispute, "charge.dispute.closed", "charge.dispute.funds_reinstated")
}

// Counts returns how many pages, payments and refunds the account has made.
func (a *Account) Counts() (pages, payments, refunds int) {
	a.Lock()
	defer a.Unlock()
	return len(a.all("checkout.session", "", nil)), len(a.all("payment_intent", "status", "succeeded")), len(a.all("refund", "", nil))
}
