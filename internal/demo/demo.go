// Package demo runs an instance against the sandbox, and shows it working.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/reconcile"
	"github.com/holdfast/holdfast/internal/sandbox"
)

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
	clock    pastClock
	supplier *sandbox.Supplier
	gateway  *sandbox.Gateway

	unreadable atomic.Pointer[string] // the order that the supplier cannot look up
}

func (d *demo) run(ctx context.Context) error {
	instance, shop, err := d.start(ctx)
	if err != nil {
		return err
	}
	if firstRun := shop.get("/v1/customers").Get("data.#").Int() == 0; firstRun && !d.Once {
		fmt.Fprint(d.Out, "Trading through a sample month...\n\n")
		if err := (&month{demo: d, instance: instance, shop: shop}).run(ctx); err != nil {
			return err
		}
	}
	d.supplier.SetWebhookURL(shop.url + "/webhooks/" + supplierName)
	d.group.Go(func() error { return instance.Work(ctx) })

	customer, err := tour(shop, d.supplier, d.Out)
	if err != nil {
		return err
	}
	if err := d.verify(ctx); err != nil || d.Once {
		return err
	}
	console, err := d.serve(ctx, cmp.Or(d.Settings.ConsoleListen, app.DefaultConsoleListen), instance.Private())
	if err != nil {
		return err
	}
	password, err := d.newSignIn(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(d.Out, `
API      %[1]s  (described at %[1]s/openapi.json)
Key      %[2]s
Console  %[5]s  (sign in as %[6]s with the password %[7]s)
Data     %[4]s  (pass it to other commands as --embedded)

curl %[1]s/v1/orders -H 'Authorization: Bearer %[2]s' -H 'Idempotency-Key: my-first-order' -d '{"customer_id":"%[3]s","sku":"com","name":"my-first-name.com"}'

Send it twice: the second answer is a replay. Ctrl-C stops the demo.
`, shop.url, shop.key, customer, d.Dir, console, operatorName, password)
	return nil
}

// start serves the API, with a catalogue, and returns an admin's client of it.
func (d *demo) start(ctx context.Context) (*app.App, *storefront, error) {
	public, err := listen(ctx, d.Settings.Listen)
	if err != nil {
		return nil, nil, err
	}
	d.DB.Clock, d.Settings.Sandbox, d.Settings.PublicURL = &d.clock, true, "http://"+public.Addr().String()
	if err := d.startUpstreams(ctx); err != nil {
		return nil, nil, err
	}
	instance, err := app.New(ctx, d.DB, d.Settings, d.Key, d.Log)
	if err != nil {
		return nil, nil, err
	}
	d.group.Go(func() error { return app.ServeHTTP(ctx, public, instance.API(ctx), d.Log) })

	var key access.APIKey
	err = d.DB.Tx(ctx, func(tx *postgres.Tx) (err error) {
		key, err = access.CreateKey(ctx, tx, access.Decision{Actor: "demo"}, "demo", access.Admin)
		return err
	})
	shop := &storefront{ctx: ctx, url: d.Settings.PublicURL, key: key.Secret, err: err}
	shop.putCatalogue()
	return instance, shop, shop.err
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
