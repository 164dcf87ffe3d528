// Command api is Holdfast: the server, and the operator's command line.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Globals

	Demo demoCommand `cmd:"" help:"Try it: a private database, a sandbox supplier and some orders."`

	Serve serveCommand `cmd:"" help:"Migrate, then serve the API and run the workers."`

	Keys keysCommand `cmd:"" help:"Manage API keys."`

	Operators operatorsCommand `cmd:"" help:"Manage who may sign in to the console."`

	Pause  pauseCommand  `cmd:"" help:"Stop sends to a supplier, or all renewals."`
	Resume resumeCommand `cmd:"" help:"End a pause."`
	Pauses pausesCommand `cmd:"" help:"List what is paused."`

	Recover recoverCommand `cmd:"" help:"After restoring a backup, and before serve: find and enter what it lacks."`

	Import importCommand `cmd:"" help:"Move in from another system."`

	Suppliers suppliersCommand `cmd:"" help:"Work with the configured suppliers."`

	Statements statementsCommand `cmd:"" help:"Match suppliers' and gateways' statements with the books."`
	Inventory  inventoryCommand  `cmd:"" help:"Check what suppliers hold."`

	Report reportCommand `cmd:"" help:"Print a report, or list them."`

	Close closeCommand `cmd:"" help:"Close a period that has ended, for good."`

	Verify verifyCommand `cmd:"" help:"Recompute every invariant from the stored rows."`

	Secrets secretsCommand `cmd:"" help:"Manage the encryption key."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	var cli commands
	parsed := kong.Parse(&cli,
		kong.Name("api"),
		kong.Description("Holdfast: one intent, one debit, one purchase."),
		kong.ShortUsageOnError(),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)))
	err := parsed.Run(&cli.Globals)
	cli.close()
	parsed.FatalIfErrorf(err)
}
