package main

import (
	"context"
	"fmt"

	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/closing"
)

type closeCommand struct {
	Period string `arg:"" help:"A month such as 2027-03, or a last day such as 2027-03-31. Everything before it is closed too."`
	Reason string `help:"For the audit log."`
}

func (c closeCommand) Run(ctx context.Context, g *Globals) error {
	db, err := g.openStamped(ctx)
	if err != nil {
		return err
	}
	var closed closing.Closing
	err = db.Tx(ctx, func(tx *postgres.Tx) (err error) {
		closed, err = closing.Close(ctx, tx, atCommandLine(c.Reason), c.Period)
		return err
	})
	if err != nil {
		return err
	}
	_, err = fmt.Printf("The books are closed through %s.\n", closed.Through)
	return err
}
