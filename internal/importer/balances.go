package importer

import (
	"context"
	"io"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/wallet"
)

var balanceColumns = []tabular.Column{
	{Name: "external_id", Aliases: []string{"customer id"}},
	{Name: "name", Aliases: []string{"customer name"}},
	{Name: "currency"},
	{Name: "balance", Type: tabular.TypeAmount},
	{Name: "tax_rate", Type: tabular.TypePercent, Presence: tabular.Optional},
}

// Balances makes a customer of each row of a CSV or XLSX file, with an opening
// balance that is below zero for a debt.
func Balances(ctx context.Context, db *postgres.DB, by access.Decision, file io.Reader, options Options) (Summary, error) {
	return importFile(ctx, db, by, file, options, "balances", balanceColumns, balances{})
}

type account struct {
	customers.Customer
	taxed    bool // the row gives a tax rate
	enrolled bool // the storefront has made the customer already
}

type balances struct{}

func (balances) read(_ context.Context, r *run, rows []tabular.Row) ([]entry[account], error) {
	entries := make([]entry[account], 0, len(rows))
	for _, row := range rows {
		if e, err := readBalance(row); !r.reject(row.Line(), err) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func readBalance(row tabular.Row) (e entry[account], err error) {
	customer, err := customers.NewCustomer{
		ExternalID: row.Text("external_id"), Name: row.Text("name"), Currency: row.Text("currency"), TaxRate: row.Percent("tax_rate").String(),
	}.Parse()
	if err != nil {
		return e, err
	}
	balance, err := amount(row, "balance", customer.Currency)
	return entry[account]{
		line: row.Line(), externalID: customer.ExternalID, amount: balance, made: string(customer.ID),
		facts: facts{"name": plain(customer.Name), "balance": balance.String(), "tax_rate": customer.TaxRate.String()},
		value: account{Customer: customer, taxed: row.Has("tax_rate")},
	}, err
}

// plain returns a name without the differences that nobody can see.
func plain(name string) string { return strings.Join(strings.Fields(norm.NFC.String(name)), " ") }

// check lets a row open the wallet of a customer who is here already, but only
// if it is plainly the same one: two systems may number their customers alike.
func (balances) check(ctx context.Context, r *run, entries []entry[account]) error {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.externalID
	}
	known, err := customers.ByExternalID(ctx, r.tx, ids)
	if err != nil {
		return err
	}
	for i, e := range entries {
		switch here, found := known[e.externalID]; {
		case !found:
		case !strings.EqualFold(plain(here.Name), e.facts["name"]):
			r.problems.Addf(e.line, "customer %q is here already, with the name %q, not %q", e.externalID, here.Name, e.value.Name)
		case here.Currency != e.value.Currency:
			r.problems.Addf(e.line, "customer %q is here already, with a wallet in %s, not %s", e.externalID, here.Currency, e.value.Currency)
		case e.value.taxed && !here.TaxRate.Equal(e.value.TaxRate):
			r.problems.Addf(e.line, "customer %q is here already, with a tax_rate of %s, not %s", e.externalID, here.TaxRate, e.value.TaxRate)
		default:
			entries[i].value, entries[i].made = account{Customer: here, enrolled: true}, string(here.ID)
		}
	}
	return nil
}

func (balances) write(ctx context.Context, r *run, entries []entry[account]) error {
	var fresh []customers.Customer
	var openings []wallet.Posting
	for _, e := range entries {
		if !e.value.enrolled {
			fresh = append(fresh, e.value.Customer)
		}
		if !e.amount.IsZero() {
			openings = append(openings, wallet.Posting{
				Customer: e.value.ID, Kind: wallet.Opening, Reference: e.externalID, Amount: e.amount, Description: "Opening balance",
			})
		}
	}
	if err := wallet.Enrol(ctx, r.tx, fresh); err != nil {
		return err
	}
	return wallet.PostUnannounced(ctx, r.tx, openings)
}

func (balances) finish(context.Context, *run) error { return nil }
