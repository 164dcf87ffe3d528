package renewals

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
)

// The kinds of discrepancy that a review can raise.
const (
	blocked    discrepancies.Kind = "renewal_blocked"
	failing    discrepancies.Kind = "renewal_failing"
	unpaidRent discrepancies.Kind = "unpaid_rent"
)

const (
	failurePatience  = 3  // failures in a row
	rentPatienceDays = 14 // of suspension
)

var remedies = map[string]string{
	"no_price":                "Give the product a price in this currency, or the service one of its own. It is then renewed by itself.",
	"wallet_frozen":           "Unfreeze the wallet, or cancel the service.",
	codeNeedsConsent:          "Check with the supplier that the failed order bought nothing, then consent to another attempt.",
	upstream.CodePriceChanged: "Raise the product's price or max_cost, or give the service a price of its own. It is tried again at least daily.",
}

// block puts an automatic order that cannot be placed before an operator.
func (v *review) block(action catalog.Action, refusal error) {
	code := fault.Code(refusal)
	v.WaitingFor = cmp.Or(v.WaitingFor, code)
	v.lookTomorrow()
	v.raise(blocked, code, "", fmt.Sprintf("No %s order can be placed for %s: %v.", action, v.Name, refusal),
		cmp.Or(remedies[code], "Mend the cause, or act at the supplier by hand. It is tried again daily."),
		map[string]string{"action": string(action), "code": code})
}

// reportSetbacks does the same for orders that keep failing, or plainly will.
func (v *review) reportSetbacks() {
	for action, setback := range v.Standing.Setbacks {
		if setback.Count < failurePatience && setback.Code != upstream.CodePriceChanged {
			continue
		}
		v.raise(failing, string(action), setback.Order,
			fmt.Sprintf("The automatic %s order for %s fails with %s.", action, v.Name, setback.Code),
			cmp.Or(remedies[setback.Code], "Read the order's timeline and take it up with the supplier. It is tried again at least daily."),
			map[string]string{"action": string(action), "code": setback.Code, "failures": strconv.Itoa(setback.Count)})
	}
}

func (v *review) reportRent() {
	v.raise(unpaidRent, "rent", "", fmt.Sprintf("%s is suspended and unpaid, and %s goes on charging for it.", v.Name, v.Supplier),
		"Collect the money, or release it. Set renewals.release_after_days to have that done by itself.",
		map[string]string{"suspended_on": v.Standing.SuspendedOn.String()})
}

// raise records a finding once for each period and cause.
func (v *review) raise(kind discrepancies.Kind, cause string, order id.Order, summary, nextStep string, evidence map[string]string) {
	topic := discrepancies.Topic{Kind: kind, Subject: fmt.Sprintf("%s %s %s", v.ID, v.PaidThrough, cause)}
	if slices.Contains(v.Standing.Raised, topic) {
		return
	}
	atRisk := money.Zero(v.Currency)
	if draft, err := v.renewal(1); err == nil {
		atRisk = draft.Net.Add(draft.Tax)
	}
	evidence["paid_through"] = v.PaidThrough.String()
	v.Standing.Raised = append(v.Standing.Raised, topic)
	v.findings = append(v.findings, discrepancies.Finding{
		Topic: topic, Upstream: v.Supplier, Customer: v.Customer, Service: v.ID, Order: order,
		AtRisk: atRisk, Summary: summary, NextStep: nextStep, Evidence: evidence,
	})
}
