package payments

import (
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// The discrepancies that payments can raise.
const (
	PaymentUnknown    discrepancies.Kind = "payment_unknown"
	PaymentForeign    discrepancies.Kind = "payment_foreign"
	PaymentMismatch   discrepancies.Kind = "payment_mismatch"
	PaymentFlagged    discrepancies.Kind = "payment_flagged"
	ReferenceConflict discrepancies.Kind = "reference_conflict"
	ExceedsCredit     discrepancies.Kind = "exceeds_credit"
	TopUpStalled      discrepancies.Kind = "top_up_stalled"
	RefundStalled     discrepancies.Kind = "refund_stalled"
	NoticesMissed     discrepancies.Kind = "gateway_notices_missed"
)

func factTopic(kind discrepancies.Kind, gateway string, of Kind, gatewayID string) discrepancies.Topic {
	return discrepancies.Topic{Kind: kind, Subject: string(of) + " " + LedgerReference(gateway, gatewayID)}
}

func unknownFinding(gateway string, fact Fact) discrepancies.Finding {
	return discrepancies.Finding{
		Topic: factTopic(PaymentUnknown, gateway, fact.Kind, fact.ID), Upstream: gateway, AtRisk: fact.Amount,
		Summary:  fmt.Sprintf("%s reported a %s of %s that belongs to no top-up. No wallet has changed.", gateway, fact.Kind, fact.Amount),
		NextStep: "Look it up at the gateway. If it is a customer's, enter it by hand under the reference " + LedgerReference(gateway, fact.ID) + ".",
		Evidence: map[string]string{"gateway_id": fact.ID, "payment_id": fact.Payment, "reference": fact.Reference},
	}
}

func claimFinding(gateway string, notice Notice) discrepancies.Finding {
	return unknownFinding(gateway, storable(Fact{Kind: Payment, ID: notice.Payment, Reference: string(notice.TopUp), Amount: notice.Claimed}))
}

func foreignFinding(gateway string, fact Fact) discrepancies.Finding {
	finding := unknownFinding(gateway, fact)
	finding.Kind = PaymentForeign
	finding.Summary = fmt.Sprintf("%s reported a %s of %s that was not applied: %s.", gateway, fact.Kind, fact.Amount, fact.Foreign)
	finding.NextStep = "Check which account and mode send webhooks to this address."
	return finding
}

func gapFinding(gateway string, from, to time.Time) discrepancies.Finding {
	return discrepancies.Finding{
		Topic: discrepancies.Topic{Kind: NoticesMissed, Subject: gateway + " " + from.Format(time.RFC3339)}, Upstream: gateway,
		Summary:  fmt.Sprintf("%s no longer lists its notices from %s to %s, so a refund or dispute may have been missed.", gateway, from.Format(time.DateOnly), to.Format(time.DateOnly)),
		NextStep: "Look for refunds and disputes of those days at the gateway, and have their top-ups read again.",
	}
}

type evidence = map[string]string

// raise reports something about this top-up.
func (c *change) raise(topic discrepancies.Topic, atRisk money.Money, summary, nextStep string, evidence evidence) {
	evidence["top_up_id"] = c.ID
	c.findings = append(c.findings, discrepancies.Finding{
		Topic: topic, Upstream: c.Gateway, Customer: c.CustomerID, AtRisk: atRisk, Summary: summary, NextStep: nextStep, Evidence: evidence,
	})
}

func (c *change) mismatch(fact store.PaymentFact) {
	amount := money.New(fact.Amount, fact.Currency)
	c.raise(factTopic(PaymentMismatch, c.Gateway, Kind(fact.Kind), fact.GatewayID), amount,
		fmt.Sprintf("A %s of %s was reported for a top-up of %s. The wallet has not changed.", fact.Kind, amount, c.amount()),
		"Put it right at the gateway, or enter it by hand under the reference "+LedgerReference(c.Gateway, fact.GatewayID)+".",
		evidence{"gateway_id": fact.GatewayID})
}

func (c *change) conflict(fact store.PaymentFact) {
	amount := money.New(fact.Amount, fact.Currency)
	c.raise(factTopic(ReferenceConflict, c.Gateway, Kind(fact.Kind), fact.GatewayID+" "+amount.String()), amount,
		fmt.Sprintf("The %s %s was reported as %s, but is already on record with another amount or customer.", fact.Kind, fact.GatewayID, amount),
		"Look up the true amount at the gateway, and adjust the wallet if it is wrong.", evidence{"gateway_id": fact.GatewayID})
}

func (c *change) flag(gatewayID, payment, note string) {
	c.raise(factTopic(PaymentFlagged, c.Gateway, Warning, gatewayID), c.amount(),
		fmt.Sprintf("About a top-up of %s: %s.", c.amount(), note),
		"Deal with it at the gateway, and consider freezing the wallet meanwhile.", evidence{"payment_id": payment})
}

// flagDoubt reports a fact that sits ill with the rest, which no rule can settle.
func (c *change) flagDoubt(fact store.PaymentFact, all facts) {
	kind := Kind(fact.Kind)
	has := func(kind Kind) bool { return len(all.named(kind, fact.GatewayID).reported()) > 0 }
	knownOtherwise := func(r store.TopUpRefund) bool { return r.ID == fact.Reference && r.Handle != fact.GatewayID }
	switch {
	case has(Decline) && (has(Payment) || has(Refunded)):
		c.flag(fact.GatewayID, fact.Payment, "the gateway reported "+fact.GatewayID+" both as made and as failed")
	case kind == Payment && c.in(Paid) && c.Payment != fact.GatewayID:
		c.flag(fact.GatewayID, fact.Payment, "it was paid as "+c.Payment+", and again as "+fact.GatewayID)
	case kind == Refunded && slices.ContainsFunc(c.refunds, knownOtherwise):
		c.flag(fact.GatewayID, fact.Payment, "refund "+fact.Reference+" was reported under a second id, "+fact.GatewayID)
	}
}

// excess reports what the gateway has taken beyond what the wallet gave back, in
// place of the report of what it was before.
func (c *change) excess(fact store.PaymentFact, before, now decimal.Decimal) {
	topic := func(amount decimal.Decimal) discrepancies.Topic {
		return factTopic(ExceedsCredit, c.Gateway, Payment, fact.Payment+" "+amount.String())
	}
	c.explained = slices.DeleteFunc(append(c.explained, topic(before)), func(t discrepancies.Topic) bool { return t == topic(now) })
	if !now.IsPositive() {
		return
	}
	lost := money.New(now, c.Currency)
	c.raise(topic(now), lost, fmt.Sprintf("Refunds, chargebacks and reversals of this payment come to %s more than was credited. That much was not taken from the wallet.", lost),
		"Contest the chargeback at the gateway, or recover the difference with an adjustment.", evidence{"payment_id": fact.Payment, "gateway_id": fact.GatewayID})
}

func (r *record) stalledTopic() discrepancies.Topic {
	return discrepancies.Topic{Kind: TopUpStalled, Subject: r.ID}
}

func (c *change) reportStalls(report Report, rules rules) {
	seen := evidence{"handle": c.Handle, "stage": string(report.Stage), "code": report.Code, "message": report.Message}
	if c.stalled(report, rules) {
		c.raise(c.stalledTopic(), c.amount(), fmt.Sprintf("A top-up of %s is %s, and the gateway has not said how it stands.", c.amount(), c.State),
			"Look up "+c.ID+" at the gateway. Have its notice sent again, or resolve the top-up.", seen)
	}
	if pending := c.pendingRefund(); pending != nil && refundStalled(pending, rules) {
		amount := money.New(pending.Amount, c.Currency)
		c.raise(discrepancies.Topic{Kind: RefundStalled, Subject: pending.ID}, amount,
			fmt.Sprintf("A refund of %s has no outcome. The money stays held.", amount),
			"Look up payment "+c.Payment+" at the gateway. Have the refund's notice sent again, or resolve the refund.", seen)
	}
}
