package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/recovery"
)

type recoverCommand struct {
	Begin   beginRecoveryCommand  `cmd:"" default:"withargs" help:"Stop all spending, and list what the backup lacks. Run it before serve. It is the default."`
	List    listFindingsCommand   `cmd:"" help:"Print the findings that are left."`
	Check   checkRecoveryCommand  `cmd:"" help:"List every upstream again."`
	Adopt   adoptFindingCommand   `cmd:"" help:"Enter a finding in a customer's books. Nothing is sent."`
	Resolve resolveFindingCommand `cmd:"" help:"Close a finding with an explanation. No money moves."`
	Finish  finishRecoveryCommand `cmd:"" help:"Check once more, and resume selling if no finding is left."`
}

type beginRecoveryCommand struct {
	BackupAt time.Time `placeholder:"MOMENT" help:"When the backup was taken, in RFC 3339. By default the database's last sign of use."`
	Reason   string    `default:"Restored from a backup." help:"For the audit log."`
}

func (c beginRecoveryCommand) Run(ctx context.Context, g *Globals) error {
	a, err := g.app(ctx)
	if err != nil {
		return err
	}
	if len(a.Suppliers) == 0 {
		return errors.New("no supplier is configured, so none could be checked: pass the --config that serve uses")
	}
	var doubted int
	err = a.DB.Tx(ctx, func(tx *postgres.Tx) (err error) {
		doubted, err = a.Recovery().Begin(ctx, tx, atCommandLine(c.Reason), c.BackupAt)
		return err
	})
	if err != nil {
		return err
	}
	fmt.Printf("Nothing is accepted, sent, renewed or charged until `api recover finish`.\nOpen orders, now taken as maybe sent: %d. Start serve to have them read.\n", doubted)
	return checkAndPrint(ctx, a)
}

type checkRecoveryCommand struct{}

func (checkRecoveryCommand) Run(ctx context.Context, g *Globals) error {
	a, err := g.app(ctx)
	if err != nil {
		return err
	}
	return checkAndPrint(ctx, a)
}

func checkAndPrint(ctx context.Context, a *app.App) error {
	if _, err := a.Recovery().Check(ctx); err != nil {
		return err
	}
	return printFindings(ctx, a.DB)
}

type listFindingsCommand struct{}

func (listFindingsCommand) Run(ctx context.Context, g *Globals) error {
	db, err := g.open(ctx)
	if err != nil {
		return err
	}
	return printFindings(ctx, db)
}

func printFindings(ctx context.Context, db *postgres.DB) error {
	current, err := recovery.Get(ctx, db)
	if err != nil {
		return err
	}
	var count int
	for cursor := new(""); cursor != nil; {
		found, err := recovery.Findings(ctx, db, page.Request{Cursor: *cursor})
		if err != nil {
			return err
		}
		for _, f := range found.Data {
			fmt.Printf("%s  %s\n    %s\n    %s\n", f.ID, f.Kind, f.Summary, f.NextStep)
		}
		count, cursor = count+len(found.Data), found.NextCursor
	}
	_, err = fmt.Printf("Findings left: %d. The backup is from %s. The recovery can finish from %s.\n",
		count, current.BackupAt.Format(time.RFC3339), current.ConclusiveAt.Add(time.Second).Format(time.RFC3339))
	return err
}

type onFinding struct {
	ID     id.Discrepancy `arg:"" help:"As \"recover list\" shows it."`
	Reason string         `required:"" help:"For the audit log."`
}

type adoptFindingCommand struct {
	onFinding
	Customer id.Customer `placeholder:"ID" help:"For a purchase, a transfer or a payment."`
	SKU      string      `name:"sku" help:"For a purchase or a transfer."`
	Periods  int         `help:"By default, as many as the supplier's expiry shows."`
	Quantity int         `help:"The total of seats. By default the supplier's."`
	NoCharge bool        `help:"The customer gets it free. Otherwise the wallet is debited at today's price."`

	Payment statedPaymentFlags `embed:"" prefix:"payment-" group:"A payment at a gateway that lists nothing:"`
}

type statedPaymentFlags struct {
	GatewayID string           `name:"id" placeholder:"ID" help:"The gateway's id for it: at Adyen, the PSP reference."`
	TopUp     payments.TopUpID `placeholder:"ID" help:"Our reference for it: at Adyen, the merchant reference."`
	Amount    string           `help:"Such as 50.00."`
	Currency  string           `help:"Must be the wallet's."`
	PaidAt    time.Time        `name:"at" placeholder:"MOMENT" help:"When it was paid, in RFC 3339."`
	Automatic bool             `help:"It was a charge of the saved method."`
}

func (c adoptFindingCommand) Run(ctx context.Context, g *Globals) error {
	a, err := g.app(ctx)
	if err != nil {
		return err
	}
	adoption := recovery.Adoption{Customer: c.Customer, SKU: c.SKU, Periods: c.Periods, Quantity: c.Quantity, NoCharge: c.NoCharge}
	if c.Payment != (statedPaymentFlags{}) {
		adoption.Payment = new(payments.StatedPayment(c.Payment))
	}
	return a.DB.Tx(ctx, func(tx *postgres.Tx) error {
		_, err := a.Recovery().Adopt(ctx, tx, atCommandLine(c.Reason), c.ID, adoption)
		return err
	})
}

type resolveFindingCommand struct{ onFinding }

func (c resolveFindingCommand) Run(ctx context.Context, g *Globals) error {
	return g.change(ctx, c.Reason, func(tx *postgres.Tx, by access.Decision) error {
		_, err := discrepancies.Resolve(ctx, tx, by, c.ID)
		return err
	})
}

type finishRecoveryCommand struct {
	Reason string `required:"" help:"For the audit log."`
}

func (c finishRecoveryCommand) Run(ctx context.Context, g *Globals) error {
	a, err := g.app(ctx)
	if err != nil {
		return err
	}
	if _, err := a.Recovery().Check(ctx); err != nil {
		return err
	}
	err = a.DB.Tx(ctx, func(tx *postgres.Tx) error {
		_, err := a.Recovery().Finish(ctx, tx, atCommandLine(c.Reason))
		return err
	})
	if err == nil {
		fmt.Println("Recovered. Have each storefront send again those of its requests since the backup that still stand; see docs/recovery.md.")
	}
	return err
}
