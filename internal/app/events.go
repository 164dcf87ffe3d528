package app

import (
	"context"

	"github.com/holdfast/holdfast/internal/events"
)

func (a *App) wireEvents() {
	settings := a.Settings.Events
	a.Endpoints = &events.Endpoints{
		Box: a.Box, Clock: a.DB.Clock, Guard: events.Guard{Networks: settings.AllowNetworks, Loopback: a.DB.Sandbox},
	}
	a.Sender = events.NewSender(a.DB, a.Endpoints, settings.Timeout, a.Log)
}

func (a *App) pruneEvents(ctx context.Context) error {
	return events.Prune(ctx, a.DB, a.Settings.Events.Retention)
}
