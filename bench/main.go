// Command bench measures the built binary over HTTP, on a private PostgreSQL
// server with fsync on. Run it on Linux, from the repository's root, with nothing
// else running. docs/performance.md gives the method and the current figures.
//
// A missed target is printed as MISSED. Only work that was not done, or books
// that do not verify, make it fail.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type commands struct {
	Options

	All      allCommand      `cmd:"" help:"Everything below, in turn."`
	Orders   ordersCommand   `cmd:"" help:"Fulfilled orders a second, beside pgbench and a DBOS workflow."`
	Latency  latencyCommand  `cmd:"" help:"Time to accept and to fulfil, at a third of full load and for one client."`
	Slow     slowCommand     `cmd:"" help:"Many calls open at a slow supplier."`
	Doubt    doubtCommand    `cmd:"" help:"Many orders in doubt, and then the supplier returns."`
	Flood    floodCommand    `cmd:"" help:"Many webhooks about one order."`
	Renewals renewalsCommand `cmd:"" help:"Many services due at once."`
	Events   eventsCommand   `cmd:"" help:"Webhook delivery under full load."`
	Idle     idleCommand     `cmd:"" help:"Time to ready, and what doing nothing costs."`
	Large    largeCommand    `cmd:"" help:"Order rate and bytes per order with a long history, and a sustained run."`
	Wide     wideCommand     `cmd:"" help:"Every route, page, command and job, with a long history and with a tenth of it."`
}

// Options is what every benchmark takes.
type Options struct {
	Duration  time.Duration `default:"15s" help:"How long each timed run lasts."`
	Server    string        `placeholder:"URL" help:"Use this PostgreSQL server, and leave the private one unstarted."`
	Rounds    int           `default:"3" help:"How many times each comparison is run."`
	Wallets   int           `default:"1000" help:"How many wallets new orders are spread over."`
	History   int           `default:"1000000" help:"Orders in a seeded database."`
	Customers int           `default:"50000" help:"Customers in a seeded database."`
	Deadline  time.Duration `default:"3h" help:"Give up after this long."`
}

// Validate is called by the command line's parser.
func (o Options) Validate() error {
	if o.Duration < time.Second || o.Rounds < 1 || o.Wallets < 1 {
		return errors.New("--duration must be at least 1s, and --rounds and --wallets at least 1")
	}
	return nil
}

func main() {
	var cli commands
	parsed := kong.Parse(&cli)
	parsed.FatalIfErrorf(cli.run(parsed))
}

func (o Options) run(parsed *kong.Context) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, o.Deadline)
	defer cancel()
	lab, err := openLab(ctx, o)
	if err != nil {
		return err
	}
	defer lab.close()
	parsed.BindTo(ctx, (*context.Context)(nil))
	return parsed.Run(lab)
}

type allCommand struct {
	Orders   ordersCommand   `embed:""`
	Slow     slowCommand     `embed:"" prefix:"slow-"`
	Doubt    doubtCommand    `embed:"" prefix:"doubt-"`
	Renewals renewalsCommand `embed:"" prefix:"renewals-"`
	Idle     idleCommand     `embed:"" prefix:"idle-"`
	Large    largeCommand    `embed:"" prefix:"large-"`
	Wide     wideCommand     `embed:"" prefix:"wide-"`
}

// Run goes on after a failure, so that one does not cost the rest of a long run.
func (c allCommand) Run(ctx context.Context, l *lab) (failures error) {
	for _, benchmark := range []struct {
		name string
		run  func(context.Context, *lab) error
	}{
		{"orders", c.Orders.Run}, {"latency", latencyCommand{}.Run}, {"slow", c.Slow.Run}, {"doubt", c.Doubt.Run},
		{"flood", floodCommand{}.Run}, {"renewals", c.Renewals.Run}, {"events", eventsCommand{}.Run}, {"idle", c.Idle.Run},
		{"large", c.Large.Run}, {"wide", c.Wide.Run},
	} {
		say("\n== %s", benchmark.name)
		if err := benchmark.run(ctx, l); err != nil {
			say("FAILED: %v", err)
			failures = errors.Join(failures, fmt.Errorf("%s: %w", benchmark.name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return failures
}
