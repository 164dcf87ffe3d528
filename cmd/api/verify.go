package main

import (
	"context"
	"fmt"

	"github.com/holdfast/holdfast/internal/reconcile"
)

type verifyCommand struct{}

func (verifyCommand) Run(ctx context.Context, g *Globals) error {
	db, err := g.open(ctx)
	if err != nil {
		return err
	}
	checks, err := reconcile.Verify(ctx, db)
	if err != nil {
		return err
	}
	var broken int
	for _, check := range checks {
		if len(check.Breaches) == 0 {
			fmt.Println("ok    ", check.Invariant)
			continue
		}
		broken++
		fmt.Println("FAILED", check.Invariant)
		for _, breach := range check.Breaches {
			fmt.Printf("         %s: %s\n", breach.Subject, breach.Problem)
		}
	}
	if broken > 0 {
		return fmt.Errorf("%d of %d invariants do not hold", broken, len(checks))
	}
	return nil
}
