package matching

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Gateway returns a gateway as a Source. Its lines are named for their payment,
// and are matched on the gross amount, which is what a wallet sees.
func Gateway(link upstream.Link[payments.Gateway]) Source {
	source := Source{layout: plainLayout, gateway: true}
	if link.Settings.Type == "adyen" {
		source.layout = adyenLayout
	}
	settler, lists := link.Adapter.(payments.Settler)
	if !lists {
		return source
	}
	source.list = func(ctx context.Context, from, to time.Time) iter.Seq2[line, error] {
		return func(yield func(line, error) bool) {
			for m, err := range settler.Movements(ctx, from, to) {
				l := movementLine(m)
				l.fee = new(m.Fee)
				if !yield(l, err) {
					return
				}
			}
		}
	}
	return source
}

func movementID(kind payments.Kind, gatewayID string) string { return string(kind) + " " + gatewayID }

func movementLine(m payments.Movement) line {
	l := line{id: movementID(m.Kind, m.ID), reference: m.ID, name: m.Payment, action: string(m.Kind), amount: m.Gross, at: m.At}
	if m.Kind == payments.SecondChargeback || m.Kind == payments.Void { // the ledger has one kind for the three
		l.action = string(payments.Chargeback)
	}
	return l
}

// adyenKinds are the types of row that move a customer's money.
var adyenKinds = map[string]payments.Kind{
	"settled": payments.Payment, "refunded": payments.Refunded, "refundedreversed": payments.RefundFailure,
	"chargeback": payments.Chargeback, "secondchargeback": payments.SecondChargeback, "chargebackreversed": payments.Reinstatement,
}

// adyenLayout is the settlement details report.
var adyenLayout = layout{
	batched: true,
	zoned:   true,
	columns: []tabular.Column{
		{Name: "Psp Reference", Presence: tabular.MayBeEmpty},
		{Name: "Modification Reference", Presence: tabular.MayBeEmpty},
		{Name: "Creation Date", Type: tabular.TypeTime},
		{Name: "TimeZone"},
		{Name: "Type"},
		{Name: "Gross Currency", Presence: tabular.MayBeEmpty},
		{Name: "Gross Debit (GC)", Type: tabular.TypeAmount, Presence: tabular.MayBeEmpty},
		{Name: "Gross Credit (GC)", Type: tabular.TypeAmount, Presence: tabular.MayBeEmpty},
		{Name: "Net Currency", Presence: tabular.Optional},
		{Name: adyenFees[0], Type: tabular.TypeAmount, Presence: tabular.Optional},
		{Name: adyenFees[1], Type: tabular.TypeAmount, Presence: tabular.Optional},
		{Name: adyenFees[2], Type: tabular.TypeAmount, Presence: tabular.Optional},
		{Name: adyenFees[3], Type: tabular.TypeAmount, Presence: tabular.Optional},
	},
	lines: func(row tabular.Row, how reading) ([]line, error) {
		payment, sort := row.Text("Psp Reference"), strings.ToLower(row.Text("Type"))
		kind, known := adyenKinds[sort]
		gross := row.Amount("Gross Credit (GC)").Sub(row.Amount("Gross Debit (GC)"))
		switch {
		case known && (payment == "" || !row.Has("Gross Credit (GC)") && !row.Has("Gross Debit (GC)")):
			return nil, errors.New("needs a Psp Reference and a gross amount")
		case payment == "" || gross.IsZero(): // payouts, fees and the like
			return nil, nil
		}
		// A type that we do not know still moved money for a payment, so it is kept.
		m := payments.Movement{Kind: cmp.Or(kind, payments.Kind(sort)), ID: payment, Payment: payment}
		if kind != payments.Payment {
			m.ID = cmp.Or(row.Text("Modification Reference"), payment)
		}
		currency, err := how.currencyOf(row, "Gross Currency", "Gross Credit (GC)", "Gross Debit (GC)")
		if err != nil {
			return nil, err
		}
		m.Gross = money.New(gross, currency)
		if m.At, err = how.place(row.Time("Creation Date"), row.Text("TimeZone")); err != nil {
			return nil, err
		}
		l := movementLine(m)
		l.fee, err = adyenFee(row, how)
		return []line{l}, err
	},
}

// adyenFees are the columns that make up what Adyen kept, in the net currency.
var adyenFees = []string{"Commission (NC)", "Markup (NC)", "Scheme Fees (NC)", "Interchange (NC)"}

func adyenFee(row tabular.Row, how reading) (*money.Money, error) {
	var fee money.Money
	for _, column := range adyenFees {
		fee.Amount = fee.Amount.Add(row.Amount(column))
	}
	if fee.IsZero() {
		return nil, nil
	}
	var err error
	fee.Currency, err = how.currencyOf(row, "Net Currency", adyenFees...)
	return &fee, err
}

// offsets are the abbreviations that mean one thing everywhere, in hours east of UTC.
var offsets = map[string]time.Duration{"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}

// place returns the moment at which clocks in an abbreviated zone showed wall.
// Any other abbreviation, such as CST, must be one that the file's zone uses.
func (r reading) place(wall time.Time, abbreviation string) (time.Time, error) {
	abbreviation = strings.ToUpper(abbreviation)
	if hours, known := offsets[abbreviation]; known {
		return wall.Add(-hours * time.Hour), nil
	}
	at, err := time.ParseInLocation(time.DateTime+" MST", wall.Format(time.DateTime)+" "+abbreviation, r.zone)
	if err != nil || at.Location() != r.zone {
		return at, fmt.Errorf("TimeZone %.20q is not a name that %s goes by; set the time_zone option to the account's zone, such as America/Chicago", abbreviation, r.zone)
	}
	return at.UTC(), nil
}
