package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
)

type reportCommand struct {
	Name   string `arg:"" optional:"" help:"The report. Leave it out to list them."`
	Format string `placeholder:"FORMAT" help:"table, csv, json or xlsx. By default the ending of --output, or else table."`
	Output string `short:"o" placeholder:"FILE" help:"Write to this file, which appears only once it is whole."`

	Month    string `placeholder:"YYYY-MM" help:"The period. By default the present month."`
	From     string `placeholder:"DATE" help:"The period's first day."`
	To       string `placeholder:"DATE" help:"The period's last day."`
	At       string `placeholder:"MOMENT" help:"An RFC 3339 time, or a date for the end of that day."`
	Customer string `placeholder:"ID" help:"A customer's id or external id."`
	Upstream string `placeholder:"NAME" aliases:"supplier,gateway" help:"A supplier or a gateway."`
	Days     string `placeholder:"N" help:"How far to look ahead. By default 30."`
	Only     string `placeholder:"CHOICE" help:"Only the rows of one sort."`
}

func (c reportCommand) Run(ctx context.Context, g *Globals) error {
	defer runtime.KeepAlive(ballast())
	format, err := c.format()
	if err != nil {
		return err
	}
	if c.Name == "forecast" && g.Config == "" {
		return errors.New("the forecast depends on the server's lead times and suppliers: pass its --config")
	}
	settings, err := g.settings()
	if err != nil {
		return err
	}
	db, err := g.openWith(ctx, settings)
	if err != nil {
		return err
	}
	library, err := app.Reports(db, settings)
	if err != nil {
		return err
	}
	if c.Name == "" {
		listReports(library)
		return nil
	}
	write := func(w io.Writer) error {
		return library.Write(ctx, w, format, c.Name, reports.Values{
			"month": c.Month, "from": c.From, "to": c.To, "at": c.At,
			"customer": c.Customer, "upstream": c.Upstream, "days": c.Days, "only": c.Only,
		})
	}
	if c.Output != "" {
		return writeWhole(c.Output, write)
	}
	if out, err := os.Stdout.Stat(); err == nil && out.Mode()&os.ModeCharDevice != 0 && format == tabular.XLSX {
		return errors.New("a workbook cannot be shown on a terminal: pass --output FILE")
	}
	return write(os.Stdout)
}

func (c reportCommand) format() (tabular.Format, error) {
	if c.Format != "" {
		return tabular.ParseFormat(c.Format)
	}
	if format, err := tabular.ParseFormat(strings.TrimPrefix(filepath.Ext(c.Output), ".")); err == nil {
		return format, nil
	}
	return tabular.Terminal, nil
}

func listReports(library *reports.Library) {
	for _, report := range library.All() {
		fmt.Print(report.Name)
		for _, field := range report.Fields() {
			fmt.Print(" --", field)
		}
		fmt.Printf("\n    %s\n", report.Description)
	}
}

// writeWhole replaces the file at path only once write has succeeded.
func writeWhole(path string, write func(io.Writer) error) error {
	if existing, err := os.Lstat(path); err == nil && !existing.Mode().IsRegular() {
		return fmt.Errorf("--output: %s is not a plain file; redirect standard output instead", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
