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
	Check checkSuppliersCommand `cmd:"" help:"Try each supplier's credentials, with calls that change nothing."`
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
	if len(suppliers) == 0 {
		return errors.New("no supplier is configured: pass --config FILE with a [suppliers.NAME] table")
	}
	var failed int
	for _, name := range slices.Sorted(maps.Keys(suppliers)) {
		link := suppliers[name]
		err := upstream.ErrUnsupported
		if prober, ok := link.Adapter.(upstream.Prober); ok {
			err = prober.Probe(ctx)
		}
		if err != nil {
			failed++
			fmt.Printf("FAILED %s (%s): %v\n", name, link.Settings.Type, err)
			continue
		}
		fmt.Printf("ok     %s (%s)\n", name, link.Settings.Type)
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d suppliers cannot be used", failed, len(suppliers))
	}
	return nil
}
