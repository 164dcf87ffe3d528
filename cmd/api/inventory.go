package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

type inventoryCommand struct {
	Compare compareInventoryCommand `cmd:"" help:"Compare a supplier's inventory with the live services, now."`
}

type compareInventoryCommand struct {
	Supplier string `arg:"" help:"The supplier's name."`
}

func (c compareInventoryCommand) Run(ctx context.Context, g *Globals) error {
	a, err := g.app(ctx)
	if err != nil {
		return err
	}
	found, err := a.Inventory.CompareFor(ctx, atCommandLine(""), c.Supplier)
	if err != nil {
		return err
	}
	fmt.Printf("%s lists %d resources\n", found.Supplier, found.Listed)
	for _, kind := range slices.Sorted(maps.Keys(found.Differences)) {
		fmt.Printf("%s: %d\n", kind, found.Differences[kind])
	}
	fmt.Printf("Left for the next listing, as an order is open or recent: %d\nCleared: %d\n", found.Postponed, found.Cleared)
	return nil
}
