package matching

import (
	"cmp"
	"fmt"
	"time"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/reconcile/matching/internal/store"
	"github.com/holdfast/holdfast/internal/services"
)

// alarms is the kind of discrepancy for each class that needs a person.
var alarms = map[Class]discrepancies.Kind{
	AmountDiffers: "statement_amount_differs",
	Duplicated:    "statement_duplicated",
	UnknownToUs:   "statement_unknown_to_us",
	NotBilled:     "statement_not_billed",
}

// lineTopic has the amount in it, as a line that is revised is a new matter.
func lineTopic(kind discrepancies.Kind, lineID int64, amount money.Money) discrepancies.Topic {
	return discrepancies.Topic{Kind: kind, Subject: fmt.Sprintf("line %d of %s", lineID, amount)}
}

func notBilledTopic(transactionID int64) discrepancies.Topic {
	return discrepancies.Topic{Kind: alarms[NotBilled], Subject: fmt.Sprint("txn_", transactionID)}
}

// lineFinding words a line's excess for an operator. live is the service of that name, if there is one.
func (p *pass) lineFinding(v *verdict, live services.Service) discrepancies.Finding {
	theirs, what := money.New(v.Latest, v.Currency), cmp.Or(v.Name, v.Reference, "something that it does not name")
	f := discrepancies.Finding{
		Topic:    lineTopic(alarms[v.standing()], v.ID, theirs),
		Upstream: p.upstream, Customer: live.Customer, Service: live.ID, AtRisk: money.New(v.excess().Abs(), v.Currency),
		Evidence: map[string]string{"theirs": theirs.String(), "dated": v.ChargedAt.Format(time.RFC3339)},
		NextStep: "Take it up with " + p.upstream + ". This clears if a later statement corrects it; otherwise resolve it.",
	}
	if v.Reference != "" {
		f.Evidence["reference"] = v.Reference
	}
	for _, c := range v.candidates {
		if c.TransactionID == max(v.TransactionID, v.Repeats) {
			f.Customer, f.Order, f.Service = c.CustomerID, c.OrderID, c.ServiceID
		}
	}
	switch v.standing() {
	case AmountDiffers:
		ours := money.New(v.Cost.Decimal, v.Currency)
		f.Evidence["ours"] = ours.String()
		f.Summary = fmt.Sprintf("%s states %s for %s, where we recorded %s.", p.upstream, theirs, what, ours)
	case Duplicated:
		f.Summary = fmt.Sprintf("%s states %s for %s a second time. We recorded it once.", p.upstream, theirs, what)
	default:
		f.Summary = fmt.Sprintf("%s states %s for %s, which is not in our books.", p.upstream, theirs, what)
		if !p.gateway && theirs.IsPositive() {
			f.Summary += " No customer was charged: it is unbilled cost."
		}
	}
	return f
}

func (p *pass) notBilledFinding(c store.ChargeGetNotBilledRow) discrepancies.Finding {
	ours := money.New(c.Amount, c.Currency)
	return discrepancies.Finding{
		Topic:    notBilledTopic(c.TransactionID),
		Upstream: p.upstream, Customer: c.CustomerID, Order: c.OrderID, Service: c.ServiceID, AtRisk: money.New(c.Amount.Abs(), c.Currency),
		Evidence: map[string]string{"ours": ours.String(), "posted": c.PostedAt.Format(time.RFC3339), "reference": c.Reference},
		Summary:  fmt.Sprintf("We recorded %s for %s, which is on no statement of %s.", ours, cmp.Or(c.Name, c.Reference), p.upstream),
		NextStep: "Check with " + p.upstream + " that it took place. This clears if a later statement has it.",
	}
}

func monthName(month clock.Date) string { return month.Start(time.UTC).Format("2006-01") }

func (p *pass) totalSubject(month clock.Date, currency money.Currency) string {
	return fmt.Sprintf("%s %s %s", p.upstream, monthName(month), currency)
}

func (p *pass) totalFinding(month clock.Date, total store.TotalCompareRow) discrepancies.Finding {
	currency, name := money.Currency(total.Currency), monthName(month)
	ours, theirs := money.New(total.Ours, currency), money.New(total.Theirs, currency)
	return discrepancies.Finding{
		Topic:    discrepancies.Topic{Kind: alarms[AmountDiffers], Subject: p.totalSubject(month, currency)},
		Upstream: p.upstream, AtRisk: money.New(total.Theirs.Sub(total.Ours).Abs(), currency),
		Evidence: map[string]string{"ours": ours.String(), "theirs": theirs.String()},
		Summary:  fmt.Sprintf("The daily totals of %s come to %s for %s, where we recorded %s.", p.upstream, theirs, name, ours),
		NextStep: "They name nothing, so look for the cause in its inventory, or in renewals ordered across the month's end.",
	}
}
