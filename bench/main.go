// Command bench measures the built binary over HTTP, on a private PostgreSQL
// server with fsync on. Run it from the repository's root with nothing else
// running. docs/performance.md gives the method and the current figures.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type commands struct {
	Options

	Orders ordersCommand `cmd:"" help:"Fulfilled orders a second, beside pgbench."`
}

// Options is what every benchmark takes.
type Options struct {
	Duration time.Duration `default:"15s" help:"How long each timed run lasts."`
	Server   string        `placeholder:"URL" help:"Use this PostgreSQL server, and leave the private one unstarted."`
	Rounds   int           `default:"3" help:"How many times each comparison is run."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var cli commands
	parsed := kong.Parse(&cli, kong.BindTo(ctx, (*context.Context)(nil)))
	lab, err := openLab(ctx, cli.Options)
	parsed.FatalIfErrorf(err)
	err = parsed.Run(lab)
	lab.close()
	parsed.FatalIfErrorf(err)
}

func say(format string, args ...any) { fmt.Printf(format+"\n", args...) }

// quantile returns the value that the given share of values is at or below.
func quantile[T float64 | time.Duration](values []T, share float64) T {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[min(int(share*float64(len(sorted))), len(sorted)-1)]
}

func median[T float64 | time.Duration](values []T) T { return quantile(values, 0.5) }
