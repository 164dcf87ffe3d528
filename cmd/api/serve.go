package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"runtime/debug"

	"github.com/holdfast/holdfast/internal/app"
)

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context, g *Globals) error {
	// The live heap is a few megabytes, which by default is collected many times a second.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	instance, err := g.app(ctx)
	if err != nil {
		return err
	}
	public, err := new(net.ListenConfig).Listen(ctx, "tcp", instance.Settings.Listen)
	if err != nil {
		return fmt.Errorf("listen: %w", err)
	}
	private, err := instance.ListenPrivate(ctx, app.DefaultConsoleListen)
	if err != nil {
		return err
	}
	instance.Log.Info("serving", "address", public.Addr().String(), "sandbox", instance.DB.Sandbox, "embedded", g.Embedded != "")
	defer instance.Log.Info("stopped")
	return instance.Serve(ctx, public, private)
}
