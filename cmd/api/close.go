package main

import (
	"context"
	"fmt"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/closing"
)

type closeCommand struct {
	Period string `arg:"" help:"A month such as 2027-03, or a last day such as 2027-03-31. Everything before it is closed too."`
	Reason string `help:"For the audit log."`
}

func (c closeCommand) Run(ctx context.Context, g *Globals) error {
	var closed closing.Closing
	err := g.change(ctx, c.Reason, func(tx *postgres.Tx, by access.Decision) (err error) {
		closed, err = closing.Close(ctx, tx, by, c.Period)
		return err
	})
	if err != nil {
		return err
	}
	_, err = fmt.Printf("The books are closed through %s.\n", closed.Through)
	return err
}
