package main

import (
	"context"
	"maps"
	"os"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
)

type pauseCommand struct {
	Scope  pauses.Scope `arg:"" help:"\"renewals\", or \"supplier:NAME\" for a supplier in --config."`
	Reason string       `required:"" help:"For the audit log."`
}

func (c pauseCommand) Run(ctx context.Context, g *Globals) error {
	settings, err := g.settings()
	if err != nil {
		return err
	}
	if err := c.Scope.Check(maps.Keys(settings.Suppliers)); err != nil {
		return err
	}
	return g.change(ctx, c.Reason, func(tx *postgres.Tx, by access.Decision) error {
		_, err := pauses.Begin(ctx, tx, by, c.Scope)
		return err
	})
}

type resumeCommand struct {
	Scope  pauses.Scope `arg:"" help:"As \"api pauses\" shows it."`
	Reason string       `required:"" help:"For the audit log."`
}

func (c resumeCommand) Run(ctx context.Context, g *Globals) error {
	return g.change(ctx, c.Reason, func(tx *postgres.Tx, by access.Decision) error {
		_, err := pauses.End(ctx, tx, by, c.Scope)
		return err
	})
}

type pausesCommand struct{}

func (pausesCommand) Run(ctx context.Context, g *Globals) error {
	db, err := g.open(ctx)
	if err != nil {
		return err
	}
	all, err := pauses.List(ctx, db)
	if err != nil {
		return err
	}
	columns := []tabular.Column{{Name: "scope"}, {Name: "since", Type: tabular.TypeTime}, {Name: "by"}, {Name: "reason"}}
	return printRows(columns, all, func(p pauses.Pause) []tabular.Cell {
		return []tabular.Cell{tabular.Text(string(p.Scope)), tabular.Time(p.PausedAt), tabular.Text(string(p.Actor)), tabular.Text(p.Reason)}
	})
}

// printRows writes a short list to standard output, as a table.
func printRows[Row any](columns []tabular.Column, rows []Row, cells func(Row) []tabular.Cell) error {
	out, err := tabular.NewWriter(os.Stdout, tabular.Terminal, "", columns)
	if err != nil {
		return err
	}
	defer out.Close()
	for _, row := range rows {
		if err := out.Row(cells(row)...); err != nil {
			return err
		}
	}
	return out.Finish()
}
