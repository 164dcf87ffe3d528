package main

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

type keysCommand struct {
	Create createKeyCommand `cmd:"" help:"Make a key and print its secret."`
	List   listKeysCommand  `cmd:"" help:"List the keys."`
	Revoke revokeKeyCommand `cmd:"" help:"End a key at once."`
}

type createKeyCommand struct {
	Client string      `required:"" placeholder:"NAME" help:"The program that will use it. Keys of one client share its idempotency keys."`
	Role   access.Role `required:"" enum:"viewer,storefront,finance,admin" help:"One of ${enum}."`
	Reason string      `help:"For the audit log."`
}

func (c createKeyCommand) Run(ctx context.Context, g *Globals) error {
	var key access.APIKey
	err := g.change(ctx, c.Reason, func(tx *postgres.Tx, by access.Decision) (err error) {
		key, err = access.CreateKey(ctx, tx, by, c.Client, c.Role)
		return err
	})
	if err != nil {
		return err
	}
	_, err = fmt.Println(key.Secret)
	return err
}

type listKeysCommand struct{}

func (listKeysCommand) Run(ctx context.Context, g *Globals) error {
	db, err := g.open(ctx)
	if err != nil {
		return err
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "ID\tCLIENT\tROLE\tENDS IN\tREVOKED")
	for cursor := new(""); cursor != nil; {
		keys, err := access.ListKeys(ctx, db, page.Request{Cursor: *cursor})
		if err != nil {
			return err
		}
		for _, key := range keys.Data {
			var revoked string
			if key.RevokedAt != nil {
				revoked = key.RevokedAt.Format(time.RFC3339)
			}
			fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\n", key.ID, key.Client, key.Role, key.Hint, revoked)
		}
		cursor = keys.NextCursor
	}
	return out.Flush()
}

type revokeKeyCommand struct {
	ID     id.Key `arg:"" help:"The key's id, as \"keys list\" shows it."`
	Reason string `help:"For the audit log."`
}

func (c revokeKeyCommand) Run(ctx context.Context, g *Globals) error {
	return g.change(ctx, c.Reason, func(tx *postgres.Tx, by access.Decision) error {
		_, err := access.RevokeKey(ctx, tx, by, c.ID)
		return err
	})
}
