// Package demo runs an instance against the sandbox, and shows it working.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/reconcile"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
)

const supplierName = "sandbox"

// Options is what the demo runs on.
type Options struct {
	DB       *postgres.DB
	Key      secrets.Key
	Settings app.Settings
	Dir      string // the data folder, for the hints
	Once     bool   // exit after the tour
	Out      io.Writer
	Log      *slog.Logger
}

// Run gives the tour, then serves until ctx ends.
func Run(ctx context.Context, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(ctx)
	d := &demo{Options: options, group: group}
	err := d.run(ctx)
	if err != nil || options.Once {
		stop()
	}
	defer stop()
	return errors.Join(group.Wait(), err)
}

type demo struct {
	Options
	group    *errgroup.Group
	supplier *sandbox.Supplier
}

func (d *demo) run(ctx context.Context) error {
	public, err := listen(ctx, d.Settings.Listen)
	if err != nil {
		return err
	}
	url := "http://" + public.Addr().String()
	d.Settings.Sandbox, d.Settings.PublicURL = true, url
	if err := d.startSupplier(ctx); err != nil {
		return err
	}
	instance, err := app.New(ctx, d.DB, d.Settings, d.Key, d.Log)
	if err != nil {
		return err
	}
	private, err := listen(ctx, cmp.Or(d.Settings.ConsoleListen, app.DefaultConsoleListen))
	if err != nil {
		return err
	}
	d.group.Go(func() error { return instance.Serve(ctx, public, private) })

	var key access.APIKey
	err = d.DB.Tx(ctx, func(tx *postgres.Tx) (err error) {
		key, err = access.CreateKey(ctx, tx, access.Decision{Actor: "demo"}, "demo", access.Admin)
		return err
	})
	if err != nil {
		return err
	}
	shop := &storefront{ctx: ctx, url: url, key: key.Secret}
	shop.putCatalogue()
	customer, err := tour(shop, d.supplier, d.Out)
	if err != nil {
		return err
	}
	if err := d.verify(ctx); err != nil || d.Once {
		return err
	}
	password, err := d.newSignIn(ctx)
	if err != nil {
		return err
	}

	fmt.Fprintf(d.Out, "\nConsole  http://%s  (sign in as %s with the password %s)\n", private.Addr(), operatorName, password)
	fmt.Fprintf(d.Out, `
API   %[1]s  (described at %[1]s/openapi.json)
Key   %[2]s
Data  %[4]s  (pass it to other commands as --embedded)

curl %[1]s/v1/orders -H 'Authorization: Bearer %[2]s' -H 'Idempotency-Key: my-first-order' -d '{"customer_id":"%[3]s","sku":"com","name":"my-first-name.com"}'

Send it twice: the second answer is a replay. Ctrl-C stops the demo.
`, url, key.Secret, customer, d.Dir)
	return nil
}

func (d *demo) startSupplier(ctx context.Context) error {
	listener, err := listen(ctx, anyPort)
	if err != nil {
		return err
	}
	d.supplier, err = sandbox.NewSupplier(sandbox.SupplierOptions{Clock: d.DB.Clock, BusinessTime: func() time.Time {
		now, _ := d.DB.Now(ctx) // fails only when the demo is stopping
		return now
	}})
	if err != nil {
		return err
	}
	d.supplier.SetWebhookURL(d.Settings.PublicURL + "/webhooks/" + supplierName)
	context.AfterFunc(ctx, d.supplier.Close)
	d.group.Go(func() error { return app.ServeHTTP(ctx, listener, d.supplier, d.Log) })

	suppliers := map[string]upstream.Settings{supplierName: {Type: "generic", Timeout: 5 * time.Second, Own: config.Table{
		"base_url": "http://" + listener.Addr().String(), "token": d.supplier.Token(),
		"webhook_secrets": []string{d.supplier.WebhookSecret()}, "settle_window": "10s",
	}}}
	maps.Insert(suppliers, maps.All(d.Settings.Suppliers))
	d.Settings.Suppliers = suppliers
	if len(d.Settings.Gateways) == 0 {
		d.Settings.Gateways = map[string]upstream.Settings{"sandbox_pay": {Type: "sandbox"}}
	}
	return nil
}

func (d *demo) verify(ctx context.Context) error {
	checks, err := reconcile.Verify(ctx, d.DB)
	if err != nil {
		return err
	}
	for _, check := range checks {
		if len(check.Breaches) > 0 {
			return fmt.Errorf("it does not hold that %s: %v", check.Invariant, check.Breaches)
		}
	}
	fmt.Fprintf(d.Out, "\nAll %d invariants hold: one intent, one debit, one purchase.\n", len(checks))
	return nil
}

const anyPort = "127.0.0.1:0"

// listen takes any free port if the one wanted is busy: the demo prints its addresses.
func listen(ctx context.Context, address string) (net.Listener, error) {
	var config net.ListenConfig
	if listener, err := config.Listen(ctx, "tcp", address); err == nil {
		return listener, nil
	}
	return config.Listen(ctx, "tcp", anyPort)
}
