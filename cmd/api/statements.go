package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
)

type statementsCommand struct {
	Upload   uploadStatementCommand   `cmd:"" help:"Match a statement in a CSV or XLSX file."`
	Fetch    fetchStatementCommand    `cmd:"" help:"Match the lines that an upstream lists, now."`
	Withdraw withdrawStatementCommand `cmd:"" help:"Take back an uploaded statement."`
}

// StatementTarget is what an upload and a fetch both take.
type StatementTarget struct {
	Upstream string `arg:"" help:"A supplier or a gateway."`
	DryRun   bool   `help:"Show what it would bring, and store nothing."`
}

type uploadStatementCommand struct {
	StatementTarget
	File *os.File `arg:"" help:"The statement, or - for standard input."`
	matching.FileOptions
}

func (c uploadStatementCommand) Run(ctx context.Context, g *Globals) error {
	defer c.File.Close()
	return c.record(ctx, g, func(a *app.App) (*matching.Statement, error) {
		return a.Matcher.Read(ctx, c.Upstream, c.File, c.FileOptions)
	})
}

type fetchStatementCommand struct {
	StatementTarget
	matching.Period
}

func (c fetchStatementCommand) Run(ctx context.Context, g *Globals) error {
	return c.record(ctx, g, func(a *app.App) (*matching.Statement, error) { return a.Matcher.Fetch(ctx, c.Upstream, c.Period) })
}

type withdrawStatementCommand struct {
	Upstream string `arg:"" help:"A supplier or a gateway."`
	ID       int64  `arg:"" help:"The number that the upload printed."`
	Reason   string `required:"" help:"Why, for the audit log."`
}

func (c withdrawStatementCommand) Run(ctx context.Context, g *Globals) error {
	var withdrawn matching.Withdrawal
	err := g.change(ctx, c.Reason, func(tx *postgres.Tx, by access.Decision) (err error) {
		withdrawn, err = matching.Withdraw(ctx, tx, by, c.Upstream, c.ID)
		return err
	})
	if err == nil {
		fmt.Printf("Removed %d lines\n", withdrawn.Lines)
	}
	return err
}

var errDryRun = errors.New("dry run")

func (t StatementTarget) record(ctx context.Context, g *Globals, read func(*app.App) (*matching.Statement, error)) error {
	a, err := g.app(ctx)
	if err != nil {
		return err
	}
	statement, err := read(a)
	if err != nil {
		return err
	}
	var r matching.Receipt
	err = a.DB.Tx(ctx, func(tx *postgres.Tx) (err error) {
		if r, err = a.Matcher.RecordFor(ctx, tx, atCommandLine(""), statement); err == nil && t.DryRun {
			return errDryRun
		}
		return err
	})
	if err != nil && !errors.Is(err, errDryRun) {
		return err
	}

	first, last := r.From.In(a.DB.Zone).Format(time.DateOnly), r.To.Add(-time.Nanosecond).In(a.DB.Zone).Format(time.DateOnly)
	fmt.Printf("%s, %s to %s: %d lines, %d new, %d changed\n", r.Upstream, first, last, r.Lines, r.Added, r.Changed)
	for _, total := range r.Totals {
		fmt.Println("Total:", total)
	}
	fmt.Printf("Unexplained: %d lines from this and earlier statements, and %d of ours that are not billed\n", r.Unexplained, r.NotBilled)
	if r.Late > 0 {
		fmt.Printf("Dated in a closed period, and so booked in the open one: %d lines\n", r.Late)
	}
	if t.DryRun {
		fmt.Println("Dry run: nothing was stored.")
	} else {
		fmt.Printf("Stored as statement %d. See: api report match --upstream %s --from %s --to %s\n", r.Statement, r.Upstream, first, last)
	}
	return nil
}
