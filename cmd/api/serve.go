package main

import (
	"context"
	"fmt"
	"net"
	"runtime"

	"github.com/holdfast/holdfast/internal/app"
)

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context, g *Globals) error {
	// The live heap is a few megabytes, so it would be collected many times a
	// second. This counts as heap, but is never touched and takes no memory.
	// A higher GOGC would instead multiply a heap that is already large.
	ballast := make([]byte, 24<<20)
	defer runtime.KeepAlive(ballast)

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
