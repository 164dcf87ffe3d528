package main

import (
	"context"
	"fmt"
	"os"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
)

const nextKeyVariable = "HOLDFAST_NEW_SECRET_KEY"

type secretsCommand struct {
	Rotate rotateSecretCommand `cmd:"" help:"Replace HOLDFAST_SECRET_KEY with HOLDFAST_NEW_SECRET_KEY."`
}

type rotateSecretCommand struct {
	Reason string `help:"For the audit log."`
}

func (c rotateSecretCommand) Run(ctx context.Context, g *Globals) error {
	current, err := secrets.ParseKey(secrets.Variable, os.Getenv(secrets.Variable))
	if err != nil {
		return err
	}
	next, err := secrets.ParseKey(nextKeyVariable, os.Getenv(nextKeyVariable))
	if err != nil {
		return err
	}
	err = g.change(ctx, c.Reason, func(tx *postgres.Tx, by access.Decision) error {
		if err := secrets.Rotate(ctx, tx, current, next); err != nil {
			return err
		}
		return access.Audit(ctx, tx, by, "secret_key.rotate", secrets.Variable)
	})
	if err == nil {
		fmt.Printf("Rotated. Running instances carry on; set %s to the new key before any starts again.\n", secrets.Variable)
	}
	return err
}
