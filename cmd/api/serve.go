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
	defer runtime.KeepAlive(ballast())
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
	go returnIdleMemory(ctx)
	return instance.Serve(ctx, public, private)
}
