package matching

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
)

// FileOptions settle what a file leaves open. They are the user's own input.
type FileOptions struct {
	Period
	Currency    string `query:"currency" doc:"Of lines that name none." help:"Of lines that name none."`
	TimeZone    string `query:"time_zone" doc:"Of dates without an offset. By default the business time zone." help:"Of dates without an offset. By default the business time zone."`
	DecimalMark string `query:"decimal_mark" doc:"point or comma." help:"point or comma."`
	DateOrder   string `query:"date_order" doc:"dmy, mdy or ymd." help:"dmy, mdy or ymd."`
	Encoding    string `query:"encoding" doc:"Of a CSV file that is not UTF-8, such as windows-1252." help:"Of a CSV file that is not UTF-8, such as windows-1252."`
	Sheet       string `query:"sheet" doc:"The workbook's sheet." help:"The workbook's sheet."`
}

// layout is the columns of one sort of statement, and what a row of them means.
type layout struct {
	columns []tabular.Column
	lines   func(tabular.Row, reading) ([]line, error)
	batched bool // it holds what settled, days after we recorded it, and not a calendar month
	zoned   bool // a column gives the zone of each time, so times are read as on the wall
}

// reading is the options that a layout needs, checked.
type reading struct {
	currency money.Currency
	zone     *time.Location
}

// Upload reads, records and matches a statement, all or nothing.
func (m *Matcher) Upload(ctx context.Context, by access.Decision, name string, file io.Reader, options FileOptions) (receipt Receipt, err error) {
	statement, err := m.Read(ctx, name, file, options)
	if err != nil {
		return Receipt{}, err
	}
	err = m.DB.Tx(ctx, func(tx *postgres.Tx) error {
		receipt, err = m.RecordFor(ctx, tx, by, statement)
		return err
	})
	return receipt, err
}

// RecordFor is Record at a person's request.
func (m *Matcher) RecordFor(ctx context.Context, tx *postgres.Tx, by access.Decision, statement *Statement) (Receipt, error) {
	action := "statement.upload"
	if statement.fetched {
		action = "statement.fetch"
	}
	if err := access.Audit(ctx, tx, by, action, statement.upstream); err != nil {
		return Receipt{}, err
	}
	return m.Record(ctx, tx, statement)
}

// Read checks a whole file, and returns it for Record.
func (m *Matcher) Read(ctx context.Context, name string, file io.Reader, options FileOptions) (*Statement, error) {
	source, err := m.source(name)
	if err != nil {
		return nil, err
	}
	if source.dayTotals {
		return nil, fault.Refused("not_supported", "%s is matched on the daily totals that it lists, and a file would count them twice", name)
	}
	how, err := options.reading(m.DB.Zone)
	if err != nil {
		return nil, err
	}
	notation := tabular.Options{DecimalMark: options.DecimalMark, DateOrder: options.DateOrder, Encoding: options.Encoding, Sheet: options.Sheet}
	if !source.layout.zoned {
		notation.Location = how.zone
	}
	contents := sha256.New()
	table, err := tabular.Read(io.TeeReader(file, contents), source.layout.columns, notation)
	if err != nil {
		return nil, err
	}

	now, err := m.DB.Now(ctx)
	if err != nil {
		return nil, err
	}
	furthest := now.AddDate(1, 0, 0) // any later is a slip, and would have the statement cover all the time between
	s := &Statement{Source: source, upstream: name, zone: how.zone, lines: make([]line, 0, table.Len())}
	var problems tabular.Problems
	for row := range table.Rows() {
		lines, err := source.layout.lines(row, how)
		for _, l := range lines {
			if max(len(l.id), len(l.reference), len(l.name)) > longestText {
				err = fmt.Errorf("has an id, reference or name longer than %d bytes", longestText)
			}
			if l.at.After(furthest) {
				err = errors.New("is dated more than a year ahead")
			}
		}
		if err != nil {
			problems.Addf(row.Line(), "%v", err)
		}
		s.lines = append(s.lines, lines...)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	s.file = s.fingerprint(contents.Sum(nil), options.Sheet)

	switch {
	case options.Period != Period{}:
		if s.covers, err = options.span(now, m.DB.Zone); err == nil && s.covers.to.After(furthest) {
			err = fault.Invalid("period", "ends more than a year ahead")
		}
		return s, err
	case len(s.lines) == 0:
		return nil, fault.Invalid("file", "has no lines; if nothing was charged, say which month or days it covers")
	}
	first, last := s.dated()
	if month := first.AddMonths(0, 1); !source.layout.batched && month == last.AddMonths(0, 1) {
		first, last = month, month.AddMonths(0, 31)
	}
	s.covers = span{first.Start(s.zone), last.AddDays(1).Start(s.zone)}
	return s, nil
}

func (o FileOptions) reading(business *time.Location) (how reading, err error) {
	how.zone = business
	if o.TimeZone != "" {
		if how.zone, err = time.LoadLocation(o.TimeZone); err != nil || o.TimeZone == "Local" {
			return how, fault.Invalid("time_zone", "%.40q is not a zone name like UTC or Europe/Amsterdam", o.TimeZone)
		}
	}
	if o.Currency != "" {
		how.currency, err = money.ParseCurrency("currency", o.Currency)
	}
	return how, err
}

// plainLayout is for any upstream that has no report of its own.
var plainLayout = layout{
	columns: []tabular.Column{
		{Name: "date", Type: tabular.TypeTime, Aliases: []string{"at", "charged at", "charge date", "transaction date"}},
		{Name: "amount", Type: tabular.TypeAmount, Aliases: []string{"cost"}},
		{Name: "currency", Presence: tabular.Optional},
		{Name: "name", Presence: tabular.Optional, Aliases: []string{"domain", "domain name", "phone number"}},
		{Name: "reference", Presence: tabular.Optional, Aliases: []string{"order id", "order"}},
		{Name: "action", Presence: tabular.Optional},
		{Name: "id", Presence: tabular.Optional, Aliases: []string{"line id", "charge id"}},
	},
	lines: func(row tabular.Row, how reading) ([]line, error) {
		l := line{id: row.Text("id"), reference: row.Text("reference"), action: actions[strings.ToLower(row.Text("action"))], at: row.Time("date")}
		if spellings := catalog.Spellings(row.Text("name")); len(spellings) > 0 {
			l.name = spellings[len(spellings)-1]
		}
		if l.name == "" && l.reference == "" {
			return nil, errors.New("has neither a name nor a reference to match it by")
		}
		currency, err := how.currencyOf(row, "currency", "amount")
		l.amount = money.New(row.Amount("amount"), currency)
		return []line{l}, err
	},
}

// actions are the words that narrow a match. Any other leaves it open.
var actions = map[string]string{
	"purchase": string(catalog.Purchase), "register": string(catalog.Purchase), "registration": string(catalog.Purchase),
	"renew": string(catalog.Renew), "renewal": string(catalog.Renew),
	"transfer": string(catalog.Transfer), "set_quantity": string(catalog.SetQuantity),
}

// currencyOf returns a row's currency, which the signs beside its amounts must fit.
func (r reading) currencyOf(row tabular.Row, column string, amounts ...string) (money.Currency, error) {
	sign := string(row.Sign(amounts[0]))
	code := cmp.Or(row.Text(column), string(r.currency))
	currency, err := money.ParseCurrency(column, cmp.Or(code, sign))
	if err != nil && code == "" {
		return "", fmt.Errorf("%s is empty; fill it in, or set the currency option", column)
	}
	for _, amount := range amounts {
		if sign := row.Sign(amount); err == nil && !sign.Fits(currency) {
			return "", fmt.Errorf("%s is in %s, not %s", amount, sign, currency)
		}
	}
	return currency, err
}
