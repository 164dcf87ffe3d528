package main

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/holdfast/holdfast/internal/demo"
	"github.com/holdfast/holdfast/internal/platform/secrets"
)

type demoCommand struct {
	Once bool `help:"Exit after the orders, rather than keep serving."`
}

// Run never uses DATABASE_URL: one left in the environment for another purpose
// must not be stamped as a sandbox and filled with samples.
func (c demoCommand) Run(ctx context.Context, g *Globals) error {
	settings, err := g.settings()
	if err != nil {
		return err
	}
	if g.Embedded == "" {
		if g.Embedded, err = os.MkdirTemp("", "holdfast-demo-"); err != nil {
			return err
		}
		g.closers = append(g.closers, func() { _ = os.RemoveAll(g.Embedded) })
	}
	db, err := g.openWith(ctx, settings)
	if err != nil {
		return err
	}
	key, err := demoKey(filepath.Join(g.Embedded, "secret.key"))
	if err != nil {
		return err
	}
	return demo.Run(ctx, demo.Options{
		DB: db, Key: key, Settings: settings, Dir: g.Embedded, Once: c.Once, Out: os.Stdout, Log: newLog(slog.LevelWarn),
	})
}

// demoKey returns the key kept at path, which it makes the first time.
func demoKey(path string) (secrets.Key, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		key := secrets.NewKey()
		return key, os.WriteFile(path, []byte(key.Encode()+"\n"), 0o600)
	}
	if err != nil {
		return secrets.Key{}, err
	}
	return secrets.ParseKey(path, string(text))
}
