package matching

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/reconcile/matching/internal/store"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
	"github.com/holdfast/holdfast/internal/wallet"
)

const feeDiffers discrepancies.Kind = "statement_fee_differs"

// undoneBy gives the movement that undoes another under the same id.
var undoneBy = map[payments.Kind]payments.Kind{payments.Payment: payments.Void, payments.Refunded: payments.RefundFailure}

// listedFee is the movements that share an id, whose fees we book as one.
type listedFee []*line

func (f listedFee) has(kind payments.Kind) bool {
	return slices.ContainsFunc(f, func(l *line) bool { return l.id == movementID(kind, l.reference) })
}

// compareFees sets the fees that an adapter lists against those that the top-ups
// booked. It posts nothing. A difference is raised if its movements precede due.
func (p *pass) compareFees(ctx context.Context, s *Statement, due time.Time) error {
	listed := map[string]listedFee{} // by ledger reference
	for _, lines := range [][]line{s.lines, s.feesAlone} {
		for i := range lines {
			if l := &lines[i]; l.fee != nil {
				reference := payments.LedgerReference(p.upstream, l.reference)
				listed[reference] = append(listed[reference], l)
			}
		}
	}
	if len(listed) == 0 {
		return nil
	}
	subjects, err := p.queries.DiscrepancyGetOpen(ctx, store.DiscrepancyGetOpenParams{Upstream: p.upstream, Kind: string(feeDiffers)})
	if err != nil {
		return err
	}
	open := map[string]discrepancies.Topic{}
	for _, subject := range subjects {
		reference, _, _ := strings.Cut(subject, " at ")
		open[reference] = discrepancies.Topic{Kind: feeDiffers, Subject: subject}
	}

	for batch := range slices.Chunk(slices.Sorted(maps.Keys(listed)), feesAtOnce) {
		booked, err := p.comparableFees(ctx, batch, listed)
		if err != nil {
			return err
		}
		var findings []discrepancies.Finding
		var stale []discrepancies.Topic
		for reference, ours := range booked {
			finding, differs := p.feeFinding(reference, listed[reference], ours)
			if was, raised := open[reference]; raised && was != finding.Topic {
				stale = append(stale, was)
			}
			if differs && !slices.ContainsFunc(listed[reference], func(l *line) bool { return !l.at.Before(due) }) {
				findings = append(findings, finding)
			}
		}
		if err := discrepancies.Clear(ctx, p.tx, "The fee that is listed or the one that we booked has changed.", stale...); err != nil {
			return err
		}
		if err := discrepancies.Raise(ctx, p.tx, findings...); err != nil {
			return err
		}
	}
	return nil
}

// bookedFee is our side of a listedFee. Its amount is zero if we booked none.
type bookedFee struct {
	customer id.Customer
	amount   money.Money
}

// comparableFees returns our side of each fee. It leaves out those on payments that
// we never credited, and those with a movement outside the listing, whose sum would be partial.
func (p *pass) comparableFees(ctx context.Context, references []string, listed map[string]listedFee) (map[string]bookedFee, error) {
	var credits, absent []string
	partial := map[string]bool{} // by the gateway's id
	for _, reference := range references {
		f := listed[reference]
		credits = append(credits, payments.LedgerReference(p.upstream, f[0].name))
		for first, undoing := range undoneBy {
			switch {
			case f.has(undoing) && !f.has(first):
				partial[f[0].reference] = true
			case f.has(first) && !f.has(undoing):
				absent = append(absent, movementID(undoing, f[0].reference))
			}
		}
	}
	elsewhere, err := p.queries.LineGetReferences(ctx, store.LineGetReferencesParams{Upstream: p.upstream, AdapterIds: absent})
	if err != nil {
		return nil, err
	}
	for _, gatewayID := range elsewhere {
		partial[gatewayID] = true
	}
	credited, err := wallet.ByReference(ctx, p.tx, wallet.Credit, credits...)
	if err != nil {
		return nil, err
	}
	rows, err := p.queries.FeeGetBooked(ctx, references)
	if err != nil {
		return nil, err
	}
	amounts := map[string]money.Money{}
	for _, row := range rows {
		amounts[row.Reference] = money.New(row.Amount, row.Currency)
	}
	booked := map[string]bookedFee{}
	for i, reference := range references {
		if credit, ours := credited[credits[i]]; ours && !partial[listed[reference][0].reference] {
			booked[reference] = bookedFee{credit.Customer, amounts[reference]}
		}
	}
	return booked, nil
}

// feeFinding has both amounts in its topic, as a change to either is a new matter.
func (p *pass) feeFinding(reference string, listed listedFee, booked bookedFee) (_ discrepancies.Finding, differs bool) {
	ours, theirs, excess := reports.Totals{}, reports.Totals{}, reports.Totals{}
	ours.Add(booked.amount)
	excess.Add(booked.amount.Neg())
	for _, l := range listed {
		theirs.Add(*l.fee)
		excess.Add(*l.fee)
	}
	for _, currency := range slices.Sorted(maps.Keys(excess)) {
		if excess[currency].IsZero() {
			continue
		}
		return discrepancies.Finding{
			Topic:    discrepancies.Topic{Kind: feeDiffers, Subject: fmt.Sprintf("%s at %s for %s", reference, theirs, ours)},
			Upstream: p.upstream, Customer: booked.customer, AtRisk: money.New(excess[currency].Amount.Abs(), currency),
			Evidence: map[string]string{"ours": ours.String(), "theirs": theirs.String(), "reference": reference, "payment": listed[0].name},
			Summary:  fmt.Sprintf("%s states a fee of %s for %s, where we recorded %s.", p.upstream, theirs, listed[0].reference, ours),
			NextStep: "Check the fee with " + p.upstream + ". This clears if a later listing agrees; otherwise give your accountant the difference and resolve it.",
		}, true
	}
	return discrepancies.Finding{}, false
}
