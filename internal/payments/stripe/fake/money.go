package fake

import (
	"net/http"
	"time"
)

// What the account pays Stripe, in cents.
const (
	PaymentFee int64 = 100
	DisputeFee int64 = 1500
)

func (a *Account) createSession(r *http.Request) reply {
	if life := time.Unix(number(r, "expires_at"), 0).Sub(a.Clock.Now()); life < 30*time.Minute || life > 24*time.Hour {
		return problem(http.StatusBadRequest, "invalid_request_error", "parameter_invalid")
	}
	amount := number(r, "line_items[0][price_data][unit_amount]")
	if amount < 50 {
		return problem(http.StatusBadRequest, "invalid_request_error", "amount_too_small")
	}
	session := a.add("checkout.session", "cs", object{
		"status": "open", "payment_status": "unpaid", "expires_at": number(r, "expires_at"),
		"client_reference_id": r.FormValue("client_reference_id"), "metadata": metadata(r, "metadata"),
		"amount_total": amount, "currency": r.FormValue("line_items[0][price_data][currency]"),
		"fake_intent_metadata": metadata(r, "payment_intent_data[metadata]"),
		"fake_saves":           r.FormValue("payment_intent_data[setup_future_usage]") == "off_session" && r.FormValue("customer_creation") == "always",
	})
	session["url"] = "https://checkout.stripe.test/" + session["id"].(string)
	return ok(session)
}

func (a *Account) createIntent(r *http.Request) reply {
	if method := a.byID(r.FormValue("payment_method")); method == nil || method["customer"] != r.FormValue("customer") {
		return problem(http.StatusBadRequest, "invalid_request_error", "resource_missing")
	}
	return ok(a.add("payment_intent", "pi", object{
		"status": "requires_confirmation", "amount": number(r, "amount"), "currency": r.FormValue("currency"), "metadata": metadata(r, "metadata"),
		"customer": r.FormValue("customer"),
	}))
}

var wrongState = problem(http.StatusBadRequest, "invalid_request_error", "payment_intent_unexpected_state")

func (a *Account) confirm(r *http.Request) reply {
	intent := a.byID(r.PathValue("id"))
	switch {
	case intent["status"] != "requires_confirmation":
		return wrongState
	case a.decline != "":
		intent["status"], intent["last_payment_error"] = "requires_payment_method", object{"type": "card_error", "code": "card_declined", "decline_code": a.decline}
		a.announce(intent, "payment_intent.payment_failed")
		return problem(http.StatusPaymentRequired, "card_error", "card_declined")
	case a.slow:
		intent["status"] = "processing"
		return ok(intent)
	}
	a.collect(intent, intent["amount"].(int64))
	return ok(intent)
}

func (a *Account) cancel(r *http.Request) reply {
	intent := a.byID(r.PathValue("id"))
	if intent["status"] == "succeeded" || intent["status"] == "canceled" {
		return wrongState
	}
	intent["status"] = "canceled"
	a.announce(intent, "payment_intent.canceled")
	return ok(intent)
}

func (a *Account) collect(intent object, cents int64) {
	charge := a.add("charge", "ch", object{"status": "succeeded", "payment_intent": intent["id"], "amount": cents, "currency": intent["currency"]})
	charge["balance_transaction"] = a.enter(charge, "charge", cents, PaymentFee)["id"]
	intent["status"], intent["amount_received"], intent["latest_charge"] = "succeeded", cents, charge["id"]
	a.announce(intent, "payment_intent.succeeded")
	a.announce(charge, "charge.updated")
}

func (a *Account) enter(source object, category string, cents, fee int64) object {
	return a.add("balance_transaction", "txn", object{
		"source": source["id"], "reporting_category": category, "amount": cents, "fee": fee, "net": cents - fee, "currency": source["currency"],
	})
}

func (a *Account) createRefund(r *http.Request) reply {
	intent := a.byID(r.FormValue("payment_intent"))
	left, _ := intent["amount_received"].(int64)
	for _, refund := range a.all("refund", "payment_intent", intent["id"]) {
		if refund["status"] != "failed" {
			left -= refund["amount"].(int64)
		}
	}
	if number(r, "amount") > left {
		return problem(http.StatusBadRequest, "invalid_request_error", "charge_already_refunded")
	}
	return ok(a.refund(intent, number(r, "amount"), "pending", metadata(r, "metadata")))
}

func (a *Account) refund(intent object, cents int64, status string, metadata map[string]string) object {
	refund := a.add("refund", "re", object{"status": status, "payment_intent": intent["id"], "amount": cents, "currency": intent["currency"], "metadata": metadata})
	if a.short && status == "pending" {
		refund["pending_reason"] = "insufficient_funds"
	} else {
		a.withdraw(refund)
	}
	a.announce(refund, "refund.created")
	return refund
}

func (a *Account) withdraw(refund object) {
	if refund["balance_transaction"] == nil {
		refund["balance_transaction"] = a.enter(refund, "refund", -refund["amount"].(int64), 0)["id"]
	}
}
