package reports

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
)

// Values is what a report was asked for, as typed, by field: "month": "2027-03".
// An empty value is one that was not given.
type Values map[string]string

// ParamKind is a sort of parameter. Each sets the field of Run with its name.
type ParamKind string

// The kinds of parameter.
const (
	ParamPeriod   ParamKind = "period"   // the fields month, from and to
	ParamAt       ParamKind = "at"       // a time, or the end of a date; by default the present
	ParamCustomer ParamKind = "customer" // an id or an external id
	ParamUpstream ParamKind = "upstream" // a supplier's or a gateway's name
	ParamDays     ParamKind = "days"     // how far to look ahead; by default 30
	ParamOnly     ParamKind = "only"     // one of the Param's Choices
)

// Param is something that a report can be asked for.
type Param struct {
	Kind     ParamKind `json:"kind" enum:"period,at,customer,upstream,days,only"`
	Required bool      `json:"required"`
	Choices  []string  `json:"choices,omitempty"`
}

// Fields returns the names in Values that the parameter reads.
func (p Param) Fields() []string {
	if p.Kind == ParamPeriod {
		return []string{"month", "from", "to"}
	}
	return []string{string(p.Kind)}
}

// Fields returns the names in Values that the report takes.
func (r Report) Fields() []string {
	var fields []string
	for _, param := range r.Params {
		fields = append(fields, param.Fields()...)
	}
	return fields
}

const (
	standardDays = 30
	mostDays     = 366
)

// endOfTime stands for the present: an instance whose clock is ahead of ours
// has posted things that happened already.
var endOfTime = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

// bind checks the values and sets the Run's fields. It returns them in words, for the title.
func (r *Run) bind(ctx context.Context, report Report, values Values) ([]string, error) {
	// A filter that was ignored would pass for one that was applied.
	fields := report.Fields()
	for _, field := range slices.Sorted(maps.Keys(values)) {
		if values[field] != "" && !slices.Contains(fields, field) {
			return nil, fault.Invalid(field, "does not apply to %s, which takes %s", report.Name, cmp.Or(strings.Join(fields, ", "), "no parameters"))
		}
	}
	var scope []string
	for _, param := range report.Params {
		if param.Required && !slices.ContainsFunc(param.Fields(), func(field string) bool { return values[field] != "" }) {
			return nil, fault.Invalid(param.Fields()[0], "is required for %s", report.Name)
		}
		words, err := r.bindOne(ctx, param, values)
		if err != nil {
			return nil, err
		}
		if words != "" {
			scope = append(scope, words)
		}
	}
	return scope, nil
}

func (r *Run) bindOne(ctx context.Context, param Param, values Values) (words string, err error) {
	value, zone := values[string(param.Kind)], r.Tx.Zone
	switch param.Kind {
	case ParamPeriod:
		r.Period, err = ParsePeriod(values["month"], values["from"], values["to"], r.Tx.Now, zone)
		return r.Period.String() + " (" + zone.String() + ")", err
	case ParamAt:
		if value == "" {
			r.At = endOfTime
			return "at " + r.Tx.Now.In(zone).Format(time.RFC3339), nil
		}
		r.At, err = parseMoment(value, zone)
		return "before " + r.At.In(zone).Format(time.RFC3339), err
	case ParamDays:
		if r.Days, err = strconv.Atoi(cmp.Or(value, strconv.Itoa(standardDays))); err != nil || r.Days < 0 || r.Days > mostDays {
			return "", fault.Invalid("days", "must be a whole number from 0 to %d", mostDays)
		}
		return "through " + r.Tx.Today().AddDays(r.Days).String(), nil
	case ParamCustomer:
		if value == "" {
			return "", nil
		}
		r.Customer, err = r.findCustomer(ctx, value)
		return "customer " + r.Customer.ExternalID, err
	case ParamUpstream:
		r.Upstream = value
	case ParamOnly:
		if r.Only = value; value != "" && !slices.Contains(param.Choices, value) {
			return "", fault.Invalid("only", "must be one of %s", strings.Join(param.Choices, ", "))
		}
	}
	return value, nil
}

func (r *Run) findCustomer(ctx context.Context, name string) (customers.Customer, error) {
	customer, err := customers.Get(ctx, r.Tx, id.Customer(name))
	if !fault.Is(err, fault.KindNotFound) {
		return customer, err
	}
	found, lookUpErr := customers.ByExternalID(ctx, r.Tx, []string{name})
	if customer, known := found[name]; known || lookUpErr != nil {
		return customer, lookUpErr
	}
	return customer, err
}
