package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/importer"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
)

type importCommand struct {
	Balances importBalancesCommand `cmd:"" help:"Make customers with opening balances. Columns: external_id, name, currency, balance, and optionally tax_rate."`
	Services importServicesCommand `cmd:"" help:"Make live services. Columns: external_id, customer, sku, name, paid_through, and optionally resource_id, quantity, price, currency, auto_renew, billing_day, expires_at."`
}

type importFlags struct {
	File   string   `arg:"" help:"A CSV or XLSX file."`
	DryRun bool     `help:"Check everything and print the totals, but import nothing."`
	Expect []string `sep:"none" placeholder:"EUR=80.00" help:"Refuse the file unless it has this total. Give one for each currency."`
	Reason string   `help:"For the audit log."`

	DecimalMark string `aliases:"decimal_mark" placeholder:"point|comma" help:"The decimal_mark option: how to read 1.234."`
	DateOrder   string `aliases:"date_order" placeholder:"dmy|mdy|ymd" help:"The date_order option: how to read 03/04/2027."`
	Encoding    string `placeholder:"NAME" help:"Of a CSV file that is not UTF-8, such as windows-1252."`
	Sheet       string `placeholder:"NAME" help:"The workbook's sheet to read."`
}

type importBalancesCommand struct{ importFlags }

func (c importBalancesCommand) Run(ctx context.Context, g *Globals) error {
	return c.run(ctx, g, importer.Balances, "Balances",
		[]tabular.Column{{Name: "total", Type: tabular.TypeAmount}, {Name: "of which debts", Type: tabular.TypeAmount}, {Name: "added", Type: tabular.TypeAmount}},
		func(t importer.Total) []tabular.Cell {
			return []tabular.Cell{tabular.Money(t.Sum), tabular.Money(t.Debt), tabular.Money(t.Added)}
		})
}

type importServicesCommand struct{ importFlags }

func (c importServicesCommand) Run(ctx context.Context, g *Globals) error {
	return c.run(ctx, g, importer.Services, "Services",
		[]tabular.Column{{Name: "total of price", Type: tabular.TypeAmount}},
		func(t importer.Total) []tabular.Cell { return []tabular.Cell{tabular.Money(t.Sum)} })
}

type importFunc func(context.Context, *postgres.DB, access.Decision, io.Reader, importer.Options) (importer.Summary, error)

// run imports the file, and prints each currency's counts and then its sums.
func (f importFlags) run(ctx context.Context, g *Globals, do importFunc, title string, sums []tabular.Column, cells func(importer.Total) []tabular.Cell) error {
	summary, err := f.load(ctx, g, do)
	if err != nil {
		return err
	}
	counts := []tabular.Column{{Name: "currency"}, {Name: "rows", Type: tabular.TypeInteger}, {Name: "new", Type: tabular.TypeInteger}}
	out, err := tabular.NewWriter(os.Stdout, tabular.Terminal, title, append(counts, sums...))
	if err != nil {
		return err
	}
	defer out.Close()
	for _, t := range summary.Totals {
		row := []tabular.Cell{tabular.Text(string(t.Currency)), tabular.Integer(int64(t.Rows)), tabular.Integer(int64(t.New))}
		if err := out.Row(append(row, cells(t)...)...); err != nil {
			return err
		}
	}
	notes := []string{fmt.Sprintf("Rows imported: %d.", summary.New())}
	if f.DryRun {
		notes[0] = fmt.Sprintf("Dry run: nothing was imported. Rows to import: %d.", summary.New())
	}
	if summary.Overdue > 0 {
		notes = append(notes, fmt.Sprintf("Overdue, and so held for an operator: %d.", summary.Overdue))
	}
	return out.Finish(notes...)
}

func (f importFlags) load(ctx context.Context, g *Globals, do importFunc) (summary importer.Summary, err error) {
	options := importer.Options{
		File:   tabular.Options{DecimalMark: f.DecimalMark, DateOrder: f.DateOrder, Encoding: f.Encoding, Sheet: f.Sheet},
		DryRun: f.DryRun,
	}
	if options.Expected, err = importer.ParseExpected(f.Expect); err != nil {
		return summary, err
	}
	var shown time.Time
	options.Progress = func(done, total int) {
		if done == total || time.Since(shown) >= time.Second {
			shown = time.Now()
			fmt.Fprintf(os.Stderr, "%d of %d rows\n", done, total)
		}
	}
	file, err := os.Open(f.File)
	if err != nil {
		return summary, err
	}
	defer file.Close()
	db, err := g.open(ctx)
	if err != nil {
		return summary, err
	}
	return do(ctx, db, atCommandLine(f.Reason), file, options)
}
