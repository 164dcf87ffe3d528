package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/upstream"
)

type suppliersCommand struct {
	Check checkSuppliersCommand `cmd:"" help:"Try each supplier's and gateway's credentials, with calls that change nothing."`
}

type checkSuppliersCommand struct{}

func (checkSuppliersCommand) Run(ctx context.Context, g *Globals) error {
	settings, err := g.settings()
	if err != nil {
		return err
	}
	suppliers, err := app.ConnectSuppliers(settings, clock.System{})
	if err != nil {
		return err
	}
	gateways, err := app.ConnectGateways(settings, clock.System{})
	if err != nil {
		return err
	}
	total := len(suppliers) + len(gateways)
	if total == 0 {
		return errors.New("no supplier is configured: pass --config FILE with a [suppliers.NAME] or [gateways.NAME] table")
	}
	if failed := probe(ctx, suppliers) + probe(ctx, gateways); failed > 0 {
		return fmt.Errorf("%d of %d upstreams cannot be used", failed, total)
	}
	return nil
}

// probe prints a line for each upstream, and returns how many failed.
func probe[A any](ctx context.Context, links map[string]upstream.Link[A]) (failed int) {
	for _, name := range slices.Sorted(maps.Keys(links)) {
		link := links[name]
		err := upstream.ErrUnsupported
		if prober, ok := any(link.Adapter).(upstream.Prober); ok {
			err = prober.Probe(ctx)
		}
		if err != nil {
			failed++
			fmt.Printf("FAILED %s (%s): %v\n", name, link.Settings.Type, err)
			continue
		}
		fmt.Printf("ok     %s (%s)\n", name, link.Settings.Type)
	}
	return failed
}
